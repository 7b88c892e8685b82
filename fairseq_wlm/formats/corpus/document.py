"""The document type that every corpus reader yields."""

from collections.abc import Callable
from dataclasses import dataclass

from fairseq_wlm.text.words import tidy


@dataclass(frozen=True)
class Document:
    """One document, kept whole in a split. Markup is stripped lazily, in worker processes."""

    source: str
    strip_markup: Callable[[str], str] = str

    def lines(self) -> list[str]:
        """The document's lines of text, single-spaced, without the blank ones."""
        lines = map(tidy, self.strip_markup(self.source).split("\n"))
        return [line for line in lines if line]
