"""Checks on what a program passes in."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from ..errors import WlmError
from ..text.transcript import Transcript
from .values.catalogue import slots_named

# A text, an n-best list, or a mapping with "text" or "hypotheses", and any "scores" and "expect".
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
    """A checked transcript: at least one hypothesis, and a score for each or for none."""
    if isinstance(given, str):
        return Transcript((given,))
    hypotheses: Any
    expect: Any
    if isinstance(given, Transcript) and given.search:  # Our own recogniser made it.
        return given
    if isinstance(given, Transcript):
        hypotheses, scores = given.hypotheses or (given.best_hypothesis,), given.scores
        expect = given.expect
    elif is_one_utterance(given):
        hypotheses, scores = given.get("hypotheses", [given.get("text")]), given.get("scores")
        expect = given.get("expect")
    elif isinstance(given, list | tuple):
        hypotheses, scores, expect = given, None, None
    else:
        raise WlmError(f"item {number}, {given!r:.60}, is not text. Give each as a string.")

    # Files often have a score for an only hypothesis, or a column of empty ones.
    scores = list(scores) if isinstance(scores, Iterable) else [scores]
    if isinstance(hypotheses, list | tuple) and len(hypotheses) <= 1 and len(scores) == 1:
        (text,) = hypotheses or ("",)
        if isinstance(text, str) and not expect:
            return Transcript((text,))
        scores = [None]
    if all(score is None for score in scores):
        scores = None

    from .schema.request import parse_n_best_list  # Slow to import, and one text has no need.

    return parse_n_best_list({"hypotheses": hypotheses, "scores": scores, "expect": expect})


def require_slots(names: Any, slots: Collection[str]) -> tuple[str, ...]:
    """The slots that `expect` names. A name stands for each of its roles too."""
    found: list[str] = []
    for name in [names] if isinstance(names, str) else require_texts(names):
        if not (named := slots_named(name, slots)):
            known = ", ".join(sorted(slots)) or "none"
            raise WlmError(f"expect names {name!r:.60}, and the slots are: {known}. Name one.")
        found += named
    return tuple(dict.fromkeys(found))


def require_probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise WlmError(f"{name} is {value!r}. Give a probability, from 0 to 1.")
