"""The interface that every kind of language model scores text through. It needs no torch."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import ClassVar, NamedTuple, TypedDict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.stored.prepared import is_prepared

_LINES_AT_A_TIME = 20_000
_HOPELESS = 1000  # Beyond this many bits, a power of two overflows.


class LineScore(NamedTuple):
    nats: float
    tokens: int  # That were predicted. A sentence's end is one, except in pseudo-likelihood.
    unknown: int


class Perplexity(TypedDict):
    method: str
    cross_entropy: float  # Bits for each of the model's own tokens.
    perplexity: float
    bits_per_character: float  # With each space, and one for each line's end.
    tokens: int
    unknown: int
    characters: int


class Scorer(ABC):
    description: ClassVar[str] = "a language model"
    method: ClassVar[str] = "likelihood"

    @abstractmethod
    def score(self, lines: Sequence[str]) -> list[LineScore]:
        """The score of each line by itself, with no context from the one before."""

    def perplexity(self, text: str | os.PathLike[str], read_as: ReadAs = AS_DETECTED) -> Perplexity:
        """What `wlm perplexity` prints."""
        if is_prepared(Path(text)):
            raise WlmError(f"{text} is prepared, and has lost its characters. Name the text.")
        sentences, bits = read_sentences(Path(text), read_as), 0.0
        tokens = unknown = characters = 0
        while lines := list(islice(sentences, _LINES_AT_A_TIME)):
            characters += sum(len(line) + 1 for line in lines)
            for each in self.score(lines):
                bits += each.nats / math.log(2)
                tokens, unknown = tokens + each.tokens, unknown + each.unknown
        if not tokens:
            raise WlmError(f"{text} has no text. Check that it is the right file.")
        return Perplexity(
            method=self.method,
            cross_entropy=bits / tokens,
            perplexity=2 ** min(bits / tokens, _HOPELESS),
            bits_per_character=bits / characters,
            tokens=tokens,
            unknown=unknown,
            characters=characters,
        )
