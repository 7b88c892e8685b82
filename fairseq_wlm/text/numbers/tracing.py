"""The provenance of normalized words, by which slot tags follow a number that is reworded."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple


class Traced(NamedTuple):
    """A normalized word, with the indices of the input words that it stands for."""

    text: str
    origin: int  # The index of the input word whose tag it takes.
    absorbed: tuple[int, ...] = ()  # Other input words that it replaces, which take its tag.

    def absorbing(self, others: Sequence["Traced"]) -> "Traced":
        places = (place for other in others for place in (other.origin, *other.absorbed))
        return self._replace(absorbed=(*self.absorbed, *places))


def reworded(old: Sequence[Traced], new: Sequence[str]) -> list[Traced]:
    """`new` in place of `old`. A word that is in both keeps its origin. Neither is empty."""
    texts = [word.text for word in old]
    if texts == list(new):
        return list(old)
    result: list[Traced] = []
    for _, start, end, first, last in SequenceMatcher(a=texts, b=new, autojunk=False).get_opcodes():
        sources = old[start:end] or [old[max(start - 1, 0)]]
        for step, text in enumerate(new[first:last]):
            result.append(sources[step * len(sources) // (last - first)]._replace(text=text))
    # A slot that ends in a word which has gone must still reach it.
    result[0] = result[0].absorbing([word for word in old if word.origin < result[0].origin])
    result[-1] = result[-1].absorbing([word for word in old if word.origin >= result[-1].origin])
    return result
