"""The families of pre-trained encoders: how each differs, and what transformers calls its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

# From our module's name to theirs, with {} for the layer. Our fused QKV is three of theirs.
Names = Mapping[str, str | tuple[str, ...]]


@dataclass(frozen=True)
class Family:
    class_prefix: str  # As in BertModel.
    root: str  # A model with a head has this before the name of each of its encoder's weights.
    names: Names
    options: Mapping[str, str]  # From each of our model options to its key in config.json.
    activation_key: str = "hidden_act"
    pooler: str | None = "tanh"  # Its activation. With none, no head has a layer of its own.
    counts_from_padding: bool = False  # Whether positions start after the padding symbol's id.


def _like_bert(root: str) -> Names:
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


_BERT = Family(
    "Bert",
    "bert",
    {
        **_like_bert("bert"),
        "token_head.dense": "cls.predictions.transform.dense",
        "token_head.norm": "cls.predictions.transform.LayerNorm",
        "token_head.weight": "cls.predictions.decoder.weight",
        "token_head.bias": "cls.predictions.bias",
        "pooler": "bert.pooler.dense",
        "intent_head.output": "classifier",
    },
    {
        "encoder_layers": "num_hidden_layers",
        "encoder_embed_dim": "hidden_size",
        "encoder_ffn_embed_dim": "intermediate_size",
        "encoder_attention_heads": "num_attention_heads",
        "token_types": "type_vocab_size",
        "layer_norm_eps": "layer_norm_eps",
        "dropout": "hidden_dropout_prob",
        "attention_dropout": "attention_probs_dropout_prob",
    },
)
_ROBERTA = Family(
    "Roberta",
    "roberta",
    {
        **_like_bert("roberta"),
        "token_head.dense": "lm_head.dense",
        "token_head.norm": "lm_head.layer_norm",
        "token_head.weight": "lm_head.decoder.weight",
        "token_head.bias": "lm_head.bias",
        "pooler": "classifier.dense",
        "intent_head.output": "classifier.out_proj",
    },
    _BERT.options,
    counts_from_padding=True,
)
_ELECTRA = Family(
    "Electra",
    "electra",
    {
        **_like_bert("electra"),
        "encoder.widen": "electra.embeddings_project",
        "token_head.dense": "generator_predictions.dense",
        "token_head.norm": "generator_predictions.LayerNorm",
        "token_head.weight": "generator_lm_head.weight",
        "token_head.bias": "generator_lm_head.bias",
        "pooler": "classifier.dense",
        "intent_head.output": "classifier.out_proj",
    },
    {**_BERT.options, "embedding_dim": "embedding_size"},
    pooler="gelu",
)
_DISTILLED = "distilbert.transformer.layer.{}"
_DISTILBERT = Family(
    "DistilBert",
    "distilbert",
    {
        **_like_bert("distilbert"),
        "encoder.layers.{}.query_key_value": tuple(
            f"{_DISTILLED}.attention.{part}_lin" for part in "qkv"
        ),
        "encoder.layers.{}.attention_output": f"{_DISTILLED}.attention.out_lin",
        "encoder.layers.{}.attention_norm": f"{_DISTILLED}.sa_layer_norm",
        "encoder.layers.{}.expand": f"{_DISTILLED}.ffn.lin1",
        "encoder.layers.{}.contract": f"{_DISTILLED}.ffn.lin2",
        "encoder.layers.{}.output_norm": f"{_DISTILLED}.output_layer_norm",
        "token_head.dense": "vocab_transform",
        "token_head.norm": "vocab_layer_norm",
        "token_head.weight": "vocab_projector.weight",
        "token_head.bias": "vocab_projector.bias",
        "pooler": "pre_classifier",
        "intent_head.output": "classifier",
    },
    {
        "encoder_layers": "n_layers",
        "encoder_embed_dim": "dim",
        "encoder_ffn_embed_dim": "hidden_dim",
        "encoder_attention_heads": "n_heads",
        "dropout": "dropout",
        "attention_dropout": "attention_dropout",
    },
    activation_key="activation",
    pooler="relu",
)
# The paper's layout, and that of a model trained from scratch. It is exported, never imported.
_XLM = Family(
    "XLM",
    "transformer",
    {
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
    {
        "encoder_layers": "n_layers",
        "encoder_embed_dim": "emb_dim",
        "encoder_attention_heads": "n_heads",
        "layer_norm_eps": "layer_norm_eps",
        "dropout": "dropout",
        "attention_dropout": "attention_dropout",
    },
    pooler=None,
)

# By transformers' model_type.
FAMILIES = {
    "xlm": _XLM,
    "bert": _BERT,
    "roberta": _ROBERTA,
    "xlm-roberta": replace(_ROBERTA, class_prefix="XLMRoberta"),
    "distilbert": _DISTILBERT,
    "electra": _ELECTRA,
}
