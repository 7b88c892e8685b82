"""A user's text must not steer the terminal."""

import re

# Control characters, line separators, the marks that reorder text, and what XML forbids.
UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return UNPRINTABLE.sub("?", text.replace("\t", " "))
