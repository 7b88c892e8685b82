"""Map our state-dict keys to those of transformers and fairseq, in both directions."""

import re
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from fairseq_wlm.conversion.imported_heads import imported_heads
from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.families import Names

Weights = dict[str, Tensor]

_FAIRSEQ_LAYER = "encoder.sentence_encoder.layers.{}"
FAIRSEQ_ROBERTA: Names = {
    "encoder.tokens": "encoder.sentence_encoder.embed_tokens",
    "encoder.positions": "encoder.sentence_encoder.embed_positions",
    "encoder.embedding_norm": "encoder.sentence_encoder.layernorm_embedding",
    "encoder.layers.{}.query_key_value": tuple(
        f"{_FAIRSEQ_LAYER}.self_attn.{part}_proj" for part in "qkv"
    ),
    "encoder.layers.{}.attention_output": f"{_FAIRSEQ_LAYER}.self_attn.out_proj",
    "encoder.layers.{}.attention_norm": f"{_FAIRSEQ_LAYER}.self_attn_layer_norm",
    "encoder.layers.{}.expand": f"{_FAIRSEQ_LAYER}.fc1",
    "encoder.layers.{}.contract": f"{_FAIRSEQ_LAYER}.fc2",
    "encoder.layers.{}.output_norm": f"{_FAIRSEQ_LAYER}.final_layer_norm",
    "token_head.dense": "encoder.lm_head.dense",
    "token_head.norm": "encoder.lm_head.layer_norm",
    "token_head.weight": "encoder.lm_head.weight",
    "token_head.bias": "encoder.lm_head.bias",
}

# These have a row for each symbol, so they follow the order of the vocabulary.
BY_SYMBOL = ("encoder.tokens.weight", "token_head.weight", "token_head.bias")

_LAYER_NUMBER = re.compile(r"(?<=\.)\d+(?=\.)")


def their_keys(key: str, names: Names) -> list[str]:
    pattern = _LAYER_NUMBER.sub("{}", key)
    module, dot, parameter = (pattern, "", "") if pattern in names else pattern.rpartition(".")
    theirs = names[module]
    parts = [theirs] if isinstance(theirs, str) else theirs
    return [part.format(*_LAYER_NUMBER.findall(key)) + dot + parameter for part in parts]


def to_theirs(ours: Mapping[str, Tensor], names: Names) -> Weights:
    theirs: Weights = {}
    for key, weight in ours.items():
        keys = their_keys(key, names)
        theirs.update(zip(keys, (part.clone() for part in weight.chunk(len(keys))), strict=True))
    return theirs


def to_ours(theirs: Weights, wanted: Mapping[str, Tensor], names: Names, source: object) -> Weights:
    """Fill every key of `wanted` and use every weight of `theirs`, or say which do not match."""
    expected = to_theirs(wanted, names)
    misshapen = [
        f"{key} is {list(theirs[key].shape)}, not {list(expected[key].shape)}"
        for key in expected.keys() & theirs.keys()
        if theirs[key].shape != expected[key].shape
    ]
    problems = {
        "missing": expected.keys() - theirs.keys(),
        "unexpected": theirs.keys() - expected.keys(),
        "wrongly shaped": misshapen,
    }
    if found := [f"{kind} weights: {_some(keys)}" for kind, keys in problems.items() if keys]:
        others = "".join(f", or one for {head.task}" for head in imported_heads())
        raise WlmError(
            f"{source} has {'; and '.join(found)}. Name a whole encoder, with no head "
            f"but the one that it was pre-trained with{others}."
        )
    return {
        key: torch.cat([theirs[part] for part in their_keys(key, names)]).float() for key in wanted
    }


def _some(keys: Iterable[str]) -> str:
    listed = sorted(keys)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5} more" if len(listed) > 5 else "")
