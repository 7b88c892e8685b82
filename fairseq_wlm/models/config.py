"""Model options, named architectures, and how unset options are taken from a checkpoint."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from dataclasses import dataclass, fields
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass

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
    freeze_embeddings: Optional[bool] = option(
        None, "train no token's embedding (default: in a labeler with over 200,000)"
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
_LEAST = {"max_positions": 3, "position_offset": 0, "token_types": 0}

ARCHITECTURES = {
    "wlm_tiny": {"encoder_layers": 2, "encoder_embed_dim": 128, "encoder_attention_heads": 2},
    "wlm_small": {"encoder_layers": 4, "encoder_embed_dim": 256, "encoder_attention_heads": 4},
    "wlm_paper": {"encoder_layers": 12, "encoder_embed_dim": 512, "encoder_attention_heads": 16},
}
AMBERT_ARCHITECTURES = {
    "ambert": {},
    "ambert_tiny": ARCHITECTURES["wlm_tiny"],
    "ambert_base": {"encoder_layers": 12, "encoder_embed_dim": 768, "encoder_attention_heads": 12},
}


def is_ambert(cfg: Any) -> bool:
    return getattr(cfg, "_name", None) in AMBERT_ARCHITECTURES


def is_wlm(cfg: Any) -> bool:
    return cfg._name in ("wlm", "soft_masked") or cfg._name in ARCHITECTURES or is_ambert(cfg)


def chosen_options(cfg: Any) -> dict[str, Any]:
    """The shape options that are set, by the architecture's name or explicitly."""
    given = {option.name: getattr(cfg, option.name, None) for option in fields(Shape)}
    named = (ARCHITECTURES | AMBERT_ARCHITECTURES).get(cfg._name, {})
    return named | {name: value for name, value in given.items() if value is not None}


def shape_of(cfg: Any) -> Shape:
    """The validated shape. Unset options default to wlm_tiny's."""
    options: dict[str, Any] = ARCHITECTURES["wlm_tiny"] | chosen_options(cfg)
    if (layers := getattr(cfg, "first_layers", None)) is not None:
        options["encoder_layers"] = layers
    if is_ambert(cfg):
        options = {"family": "bert", "token_types": 2} | options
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
    if getattr(cfg, "pooling", "first") not in POOLINGS[: 1 if is_ambert(cfg) else None]:
        raise WlmError(f"pooling is {cfg.pooling!r}. Give first, or mean if this is no AMBERT.")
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
        arch, model = ("ambert", "ambert") if is_ambert(cfg) else ("wlm", "auto")
        raise WlmError(
            f"architecture {cfg._name} disagrees with the checkpoint {checkpoint}: "
            f"{'; '.join(conflicts)}. To take the checkpoint's shape, use `--arch {arch}` "
            f"(in a recipe, model={model}) without shape options."
        )
    return Shape(**usable)
