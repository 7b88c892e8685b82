"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with the conventions of KenLM."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import WlmError
from .ngram import (
    NOWHERE,
    START,
    SYMBOLS,
    UNKNOWN,
    UPPER_UNKNOWN,
    Floats,
    NgramModel,
    Order,
    as_stream,
    ordinary,
)
from .warp import Ints

logger = logging.getLogger(__name__)

MOST_WORDS = 10_000_000
_FALLBACK_DISCOUNTS = np.array([0.5, 1.0, 1.5])
_NEVER = -99.0  # The log-probability that ARPA files give `<s>`.


@dataclass(frozen=True)
class _Counted:
    keys: Ints
    counts: Ints
    suffixes: Ints  # Index, in the next lower order, of each n-gram without its first word.
    begins_sentence: Ints


def estimate(
    sentences: Iterable[Sequence[str]], order: int, is_repetitive: bool = False
) -> NgramModel:
    """The counts of a text that `is_repetitive` by design say nothing of the discounts."""
    ids = {symbol: id_ for id_, symbol in enumerate(SYMBOLS)}
    stream = as_stream(
        [UNKNOWN if w == UPPER_UNKNOWN else ids.setdefault(ordinary(w), len(ids)) for w in words]
        for words in _limited(sentences)
    )
    if len(stream) == 0:
        raise WlmError("the text has no words. Check that it is the right file.")
    counted = list(_count(stream, len(ids), order))

    probabilities, weights = [], []
    lower = np.array([1 / (len(ids) - 1)])  # Below the unigrams, all but `<s>` are equally likely.
    for n, each in enumerate(counted, 1):
        counts = each.counts
        if n < order:
            words_before = np.bincount(counted[n].suffixes, minlength=len(counts))
            counts = np.where(each.begins_sentence, counts, words_before)
        if n == 1:
            counts[START] = 0
        by_count = _FALLBACK_DISCOUNTS if is_repetitive else _discounts(counts, n)
        discounts = np.append(0, by_count)[np.minimum(counts, 3)]
        contexts = each.keys // len(ids)
        totals = np.bincount(contexts, counts, len(lower))
        spare = np.bincount(contexts, discounts, len(lower))
        weight = np.divide(spare, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (counts - discounts) / totals[contexts] + weight[contexts] * lower[each.suffixes]
        probabilities.append(np.log10(lower))
        weights.append(np.log10(weight))
    probabilities[0][START] = _NEVER
    backoffs = [*weights[1:], np.zeros(len(lower))]
    return NgramModel(
        list(ids), list(map(Order, (c.keys for c in counted), probabilities, backoffs))
    )


def _limited(sentences: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    total = 0
    for words in sentences:
        if (total := total + len(words)) > MOST_WORDS:
            raise WlmError(
                f"the text has over {MOST_WORDS:,} words, which is too many to count in memory. "
                "Use KenLM's lmplz: its ARPA files work here."
            )
        yield words


def _count(stream: Ints, words: int, order: int) -> Iterator[_Counted]:
    ids = np.arange(words)
    counted = _Counted(ids, np.bincount(stream, minlength=words), ids * 0, ids == START)
    yield counted
    ending_here = stream
    for _ in range(1, order):
        contexts = np.roll(ending_here, 1)
        places = np.flatnonzero((stream != START) & (contexts != NOWHERE))
        keys, firsts, indices, counts = np.unique(
            contexts[places] * words + stream[places], True, True, True
        )
        suffixes = ending_here[places[firsts]]
        counted = _Counted(keys, counts, suffixes, counted.begins_sentence[keys // words])
        yield counted
        ending_here = np.full(len(stream), NOWHERE)
        ending_here[places] = indices


def _discounts(counts: Ints, order: int) -> Floats:
    """Modified Kneser-Ney discounts for the counts 1, 2, and 3 or more."""
    have = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    sizes = np.arange(1, 4)
    with np.errstate(all="ignore"):
        discounts = sizes - (sizes + 1) * have[0] / (have[0] + 2 * have[1]) * have[1:] / have[:-1]
    if not np.all((discounts > 0) & (discounts <= sizes)):
        logger.warning(
            "the text is too small or too regular to estimate discounts for %d-grams, so they are "
            "0.5, 1 and 1.5.",
            order,
        )
        return _FALLBACK_DISCOUNTS
    return discounts
