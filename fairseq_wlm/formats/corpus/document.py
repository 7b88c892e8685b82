"""What every corpus reader yields."""

from collections.abc import Callable
from dataclasses import dataclass

from fairseq_wlm.text.words import tidy


@dataclass(frozen=True)
class Document:
    """The unit that is held out. Its markup comes off later, where that can run on all cores."""

    source: str
    strip_markup: Callable[[str], str] = str

    def lines(self) -> list[str]:
        """Its lines of text, single-spaced, without the blank ones."""
        lines = map(tidy, self.strip_markup(self.source).split("\n"))
        return [line for line in lines if line]
