"""Stop a run whose batches all run out of memory.

`Trainer.train_step` skips such a batch, and counts no update. With every batch skipped, a run
would save its untrained weights as the best, and never reach `max_update`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq.trainer import Trainer

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.repairs.startup import uses_plugin

# Batches come in random order, so a run that loses even half of them rarely loses so many in a row.
_MOST_SKIPPED_IN_A_ROW = 25

REMEDY = (
    "Lower max_tokens or batch_size, and raise update_freq by the same factor to keep the "
    "effective batch size."
)


@dataclass
class _Skips:
    """The record of one trainer's skipped batches."""

    errors: int = 0
    in_a_row: int = 0
    updated_in_epoch: bool = False
    is_untrained: bool = False  # Whether every batch since the first of the run was skipped.


def stop_when_no_batch_fits() -> None:
    """Wrap the trainer's methods, as the other repairs have left them."""
    log_oom, train_step, lr_step = Trainer._log_oom, Trainer.train_step, Trainer.lr_step
    begin_valid_epoch, save_checkpoint = Trainer.begin_valid_epoch, Trainer.save_checkpoint

    def count_error(trainer: Trainer, error: Exception) -> None:
        _skips(trainer).errors += 1
        log_oom(trainer, error)

    def step_or_stop(trainer: Trainer, *args: Any, **kwargs: Any) -> Any:
        skips = _skips(trainer)
        errors_before, is_first = skips.errors, trainer.get_num_updates() == 0
        log = train_step(trainer, *args, **kwargs)
        # Several workers make an update even if none of them had room, from no samples.
        if skips.errors > errors_before and not (log and log.get("sample_size")):
            skips.in_a_row += 1
            skips.is_untrained |= is_first
            if skips.in_a_row >= _MOST_SKIPPED_IN_A_ROW:
                _stop(trainer)
        elif log is not None:  # None is an overflow in fp16, which trains nothing either.
            skips.in_a_row, skips.updated_in_epoch, skips.is_untrained = 0, True, False
        return log

    def end_epoch_or_stop(trainer: Trainer, *args: Any, **kwargs: Any) -> Any:
        skips = _skips(trainer)
        # One skipped batch may be all that was left of the epoch when the run resumed.
        if skips.in_a_row > 1 and not skips.updated_in_epoch:
            _stop(trainer)
        skips.updated_in_epoch = False
        return lr_step(trainer, *args, **kwargs)

    def validate_or_stop(trainer: Trainer, epoch: int) -> None:
        if _skips(trainer).is_untrained:
            _stop(trainer)
        begin_valid_epoch(trainer, epoch)

    def save_or_stop(trainer: Trainer, filename: str, extra_state: dict[str, Any]) -> None:
        # crash.pt is written while another error is under way, which must not be hidden.
        if _skips(trainer).is_untrained and Path(filename).name != "crash.pt":
            _stop(trainer)
        save_checkpoint(trainer, filename, extra_state)

    Trainer._log_oom = count_error
    Trainer.train_step = step_or_stop
    Trainer.lr_step = end_epoch_or_stop
    Trainer.begin_valid_epoch = validate_or_stop
    Trainer.save_checkpoint = save_or_stop


def _skips(trainer: Trainer) -> _Skips:
    return vars(trainer).setdefault("_skips", _Skips())


def _stop(trainer: Trainer) -> None:
    """Raise the error, unless the run is another plugin's."""
    if uses_plugin(trainer.cfg.common):
        count = _skips(trainer).in_a_row
        raise WlmError(f"every batch runs out of GPU memory ({count} in a row). {REMEDY}")
