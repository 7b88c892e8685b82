"""Import an encoder from Hugging Face, with any head that a plugin keeps."""

import logging
import re
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from fairseq_wlm import hub
from fairseq_wlm.conversion.hub_weights import read_weights
from fairseq_wlm.conversion.imported_heads import imported_heads
from fairseq_wlm.conversion.importing import convert_weights, take_tied_copy, write_checkpoint
from fairseq_wlm.conversion.key_table import Weights, to_theirs
from fairseq_wlm.conversion.origins import read_origin
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.models.config import WlmConfig, shape_of
from fairseq_wlm.models.families import FAMILIES, Family
from fairseq_wlm.models.heads import Pooler, TokenHead
from fairseq_wlm.text.tokenizers import HuggingFaceTokenizer
from fairseq_wlm.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_IMPORTED = [name for name in FAMILIES if name != "xlm"]
_REQUIRED = {"position_embedding_type": "absolute", "is_decoder": False}
# No state or masked-word logit depends on these: next-sentence prediction, ELECTRA's detection of
# replaced tokens, a pooler that RoBERTa never trained, and a buffer of 0, 1, 2, ...
_UNUSED = re.compile(
    r"cls\.seq_relationship\.|discriminator_predictions\.|roberta\.pooler\."
    r"|\w+\.embeddings\.(position|token_type)_ids"
)


def import_hf(name: str, out: Path, overwrite: bool = False) -> None:
    own_files = [file for file in Path(name).glob("*") if file.suffix != ".pt"]
    with staged_file(out, overwrite, own_files) as path:
        config = _read_config(name)
        family = FAMILIES[config.model_type]
        tokenizer = _read_tokenizer(name, config.vocab_size)
        theirs = _tidy(read_weights(name), family)
        cfg = _model_options(config, family)
        has_own_output = take_tied_copy(theirs, family.names)
        cfg.untie_output = has_own_output or not config.tie_word_embeddings
        names, labels = family.names, None
        kept = (head for head in imported_heads() if f"{head.their_module}.weight" in theirs)
        if head := next(kept, None):
            names, labels = {**names, head.our_module: head.their_module}, head.labels
            theirs = {key: each for key, each in theirs.items() if ".pooler." not in key}
            logger.info("The model has a head for %s, which is kept.", head.task)
        else:
            theirs |= _missing_heads(theirs, cfg, config.vocab_size)
        vocabulary, rows = _order_rows(tokenizer, config.vocab_size)
        weights = convert_weights(theirs, names, cfg, config.vocab_size, rows, name, labels)
        write_checkpoint(path, weights, cfg, vocabulary, origin=read_origin(name), labels=labels)


def _read_config(name: str) -> Any:
    settings, kinds = hub.read_config(name), ", ".join(_IMPORTED)
    if settings.get("auto_map"):
        raise WlmError(
            f"{name} has auto_map in its config.json, so it runs code of its own, and is no stock "
            f"encoder. Name one of these families without it: {kinds}."
        )
    kind = settings.pop("model_type", None)
    if kind is None:
        raise WlmError(f'{name}: config.json has no "model_type". Add it, as one of {kinds}.')
    if kind not in _IMPORTED:
        raise WlmError(f"{name} has the architecture {kind!r}. Name a model of {kinds}.")
    for key, required in {FAMILIES[kind].activation_key: "gelu", **_REQUIRED}.items():
        if settings.get(key, required) != required:
            raise WlmError(f"{name} has {key} {settings[key]!r}. Name a model with {required!r}.")
    try:
        return AutoConfig.for_model(kind, **settings)
    except Exception as error:  # Its validation errors share no other base.
        problem = " ".join(str(error).split())
        raise WlmError(f"{name}: config.json is not valid ({problem}). Correct it.") from error


def _model_options(config: Any, family: Family) -> WlmConfig:
    offset = config.pad_token_id + 1 if family.counts_from_padding else 0
    options: dict[str, Any] = {"token_types": 0, "layer_norm_eps": 1e-12}  # Fixed in DistilBERT.
    options |= {
        ours: getattr(config, key) for ours, key in family.options.items() if "dropout" not in ours
    }
    positions = config.max_position_embeddings - offset
    return WlmConfig(
        family=config.model_type, max_positions=positions, position_offset=offset, **options
    )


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


def _tidy(stored: Weights, family: Family) -> Weights:
    # A model with no head, as those of sentence-transformers are, has no prefix either.
    prefix = f"{family.root}." if "embeddings.word_embeddings.weight" in stored else ""
    weights = {
        prefix + key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias"): weight
        for key, weight in stored.items()
        if not _UNUSED.match(prefix + key)
    }
    for key in [key for key in weights if key.endswith(".decoder.bias")]:
        # The output layer uses this one, which is tied to the other where both are stored.
        weights[key.replace(".decoder.", ".")] = weights.pop(key)
    return weights


def _missing_heads(theirs: Weights, cfg: WlmConfig, symbols: int) -> Weights:
    """Random weights for a head that is wholly absent. One that is there in part is an error."""
    shape = shape_of(cfg)
    missing: Weights = {}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        heads = {"token_head": TokenHead(shape, symbols), "pooler": Pooler(shape)}
    notices = {
        "token_head": "The model has no masked-word head, so that starts at random. It can be "
        "fine-tuned as it is, but fills no masks until it is pre-trained further.",
        "pooler": "The model has no pooler, so the intent head's first layer starts at random.",
    }
    for name in heads if shape.family == "bert" else ["token_head"]:
        fresh = to_theirs(heads[name].state_dict(prefix=f"{name}."), FAMILIES[shape.family].names)
        if theirs.keys().isdisjoint(fresh):
            logger.info(notices[name])
            missing |= fresh
    return missing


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
