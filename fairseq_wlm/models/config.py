"""Model options, named architectures, and how unset options are taken from a checkpoint."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass
from fairseq.models import ARCH_MODEL_NAME_REGISTRY, register_model_architecture

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.families import FAMILIES
from fairseq_wlm.training.options import option


@dataclass
class WlmConfig(FairseqDataclass):
    """An option left at None comes from the checkpoint that the run starts from, if any."""

    encoder_layers: Optional[int] = option(None, "number of layers")
    encoder_embed_dim: Optional[int] = option(None, "width of each layer")
    encoder_ffn_embed_dim: Optional[int] = option(None, "feed-forward width (default: 4 x width)")
    encoder_attention_heads: Optional[int] = option(None, "number of attention heads")
    max_positions: Optional[int] = option(None, "longest input, in pieces (default: 512)")
    untie_output: Optional[bool] = option(None, "give the output layer its own matrix")
    family: Optional[str] = option(None, f"layout: {', '.join(FAMILIES)} (default: xlm)")
    position_offset: Optional[int] = option(None, "unused rows before the first position")
    token_types: Optional[int] = option(None, "rows of segment embeddings; a pair uses two")
    layer_norm_eps: Optional[float] = option(None, "epsilon of every LayerNorm (default: 1e-5)")
    dropout: float = option(0.1, "dropout on embeddings, sublayers and heads")
    attention_dropout: Optional[float] = option(None, "on attention weights (default: as dropout)")
    crf: bool = option(False, "tag slots with a conditional random field")
    first_layers: Optional[int] = option(
        None, "start from only this many of the checkpoint's layers"
    )
    embedding_dim: Optional[int] = option(None, "width of the embeddings, if not the layers'")
    pooling: str = option("first", "read the intent at the first position, or from the mean of all")
    intent_scale: float = option(
        0.0, "score intents by cosine, with the mean state at this length (0: as it is)"
    )
    freeze_embeddings: Optional[bool] = option(
        None, "train no token's embedding (default: in a labeler with over 200,000)"
    )
    freeze_insert_embedding: bool = option(False, "keep the <insert> embedding as it starts")
    weight_init: str = option(
        "neighbours", "neighbours: two heads of each layer start on the adjacent tokens; or normal"
    )


@dataclass(frozen=True)
class Shape:
    """Everything that must agree between a model and the weights loaded into it."""

    encoder_layers: int
    encoder_embed_dim: int
    encoder_attention_heads: int
    encoder_ffn_embed_dim: int
    max_positions: int = 512
    untie_output: bool = False
    family: str = "xlm"
    position_offset: int = 0
    token_types: int = 0
    layer_norm_eps: float = 1e-5
    embedding_dim: int | None = None

    @property
    def embedding_width(self) -> int:
        return self.embedding_dim or self.encoder_embed_dim

    @property
    def has_head_layers(self) -> bool:
        """Whether there is a dense layer before the token and intent outputs."""
        return FAMILIES[self.family].pooler is not None


POOLINGS = ("first", "mean")
WEIGHT_INITS = ("neighbours", "normal")
_LEAST = {"max_positions": 3, "position_offset": 0, "token_types": 0}

TINY = {"encoder_layers": 2, "encoder_embed_dim": 128, "encoder_attention_heads": 2}


@dataclass(frozen=True)
class _Architecture:
    fixed: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)


_ARCHITECTURES: dict[str, _Architecture] = {}


def register_architecture(
    model: str,
    name: str,
    *,
    fixed: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> None:
    """Register a named size of `model`, for `--arch` and `model._name`.

    `fixed` and `defaults` hold options of `Shape`. The checkpoint that a run starts from must agree
    with the former, and overrides the latter. `name` may be the model's own, to give it defaults.
    """
    _ARCHITECTURES[name] = _Architecture(fixed=fixed or {}, defaults=defaults or {})
    if name != model:
        # shape_of applies the name, since under hydra fairseq would do so too late to be checked.
        register_model_architecture(model, name)(lambda cfg: None)


def _architecture(cfg: Any) -> _Architecture:
    return _ARCHITECTURES.get(cfg._name, _Architecture())


def chosen_options(cfg: Any) -> dict[str, Any]:
    """The shape options that are set, by the architecture's name or explicitly."""
    given = {option.name: getattr(cfg, option.name, None) for option in fields(Shape)}
    explicit = {name: value for name, value in given.items() if value is not None}
    return {**_architecture(cfg).fixed, **explicit}


def shape_of(cfg: Any) -> Shape:
    """The validated shape. Unset options default to wlm_tiny's."""
    options: dict[str, Any] = {**TINY, **_architecture(cfg).defaults, **chosen_options(cfg)}
    if (layers := getattr(cfg, "first_layers", None)) is not None:
        options["encoder_layers"] = layers
    options.setdefault("encoder_ffn_embed_dim", 4 * options["encoder_embed_dim"])
    if (family := FAMILIES.get(options.setdefault("family", "xlm"))) is None:
        raise WlmError(f"family is {options['family']!r}. Choose from {', '.join(FAMILIES)}.")
    options.setdefault("position_offset", 2 * family.counts_from_padding)
    for name, value in options.items():
        if type(value) is int and value < (least := _LEAST.get(name, 1)):
            raise WlmError(f"{name} is {value}. Give {least} or more.")
    shape = Shape(**options)
    if shape.embedding_dim and "embedding_dim" not in family.options:
        raise WlmError(f"{shape.family} has no embedding_dim. Leave it out, or use electra.")
    if getattr(cfg, "pooling", "first") not in POOLINGS:
        raise WlmError(f"pooling is {cfg.pooling!r}. Give first or mean.")
    if (scale := getattr(cfg, "intent_scale", 0)) < 0 or (scale and cfg.pooling != "mean"):
        raise WlmError(f"intent_scale is {scale}. Give 0, or more than that with pooling=mean.")
    if getattr(cfg, "weight_init", "neighbours") not in WEIGHT_INITS:
        raise WlmError(f"weight_init is {cfg.weight_init!r}. Give neighbours or normal.")
    if shape.encoder_embed_dim % shape.encoder_attention_heads:
        raise WlmError(
            f"encoder_embed_dim {shape.encoder_embed_dim} cannot be divided among "
            f"{shape.encoder_attention_heads} heads. Make it a multiple of encoder_attention_heads."
        )
    return shape


def shape_from_checkpoint(cfg: Any, saved_cfg: Any, checkpoint: object) -> Shape:
    """The checkpoint's shape, checked against `cfg`: loading would miss a wrong head count."""
    saved, chosen = vars(shape_of(saved_cfg)), chosen_options(cfg)
    # A model may use only the first of the checkpoint's positions.
    positions = min(chosen.get("max_positions", saved["max_positions"]), saved["max_positions"])
    usable = saved | {"max_positions": positions}
    if (layers := getattr(cfg, "first_layers", None)) is not None:
        if not 0 < layers <= saved["encoder_layers"]:
            raise WlmError(
                f"first_layers is {layers}. Give 1 to {saved['encoder_layers']}, the number that "
                f"{checkpoint} has."
            )
        usable["encoder_layers"] = layers
    conflicts = [
        f"{name} is {value} here and {saved[name]} there"
        for name, value in chosen.items()
        if value != usable[name]
    ]
    if conflicts:
        arch = ARCH_MODEL_NAME_REGISTRY[cfg._name]
        model = "auto" if arch == "wlm" else arch
        raise WlmError(
            f"architecture {cfg._name} disagrees with the checkpoint {checkpoint}: "
            f"{'; '.join(conflicts)}. To take the checkpoint's shape, use `--arch {arch}` "
            f"(in a recipe, model={model}) without shape options."
        )
    return Shape(**usable)
