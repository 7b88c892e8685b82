"""A confusion set: for each character or word, those that it is mistaken for."""

import re
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.lines import read_lines


def read_confusion_set(path: Path) -> dict[str, list[str]]:
    """Read lines of a character, a colon or a tab, and its confusions. Words need spaces."""
    confusions: dict[str, list[str]] = {}
    for number, line in read_lines(path):
        if line.strip() and not line.startswith("#"):
            word, *rest = re.split(r"[:,\s\uff1a]+", line.strip())
            if not rest:
                raise LineError(path, number, "not an entry. Write a character, `:` and others.")
            others = "".join(rest) if len(word) == 1 and not word.isascii() else rest
            confusions.setdefault(word, []).extend(filter(None, others))
    return confusions
