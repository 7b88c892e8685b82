"""Checks on what a program passes in."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from ..errors import WlmError
from ..text.transcript import Transcript

# A text, an n-best list, or a mapping with "text" or "hypotheses", and any "scores".
RecogniserOutput = str | Sequence[str] | Mapping[str, Any] | Transcript


def require_iterable(items: Any) -> Iterable[Any]:
    """Refuse what is no collection of items. A mapping would give keys, and bytes numbers."""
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
    """A checked transcript: at least one hypothesis, and a finite score for each or for none."""
    if isinstance(given, str):
        return Transcript((given,))
    hypotheses: Any
    if isinstance(given, Transcript):
        hypotheses, scores = given.hypotheses or (given.best_hypothesis,), given.scores
    elif is_one_utterance(given):
        hypotheses, scores = given.get("hypotheses", [given.get("text")]), given.get("scores")
    elif isinstance(given, list | tuple):
        hypotheses, scores = given, None
    else:
        raise WlmError(f"item {number}, {given!r:.60}, is not text. Give each as a string.")

    # Files often have a score for an only hypothesis, or a column of empty ones.
    scores = list(scores) if isinstance(scores, Iterable) else [scores]
    if isinstance(hypotheses, list | tuple) and len(hypotheses) <= 1 and len(scores) == 1:
        (text,) = hypotheses or ("",)
        if isinstance(text, str):
            return Transcript((text,))
    if all(score is None for score in scores):
        scores = None

    from .schema.request import parse_n_best_list  # Slow to import, and one text has no need.

    return parse_n_best_list({"hypotheses": hypotheses, "scores": scores})


def require_probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise WlmError(f"{name} is {value!r}. Give a probability, from 0 to 1.")
