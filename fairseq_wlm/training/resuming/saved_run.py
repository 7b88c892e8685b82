"""Continue the run that wrote a checkpoint, end at once if it is finished, or refuse."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.stored.migrations import RETIRED_OPTIONS
from fairseq_wlm.training.repairs.run_state import early_stopping
from fairseq_wlm.training.resuming.change import Change, Reset
from fairseq_wlm.training.resuming.inputs import (
    PRETRAINED,
    Fingerprints,
    changed_inputs,
    presumed_inputs,
)
from fairseq_wlm.training.resuming.settings import changed_components, changed_settings
from fairseq_wlm.training.stored_config import USED_RETIRED_OPTIONS

logger = logging.getLogger(__name__)

_LAST = "checkpoint_last.pt"
_NEW_RUN = "For a new run, choose another save_dir."
_MOST_SHOWN = 4


def own_checkpoint(options: Any) -> Path:
    return Path(options.save_dir, _LAST.replace(".pt", f"{options.checkpoint_suffix}.pt"))


def restored_checkpoint(options: Any) -> Path | None:
    """The file that `checkpoint_utils.load_checkpoint` prefers to finetune_from_model, if any."""
    if options.restore_file != _LAST:
        return Path(options.restore_file.replace(".pt", f"{options.checkpoint_suffix}.pt"))
    if (own := own_checkpoint(options)).exists():
        return own
    return Path(options.continue_once) if options.continue_once else None


@dataclass(frozen=True)
class SavedRun:
    path: Path
    contents: Mapping[str, Any]  # As fairseq's trainer wrote it.

    @property
    def began_from_weights(self) -> bool:
        given = self.contents["cfg"].checkpoint.finetune_from_model
        return bool(given) or PRETRAINED in (self._inputs or {})

    def go_on(self, run: Any, inputs: Fingerprints, others: Sequence[Change] = ()) -> Fingerprints:
        """Make `run` continue this one, or refuse. `others` are changes that its task has found.

        Return the fingerprints for its checkpoints to record.
        """
        if run.checkpoint.reset_optimizer:
            if self._has_done_epochs(run):
                self._refuse("has reached max_epoch", "Add checkpoint.reset_dataloader=true.")
            return inputs
        changes = [*others, *self._changes(run, inputs)]
        self._require_meant(changes, run.checkpoint)
        self._require_within_limits(run)
        if any(change.reset is Reset.METERS for change in changes):
            run.checkpoint.reset_meters = True  # The best score so far is of something else.
        early_stopping().update(self._early_stopping(run))
        if self._is_finished(run):
            if changes:
                remedy = "Raise max_update or max_epoch, for the change to take effect."
                self._refuse(f"has reached its limit, and has {_listed(changes)}", remedy)
            # fairseq checks its limits only after an update, and would train on.
            logger.info("%s has reached max_update or another limit already", self.path)
            run.optimization.max_epoch = -1
        elif self._updates and "last_optimizer_state" not in self.contents:
            logger.warning("%s has no optimizer state, so updates count from 0 again", self.path)
        for change in changes:
            logger.warning("going on from %s, which has %s", self.path, change.description)
        # The starting weights stay on record, though their option may be left out from now on.
        first = (self._inputs or {}).get(PRETRAINED)
        return {**inputs, PRETRAINED: first} if first else inputs

    def _changes(self, run: Any, inputs: Fingerprints) -> list[Change]:
        saved = self.contents["cfg"]
        components = changed_components(saved, run)
        other_task = [change for change in components if change.name == "task._name"]
        # All else follows from another task. An imported model has no run behind it.
        if other_task or not self._updates:
            return other_task
        if (before := self._inputs) is None:
            logger.warning("%s has only its data's paths, so edits there go unnoticed", self.path)
            before = presumed_inputs(saved, inputs)
        between_epochs = not self._position.get("iterations_in_epoch")
        return [
            *changed_inputs(saved, before, run, inputs),
            *changed_settings(saved, run, between_epochs),
            *(
                Change(key, f"{key} {value}, an option that this release lacks")
                for key, value in self.contents.get(USED_RETIRED_OPTIONS, {}).items()
            ),
        ]

    def _require_meant(self, changes: Sequence[Change], options: Any) -> None:
        """A user shows that a change is meant by naming the checkpoint, or with its reset."""
        if options.restore_file != _LAST or self.path != own_checkpoint(options):
            refused = [change for change in changes if change.reset is Reset.OPTIMIZER]
            remedy = "Add checkpoint.reset_optimizer=true, to take only its weights."
        else:
            refused = [each for each in changes if not (each.reset and options[each.reset.value])]
            remedy = f"To continue it, undo the change. {_NEW_RUN}"
            if any(each.name in RETIRED_OPTIONS for each in refused):
                remedy = (
                    f"To go on without it, give checkpoint.restore_file={self.path}, and no "
                    "finetune_from_model."
                )
        if self._inputs is None:  # Commands that resume such checkpoints may leave it out.
            refused = [each for each in refused if each.name != "lr_scheduler.warmup_updates"]
        if refused:
            self._refuse(f"has {_listed(refused)}", remedy)

    def _require_within_limits(self, run: Any) -> None:
        done = {"max_update": self._updates}
        if not run.checkpoint.reset_dataloader:
            done["max_epoch"] = self._position["epoch"] - 1
        for name, count in done.items():
            if 0 < (limit := run.optimization[name]) < count:
                self._refuse(f"is past {name} {limit}, at {count}", f"Raise it. {_NEW_RUN}")

    def _is_finished(self, run: Any) -> bool:
        hours = self.contents["extra_state"].get("previous_training_time", 0) / 3600
        return (
            0 < run.optimization.max_update <= self._updates
            or 0 < run.optimization.stop_time_hours < hours
            or 0 < run.checkpoint.patience <= self._early_stopping(run).get("num_runs", 0)
            or self._has_done_epochs(run)
        )

    def _has_done_epochs(self, run: Any) -> bool:
        is_past = 0 < run.optimization.max_epoch < self._position["epoch"]
        return is_past and not run.checkpoint.reset_dataloader

    def _early_stopping(self, run: Any) -> Mapping[str, Any]:
        return {} if run.checkpoint.reset_meters else self._state.get("early_stopping", {})

    def _refuse(self, problem: str, remedy: str) -> NoReturn:
        raise WlmError(f"this run would resume from {self.path}, which {problem}. {remedy}")

    @property
    def _state(self) -> Mapping[str, Any]:
        return self.contents.get("task_state") or {}

    @property
    def _inputs(self) -> Fingerprints | None:
        """The fingerprints of the run's input files. None if it recorded only their paths."""
        return self._state.get("inputs")

    @property
    def _updates(self) -> int:
        return self.contents["optimizer_history"][-1]["num_updates"]

    @property
    def _position(self) -> Mapping[str, int]:
        """The epoch that comes next or is under way, and how many of its batches are done."""
        return self.contents["extra_state"]["train_iterator"]


def _listed(changes: Sequence[Change]) -> str:
    shown = "; ".join(change.description for change in changes[:_MOST_SHOWN])
    more = len(changes) - _MOST_SHOWN
    return f"{shown}; and {more} more" if more > 0 else shown
