"""Learn a SentencePiece vocabulary, or reuse a folder's or checkpoint's vocabulary."""

import io
import itertools
import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path

from sentencepiece import SentencePieceTrainer

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.runtime.cores import usable_cores
from fairseq_wlm.text.tokenizers import SentencePieceTokenizer
from fairseq_wlm.text.vocabulary import (
    BOS,
    EOS,
    PAD,
    TRAILING_SYMBOLS,
    UNK,
    Vocabulary,
    require_fitting_tokenizer,
)

from .spool import Spool

logger = logging.getLogger(__name__)

# SentencePiece holds its input in memory, so it learns from an even sample of about this size.
SAMPLE_BYTES = 20_000_000
# It also skips long lines, so they are cut, between words where there are any.
_PART = re.compile(r".{1,1000}(?: |$)|.{1,1000}")
# It ignores the names of its special symbols too, so their letters could go missing.
_SYMBOL_START = re.compile(r"<(?=(/?s|pad|unk)>)", re.IGNORECASE)
_SMALLEST_VOCABULARY = 16


def learn_sentencepiece(spool: Spool, size: int, cased: bool) -> bytes:
    """A BPE model, trained on the training split. `size` includes the special symbols."""
    if size < _SMALLEST_VOCABULARY:
        raise WlmError(f"--vocab-size {size} cannot hold an alphabet. Try 8000.")
    logger.info("Learning a vocabulary of %s symbols", f"{size:,}")
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=training_sample(spool),
            model_writer=model,
            model_type="bpe",
            vocab_size=size - len(TRAILING_SYMBOLS),
            hard_vocab_limit=False,
            character_coverage=0.9999,
            normalization_rule_name="nmt_nfkc" if cased else "nmt_nfkc_cf",
            bos_id=BOS,
            pad_id=PAD,
            eos_id=EOS,
            unk_id=UNK,
            num_threads=min(usable_cores(), 128),
            minloglevel=2,
        )
    except RuntimeError as error:
        if needed := re.search(r"smaller than required_chars\. \d+ vs (\d+)", str(error)):
            least = int(needed[1]) + len(TRAILING_SYMBOLS)
            problem = f"--vocab-size {size} cannot hold this text's alphabet. Give {least} or more."
        else:
            problem = f"SentencePiece cannot learn from this text ({error}). Give more text."
        raise WlmError(problem) from error
    vocabulary = Vocabulary.of_tokenizer(SentencePieceTokenizer(model.getvalue()))
    if len(vocabulary) < size:
        logger.warning("the text has only enough variety for %d symbols.", len(vocabulary))
    return model.getvalue()


def read_vocabulary(source: Path, spm: Path | None = None) -> Vocabulary:
    """Read the vocabulary of a prepared folder or a checkpoint.

    One from `fairseq-preprocess` has only a dictionary. `spm` is the SentencePiece model that cut
    its text; the ids stay the dictionary's.
    """
    if not source.exists():
        raise WlmError(
            f"--tokenizer {source} does not exist. Name a prepared folder or checkpoint."
        )
    if source.suffix == ".model" and _is_sentencepiece_model(source):
        raise WlmError(
            f"--tokenizer {source} has no dictionary. Give it as --spm, and as --tokenizer the "
            "folder from fairseq-preprocess, or a checkpoint that was trained on it."
        )
    if source.is_dir() and not any(source.glob("checkpoint*.pt")):
        vocabulary = PreparedFolder(source).vocabulary
    else:
        from fairseq_wlm.tasks.checkpoint import Checkpoint  # It loads torch.

        vocabulary = Checkpoint.read(source).task_state.vocabulary
    if spm is not None:
        return _with_sentencepiece(vocabulary, source, spm)
    if vocabulary.tokenizer is None:
        logger.warning("%s has no tokenizer, so each word is looked up whole.", source)
    return vocabulary


def _is_sentencepiece_model(path: Path) -> bool:
    try:
        SentencePieceTokenizer.read(path)
    except WlmError:
        return False
    return True


def _with_sentencepiece(vocabulary: Vocabulary, source: Path, spm: Path) -> Vocabulary:
    tokenizer = SentencePieceTokenizer.read(spm)
    if vocabulary.tokenizer is not None and vocabulary.tokenizer.model != tokenizer.model:
        raise WlmError(f"{source} has a tokenizer of its own, which is not {spm}. Leave out --spm.")
    joined = Vocabulary(vocabulary.entries, tokenizer, vocabulary.phrases)
    require_fitting_tokenizer(joined, dictionary=source, tokenizer=spm)
    return joined


def training_sample(spool: Spool) -> Iterator[str]:
    """An even sample of the training split, in short lines, of about `SAMPLE_BYTES` in all."""
    stride = math.ceil(spool.size / SAMPLE_BYTES)
    training = (line for split, lines in spool.read() if split == "train" for line in lines)
    parts = (part for line in training for part in _PART.findall(line))
    return (_SYMBOL_START.sub("< ", part) for part in itertools.islice(parts, 0, None, stride))
