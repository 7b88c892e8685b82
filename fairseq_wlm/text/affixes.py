"""Learn the prefixes and suffixes that slots leave out, as in `[Maria]'s` and `[서울]에서`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from .iob import OUTSIDE
from .utterance import Utterance
from .words import WordSplitter, core_span

# The least share of the words with an affix in which the labels must cut it off. One slip in the
# labels must not cut every word that ends in s.
_LEAST_SHARE = 0.1


def with_affixes(splitter: WordSplitter, examples: Sequence[Utterance]) -> WordSplitter:
    """`splitter`, made to cut the examples' affixes off any word, in a slot or not."""
    prefixes, suffixes = Counter[str](), Counter[str]()
    for each in examples:
        for parts, tags in cut_words(each, splitter):
            first, *_, last = parts
            if tags[0] == OUTSIDE:
                prefixes[first[core_span(first)[0] :].lower()] += 1
            if tags[-1] == OUTSIDE or tags[-2] != OUTSIDE:
                suffixes[last[: core_span(last)[1]].lower()] += 1
    bare_words = WordSplitter(by_character=True, drops_punctuation=True)
    words = Counter(word.lower() for each in examples for word in bare_words(each.text))

    def common(affixes: Counter[str], has: Callable[[str, str], bool]) -> frozenset[str]:
        return frozenset(
            affix
            for affix, cuts in affixes.items()
            if any(map(str.isalpha, affix))
            and cuts >= _LEAST_SHARE * sum(n for word, n in words.items() if has(word, affix))
        )

    return replace(
        splitter, prefixes=common(prefixes, str.startswith), suffixes=common(suffixes, str.endswith)
    )


def cut_words(
    utterance: Utterance, splitter: WordSplitter
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """The parts and the tags of each of `splitter`'s words that a slot's edge runs through."""
    if utterance.written is None or utterance.tags is None:
        return
    parts = utterance.as_read_by(splitter)
    ends, start = {*accumulate(map(len, splitter(utterance.text)))}, 0
    for end, length in enumerate(accumulate(map(len, parts.words)), 1):
        if length in ends:
            if end - start > 1:
                yield parts.words[start:end], (parts.tags or ())[start:end]
            start = end
