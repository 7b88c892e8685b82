"""Import a BERT or RoBERTa masked language model from Hugging Face."""

import logging
import re
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from fairseq_wlm.conversion import hub
from fairseq_wlm.conversion.importing import convert_weights, take_tied_copy, write_checkpoint
from fairseq_wlm.conversion.key_table import HUGGING_FACE, Weights
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.text.tokenizers import HuggingFaceTokenizer
from fairseq_wlm.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_FAMILIES = ("bert", "roberta")
_REQUIRED = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
# No masked-model logit depends on these: next-sentence prediction, a pooler that RoBERTa never
# trained, and a buffer of 0, 1, 2, ...
_UNUSED = re.compile(
    r"cls\.seq_relationship\.|roberta\.pooler\.|\w+\.embeddings\.(position|token_type)_ids"
)


def import_hf(name: str, out: Path, overwrite: bool = False) -> None:
    own_files = [file for file in Path(name).glob("*") if file.suffix != ".pt"]
    with staged_file(out, overwrite, own_files) as path:
        config = _read_config(name)
        tokenizer = _read_tokenizer(name, config.vocab_size)
        theirs = _tidy(hub.read_weights(name), config)
        names = HUGGING_FACE[config.model_type]
        offset = config.pad_token_id + 1 if config.model_type == "roberta" else 0
        cfg = WlmConfig(
            family=config.model_type,
            encoder_layers=config.num_hidden_layers,
            encoder_embed_dim=config.hidden_size,
            encoder_ffn_embed_dim=config.intermediate_size,
            encoder_attention_heads=config.num_attention_heads,
            max_positions=config.max_position_embeddings - offset,
            position_offset=offset,
            token_types=config.type_vocab_size,
            layer_norm_eps=config.layer_norm_eps,
            untie_output=take_tied_copy(theirs, names) or not config.tie_word_embeddings,
        )
        vocabulary, rows = _order_rows(tokenizer, config.vocab_size)
        weights = convert_weights(theirs, names, cfg, config.vocab_size, rows, name)
        write_checkpoint(path, weights, cfg, vocabulary)


def _read_config(name: str) -> Any:
    settings = hub.read_config(name)
    kind = settings.pop("model_type", None)
    if kind is None:
        raise WlmError(f'{name}: config.json has no "model_type". Add it, as bert or roberta.')
    if kind not in _FAMILIES:
        raise WlmError(f"{name} has the architecture {kind!r}. Name a BERT or RoBERTa model.")
    for key, required in _REQUIRED.items():
        if settings.get(key, required) != required:
            raise WlmError(f"{name} has {key} {settings[key]!r}. Name a model with {required!r}.")
    try:
        return AutoConfig.for_model(kind, **settings)
    except Exception as error:  # Its validation errors share no other base.
        problem = " ".join(str(error).split())
        raise WlmError(f"{name}: config.json is not valid ({problem}). Correct it.") from error


def _read_tokenizer(name: str, rows: int) -> HuggingFaceTokenizer:
    remedy = "Save the model's tokenizer beside it, with save_pretrained."
    try:
        backend = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # tokenizers raises bare exceptions.
        raise WlmError(
            f"{name} has no tokenizer that the tokenizers library reads. {remedy}"
        ) from error
    backend.no_padding()
    backend.no_truncation()
    tokenizer = HuggingFaceTokenizer(backend.to_str().encode())
    symbols = tokenizer.symbols()
    # Without its files, transformers makes a tokenizer of the special symbols alone.
    if not any(symbols) or len(symbols) > rows:
        raise WlmError(f"{name} has {rows} embeddings, but {len(symbols)} tokens. {remedy}")
    return tokenizer


def _tidy(stored: Weights, config: Any) -> Weights:
    weights = {
        key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias"): weight
        for key, weight in stored.items()
        if not _UNUSED.match(key)
    }
    for key in [key for key in weights if key.endswith(".decoder.bias")]:
        # The output layer uses this one, which is tied to the other where both are stored.
        weights[key.replace(".decoder.", ".")] = weights.pop(key)
    if config.model_type == "bert" and not any(key.startswith("bert.pooler.") for key in weights):
        logger.info("The model has no pooler, so the intent head's first layer starts at random.")
        width, generator = config.hidden_size, torch.Generator().manual_seed(0)
        weight = torch.randn(width, width, generator=generator) * config.initializer_range
        weights |= {
            "bert.pooler.dense.weight": weight,
            "bert.pooler.dense.bias": torch.zeros(width),
        }
    return weights


def _order_rows(tokenizer: HuggingFaceTokenizer, size: int) -> tuple[Vocabulary, list[int]]:
    """Our vocabulary, and the source model's embedding row for each of its ids."""
    symbols = tokenizer.symbols()
    entries = {own: symbol for own, symbol in enumerate(symbols) if symbol is not None}
    # Some models pad their matrix beyond the tokenizer.
    entries |= {own: f"[unused{own}]" for own in range(len(symbols), size)}
    bos, pad, eos, unk, mask, insert = tokenizer.special_ids
    rows = [bos, pad, eos, unk, *entries, mask, insert]
    return Vocabulary(list(entries.values()), tokenizer), [
        size if row is None else row for row in rows
    ]
