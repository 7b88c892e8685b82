"""What every model on our encoder shares: how fairseq builds it and loads its weights."""

import os
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fairseq.models import (
    ARCH_MODEL_NAME_REGISTRY,
    ARCH_MODEL_REGISTRY,
    BaseFairseqModel,
    register_model,
)
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.config import TINY, WlmConfig, register_architecture, shape_of
from fairseq_wlm.models.encoder import Encoder
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.training.components import is_users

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
        # Imported here, since both modules subclass this class.
        from fairseq_wlm.models.labeling import LabelingModel
        from fairseq_wlm.models.warped import WarpedModel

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
