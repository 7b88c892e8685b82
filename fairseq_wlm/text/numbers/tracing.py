"""Words that remember which of the given words they stand for."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple


class Traced(NamedTuple):
    text: str
    origin: int  # The place of the given word whose tag it takes.
    absorbed: tuple[int, ...] = ()  # Those of others that it replaces, which take its tag.

    def absorbing(self, others: Sequence["Traced"]) -> "Traced":
        places = (place for other in others for place in (other.origin, *other.absorbed))
        return self._replace(absorbed=(*self.absorbed, *places))


def reworded(old: Sequence[Traced], new: Sequence[str]) -> list[Traced]:
    """`new` in place of `old`. A word that is in both keeps its origin. Neither is empty."""
    texts = [word.text for word in old]
    if texts == list(new):
        return list(old)
    result: list[Traced] = []
    for _, start, end, first, last in SequenceMatcher(None, texts, new, False).get_opcodes():
        sources = old[start:end] or [old[max(start - 1, 0)]]
        for step, text in enumerate(new[first:last]):
            result.append(sources[step * len(sources) // (last - first)]._replace(text=text))
    # A slot that ends in a word which has gone must still reach it.
    result[0] = result[0].absorbing([word for word in old if word.origin < result[0].origin])
    result[-1] = result[-1].absorbing([word for word in old if word.origin >= result[-1].origin])
    return result
