"""Checks that a vocabulary covers the text, by the share of pieces that are `<unk>`."""

from collections.abc import Mapping
from dataclasses import asdict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import Vocabulary, warn_of_unknown

from .binarize import SplitSize

# A dictionary of words can miss 40% in another domain, and such data is still of use.
MOST_UNKNOWN_WORDS = 1 / 2
# A tokenizer misses a few percent in its own script. Wholly unknown text may stay under a half,
# since SentencePiece gives a known word mark before each run of unknown characters.
MOST_UNKNOWN_PIECES = 1 / 3
# Whole words, looked up among 30,000 pieces, miss only about 30%. Text that is cut right misses 5%.
MOST_UNKNOWN_IF_MISCUT = 0.15


def require_coverage(train: SplitSize, vocabulary: Vocabulary) -> None:
    """Refuse training text of which too much is `<unk>`, and name the likely cause."""
    share = train.unknown / max(train.pieces, 1)
    if share <= MOST_UNKNOWN_IF_MISCUT:
        return
    if vocabulary.lacks_sentencepiece_model:
        remedy = (
            "the dictionary is of SentencePiece's pieces, and whole words were looked up in it. "
            "Add --spm MODEL, with the model that cut its text"
        )
    elif _lacks_pieces_of_its_model(vocabulary):
        remedy = (
            "the SentencePiece model gives pieces that the dictionary lacks. Name the model that "
            "cut its text as --spm, or use a vocabulary of this language"
        )
    elif share > (MOST_UNKNOWN_PIECES if vocabulary.tokenizer else MOST_UNKNOWN_WORDS):
        remedy = (
            "the vocabulary does not fit this text. Use a model or folder of this language and "
            "case, or learn a vocabulary with `wlm prepare-text`"
        )
    else:
        return
    raise WlmError(f"{share:.0%} of the pieces in train are <unk>: {remedy}.")


def summarize(sizes: Mapping[str, SplitSize], vocabulary: Vocabulary) -> dict[str, dict[str, int]]:
    """The splits' sizes for the manifest, once their coverage has been checked."""
    require_coverage(sizes["train"], vocabulary)
    for split, size in sizes.items():
        warn_of_unknown(size.unknown, size.pieces, split)
    return {split: asdict(size) for split, size in sizes.items()}


def _lacks_pieces_of_its_model(vocabulary: Vocabulary) -> bool:
    if vocabulary.tokenizer is None or vocabulary.tokenizer.kind != "sentencepiece":
        return False
    pieces = set(filter(None, vocabulary.tokenizer.symbols()))
    return len(pieces.difference(vocabulary.entries)) > len(pieces) / 20
