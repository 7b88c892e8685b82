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
from fairseq.models import register_model, register_model_architecture
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.coarse_stream import CoarseTable, coarse_inputs, read_together, with_phrases
from fairseq_wlm.models.config import AMBERT_ARCHITECTURES, WlmConfig
from fairseq_wlm.models.encoder import Encoder
from fairseq_wlm.models.heads import LabelHead, TokenHead
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.models.wlm import (
    LabelingModel,
    LabelLogits,
    MoreInputs,
    WarpedModel,
    WlmModel,
)
from fairseq_wlm.text.phrases import Segmenter
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.training.options import option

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
        cls.require_tags_for_crf(cfg, task.labels)
        if task.labels:
            return AmbertLabeler(cfg, task.vocabulary, task.labels)
        return WarpedAmbert(cfg, task.vocabulary)

    def add_coarse_stream(self, cfg: AmbertConfig, vocabulary: Vocabulary) -> None:
        self.variant, self._isolates = cfg.variant or "shared", cfg.isolate_grains
        self._phrases, self._segment = vocabulary.phrases, Segmenter(vocabulary)
        symbols = len(vocabulary) + len(vocabulary.phrases)
        self.coarse: Encoder | CoarseTable
        if self.variant == "combo":
            self.coarse = Encoder(self.shape, symbols, *self.dropout_rates)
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

    def read_coarse(self, tokens: Tensor, wanted: Tensor, real: Tensor | None = None) -> Tensor:
        stack = self.coarse if isinstance(self.coarse, Encoder) else self.encoder
        packing = Packing.of_tokens(tokens, real)
        return stack.transform(stack.embed(tokens, packing, self.coarse.tokens), packing, wanted)

    def upgrade_state_dict_named(self, state_dict: dict[str, Tensor], name: str) -> None:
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
    def __init__(self, cfg: AmbertConfig, vocabulary: Vocabulary) -> None:
        super().__init__(cfg, len(vocabulary))
        self.add_coarse_stream(cfg, vocabulary)
        self.coarse_head = TokenHead(self.shape, self.coarse.tokens.num_embeddings)

    def forward(  # type: ignore[override]
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor,
        targets: Tensor | None = None,
        label_indices: Tensor | None = None,
        coarse: Mapping[str, Tensor] | None = None,
        real_indices: Tensor | None = None,
        **unused: Any,
    ) -> tuple[Any, dict[str, Any]]:
        """`coarse` holds the coarse stream's inputs. Without it, only pieces are predicted."""
        wanted = true_positions(masked_tokens, label_indices)
        extra = {}
        if coarse is None:
            tokens = [src_tokens, self.segmented(src_tokens)["src_tokens"]]
            states, _ = self.read(tokens, [wanted, wanted[:0]])
        else:
            tokens = [src_tokens, coarse["src_tokens"]]
            real = real_indices, coarse.get("real_indices")
            states, others = self.read(tokens, [wanted, coarse["label_indices"]], real)
            extra["coarse"] = self.coarse_head(others, self.coarse.tokens.weight, coarse["targets"])
        return self.token_head(states, self.encoder.tokens.weight, targets), extra


class AmbertLabeler(Ambert, LabelingModel):
    """A head on each stream, and one on both. A plain model's heads are the fine stream's."""

    has_embedding = False

    def __init__(self, cfg: AmbertConfig, vocabulary: Vocabulary, labels: LabelSet) -> None:
        super().__init__(cfg, len(vocabulary), labels)
        self.add_coarse_stream(cfg, vocabulary)
        self.stream = "both"
        if outputs := labels.sentence_outputs:
            self.coarse_intent_head = LabelHead(self.shape, outputs, cfg.dropout)
            self.joint_intent_head = LabelHead(self.shape, outputs, cfg.dropout, streams=2)
        if outputs := labels.word_outputs:
            self.joint_slot_head = LabelHead(self.shape, outputs, cfg.dropout, streams=2)
        if labels.finds_spans:  # Not for tags, since one phrase may hold several.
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

    def forward(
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
            return super().forward(src_tokens, word_positions, real_indices, label_indices)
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


for _name in AMBERT_ARCHITECTURES.keys() - {"ambert"}:
    register_model_architecture("ambert", _name)(lambda cfg: None)
