"""End a run with one message when it diverges, memory or the disk fills, or a worker dies."""

import logging
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from torch.distributed import DistError
from torch.multiprocessing.spawn import ProcessExitedException

from fairseq_wlm.errors import WlmError, failed_write
from fairseq_wlm.terminal import printable
from fairseq_wlm.training.repairs import out_of_memory

_LOST_PEER = re.compile(r"gloo.*(Connection (closed|reset)|Broken pipe|Timed out)", re.DOTALL)
_STEP_OVERFLOWS = re.compile(r"cannot be converted to type float without overflow")
_ENDING = threading.Lock()


class LogFile(logging.FileHandler):
    """A log handler that stops the run on a full disk, rather than print endless tracebacks."""

    def handleError(self, record: logging.LogRecord) -> None:
        if explained := failed_write(sys.exc_info()[1], self.baseFilename):
            logging.root.removeHandler(self)
            raise explained
        super().handleError(record)


def end_at_once(error: WlmError) -> NoReturn:
    """Exit without clean-up, in which each writer would hit the full disk and print a traceback."""
    with _ENDING:
        for stream, text in ((sys.stdout, ""), (sys.stderr, printable(f"error: {error}") + "\n")):
            with suppress(OSError):
                print(text, end="", file=stream, flush=True)
        os._exit(1)


def end_if_a_thread_cannot_write(
    folder: object, end: Callable[[WlmError], NoReturn] = end_at_once
) -> None:
    """Call `end` if a thread fails to write. Training would wait for TensorBoard's for ever."""

    def report(failure: threading.ExceptHookArgs) -> None:
        if explained := failed_write(failure.exc_value, folder):
            end(explained)
        threading.__excepthook__(failure)

    threading.excepthook = report


def explain_fault(error: Exception, cfg: Any) -> WlmError | None:
    """The error to show for a known cause of failure, or None for an unexpected one."""
    if isinstance(error, WlmError):
        return error
    if isinstance(error, FloatingPointError):
        return _explain_divergence(str(error))
    if _STEP_OVERFLOWS.search(str(error)):
        return _explain_divergence("the step size overflows")
    # fairseq skips no batch in validation, nor in the optimizer's step.
    if isinstance(error, RuntimeError) and "out of memory" in str(error):
        return WlmError(f"the GPU ran out of memory. {out_of_memory.REMEDY}")
    if isinstance(error, DistError | ProcessExitedException) or _LOST_PEER.search(str(error)):
        rendezvous = cfg.distributed_training.distributed_init_method or ""
        if rendezvous.startswith("file://"):
            with suppress(OSError):  # The next run would find the dead workers' addresses there.
                Path(rendezvous.removeprefix("file://")).unlink()
        return WlmError(
            f"a worker died or cannot be reached ({str(error).splitlines()[0][:200]}). Run the "
            "same command on every worker, to resume from the last checkpoint."
        )
    if "Cannot resume training due to dataloader mismatch" in str(error):
        return WlmError(
            f"the run in {cfg.checkpoint.save_dir} cannot resume, because the batches differ. "
            "Give the same data and batch size as before, or add checkpoint.reset_dataloader=true."
        )
    if isinstance(error, PermissionError):
        return WlmError(f"{error.filename}: {error.strerror}. Grant access, or use another path.")
    return failed_write(error, cfg.checkpoint.save_dir)


def _explain_divergence(cause: str) -> WlmError:
    if "inconsistent between workers" in cause:  # fairseq says so of NaN too, and lists the norms.
        if not re.search(r"= (nan|inf)", cause):
            return WlmError("the workers' gradients disagree. Use --ddp-backend legacy_ddp.")
        cause = "gradients are NaN or infinite"
    return WlmError(
        f"training diverged ({cause.splitlines()[0].partition('. ')[0]}), and those weights were "
        "not saved. Start again in another save_dir, with a lower learning rate (optimization.lr, "
        "or --lr) or a longer warm-up."
    )
