"""Words that carry their labels with them, so that a request can be cut up and put together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fairseq_wlm.text.iob import OUTSIDE, Span, spans, tags_of
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.text.utterance import Utterance


class Token(NamedTuple):
    word: str
    tag: str = OUTSIDE
    stance: Stance = Stance.MEANT


Tokens = list[Token]


def tokens_of(example: Utterance) -> Tokens:
    tags = tags_of(spans(example.tags or ()), len(example.words))  # Each slot begins with B-.
    return [Token(word, tag) for word, tag in zip(example.words, tags, strict=True)]


def value_tokens(slot: str, words: Sequence[str]) -> Tokens:
    return [Token(word, f"{'I' if place else 'B'}-{slot}") for place, word in enumerate(words)]


def with_stance(tokens: Iterable[Token], stance: Stance) -> Tokens:
    return [each._replace(stance=stance) for each in tokens]


def slots_in(tokens: Sequence[Token]) -> list[Span]:
    return list(spans([each.tag for each in tokens]))


def words_of(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(each.word for each in tokens)
