"""AMBERT (Zhang, Li and Li, 2020), re-implemented: encode text as pieces and as phrases.

shared    one stack, run once for each grain, with two embedding tables
combo     two stacks
hybrid    one stack, run once over both
"""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Optional

import torch
from fairseq.models import register_model
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.ambert.agreement import disagreement
from fairseq_wlm.extensions.ambert.coarse_stream import (
    CoarseTable,
    coarse_inputs,
    read_together,
    with_phrases,
)
from fairseq_wlm.extensions.ambert.phrases import Segmenter
from fairseq_wlm.extensions.ambert.warper import GrainedWarper
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.models.config import TINY, WlmConfig, register_architecture
from fairseq_wlm.models.encoder import Encoder
from fairseq_wlm.models.heads import LabelHead, TokenHead
from fairseq_wlm.models.labeling import LabelingModel, LabelLogits
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.models.wlm import MoreInputs, WlmModel, wlm_class
from fairseq_wlm.tasks.starting_point import StartingPoint
from fairseq_wlm.tasks.warped_lm import WarpedLMTask
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import shift_labels
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.rates import WarpRates

VARIANTS = ("shared", "combo", "hybrid")
STREAMS = ("both", "fine", "coarse")
# The module of a plain checkpoint that initialises each module of the coarse stream.
_COUNTERPARTS = {"coarse": "encoder", "coarse_head": "token_head"}


@dataclass
class AmbertConfig(WlmConfig):
    variant: Optional[str] = option(
        None, "shared (default, unless the checkpoint's), combo or hybrid"
    )
    isolate_grains: bool = option(False, "in the hybrid, block attention across the grains")


@register_model("ambert", dataclass=AmbertConfig)
class Ambert(WlmModel):
    """Base of the pre-training and labelling models. `encoder` is the fine stream."""

    @classmethod
    def build_model(cls, cfg: AmbertConfig, task: Any) -> "Ambert":
        if hasattr(task, "model_class") or not hasattr(task, "vocabulary"):
            raise WlmError("AMBERT is for the tasks warped_lm and sentence_labeling.")
        if not task.vocabulary.phrases:
            raise WlmError(
                "AMBERT needs phrases, and the data has none. Mine them with `wlm prepare-text "
                "--phrases N`, and give that folder to prepare-labels as --tokenizer."
            )
        if (cfg.variant or "shared") not in VARIANTS:
            raise WlmError(f"variant is {cfg.variant!r}. Choose from {', '.join(VARIANTS)}.")
        if cfg.isolate_grains and cfg.variant != "hybrid":
            raise WlmError("only a hybrid attends across grains. Leave out isolate_grains.")
        if cfg.pooling != "first":
            raise WlmError(f"pooling is {cfg.pooling!r}. Give first, or mean if this is no AMBERT.")
        if cfg.freeze_insert_embedding:
            raise WlmError("freeze_insert_embedding is not for AMBERT. Leave it off.")
        if getattr(task.cfg, "out_of_scope", False):
            raise WlmError("out_of_scope is not for AMBERT. Leave it off.")
        cls.require_tags_for_crf(cfg, task.labels)
        if task.labels:
            return AmbertLabeler(cfg, task.vocabulary, task.labels)
        return WarpedAmbert(cfg, task.vocabulary)

    @classmethod
    def check_start(cls, cfg: Any, start: StartingPoint, data: PreparedFolder) -> None:
        """An AMBERT keeps its phrases and variant. A plain model gives only its weights."""
        path, saved = start.checkpoint.path, start.checkpoint.cfg.model
        if not is_ambert(saved):
            if start.resumes:
                raise WlmError(f"{path} is not an AMBERT. For a new run, choose another save_dir.")
            return
        if data.vocabulary.phrases not in ([], start.checkpoint.task_state.vocabulary.phrases):
            raise WlmError(
                f"{data.path} has other phrases than {path}. Prepare the data again, with the "
                "latter as --tokenizer."
            )
        variant = saved.variant or "shared"
        if not is_ambert(cfg) or cfg.variant not in (None, variant):
            raise WlmError(
                f"{path} is an AMBERT, of the variant {variant}. To go on from it, "
                "use `--arch ambert` (in a recipe, model=ambert) and no other variant."
            )
        cfg.variant = variant
        cfg.isolate_grains = cfg.isolate_grains or saved.isolate_grains

    def require_exportable(self, checkpoint: object) -> None:
        raise WlmError(
            f"{checkpoint} is an AMBERT, which cannot be exported. Run it with `wlm predict`, or "
            "fairseq_wlm.load."
        )

    def add_coarse_stream(self, cfg: AmbertConfig, vocabulary: Vocabulary) -> None:
        self.variant, self._isolates = cfg.variant or "shared", cfg.isolate_grains
        self._phrases, self._segment = vocabulary.phrases, Segmenter(vocabulary)
        symbols = len(vocabulary) + len(vocabulary.phrases)
        self.coarse: Encoder | CoarseTable
        if self.variant == "combo":
            self.coarse = Encoder(self.shape, symbols, *self.dropout_rates, cfg.weight_init)
            self.coarse.reads_pairs = self.encoder.reads_pairs
        else:
            self.coarse = CoarseTable(symbols, self.shape.embedding_width)

    def segmented(self, tokens: Tensor) -> dict[str, Tensor]:
        """The coarse stream's inputs, where no data loader has made them."""
        inputs = coarse_inputs(self._segment, {"src_tokens": tokens.cpu()})["coarse"]
        return {name: each.to(tokens.device) for name, each in inputs.items()}

    def read(
        self,
        tokens: Sequence[Tensor],
        wanted: Sequence[Tensor],
        real: Sequence[Tensor | None] = (None, None),
    ) -> list[Tensor]:
        """Hidden states at the positions `wanted`. Each list is [fine, coarse]."""
        if self.variant == "hybrid":
            table = self.coarse.tokens
            return read_together(self.encoder, table, tokens, wanted, self._isolates, real)
        fine = self.encoder(tokens[0], wanted[0], real[0])
        return [fine, self.read_coarse(tokens[1], wanted[1], real[1])]

    def extract_features(
        self, src_tokens: Tensor, return_all_hiddens: bool = False
    ) -> tuple[Tensor, dict[str, Any]]:
        """The fine stream's states, which in a hybrid depend on the phrases too."""
        if self.variant != "hybrid":
            return super().extract_features(src_tokens, return_all_hiddens)
        if return_all_hiddens:
            raise WlmError(
                "a hybrid AMBERT gives only its last layer. Leave out return_all_hiddens."
            )
        packing = Packing.of_tokens(src_tokens)
        wanted = true_positions(packing.is_real)
        tokens = [src_tokens, self.segmented(src_tokens)["src_tokens"]]
        states, _ = self.read(tokens, [wanted, wanted[:0]])
        return packing.pad(states), {"inner_states": None}

    def read_coarse(self, tokens: Tensor, wanted: Tensor, real: Tensor | None = None) -> Tensor:
        stack = self.coarse if isinstance(self.coarse, Encoder) else self.encoder
        packing = Packing.of_tokens(tokens, real)
        return stack.transform(stack.embed(tokens, packing, self.coarse.tokens), packing, wanted)

    def upgrade_state_dict_named(self, state_dict: dict[str, Tensor], name: str) -> None:
        self.substitute_converted_weights(state_dict)
        for key, own in self.state_dict().items():
            module, _, rest = key.partition(".")
            source = key if key in state_dict else f"{_COUNTERPARTS.get(module)}.{rest}"
            if module in _COUNTERPARTS and source in state_dict:
                weights = state_dict[source]
                if rest == "positions.weight":
                    weights = weights[: len(own)]
                elif len(weights) < len(own):
                    weights = with_phrases(weights, self._phrases)
                state_dict[key] = weights
        super().upgrade_state_dict_named(state_dict, name)


class WarpedAmbert(Ambert, WarpedModel):
    """The model for pre-training, with a token head on each stream."""

    def __init__(self, cfg: AmbertConfig, vocabulary: Vocabulary) -> None:
        super().__init__(cfg, len(vocabulary))
        self.add_coarse_stream(cfg, vocabulary)
        self.coarse_head = TokenHead(self.shape, self.coarse.tokens.num_embeddings)
        self._insert = vocabulary.insert

    def forward(  # type: ignore[override]
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor | None = None,
        targets: Tensor | None = None,
        label_indices: Tensor | None = None,
        coarse: Mapping[str, Any] | None = None,
        real_indices: Tensor | None = None,
        *,
        src_lengths: Tensor | None = None,
        features_only: bool = False,
        return_all_hiddens: bool = False,
    ) -> tuple[Any, dict[str, Any]]:
        """`coarse` is the warped batch of coarse tokens. Without it, only pieces are predicted."""
        if masked_tokens is None or features_only or return_all_hiddens:
            return self.forward_unpacked(
                src_tokens, masked_tokens, targets, features_only, return_all_hiddens
            )
        wanted = true_positions(masked_tokens, label_indices)
        losses = {}
        if coarse is None:
            tokens = [src_tokens, self.segmented(src_tokens)["src_tokens"]]
            states, _ = self.read(tokens, [wanted, wanted[:0]])
        else:
            inputs = coarse["net_input"]
            tokens = [src_tokens, inputs["src_tokens"]]
            real = real_indices, inputs["real_indices"]
            states, phrases = self.read(tokens, [wanted, inputs["label_indices"]], real)
            coarse_targets = shift_labels(
                coarse["original"], coarse["operations"], coarse["origins"], self._insert
            )
            losses["coarse"] = self.coarse_head(phrases, self.coarse.tokens.weight, coarse_targets)
        output = self.token_head(states, self.encoder.tokens.weight, targets)
        return output, {"token_losses": losses}


class AmbertLabeler(Ambert, LabelingModel):
    """The model for fine-tuning, with heads on each stream and on both.

    The fine stream's heads have the names of a plain model's, so that they load from one.
    """

    has_embedding = False
    intent_modules = (*LabelingModel.intent_modules, "coarse_intent_head", "joint_intent_head")
    tag_modules = (*LabelingModel.tag_modules, "coarse_slot_head", "joint_slot_head")

    def __init__(self, cfg: AmbertConfig, vocabulary: Vocabulary, labels: LabelSet) -> None:
        super().__init__(cfg, len(vocabulary), labels)
        self.add_coarse_stream(cfg, vocabulary)
        self.stream = "both"
        if outputs := labels.sentence_outputs:
            self.coarse_intent_head = LabelHead(self.shape, outputs, cfg.dropout)
            self.joint_intent_head = LabelHead(self.shape, outputs, cfg.dropout, streams=2)
        if outputs := labels.word_outputs:
            self.joint_slot_head = LabelHead(self.shape, outputs, cfg.dropout, streams=2)
        if outputs and not labels.tags:  # Not for tags, since one phrase may hold several.
            self.coarse_slot_head = LabelHead(self.shape, outputs, cfg.dropout)

    @property
    def more_inputs(self) -> MoreInputs:
        return partial(coarse_inputs, self._segment)

    def use_stream(self, stream: str) -> None:
        if stream not in STREAMS:
            raise WlmError(f"there is no stream {stream!r}. Choose from {', '.join(STREAMS)}.")
        if stream != "both" and self.variant == "hybrid":
            raise WlmError("a hybrid AMBERT always runs both streams. Leave out --stream.")
        if stream == "coarse" and self.labels.tags:
            raise WlmError("the coarse stream cannot tag slots. Use the fine stream.")
        self.stream = stream

    def forward(  # type: ignore[override]
        self,
        src_tokens: Tensor,
        word_positions: Tensor,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
        every_stream: bool = False,
        coarse: Mapping[str, Tensor] | None = None,
    ) -> LabelLogits | list[LabelLogits]:
        """The streams are the joint, the fine and the coarse. `coarse` is from `more_inputs`."""
        if self.stream == "fine" and not every_stream:
            intents, tags, *_ = self.embed(src_tokens, word_positions, real_indices, label_indices)
            return LabelLogits(intents, tags)
        firsts, words, wanted = self.places(src_tokens, word_positions, label_indices)
        coarse = coarse or self.segmented(src_tokens)
        coarse_tokens, covering = coarse["src_tokens"], coarse["covering"]
        wanted, batch = torch.cat([firsts, wanted]), len(firsts)

        def logits(stream: str, *grains: Tensor) -> LabelLogits:
            intents = tags = None
            if head := getattr(self, f"{stream}intent_head", None):
                intents = head(torch.cat([self.pool(each[:batch]) for each in grains], dim=1))
            if head := getattr(self, f"{stream}slot_head", None):
                tags = head(torch.cat([each[batch:] for each in grains], dim=1))
            by_word = self.by_word(tags, words, word_positions)
            return LabelLogits(intents, self.with_crf_weights(by_word))

        # Each piece gets the state of the phrase that covers it.
        if self.stream == "coarse" and not every_stream:
            phrases = self.read_coarse(coarse_tokens, covering[wanted], coarse["real_indices"])
            return logits("coarse_", phrases)
        real = real_indices, coarse["real_indices"]
        fine, phrases = self.read([src_tokens, coarse_tokens], [wanted, covering[wanted]], real)
        joint = logits("joint_", fine, phrases)
        return [joint, logits("", fine), logits("coarse_", phrases)] if every_stream else joint

    def agreement_losses(
        self, streams: Sequence[LabelLogits], batch: Mapping[str, Any]
    ) -> list[Tensor]:
        _, fine, coarse = streams
        return [
            disagreement(head, fine[head.per_word], coarse[head.per_word], batch)
            for head in self.heads
            if coarse[head.per_word] is not None
        ]


def is_ambert(cfg: Any) -> bool:
    return cfg is not None and issubclass(wlm_class(cfg) or object, Ambert)


@WarpedLMTask.register_warper
def warper_of_phrases(task: WarpedLMTask, rates: WarpRates) -> GrainedWarper | None:
    """The warper of an AMBERT, and of any model that is given `whole_phrases`."""
    if not (task.cfg.whole_phrases or is_ambert(task.model_cfg)):
        return None
    if task.cfg.noise or task.cfg.whole_words:
        raise WlmError("phrases are warped whole. Leave noise and whole_words off.")
    if not task.vocabulary.phrases:
        raise WlmError("the data has no phrases. Prepare it with `prepare-text --phrases N`.")
    return GrainedWarper(task.vocabulary, rates)


_AS_BERT = {"family": "bert", "token_types": 2}
_BASE = {"encoder_layers": 12, "encoder_embed_dim": 768, "encoder_attention_heads": 12}
register_architecture("ambert", "ambert", defaults=_AS_BERT)
register_architecture("ambert", "ambert_tiny", fixed=TINY, defaults=_AS_BERT)
register_architecture("ambert", "ambert_base", fixed=_BASE, defaults=_AS_BERT)
