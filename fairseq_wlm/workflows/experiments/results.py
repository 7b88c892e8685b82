"""Compute the report's figures from the finished cells, as plain JSON values."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fairseq_wlm.formats.json_lines import read_json
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.source import Source
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.significance import TEST, compare, difference
from fairseq_wlm.metrics.word_errors import count_errors
from fairseq_wlm.text.alignment import Alignment, align_words
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import DEFAULT_LANGUAGE
from fairseq_wlm.workflows.experiments.cells import STDOUT, Cell, locate
from fairseq_wlm.workflows.experiments.plan import OUT, TRANSCRIBED, Evaluation, Plan, Run, Test
from fairseq_wlm.workflows.experiments.tables import METRICS, REQUEST_METRICS

MOST_EXAMPLES = 40
_WER_BANDS = (0, 15, 30, 50, float("inf"))  # The upper edge of each.


@dataclass(frozen=True)
class _Condition:
    """One (training data, test set) pair, with every system's predictions."""

    trained_on: str
    test: Test
    gold: list[Utterance]
    said: list[Utterance] | None
    predicted: Mapping[str, list[list[Utterance]]]  # By system, then seed.
    normalization: Normalization

    @cached_property
    def alignments(self) -> list[Alignment[str]]:
        said = map(self.normalization.for_scoring, self.said or ())
        return [align_words(a.words, b.words) for a, b in zip(said, self.gold, strict=True)]


def gather(plan: Plan, root: Path, inputs: Source) -> dict[str, Any]:
    def printed(groups: Mapping[str, Mapping[str, Cell]]) -> dict[str, Any]:
        return {
            name: {split: read_json(root / cell.folder / STDOUT) for split, cell in cells.items()}
            for name, cells in groups.items()
        }

    conditions = list(_conditions(plan, root, inputs))
    noisy = [each for each in conditions if each.said and each.trained_on == TRANSCRIBED]
    finetuning: dict[str, list[Any]] = defaultdict(list)
    for run in plan.runs:
        if run.trained_on == TRANSCRIBED:
            finetuning[run.system].append(_curve(root, run.training, "joint_accuracy"))
    understanding = [*map(_scores, conditions), *(_evaluated(e, root) for e in plan.evaluations)]
    return {
        "settings": asdict(plan.settings),
        "significance_test": TEST,
        "language_models": printed(plan.language_scores),
        "word_errors": printed(plan.alignments),
        "understanding": understanding,
        "differences": list(_differences(plan, understanding)),
        "curves": {
            "pretraining": {
                name: [_curve(root, cell, "mask_ppl")] for name, cell in plan.pretraining.items()
            },
            "finetuning": finetuning,
        },
        "by_word_error_rate": {each.test.name: list(_bands(each)) for each in noisy},
        "errors": {each.test.name: _errors(each) for each in noisy},
    }


def _conditions(plan: Plan, root: Path, inputs: Source) -> Iterator[_Condition]:
    normalization = plan.settings.normalization
    for trained_on, group in itertools.groupby(plan.runs, lambda run: run.trained_on):
        runs: list[Run] = list(group)
        unread = [iter(read_utterances(root / run.predictions.folder / STDOUT)) for run in runs]
        for test in runs[0].tests:
            gold = read_utterances(inputs.related(locate(test.gold, root)))
            said = read_utterances(inputs.related(locate(test.said, root))) if test.said else None
            predicted = defaultdict(list)
            for run, lines in zip(runs, unread, strict=True):
                predicted[run.system].append(list(itertools.islice(lines, len(gold))))
            yield _Condition(trained_on, test, gold, said, predicted, normalization)


def _scores(condition: _Condition) -> dict[str, Any]:
    def score(predicted: list[Utterance]) -> Mapping[str, Any]:
        scores = score_utterances(condition.gold, predicted, exact_intents=True)
        scores["slot_value_f1"] = None
        if said := condition.said:
            values = Normalization.of_values(condition.normalization.language or DEFAULT_LANGUAGE)
            scores["slot_value_f1"] = slot_value_f1(said, predicted, False, values)
        return scores

    scored = {system: list(map(score, seeds)) for system, seeds in condition.predicted.items()}
    return _compared(condition.trained_on, condition.test.name, scored, METRICS)


def _evaluated(evaluation: Evaluation, root: Path) -> dict[str, Any]:
    scored = {
        system: [read_json(root / cell.folder / STDOUT) for cell in seeds]
        for system, seeds in evaluation.cells.items()
    }
    return _compared(evaluation.trained_on, evaluation.test, scored, METRICS + REQUEST_METRICS)


def _compared(
    train: str, test: str, scored: Mapping[str, Sequence[Mapping[str, Any]]], metrics: Sequence[str]
) -> dict[str, Any]:
    """`scored` is by system, then seed."""
    first = next(iter(scored.values()))[0]
    return {
        "train": train,
        "test": test,
        "utterances": first["utterances"],
        "scores": {
            metric: compare(
                {name: [each[metric] for each in seeds] for name, seeds in scored.items()}
            )
            for metric in metrics
            if first.get(metric) is not None
        },
    }


def _differences(plan: Plan, compared: Sequence[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    pairs = [
        (name, other) for name, each in plan.settings.systems.items() for other in each.against
    ]
    for each, (system, other) in itertools.product(compared, pairs):
        scores = {
            metric: difference(systems[system]["scores"], systems[other]["scores"])
            for metric, systems in each["scores"].items()
        }
        yield {**each, "system": system, "against": other, "scores": scores}


def _curve(root: Path, training: Cell, metric: str) -> list[tuple[int, float]]:
    """The metric at each validation. A resumed run logs some of them twice."""
    log = (root / training.folder / OUT / "train.log").read_text(encoding="utf-8")
    lines = (line for line in log.splitlines() if f'"valid_{metric}"' in line and line[-1] == "}")
    records = (json.loads(line[line.rindex("{") :]) for line in lines)
    points = {int(each["valid_num_updates"]): float(each[f"valid_{metric}"]) for each in records}
    return sorted(points.items())


def _bands(condition: _Condition) -> Iterator[dict[str, Any]]:
    """Group the utterances by their own word error rate, and score each group over all seeds."""
    alignments = condition.alignments
    groups = defaultdict(list)
    for row, alignment in enumerate(alignments):
        rate = count_errors([alignment])["wer"] or 0
        groups[next(edge for edge in _WER_BANDS if rate <= edge)].append(row)
    for _, rows in sorted(groups.items()):
        yield {
            "wer": count_errors(alignments[row] for row in rows)["wer"],
            "utterances": len(rows),
            "joint_accuracy": {
                system: score_utterances(
                    [condition.gold[row] for _ in seeds for row in rows],
                    [seed[row] for seed in seeds for row in rows],
                    exact_intents=True,
                )["joint_accuracy"]
                for system, seeds in condition.predicted.items()
            },
        }


def _errors(condition: _Condition) -> dict[str, Any]:
    """An even sample of the utterances that any system gets wrong, on the first seed."""
    examples = []
    for row, alignment in enumerate(condition.alignments):
        gold = condition.gold[row]
        answers = {
            name: _answer(seeds[0][row], gold) for name, seeds in condition.predicted.items()
        }
        if not all(answer["is_right"] for answer in answers.values()):
            steps = [[step.operation.name, step.said, step.heard] for step in alignment.steps()]
            examples.append({"steps": steps, "gold": _answer(gold, gold), "systems": answers})
    stride = -(-len(examples) // MOST_EXAMPLES) or 1
    return {"utterances": len(examples), "examples": examples[::stride]}


def _answer(predicted: Utterance, gold: Utterance) -> dict[str, Any]:
    wanted, found = spans(gold.tags or ()), spans(predicted.tags or ())
    words: Sequence[str] = predicted.words
    return {
        "intent": predicted.intent,
        "slots": [
            {
                "name": span.name,
                "value": " ".join(words[span.start : span.end]),
                "is_right": span in wanted,
            }
            for span in found
        ],
        "missed": [span.name for span in wanted if span not in found],
        "is_right": predicted.intent == gold.intent and found == wanted,
    }
