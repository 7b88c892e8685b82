"""Checks on what a program passes in."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from ..errors import WlmError
from ..text.transcript import MOST_HYPOTHESES, Transcript

# A text, an n-best list, or a mapping with "text" or "hypotheses", and any "scores".
Heard = str | Sequence[str] | Mapping[str, Any] | Transcript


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


def is_one_utterance(given: Any) -> bool:
    is_record = isinstance(given, Mapping) and bool({"text", "hypotheses"} & given.keys())
    return is_record or isinstance(given, str | Transcript)


def require_transcript(given: Any, number: int = 1) -> Transcript:
    """With at least one hypothesis, and a finite score for each or for none."""
    if isinstance(given, str):
        return Transcript((given,))
    listed: Iterable[Any]
    if isinstance(given, Transcript):
        listed, scores = given.hypotheses or (given.best_hypothesis,), given.scores
    elif is_one_utterance(given):
        listed, scores = given.get("hypotheses", [given.get("text")]), given.get("scores")
    elif isinstance(given, list | tuple):
        listed, scores = given, None
    else:
        raise WlmError(f"item {number}, {given!r:.60}, is not text. Give each as a string.")
    hypotheses = tuple(require_texts(listed)) or ("",)
    if len(hypotheses) > MOST_HYPOTHESES:
        raise WlmError(f"a list is over the limit of {MOST_HYPOTHESES:,} hypotheses. Cut it.")
    scores = list(scores) if isinstance(scores, Iterable) else [scores]
    if len(hypotheses) == len(scores) == 1 or all(score is None for score in scores):
        return Transcript(hypotheses)
    are_numbers = len(scores) == len(hypotheses) and all(isinstance(s, Real) for s in scores)
    if not are_numbers or not all(abs(score) <= sys.float_info.max for score in scores):
        raise WlmError("some hypothesis lacks a finite score. Give each a number, or give none.")
    return Transcript(hypotheses, scores=list(map(float, scores)))


def require_probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise WlmError(f"{name} is {value!r}. Give a probability, from 0 to 1.")
