"""Import a RoBERTa checkpoint from stock fairseq, keeping its token ids."""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import tokenizers
from fairseq import models
from fairseq.data import Dictionary

from fairseq_wlm.conversion.importing import convert_weights, take_tied_copy, write_checkpoint
from fairseq_wlm.conversion.key_table import FAIRSEQ_ROBERTA, Weights
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.formats.stored.prepared import read_dictionary
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.runtime.stored.state import Origin
from fairseq_wlm.text.tokenizers import Gpt2Tokenizer, SentencePieceTokenizer, Tokenizer
from fairseq_wlm.text.vocabulary import LEADING_SYMBOLS, PAD, Vocabulary, require_fitting_tokenizer
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.warping.rates import MLM, WarpRates

_REQUIRED = {
    "activation_fn": "gelu",
    "encoder_learned_pos": True,
    "encoder_normalize_before": False,
    "layernorm_embedding": True,
    "no_scale_embedding": True,
    "no_token_positional_embeddings": False,
}
_GPT2_FILES = (("encoder.json", "vocab.bpe"), ("vocab.json", "merges.txt"))


def import_fairseq(
    checkpoint: Path,
    dictionary: Path,
    out: Path,
    spm: Path | None = None,
    gpt2_bpe: Path | None = None,
    overwrite: bool = False,
) -> None:
    pieces = [spm] if spm else list(gpt2_bpe.glob("*")) if gpt2_bpe else []
    with staged_file(out, overwrite, [checkpoint, dictionary, *pieces]) as path:
        vocabulary = Vocabulary(read_dictionary(dictionary), _read_tokenizer(spm, gpt2_bpe))
        require_fitting_tokenizer(vocabulary, dictionary, spm or gpt2_bpe)
        contents = read_fairseq_checkpoint(checkpoint)
        symbols, rows = _rows(vocabulary, contents, checkpoint, dictionary)
        cfg, weights = convert_roberta(contents, symbols, rows, checkpoint)
        task = contents["cfg"].task
        rates = WarpRates.of_options(task) if task._name == "warped_lm" else MLM
        origin = Origin(name=checkpoint.name)  # A checkpoint does not say what its licence is.
        write_checkpoint(path, weights, cfg, vocabulary, origin=origin, rates=rates)


def convert_roberta(
    contents: dict[str, Any], symbols: int, rows: Sequence[int], source: Path
) -> tuple[WlmConfig, Weights]:
    """Our config and weights for a RoBERTa checkpoint with `symbols` embedding rows.

    `rows` has its row for each of our ids.
    """
    options, theirs = _load_with_fairseq(contents, symbols, source)
    cfg = WlmConfig(
        family="roberta",
        encoder_layers=options.encoder_layers,
        encoder_embed_dim=options.encoder_embed_dim,
        encoder_ffn_embed_dim=options.encoder_ffn_embed_dim,
        encoder_attention_heads=options.encoder_attention_heads,
        max_positions=options.max_source_positions,
        position_offset=PAD + 1,
        untie_output=take_tied_copy(theirs, FAIRSEQ_ROBERTA),
    )
    return cfg, convert_weights(theirs, FAIRSEQ_ROBERTA, cfg, symbols, rows, source)


def _read_tokenizer(spm: Path | None, gpt2_bpe: Path | None) -> Tokenizer:
    if spm is not None and gpt2_bpe is None:
        return SentencePieceTokenizer.read(spm)
    if gpt2_bpe is None or spm is not None:
        raise WlmError("how was the text cut into pieces? Give either --spm or --gpt2-bpe.")
    for names in _GPT2_FILES:
        files = [gpt2_bpe / name for name in names]
        if all(file.is_file() for file in files):
            try:
                bpe = tokenizers.ByteLevelBPETokenizer(*map(str, files))
            except Exception as error:  # tokenizers raises bare exceptions.
                raise WlmError(f"{gpt2_bpe}: {error}. Get its files again.") from error
            return Gpt2Tokenizer(bpe.to_str().encode())
    raise WlmError(f"{gpt2_bpe} lacks encoder.json and vocab.bpe. Name the folder that has them.")


def _rows(
    vocabulary: Vocabulary, contents: dict[str, Any], checkpoint: Path, dictionary: Path
) -> tuple[int, list[int]]:
    """The source model's vocabulary size, and its embedding row for each of our ids."""
    cfg = contents["cfg"]
    architecture = getattr(cfg.model, "_name", None)
    if models.ARCH_MODEL_NAME_REGISTRY.get(architecture, architecture) != "roberta":
        raise WlmError(f"{checkpoint} has the architecture {architecture!r}. Name a RoBERTa.")
    rows = list(range(len(vocabulary)))
    symbols = len(vocabulary) if cfg.task._name == "warped_lm" else len(vocabulary) - 1
    if cfg.task._name != "warped_lm" and "<mask>" in vocabulary.entries:
        # masked_lm reused that dictionary entry as its mask symbol.
        symbols -= 1
        rows[-2:] = vocabulary.spellings.index("<mask>"), symbols
    for key, weight in contents["model"].items():
        if key.endswith("embed_tokens.weight") and len(weight) != symbols:
            raise WlmError(
                f"{checkpoint} has {len(weight):,} symbols, but {dictionary} makes {symbols:,}. "
                "Name the dict.txt that it was trained with."
            )
    return symbols, rows


def _load_with_fairseq(contents: dict[str, Any], symbols: int, path: Path) -> tuple[Any, Weights]:
    """Load through fairseq, which upgrades the options and weight names of old checkpoints."""
    dictionary = Dictionary()
    for number in range(symbols - len(LEADING_SYMBOLS)):
        dictionary.add_symbol(str(number))
    cfg = contents["cfg"]
    task = SimpleNamespace(
        source_dictionary=dictionary, max_positions=lambda: cfg.task.tokens_per_sample
    )
    model = models.build_model(cfg.model, task)
    for key, required in _REQUIRED.items():
        if (found := getattr(model.args, key)) != required:
            raise WlmError(f"{path} has {key} {found!r}. Name a model with {required!r}.")
    weights = contents["model"]
    if heads := [key for key in weights if key.startswith("classification_heads.")]:
        raise WlmError(
            f"{path} has unexpected weights, such as {heads[0]}. Name the pre-trained model."
        )
    try:
        model.upgrade_state_dict(weights)
    except KeyError as error:
        raise WlmError(f"{path} has missing weights: {error}. Name a whole model.") from error
    # Layers of fairseq 0.12.2 keep unused copies, with names like fc1_weight.
    unused = (".version", "_weight", "_bias", "._float_tensor")
    return model.args, {key: value for key, value in weights.items() if not key.endswith(unused)}
