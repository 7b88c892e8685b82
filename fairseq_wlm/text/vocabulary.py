"""A model's ids: fairseq's four symbols, the entries of dict.txt, then `<mask>` and `<insert>`."""

import hashlib
import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import WlmError
from .tokenizers import WORD_MARK, Offsets, Place, Tokenizer, tokenizer_class
from .warp import Ints, Mask
from .words import CHARACTER, WordSplitter, at_spaces, join_words, scored_words

LEADING_SYMBOLS = ("<s>", "<pad>", "</s>", "<unk>")
TRAILING_SYMBOLS = ("<mask>", "<insert>")
BOS, PAD, EOS, UNK = range(len(LEADING_SYMBOLS))

# fairseq-preprocess and BERT pad their vocabularies with these.
_FILLER = re.compile(r"madeupword\d{4}|\[unused\d+\]")
_REPEATED_SPECIAL = re.compile(rf"\\*({'|'.join(LEADING_SYMBOLS)})")
MULTILINGUAL_SIZE = 100_000  # A larger vocabulary is of many languages.
_MANY_UNKNOWN = 0.02
_REMEMBERED_WORDS = 100_000

logger = logging.getLogger(__name__)


def warn_of_unknown(unknown: int, pieces: int, where: object) -> None:
    if unknown > _MANY_UNKNOWN * pieces:
        share = f"{unknown / pieces:.0%}"
        logger.warning("%s of the pieces in %s are <unk>: the vocabulary fits badly.", share, where)


def _distinct(entries: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """Put backslashes before each entry that is reserved, or that a later one overwrites."""
    last = {entry: place for place, entry in enumerate(entries)}
    names, taken = list(entries), {*last, *reserved}
    for place, entry in enumerate(entries):
        if entry in reserved or last[entry] != place:
            while names[place] in taken:
                names[place] = f"\\{names[place]}"
            taken.add(names[place])
    return names


class Vocabulary:
    """Text to ids. Without a tokenizer, as for a plain fairseq folder, each word is one entry."""

    pad = PAD
    unwarped_ids = (BOS, PAD, EOS)

    def __init__(
        self,
        entries: Sequence[str],
        tokenizer: Tokenizer | None = None,
        phrases: Iterable[Sequence[int]] = (),
    ) -> None:
        self.entries = list(entries)
        self.tokenizer = tokenizer
        # Runs of ids that a model may read as one token. Their own ids follow all the others.
        self.phrases = [tuple(phrase) for phrase in phrases]
        # With `#fairseq:overwrite`, dict.txt may repeat `<s>` or any entry. Each line has an id,
        # but fairseq still pads, begins and ends sentences with the first four.
        self.distinct_entries = _distinct(self.entries, LEADING_SYMBOLS)
        # A corpus may hold "<mask>" as a word. It keeps its own id, under an escaped name.
        escaped = _distinct(self.distinct_entries, TRAILING_SYMBOLS)
        self.symbols = [*LEADING_SYMBOLS, *escaped, *TRAILING_SYMBOLS]
        self.mask, self.insert = len(self.symbols) - 2, len(self.symbols) - 1
        self.special_ids = (BOS, PAD, EOS, UNK, self.mask, self.insert)
        # What cut the words that it is given, which says how to encode a script without spaces.
        self.splitter: WordSplitter = at_spaces
        self._encoded: dict[tuple[str, Place], list[int]] = {}

    @classmethod
    def of_tokenizer(cls, tokenizer: Tokenizer) -> "Vocabulary":
        return cls([symbol for symbol in tokenizer.symbols() if symbol is not None], tokenizer)

    def __len__(self) -> int:
        return len(self.symbols)

    def __str__(self) -> str:
        return f"{len(self):,} symbols, fingerprint {self.fingerprint}"

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256("\n".join(self.distinct_entries).encode()).hexdigest()[:16]

    @cached_property
    def spellings(self) -> list[str]:
        """The text that fairseq-preprocess reads as each id, except `<mask>` and `<insert>`."""
        return [*LEADING_SYMBOLS, *self.distinct_entries]

    @cached_property
    def ordinary_ids(self) -> Ints:
        """The ids that RAND and INSERT may draw: no special symbols and no fillers."""
        ids = [
            id_
            for entry, id_ in self._ids.items()
            if not (_FILLER.fullmatch(entry) or _REPEATED_SPECIAL.fullmatch(entry))
        ]
        return np.array(sorted(ids), np.int64)

    def word_beginnings(self) -> Mask:
        """For each id, whether it begins a word."""
        if self.tokenizer is None:
            begins = np.array([symbol.startswith(WORD_MARK) for symbol in self.symbols])
        else:
            begins = np.zeros(len(self), bool)
            begins[self.tokenizer_ids] = self.tokenizer.word_beginnings()
        if not begins.any():
            raise WlmError(
                "whole-word warping needs to know where words begin, and this data has neither a "
                "tokenizer nor SentencePiece's word marks. Prepare it with `wlm prepare-text`, or "
                "leave the option off: if each symbol is a word, warps are whole words already."
            )
        return begins

    def whole_words(self) -> list[str]:
        """The entries that are words in lower case, in order, which is roughly by frequency."""
        if self.tokenizer is None:
            words = self.entries
        else:
            begins = self.tokenizer.word_beginnings()
            words = [self.tokenizer.decode([own]) for own in range(len(begins)) if begins[own]]
        return [word for word in words if len(word) > 1 and word.isalpha() and word.islower()]

    def decode(self, ids: Sequence[int]) -> str:
        if self.tokenizer is None or not all(id_ in self._own_ids for id_ in ids):
            return " ".join(self.symbols[id_] for id_ in ids)
        return self.tokenizer.decode([self._own_ids[id_] for id_ in ids])

    def encode_lines(self, lines: Sequence[str]) -> list[list[int]]:
        if self.tokenizer is None:
            return [[self._ids.get(word, UNK) for word in line.split()] for line in lines]
        ids = self.tokenizer_ids
        encoded = self.tokenizer.encode_lines(list(map(_encodable, lines)))
        return [[ids[own] for own in line] for line in encoded]

    @cached_property
    def lacks_sentencepiece_model(self) -> bool:
        """Whether the entries are SentencePiece's pieces, with no tokenizer to cut text by."""
        if self.tokenizer is not None:
            return False
        return sum(entry.startswith(WORD_MARK) for entry in self.entries) > len(self.entries) / 20

    def require_pieces(self, text: str) -> None:
        """Refuse raw text that, for want of a SentencePiece model, would become `<unk>`."""
        words = [word for word in text.split() if word not in self._ids and word.isalpha()]
        if self.lacks_sentencepiece_model and words and WORD_MARK not in text:
            raise WlmError(
                f"this model was trained on SentencePiece's pieces, and has no tokenizer to cut "
                f"{words[0]!r} into them. Give it pieces, as spm_encode prints them."
            )

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[Offsets]]:
        """The ids, and where each piece is in `text`, without the white space at its edges."""
        if self.tokenizer is None:
            words = at_spaces.with_offsets(text)
            return [self._ids.get(word.text, UNK) for word in words], [word[1:] for word in words]
        own_ids, offsets = self.tokenizer.encode_with_offsets(_encodable(text))
        ids, trimmed = self.tokenizer_ids, []
        for start, end in offsets:
            piece = text[start:end].lstrip()
            trimmed.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
        return [ids[own] for own in own_ids], trimmed

    def encode_words(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's ids. A word has none if it lies within a piece that a later word ends."""
        if self.splitter.as_written and self.tokenizer and any(map(CHARACTER.match, words)):
            encoded = self._encode_as_written(words)
            # To WordPiece a whole sentence may be one word, which one rare character makes <unk>.
            if encoded[-1] and not any(UNK in each for each in encoded):
                return encoded
        encode = self._encode_by_character if self.splitter.by_character else self.encode_word
        return [encode(word, "later" if n else "first") for n, word in enumerate(words)]

    def _encode_as_written(self, words: Sequence[str]) -> list[list[int]]:
        """Cut the joined text, and give each piece to the word in which it ends.

        A word is tagged at the first piece from its place on, so those in one piece share it.
        """
        text, ends, end = join_words(words), [], 0
        for word in words:
            end = max(text.find(word, end), end) + len(word)
            ends.append(end)
        encoded: list[list[int]] = [[] for _ in words]
        for id_, (start, end) in zip(*self.encode_with_offsets(text), strict=True):
            # A word mark that is a piece by itself has no width, and belongs to the next word.
            owner = bisect_left(ends, max(end, start + 1))
            encoded[min(owner, len(words) - 1)].append(id_)
        return encoded

    def _encode_by_character(self, word: str, place: Place) -> list[int]:
        if word.isascii():
            return self.encode_word(word, place)
        parts = (
            (part, "joined" if CHARACTER.match(part) else place) for part in scored_words(word)
        )
        return [id_ for part in parts for id_ in self.encode_word(*part)] or [UNK]

    def encode_utterance(
        self, words: Sequence[str], second: Sequence[str] | None
    ) -> list[list[int]]:
        return self.encode_words(words) + self.encode_words(second or ())

    def encode_word(self, word: str, place: Place) -> list[int]:
        """A word's ids. One that normalises to nothing is `<unk>`, so that it keeps its tag."""
        if self.tokenizer is None:
            return [self._ids.get(word, UNK)]
        if (word, place) not in self._encoded:
            if len(self._encoded) == _REMEMBERED_WORDS:
                self._encoded.clear()
            own_ids = self.tokenizer.encode_word(_encodable(word), place)
            self._encoded[word, place] = [self.tokenizer_ids[own] for own in own_ids] or [UNK]
        return self._encoded[word, place]

    def readable(self, id_: int) -> str:
        """A piece for display, with BERT's `##` if it continues a word, whatever the tokenizer."""
        piece = self.decode([id_]) or self.symbols[id_]
        continues = self.tokenizer and piece[0].isalnum() and not self.word_beginnings()[id_]
        return f"##{piece}" if continues else piece

    def require_same(self, name: object, other: "Vocabulary", other_name: object) -> None:
        """Raise unless the entries match: two vocabularies of one size would load silently."""
        if self.distinct_entries != other.distinct_entries:
            raise WlmError(
                f"{other_name} ({other}) was made with another vocabulary than {name} ({self}). "
                "Prepare the data again, with the latter as --tokenizer."
            )

    def state(self) -> dict[str, Any]:
        """The vocabulary as plain values, which torch's safe loading accepts in a checkpoint."""
        tokenizer = self.tokenizer and {"kind": self.tokenizer.kind, "model": self.tokenizer.model}
        phrases = {"phrases": list(map(list, self.phrases))} if self.phrases else {}
        return {"entries": self.entries, "tokenizer": tokenizer, **phrases}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Vocabulary":
        stored = state["tokenizer"]
        tokenizer = stored and tokenizer_class(stored["kind"])(stored["model"])
        return cls(state["entries"], tokenizer, state.get("phrases", ()))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {entry: id_ for id_, entry in enumerate(self.entries, len(LEADING_SYMBOLS))}

    @cached_property
    def _own_ids(self) -> dict[int, int]:
        return {id_: own for own, id_ in enumerate(self.tokenizer_ids) if id_ != UNK}

    @cached_property
    def tokenizer_ids(self) -> list[int]:
        """Our id for each of the tokenizer's own."""
        assert self.tokenizer is not None
        return [self._ids.get(symbol or "", UNK) for symbol in self.tokenizer.symbols()]


def require_fitting_tokenizer(
    vocabulary: Vocabulary, dictionary: object, tokenizer: object
) -> None:
    """Refuse a tokenizer that cannot have cut the dictionary's text. Both are named for errors."""
    assert vocabulary.tokenizer is not None
    pieces = set(vocabulary.tokenizer.symbols())
    entries = (vocabulary.spellings[id_] for id_ in vocabulary.ordinary_ids)
    foreign = [entry for entry in entries if entry not in pieces]
    # A few short ones are usual: SentencePiece writes an unknown character as itself.
    long = [entry for entry in foreign if len(entry) > 3]
    if len(foreign) > len(vocabulary) / 2 or len(long) > len(vocabulary) / 20:
        raise WlmError(
            f"{tokenizer} cannot produce {len(foreign)} of the symbols in {dictionary}, such as "
            f"{foreign[0]!r}. Name the tokenizer that the data was cut with."
        )


def _encodable(text: str) -> str:
    """A tokenizer takes no surrogate, which is what `surrogateescape` makes of a bad byte."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise WlmError(
            f"{text!r:.60} is not text: it has half of a character. Decode it in its own encoding."
        ) from error
    return text
