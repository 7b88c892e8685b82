"""`python -m benchmarks.decisions`: fit the decoder's weights, and measure its decisions.

The weights are fitted on the development sets of four domains. Each test set is then scored with
them, and with weights that were fitted without its domain. The baseline takes the listed value that
is nearest to any of the first five hypotheses, by rapidfuzz's ratio.
"""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

from benchmarks.decision_sets import FITS, NOW, Set, development_sets, test_sets
from benchmarks.starting_weights import CONFIDENCE_BOUNDS, READING_BOUNDS, STARTING
from fairseq_wlm.metrics.requests import is_right, request_of
from fairseq_wlm.runtime.decoding.weights import DEFAULTS_FILE, Weights, default_weights
from fairseq_wlm.training.weighing import Lesson, fit_confidence, fit_readings, lessons_of

ROUNDS = 3  # Of searching for readings and fitting to them.
PRECISION = 2  # Of the prior around the starting weights.
BIAS_PRECISION = 0.1
BINS = 10
COLUMNS = ("Right", "Acted on", "Wrong among those", "Calibration error")


def fitted(lessons: Sequence[Lesson], start: Weights = STARTING, rounds: int = ROUNDS) -> Weights:
    weights = start
    for _ in range(rounds):
        weights = fit_readings(lessons, weights, STARTING, PRECISION, READING_BOUNDS)
    precisions = dict.fromkeys(STARTING.confidence, PRECISION) | {"bias": BIAS_PRECISION}
    return fit_confidence(lessons, weights, STARTING, precisions, CONFIDENCE_BOUNDS)


def scores(given: Set, weights: Weights) -> list[float]:
    """The figures of `COLUMNS`. The calibration error is over bins of equal width."""
    labeler, (heard, gold) = copy(given.labeler), zip(*given.examples, strict=True)
    labeler.domain = replace(labeler.domain, weights=weights)
    answers = labeler.predict(list(heard), now=NOW)
    right = np.array([*map(is_right, gold, map(request_of, answers))])
    acted = np.array([each["decision"] == "act" for each in answers])
    confidences = np.array([each["request_confidence"] for each in answers])
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, confidences - right)).sum() / len(answers)
    wrong = (acted & ~right).sum() / max(acted.sum(), 1)
    return [100 * right.mean(), 100 * acted.mean(), 100 * wrong, error]


def baseline(given: Set) -> float | None:
    """The accuracy of the nearest listed value, where one listed slot was asked for."""
    asked = {each.expect for each, _ in given.examples}
    names = asked.pop() if len(asked) == 1 else ()
    catalogue = given.labeler.domain.catalogues[names[0]] if names else None
    if catalogue is None or not catalogue.listed:
        return None
    values = sorted({*catalogue.listed.values()})
    compact, right = [each.lower().replace(" ", "") for each in values], 0
    for heard, gold in given.examples:
        texts = [each.lower().replace(" ", "") for each in heard.hypotheses[:5]]
        best = process.cdist(texts, compact, scorer=fuzz.ratio).argmax() % len(values)
        right += any(each.value == values[best] for each in gold.slots or ())
    return 100 * right / len(given.examples)


def shown(figures: Sequence[float]) -> str:
    *shares, error = figures
    return " | ".join([*(f"{each:.1f}" for each in shares), f"{error:.3f}"])


def main() -> None:
    parser = ArgumentParser(description="Fit the decoder's weights, and measure its decisions.")
    parser.add_argument("--data", type=Path, required=True, help="the folder with the corpora")
    parser.add_argument("--models", type=Path, required=True, help="where the models are, or go")
    parser.add_argument("--fit", action="store_true", help="write the weights as the defaults")
    options = parser.parse_args()
    lessons = {
        domain: [
            lesson._replace(domain=domain)
            for each in development_sets(domain, options.data, options.models)
            for lesson in lessons_of(each.labeler, each.examples, NOW, each.weight)
        ]
        for domain in FITS
    }
    everything = [each for own in lessons.values() for each in own]
    defaults = fitted(everything) if options.fit else default_weights()
    if options.fit:
        DEFAULTS_FILE.write_text(json.dumps(defaults.state(), indent=2) + "\n", encoding="utf-8")
    print("| Set | Requests | Weights |", " | ".join(COLUMNS), "| Baseline |")
    for domain in FITS:
        others = [each for name, own in lessons.items() if name != domain for each in own]
        apart = fitted(others)
        for each in test_sets(domain, options.data, options.models):
            kinds = {"its own": each.labeler.domain.weights, "default": defaults, "apart": apart}
            count, simple = len(each.examples), baseline(each)
            for name, weights in kinds.items():
                row = f"| {each.name} | {count} | {name} | {shown(scores(each, weights))} |"
                print(row, "" if simple is None else f"{simple:.1f}", "|", flush=True)


if __name__ == "__main__":
    main()
