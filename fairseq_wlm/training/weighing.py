"""Fit the decoder's weights: those of its readings, and those of its confidence.

Both are log-linear models with a Gaussian prior around earlier weights, so a feature that the
examples do not show keeps its weight.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairseq_wlm.metrics.requests import is_right, request_of, right_values
from fairseq_wlm.runtime.decoding.choosing import Choice, choose
from fairseq_wlm.runtime.decoding.clauses import Clause
from fairseq_wlm.runtime.decoding.confidence import features_of
from fairseq_wlm.runtime.decoding.lattice import Lattice
from fairseq_wlm.runtime.decoding.readings import Reading
from fairseq_wlm.runtime.decoding.weights import Weights
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.values.meaning import Features
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import intent_key
from fairseq_wlm.text.words import join_words

Floats = NDArray[np.float64]
Range = tuple[float | None, float | None]
Bounds = Mapping[str, Range]


class Lesson(NamedTuple):
    """What a labeler made of one n-best list, and the request that was meant."""

    labeler: Labeler
    heard: Transcript
    lattices: Sequence[Lattice]
    gold: Request
    weight: float = 1
    domain: str = ""  # Its name, if lessons from several are fitted together.

    @property
    def labelled_slots(self) -> frozenset[str]:
        """The gold request says nothing of any other slot."""
        return self.labeler.domain.labelled_slots

    def choice(self, weights: Weights) -> Choice:
        domain = self.labeler.domain
        if domain.weights is not weights:
            domain = self.labeler.domain = replace(domain, weights=weights)
        return choose(self.lattices, self.labeler.labels.intents, domain, self.heard.expect)


def lessons_of(
    labeler: Labeler,
    examples: Sequence[tuple[Transcript, Request]],
    now: datetime,
    weight: float = 1,
) -> list[Lesson]:
    found = labeler.lattices([heard for heard, _ in examples], labeler.resolvers, now)
    return [
        Lesson(labeler, heard, lattices, gold, weight)
        for (heard, gold), lattices in zip(examples, found, strict=True)
    ]


def fit_readings(
    lessons: Sequence[Lesson], current: Weights, prior: Weights, precision: float, bounds: Bounds
) -> Weights:
    """The weights under which each lesson's least wrong readings are likeliest.

    The readings are those that the search finds with the `current` weights, so call it again with
    its result.
    """
    names = list(prior.reading)
    rows: list[Features] = []
    are_best: list[bool] = []
    starts, weights = [], []
    for lesson in lessons:
        readings = [each for each, _ in lesson.choice(current).readings]
        errors = [_errors(each, lesson) for each in readings]
        if (fewest := min(errors)) < max(errors):
            starts.append(len(rows))
            weights.append(lesson.weight)
            rows += (each.features() for each in readings)
            are_best += (each == fewest for each in errors)
    if not rows:
        return current
    table, best, counts = _table(rows, names), np.array(are_best), np.diff([*starts, len(rows)])

    def loss(fitted: Floats) -> tuple[float, Floats]:
        scores = table @ fitted
        odds = np.exp((scores - np.repeat(np.maximum.reduceat(scores, starts), counts)).clip(-50))
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * best, starts)
        slopes = odds / np.repeat(total, counts) - odds * best / np.repeat(right, counts)
        return float(np.log(total / right) @ weights), (slopes * np.repeat(weights, counts)) @ table

    return replace(current, reading=_minimized(loss, prior.reading, precision, bounds))


def fit_confidence(
    lessons: Sequence[Lesson],
    current: Weights,
    prior: Weights,
    precisions: Mapping[str, float],
    bounds: Bounds,
) -> Weights:
    """The weights of the regression, from the requests that only their confidence can stop.

    Some domains are harder than others in ways that no feature shows. So each that is named gets
    a bias of its own while fitting, and the result has their mean.
    """
    rows, are_right, weights = [], [], []
    for lesson in lessons:
        choice = lesson.choice(current)
        answer = lesson.labeler.describe(lesson.heard, [Clause(choice)], act_from=0)
        if answer["decision"] == "act":
            own_bias = {f"bias of {lesson.domain}": 1} if lesson.domain else {}
            rows.append({**features_of(choice), **own_bias})
            labelled = [each for each in answer["slots"] if each["name"] in lesson.labelled_slots]
            are_right.append(is_right(lesson.gold, request_of({**answer, "slots": labelled})))
            weights.append(lesson.weight)
    start = {name: 0.0 for row in rows for name in row} | {**prior.confidence}
    table, signs = _table(rows, list(start)), np.where(are_right, 1, -1)

    def loss(fitted: Floats) -> tuple[float, Floats]:
        margins = signs * (table @ fitted)
        slopes = -signs * np.exp(-np.logaddexp(0, margins)) * weights
        return float(np.logaddexp(0, -margins) @ weights), slopes @ table

    precision = np.array([precisions.get(name, precisions["bias"]) for name in start])
    fitted = _minimized(loss, start, precision, bounds)
    return replace(current, confidence={name: fitted[name] for name in prior.confidence})


def _errors(reading: Reading, lesson: Lesson) -> float:
    """A wrong intent or value is one error. A question is half of one, needed or not."""
    texts, gold, fillers = reading.lattice.hypothesis.texts, lesson.gold, []
    doubted: Counter[str] = Counter()
    for (name, start, end), meaning, *_ in reading.candidates:
        words = join_words(texts[start:end])
        slot = {"name": name, "value": words, "match": meaning.match}
        if name not in lesson.labelled_slots:
            continue
        if meaning.doubt:
            doubted[name] += 1
        else:
            resolved = words if meaning.value is None else meaning.value
            fillers.append(Filler.of_slot({**slot, "resolved": resolved}))
    right = right_values(gold.slots or (), fillers)
    lost = Counter(each.name for each in gold.slots or ()) - Counter(each.name for each in right)
    intent = reading.lattice.hypothesis.tagged.labelled.intent
    is_other = not reading.is_reply and intent_key(intent or "") != intent_key(gold.intent or "")
    return is_other + len(fillers) - len(right) + (lost - doubted).total() + doubted.total() / 2


def _table(rows: Sequence[Features], names: Sequence[str]) -> Floats:
    columns = {name: place for place, name in enumerate(names)}
    table = np.zeros((len(rows), len(names)))
    for row, features in zip(table, rows, strict=True):
        row[[columns[name] for name in features]] = [*features.values()]
    return table


def _minimized(
    loss: Callable[[Floats], tuple[float, Floats]],
    prior: Mapping[str, float],
    precision: float | Floats,
    bounds: Bounds,
) -> dict[str, float]:
    """The weights with the least loss under their prior. `loss` also gives its gradient."""
    mean = np.array([*prior.values()], float)

    def penalized(fitted: Floats) -> tuple[float, Floats]:
        value, gradient = loss(fitted)
        pull = precision * (fitted - mean)
        return value + pull @ (fitted - mean) / 2, gradient + pull

    limits = [bounds.get(name, (None, None)) for name in prior]
    from scipy.optimize import minimize  # Slow to import, and pre-training does without it.

    fitted = minimize(penalized, mean, jac=True, method="L-BFGS-B", bounds=limits).x
    return dict(zip(prior, fitted.round(3).tolist(), strict=True))
