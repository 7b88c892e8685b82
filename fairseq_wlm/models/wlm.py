"""The encoder with the heads that its task needs: one for tokens, or for intents and slots."""

import os
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import torch
from fairseq.models import (
    ARCH_MODEL_NAME_REGISTRY,
    ARCH_MODEL_REGISTRY,
    BaseFairseqModel,
    register_model,
)
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.backend import TorchBackend, to_numpy
from fairseq_wlm.models.config import TINY, WlmConfig, register_architecture, shape_of
from fairseq_wlm.models.crf import Crf
from fairseq_wlm.models.encoder import Encoder
from fairseq_wlm.models.heads import LabelHead, Pooler, TokenHead
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.runtime.heads import Heads, decode, heads_for
from fairseq_wlm.runtime.heads.base import Example
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.training.components import is_users
from fairseq_wlm.training.kernels.token_loss import TokenLoss

if TYPE_CHECKING:
    from fairseq_wlm.formats.stored.prepared import PreparedFolder
    from fairseq_wlm.tasks.starting_point import StartingPoint

_INSERT_ROW = -1  # <insert> is the last symbol of every vocabulary.

MoreInputs = Callable[[Mapping[str, Tensor]], dict[str, Any]]


@register_model("wlm", dataclass=WlmConfig)
class WlmModel(BaseFairseqModel):
    """The base of every model on our encoder. `build_model` picks the subclass for the task.

    A plugin's direct subclass is combined with that one, so it serves every task, and its
    `__init__` passes on all of its arguments. To serve one task, subclass that task's model.
    """

    def __init__(self, cfg: WlmConfig, symbols: int) -> None:
        super().__init__()
        attention_dropout = cfg.dropout if cfg.attention_dropout is None else cfg.attention_dropout
        self.dropout_rates = cfg.dropout, attention_dropout
        self.shape = shape_of(cfg)
        self.encoder = Encoder(self.shape, symbols, *self.dropout_rates, cfg.weight_init)
        self.encoder.tokens.requires_grad_(not cfg.freeze_embeddings)
        self._freezes_insert = cfg.freeze_insert_embedding and not cfg.freeze_embeddings
        if self._freezes_insert:
            self.encoder.tokens.weight.register_post_accumulate_grad_hook(_clear_insert_gradient)
        self._modules_to_load: set[str] | None = None
        self._weights_to_load: Mapping[str, Tensor] | None = None

    @classmethod
    def build_model(cls, cfg: WlmConfig, task: Any) -> "WlmModel":
        symbols = len(task.source_dictionary)
        labels = getattr(task, "labels", None)
        cls.require_tags_for_crf(cfg, labels)
        for_task: Any = LabelingModel if labels else getattr(task, "model_class", WarpedModel)
        if cfg.freeze_insert_embedding and not getattr(task, "keeps_frozen_rows", False):
            raise WlmError("freeze_insert_embedding needs one of our tasks, or a subclass of one.")
        model_class: Any = _class_for_task(cls, for_task)
        return model_class(cfg, symbols, labels) if labels else model_class(cfg, symbols)

    @classmethod
    def from_pretrained(
        cls,
        model_name_or_path: str | os.PathLike[str],
        checkpoint_file: str = "model.pt",
        data_name_or_path: str = ".",
        **kwargs: Any,
    ) -> Any:
        """RoBERTa's hub interface, for a checkpoint's file, or its folder and `checkpoint_file`.

        It needs no data folder, but checks the vocabulary of one that is given. `user_dir` names a
        plugin to import first. `bpe` and its options replace the checkpoint's tokenizer by one of
        fairseq's. Any other keyword is refused.
        """
        # By name: fairseq puts this method on the model, and loading is in a layer above it.
        load = pkgutil.resolve_name("fairseq_wlm.inference.pretrained:from_pretrained")
        return load(model_name_or_path, checkpoint_file, data_name_or_path, **kwargs)

    @staticmethod
    def require_tags_for_crf(cfg: WlmConfig, labels: LabelSet | None) -> None:
        if cfg.crf and not (labels and labels.tags):
            raise WlmError("a CRF needs slot tags, and this data has none. Leave the option off.")

    def max_positions(self) -> int:
        return self.shape.max_positions

    def extract_features(
        self, src_tokens: Tensor, return_all_hiddens: bool = False
    ) -> tuple[Tensor, dict[str, Any]]:
        """The last layer's states, [batch, length, width], and a dictionary as RoBERTa's.

        Its `inner_states`, if asked for, are the embeddings and each layer's states, each as
        [length, batch, width].
        """
        if not return_all_hiddens:
            return self.encoder.every_state(src_tokens), {"inner_states": None}
        hidden = list(self.encoder.hidden_states(src_tokens))
        return hidden[-1], {"inner_states": [states.transpose(0, 1) for states in hidden]}

    @contextmanager
    def keeping_frozen_rows(self) -> Iterator[None]:
        """A context for the optimizer's step, which puts back a frozen `<insert>` embedding.

        Without a gradient the row would still decay, since an optimizer takes whole tensors.
        """
        if not self._freezes_insert:
            yield
            return
        embeddings = self.encoder.tokens.weight
        kept = embeddings.detach()[_INSERT_ROW].clone()
        yield
        embeddings.detach()[_INSERT_ROW] = kept

    # Hooks for a subclass.

    @property
    def more_inputs(self) -> MoreInputs | None:
        """A function that derives more inputs from a batch's own, in the data loader.

        Work on the host belongs there, since in `forward` it would wait for the GPU.
        """
        return None

    @classmethod
    def check_start(cls, cfg: Any, start: "StartingPoint", data: "PreparedFolder") -> None:
        """Refuse a run of `cfg` that cannot begin at `start`, or fill in `cfg` from the checkpoint.

        It is called on the class of the checkpoint's model, and on the run's if that differs.
        """

    def require_exportable(self, checkpoint: object) -> None:
        """Raise a `WlmError` if the model cannot go to ONNX or Hugging Face."""
        if is_users(type(self)):
            raise WlmError(
                f"{checkpoint} is a {type(self).__name__}, whose own code an export would leave "
                "out. If it changes no output, override `require_exportable` in that class."
            )

    def prepare_for_onnx(self, opset: int) -> None:
        """Replace the modules that the ONNX exporter cannot trace."""

    # Loading.

    def expect_pretrained_weights(
        self, saved_labels: LabelSet | None, converted: Mapping[str, Tensor] | None = None
    ) -> None:
        """Have the next load take the modules that this model shares with another's checkpoint.

        The rest start afresh, as do heads that were trained on other labels than this model's.
        `converted` replaces the weights of a checkpoint that has them under other names.
        """
        self._weights_to_load = converted
        self._modules_to_load = _modules(self.state_dict()) - self._unfit_heads(saved_labels)

    def _unfit_heads(self, saved_labels: LabelSet | None) -> set[str]:
        return set()

    def substitute_converted_weights(self, state_dict: dict[str, Tensor]) -> None:
        """The first step of a load, which does nothing unless the weights were converted."""
        if self._weights_to_load is not None:
            state_dict.clear()
            state_dict.update(self._weights_to_load)
            self._weights_to_load = None

    def upgrade_state_dict_named(self, state_dict: dict[str, Tensor], name: str) -> None:
        self.substitute_converted_weights(state_dict)
        positions = "encoder.positions.weight"
        state_dict[positions] = state_dict[positions][: self.encoder.positions.num_embeddings]
        if self._modules_to_load is None:
            return
        own, loaded = self.state_dict(), self._modules_to_load & _modules(state_dict)
        for key in [key for key in state_dict if _module(key) not in loaded or key not in own]:
            del state_dict[key]
        state_dict.update({key: value for key, value in own.items() if _module(key) not in loaded})
        self._modules_to_load = None


def _class_for_task(registered: type[WlmModel], for_task: type[WlmModel]) -> type[WlmModel]:
    """The class to build, given the one that `--arch` names and the one that the task needs."""
    if issubclass(registered, for_task):
        return registered
    if issubclass(for_task, registered):
        return for_task
    ours = next(
        each for each in registered.__mro__ if not is_users(each) and issubclass(each, WlmModel)
    )
    if ours is not WlmModel:
        raise WlmError(
            f"{registered.__name__} is a {ours.__name__}, and this task needs a "
            f"{for_task.__name__}. Subclass WlmModel to serve both, or use `--arch wlm` to go on "
            "without your changes."
        )
    return type(registered.__name__, (registered, for_task), {"__module__": registered.__module__})


def wlm_class(cfg: Any) -> type[WlmModel] | None:
    """The registered class of the architecture that `cfg` names, if it is built on our encoder."""
    registered = ARCH_MODEL_REGISTRY.get(cfg._name, object)
    return registered if issubclass(registered, WlmModel) else None


def is_roberta(cfg: Any) -> bool:
    """Whether `cfg` names an architecture of fairseq's own RoBERTa."""
    return ARCH_MODEL_NAME_REGISTRY.get(cfg._name) == "roberta"


class WarpedModel(WlmModel):
    """The model for pre-training. It is called as fairseq's RoBERTa is, so either can be trained.

    A subclass may return more losses in the second output, as `{"token_losses": {name: loss}}`.
    Their labels count in training as the main ones do, and each is logged as `NAME_ppl`.
    """

    def __init__(self, cfg: WlmConfig, symbols: int) -> None:
        super().__init__(cfg, symbols)
        self.token_head = TokenHead(self.shape, symbols)
        if self.shape.family == "bert":
            # BERT comes with one trained, which is kept for fine-tuning.
            self.pooler = Pooler(self.shape).requires_grad_(False)

    def forward(
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor | None = None,
        targets: Tensor | None = None,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
        *,
        src_lengths: Tensor | None = None,
        features_only: bool = False,
        return_all_hiddens: bool = False,
    ) -> tuple[Tensor | TokenLoss, dict[str, Any]]:
        """Logits for every position, or only where `masked_tokens` [batch, length] is true.

        Given `targets` too, the result is their loss. `features_only` and `return_all_hiddens` are
        as in `extract_features`. `src_lengths` says no more than the padding does.
        """
        if masked_tokens is not None and getattr(masked_tokens, "dtype", None) != torch.bool:
            raise WlmError("the second argument is masked_tokens, a bool tensor. Name any other.")
        if masked_tokens is None or features_only or return_all_hiddens:
            return self.forward_unpacked(
                src_tokens, masked_tokens, targets, features_only, return_all_hiddens
            )
        states = self.encoder(
            src_tokens, true_positions(masked_tokens, label_indices), real_indices
        )
        return self.token_head(states, self.encoder.tokens.weight, targets), {}

    def forward_unpacked(
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor | None,
        targets: Tensor | None,
        features_only: bool,
        return_all_hiddens: bool,
    ) -> tuple[Tensor | TokenLoss, dict[str, Any]]:
        """`forward` with a state for every position, which training has no need of."""
        if features_only and masked_tokens is not None:
            raise WlmError("features_only gives every position. Leave out masked_tokens.")
        if targets is not None and masked_tokens is None:
            raise WlmError("targets are for the positions of masked_tokens. Give both.")
        features, extra = self.extract_features(src_tokens, return_all_hiddens)
        if features_only:
            return features, extra
        states = features.flatten(0, 1) if masked_tokens is None else features[masked_tokens]
        output = self.token_head(states, self.encoder.tokens.weight, targets)
        return output.unflatten(0, src_tokens.shape) if masked_tokens is None else output, extra


class LabelLogits(NamedTuple):
    """Either kind is None if the data had no such labels."""

    intents: Tensor | None  # [batch, intents]; for a score, [batch, 1]
    tags: Tensor | None  # [batch, words, tags]


class LabelingModel(WlmModel):
    """The model for fine-tuning, with a head for the intent and one for each word's tag.

    A tag is read at the word's first piece, and the intent at `<s>` or from all pieces.
    A registered `LabelKind` uses the same two layers, with the sizes that its labels give.
    """

    has_embedding = True
    # The modules whose outputs stand for the intents, and for the tags.
    intent_modules: ClassVar[tuple[str, ...]] = ("intent_head",)
    tag_modules: ClassVar[tuple[str, ...]] = ("slot_head", "crf")

    def __init__(self, cfg: WlmConfig, symbols: int, labels: LabelSet) -> None:
        super().__init__(cfg, symbols)
        self.labels = labels
        self.encoder.reads_pairs = labels.reads_pairs
        intents, tags = labels.sentence_outputs, labels.word_outputs
        self.pools_mean = cfg.pooling == "mean"
        has_pooler = intents and self.shape.has_head_layers and not self.pools_mean
        self.pooler = Pooler(self.shape) if has_pooler else None
        self.intent_head = LabelHead(self.shape, intents, cfg.dropout) if intents else None
        self.slot_head = LabelHead(self.shape, tags, cfg.dropout) if tags else None
        self.crf = Crf(tags) if cfg.crf else None
        for head in filter(None, (self.intent_head, self.slot_head, self.crf)):
            for weight in head.parameters():
                weight.is_of_head = True  # type: ignore[attr-defined]

    def forward(
        self,
        src_tokens: Tensor,
        word_positions: Tensor,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
        every_stream: bool = False,
    ) -> LabelLogits | list[LabelLogits]:
        """`word_positions` [batch, words] holds columns of `src_tokens`, padded with 0.

        A subclass may predict in several streams. With `every_stream`, the result is a list of the
        logits of each, all of which are trained. The first is the model's answer.
        """
        intents, tags, _ = self.embed(src_tokens, word_positions, real_indices, label_indices)
        if every_stream:
            return [LabelLogits(intents, self.with_crf_weights(tags))]
        return LabelLogits(intents, tags)

    def agreement_losses(
        self, streams: Sequence[LabelLogits], batch: Mapping[str, Any]
    ) -> list[Tensor]:
        """Penalties on the differences between streams, which `agreement_weight` scales."""
        return []

    def _unfit_heads(self, saved_labels: LabelSet | None) -> set[str]:
        """The heads that were trained on other labels, even if their sizes match."""
        own = self.labels
        saved = saved_labels if saved_labels and saved_labels.kind_name == own.kind_name else None
        same_intents = saved and (saved.intents, saved.regresses) == (own.intents, own.regresses)
        same_tags = saved and saved.tags == own.tags
        return {
            *(() if same_intents else self.intent_modules),
            *(() if same_tags else self.tag_modules),
        }

    def with_crf_weights(self, tags: Tensor | None) -> Tensor | None:
        """The same logits, made to depend on the CRF's weights.

        torch's DDP expects a gradient for just the weights behind its outputs.
        The CRF's loss comes after `forward`, and for one word it needs no transitions.
        """
        if self.crf is None or tags is None:
            return tags
        return tags + 0 * torch.stack([weight.sum() for weight in self.crf.parameters()]).sum()

    def embed(
        self,
        tokens: Tensor,
        word_positions: Tensor,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
    ) -> tuple[Tensor | None, Tensor | None, Tensor]:
        """The logits of `forward`, and each sentence's embedding: what its intent is read from."""
        firsts, words, wanted = self.places(tokens, word_positions, label_indices)
        if self.pools_mean:
            packing = Packing.of_tokens(tokens, real_indices)
            states = self.encoder.transform(self.encoder.embed(tokens, packing), packing)
            sentences = mean_state(packing.pad(states), packing.is_real)
            states = states.index_select(0, packing.rows(wanted))
        else:
            states = self.encoder(tokens, torch.cat([firsts, wanted]), real_indices)
            sentences, states = states[: len(firsts)], states[len(firsts) :]
        intents = None if self.intent_head is None else self.score_intents(sentences)
        tags = None if self.slot_head is None else self.slot_head(states)
        return intents, self.by_word(tags, words, word_positions), sentences

    def places(
        self, tokens: Tensor, word_positions: Tensor, known: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Flat indices: of each `<s>`, and of the words to tag in each of the two inputs."""
        firsts = torch.arange(len(tokens), device=tokens.device) * tokens.shape[1]
        words = true_positions(self.labels.scored_positions(word_positions), known)
        if self.slot_head is None:
            words = words[:0]
        return firsts, words, (firsts[:, None] + word_positions).flatten()[words]

    def by_word(self, packed: Tensor | None, words: Tensor, positions: Tensor) -> Tensor | None:
        """Logits for `words`, as [batch, words, tags]."""
        if packed is None:
            return None
        tags = packed.new_full((positions.numel(), packed.shape[1]), self.labels.padding_logit)
        return tags.index_copy_(0, words, packed).view(*positions.shape, packed.shape[1])

    def score_intents(self, states: Tensor) -> Tensor:
        assert self.intent_head is not None
        return self.intent_head(self.pool(states))

    def pool(self, states: Tensor) -> Tensor:
        return states if self.pooler is None else self.pooler(states)

    @property
    def heads(self) -> Heads:
        return heads_for(self.labels, self.crf)

    @property
    def backend(self) -> TorchBackend:
        """The runtime's back end, which also gives sentence embeddings if `has_embedding`."""
        # `embed` would pass over a plugin's own `forward`.
        is_stock = type(self).forward is LabelingModel.forward
        return TorchBackend(self, self.embed if self.has_embedding and is_stock else None)

    def label(
        self, examples: Sequence[Example], intents: Tensor | None, tags: Tensor | None
    ) -> list[Example]:
        """`examples` with the likeliest labels, from the logits of `forward`."""
        return decode(self.heads, (to_numpy(intents), to_numpy(tags)), examples)


def mean_state(states: Tensor, is_real: Tensor) -> Tensor:
    """[batch, length, width] to [batch, width], without the padding."""
    return (states * is_real[..., None]).sum(dim=1) / is_real.sum(dim=1, keepdim=True)


def _clear_insert_gradient(embeddings: Tensor) -> None:
    """A tied output layer gives the row a gradient, which would count in clipping."""
    assert embeddings.grad is not None
    embeddings.grad[_INSERT_ROW] = 0


def _module(key: str) -> str:
    return key.partition(".")[0]


def _modules(state_dict: dict[str, Tensor]) -> set[str]:
    return set(map(_module, state_dict))


_SMALL = {"encoder_layers": 4, "encoder_embed_dim": 256, "encoder_attention_heads": 4}
_PAPER = {"encoder_layers": 12, "encoder_embed_dim": 512, "encoder_attention_heads": 16}
register_architecture("wlm", "wlm_tiny", fixed=TINY)
register_architecture("wlm", "wlm_small", fixed=_SMALL)
register_architecture("wlm", "wlm_paper", fixed=_PAPER)
