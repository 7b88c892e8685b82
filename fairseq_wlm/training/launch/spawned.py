"""Give each worker that fairseq spawns the set-up of the process that started it."""

import multiprocessing
import os
from collections.abc import Callable
from typing import Any, NoReturn

from torch.multiprocessing.spawn import ProcessException

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.launch import faults
from fairseq_wlm.training.launch.process import set_up_process
from fairseq_wlm.training.repairs.loader_workers import wait_for_loaders
from fairseq_wlm.training.repairs.run_state import forget_previous_run

Main = Callable[..., Any]


def with_spawned_workers(call_main: Main, cfg: Any, main: Main, **kwargs: Any) -> None:
    """Run fairseq's `call_main`. A worker's fault becomes the one error of the whole run."""
    worker = _Worker(main)
    try:
        call_main(cfg, worker, **kwargs)
    except ProcessException as error:
        # Only the first message counts: later ones come from the peers that lost that worker.
        if worker.messages.empty() or (message := worker.messages.get()) is None:
            raise
        raise WlmError(message) from error


class _Worker:
    """A picklable wrapper of `main`, which reports a worker's failure to the parent."""

    def __init__(self, main: Main) -> None:
        self._main = main
        self.messages = multiprocessing.get_context("spawn").SimpleQueue()

    def __call__(self, cfg: Any, **kwargs: Any) -> None:
        # Otherwise its data loaders are spawned too, and import torch at each epoch and validation.
        multiprocessing.set_start_method(None, force=True)
        set_up_process(cfg, self._end)
        try:
            self._main(cfg, **kwargs)
            wait_for_loaders()
            forget_previous_run()  # It closes TensorBoard's writers, for which atexit is too late.
        except Exception as error:
            if explained := faults.explain_fault(error, cfg):
                self._end(explained)
            self.messages.put(None)  # So that the parent shows this traceback.
            raise

    def _end(self, error: WlmError) -> NoReturn:
        """Exit as `faults.end_at_once` does, but leave the message for the parent to print."""
        self.messages.put(str(error))
        os._exit(1)
