"""Checks on what a program passes in."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from fairseq_wlm.errors import WlmError


def require_iterable(items: Any) -> Iterable[Any]:
    """A mapping would give its keys, and bytes would give numbers."""
    if not isinstance(items, Iterable) or isinstance(items, Mapping | bytes | bytearray):
        raise WlmError(f"{items!r:.60} is not text. Give a string, or a list of strings.")
    return items


def require_texts(items: Any) -> list[str]:
    if isinstance(items, str):
        raise WlmError(f"{items!r:.60} is one text. Give a list of them.")
    texts = list(require_iterable(items))
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise WlmError(f"item {number}, {text!r:.60}, is not text. Give each as a string.")
    return texts


def require_probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise WlmError(f"{name} is {value!r}. Give a probability, from 0 to 1.")
