"""The set-up of each process of a run, whether the user started it or fairseq did."""

import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.launch import faults
from fairseq_wlm.training.launch.memory import tune_memory

MISMATCHED_MASKS = "Support for mismatched key_padding_mask"  # A warning from fairseq's decoder.


def set_up_process(cfg: Any, end: Callable[[WlmError], NoReturn] = faults.end_at_once) -> None:
    """Filter warnings, tune memory, and have `end` called if a thread finds the disk full."""
    # fairseq triggers these on every run, and a user can do nothing about them.
    warnings.filterwarnings("ignore", ".*torch.cuda.amp.autocast", FutureWarning)
    warnings.filterwarnings("ignore", ".*pin_memory", UserWarning)
    warnings.filterwarnings("ignore", MISMATCHED_MASKS)
    tune_memory()
    folder = cfg.common.tensorboard_logdir or cfg.checkpoint.save_dir
    faults.end_if_a_thread_cannot_write(folder, end)
