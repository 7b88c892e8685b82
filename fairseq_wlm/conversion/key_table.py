"""Map our state-dict keys to those of transformers and fairseq, in both directions."""

import re
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from fairseq_wlm.errors import WlmError

Weights = dict[str, Tensor]
# From our module name to theirs, with {} for the layer. Our fused QKV maps to three of theirs.
Names = Mapping[str, str | tuple[str, ...]]


def _bert_encoder(root: str) -> Names:
    layer = f"{root}.encoder.layer.{{}}"
    return {
        "encoder.tokens": f"{root}.embeddings.word_embeddings",
        "encoder.positions": f"{root}.embeddings.position_embeddings",
        "encoder.token_types": f"{root}.embeddings.token_type_embeddings",
        "encoder.embedding_norm": f"{root}.embeddings.LayerNorm",
        "encoder.layers.{}.query_key_value": tuple(
            f"{layer}.attention.self.{part}" for part in ("query", "key", "value")
        ),
        "encoder.layers.{}.attention_output": f"{layer}.attention.output.dense",
        "encoder.layers.{}.attention_norm": f"{layer}.attention.output.LayerNorm",
        "encoder.layers.{}.expand": f"{layer}.intermediate.dense",
        "encoder.layers.{}.contract": f"{layer}.output.dense",
        "encoder.layers.{}.output_norm": f"{layer}.output.LayerNorm",
        "slot_head.output": "classifier",
    }


HUGGING_FACE: dict[str, Names] = {
    "bert": {
        **_bert_encoder("bert"),
        "token_head.dense": "cls.predictions.transform.dense",
        "token_head.norm": "cls.predictions.transform.LayerNorm",
        "token_head.weight": "cls.predictions.decoder.weight",
        "token_head.bias": "cls.predictions.bias",
        "pooler": "bert.pooler.dense",
        "intent_head.output": "classifier",
    },
    "roberta": {
        **_bert_encoder("roberta"),
        "token_head.dense": "lm_head.dense",
        "token_head.norm": "lm_head.layer_norm",
        "token_head.weight": "lm_head.decoder.weight",
        "token_head.bias": "lm_head.bias",
        "pooler": "classifier.dense",
        "intent_head.output": "classifier.out_proj",
    },
    "xlm": {
        "encoder.tokens": "transformer.embeddings",
        "encoder.positions": "transformer.position_embeddings",
        "encoder.embedding_norm": "transformer.layer_norm_emb",
        "encoder.layers.{}.query_key_value": tuple(
            f"transformer.attentions.{{}}.{part}_lin" for part in "qkv"
        ),
        "encoder.layers.{}.attention_output": "transformer.attentions.{}.out_lin",
        "encoder.layers.{}.attention_norm": "transformer.layer_norm1.{}",
        "encoder.layers.{}.expand": "transformer.ffns.{}.lin1",
        "encoder.layers.{}.contract": "transformer.ffns.{}.lin2",
        "encoder.layers.{}.output_norm": "transformer.layer_norm2.{}",
        "token_head.weight": "pred_layer.proj.weight",
        "token_head.bias": "pred_layer.proj.bias",
        "intent_head.output": "sequence_summary.summary",
        "slot_head.output": "classifier",
    },
}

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
        raise WlmError(
            f"{source} has {'; and '.join(found)}. Name a whole masked language model, with its "
            "output head and no other."
        )
    return {
        key: torch.cat([theirs[part] for part in their_keys(key, names)]).float() for key in wanted
    }


def _some(keys: Iterable[str]) -> str:
    listed = sorted(keys)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5} more" if len(listed) > 5 else "")
