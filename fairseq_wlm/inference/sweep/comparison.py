"""Score each run of a sweep on the same data, with one model in memory at a time."""

import gc
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from fairseq.tasks import TASK_REGISTRY

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.checkpoints import restore_model
from fairseq_wlm.inference.evaluation import TestSet
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.inference.loading import load_model
from fairseq_wlm.inference.sweep.common_warps import CommonWarps, Pretraining
from fairseq_wlm.inference.sweep.folders import Run, Sweep
from fairseq_wlm.inference.sweep.names import (
    Options,
    describe_options,
    differing_options,
    options_of,
)
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.tasks.warped_lm import WarpedLMTask

ScoreModel = Callable[[Any, Path], Mapping[str, Any]]  # Of a loaded model, and its path.


class RunScores(TypedDict):
    name: str
    options: dict[str, Any]  # Those in which the runs differ.
    folder: str  # Within the sweep's.
    checkpoint: str  # Within the run's folder.
    scores: Mapping[str, Any]


class SweepScores(TypedDict):
    runs: list[RunScores]
    without_checkpoint: list[str]
    warps: dict[str, Any] | None  # The common warps, if the runs are pre-trained.


@dataclass(frozen=True)
class _RunSummary:
    """The facts about a run that are needed before any run is scored. It holds no weights."""

    options: Options
    kind: str
    pretraining: Pretraining | None


class Comparison:
    """The runs of a sweep, which have been read and found to be of one kind."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._summaries = []
        for run in sweep.runs:
            self._summaries.append(_summarize(run))
            gc.collect()  # A fairseq model has reference cycles, so it outlives its last use.
        _require_one_kind(sweep, self._summaries)
        self._pretrainings = [each.pretraining for each in self._summaries if each.pretraining]

    @property
    def is_pretrained(self) -> bool:
        return bool(self._pretrainings)

    def under_common_warps(self, given: TestSet, device: str) -> SweepScores:
        """The scores of pre-trained runs, all on the same warped tokens."""
        warps = CommonWarps(self._pretrainings, given)
        scores = self.scored_by(lambda model, _: warps.score(model), device)
        scores["warps"] = warps.settings()
        return scores

    def scored_by(self, score: ScoreModel, device: str) -> SweepScores:
        """The scores that a function gives each run's model."""
        sweep = self._sweep
        options = differing_options([each.options for each in self._summaries])
        names = Counter(map(describe_options, options))
        rows = []
        for run, own in zip(sweep.runs, options, strict=True):
            folder, name = str(run.folder.relative_to(sweep.path)), describe_options(own)
            if not name or names[name] > 1:
                name = f"{name} ({folder})" if name else folder
            row = RunScores(
                name=name,
                options=own,
                folder=folder,
                checkpoint=run.checkpoint.name,
                scores=score(load_model(run.checkpoint, device), run.checkpoint),
            )
            rows.append(row)
            gc.collect()
        unscored = [str(folder.relative_to(sweep.path)) for folder in sweep.without_checkpoint]
        return SweepScores(runs=rows, without_checkpoint=unscored, warps=None)


def _summarize(run: Run) -> _RunSummary:
    checkpoint = Checkpoint.read(run.checkpoint)
    options, task = options_of(checkpoint.cfg), checkpoint.cfg.task._name
    if not issubclass(TASK_REGISTRY[task], WarpedLMTask):
        return _RunSummary(options=options, kind=task, pretraining=None)
    # Only a model that has been built can say how many positions it reads.
    model = LanguageModel(*restore_model(checkpoint, "cpu"))
    pretraining = Pretraining.of_model(model, run.folder)
    return _RunSummary(options=options, kind="pre-trained", pretraining=pretraining)


def _require_one_kind(sweep: Sweep, summaries: Sequence[_RunSummary]) -> None:
    folders: dict[str, list[str]] = {}
    for run, summary in zip(sweep.runs, summaries, strict=True):
        folders.setdefault(summary.kind, []).append(str(run.folder))
    if len(folders) > 1:
        groups = "; ".join(f"{', '.join(names)} ({kind})" for kind, names in folders.items())
        raise WlmError(
            f"{sweep.path} holds runs of different kinds, which share no scores: {groups}. "
            "Put each kind in a folder of its own."
        )
