"""Run cells in parallel. Finished cells are skipped, and interrupted training resumes."""

import fcntl
import logging
import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.source import Source
from fairseq_wlm.runtime.cores import usable_cores
from fairseq_wlm.training.kernels.bfloat16 import IN_BFLOAT16
from fairseq_wlm.workflows.experiments.cells import DONE, STDERR, STDOUT, Cell, locate, with_needs
from fairseq_wlm.workflows.experiments.devices import VISIBLE_GPUS, gpus_of_job

logger = logging.getLogger(__name__)


class Runner:
    """A scheduler that runs each cell as a subprocess, once the cells that it needs are done."""

    def __init__(self, root: Path, jobs: int | None = None, gpus: Sequence[str] = ()) -> None:
        self._root = root
        self.inputs = Source(root)  # Many cells, and then the results, read the same test sets.
        self._jobs = jobs or len(gpus) or usable_cores()
        self._free_gpus = [gpus_of_job(job, self._jobs, gpus) for job in range(self._jobs)]
        self._reading = threading.Lock()
        self._processes: list[subprocess.Popen[str]] = []

    def run(self, cells: Sequence[Cell]) -> None:
        everything = with_needs(cells)
        waiting = [cell for cell in everything if not self._is_done(cell)]
        done = len(everything) - len(waiting)
        logger.info("%d of %d cells are done already.", done, len(everything))
        running: dict[Future[float], tuple[Cell, Sequence[str]]] = {}
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                while waiting or running:
                    ready = [cell for cell in waiting if all(map(self._is_done, cell.needs))]
                    for cell in ready[: self._jobs - len(running)]:
                        waiting.remove(cell)
                        gpus = self._free_gpus.pop(0)
                        running[pool.submit(self._run_cell, cell, gpus)] = cell, gpus
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        cell, gpus = running.pop(future)
                        self._free_gpus.append(gpus)
                        seconds, name, done = future.result(), cell.name, done + 1
                        logger.info("[%d/%d] %s (%.0f s)", done, len(everything), name, seconds)
            finally:
                for process in self._processes:
                    process.terminate()

    def _is_done(self, cell: Cell) -> bool:
        return (self._root / cell.folder / DONE).exists()

    def _run_cell(self, cell: Cell, gpus: Sequence[str]) -> float:
        folder, started = self._root / cell.folder, time.monotonic()
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "command.txt").open("a", encoding="utf-8") as command:
            # The child inherits the lock, so a rerun waits for any orphan of a killed run.
            fcntl.flock(command, fcntl.LOCK_EX)
            if not self._is_done(cell):
                print("wlm", shlex.join(cell.command), file=command, flush=True)
                self._execute(cell, folder, command.fileno(), gpus)
                (folder / DONE).touch()
        return time.monotonic() - started

    def _execute(self, cell: Cell, folder: Path, lock: int, gpus: Sequence[str]) -> None:
        paths = (locate(source, self._root) for source in cell.piped)
        with self._reading:
            splits = [read_utterances(self.inputs.related(path)) for path in paths]
        text = "".join(" ".join(each.words) + "\n" for split in splits for each in split)
        threads = {"OMP_NUM_THREADS": str(max(usable_cores() // self._jobs, 1))}
        with (folder / STDOUT).open("w") as stdout, (folder / STDERR).open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", "fairseq_wlm", *cell.command],
                cwd=self._root,
                env=threads | {"PYTHONUTF8": "1", **os.environ, VISIBLE_GPUS: ",".join(gpus)},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[lock],
                encoding="utf-8",
            )
            self._processes.append(process)
            process.communicate(text)
        messages = (folder / STDERR).read_text(encoding="utf-8", errors="replace").splitlines()
        if process.returncode:
            cause = messages[-1] if messages else f"it ended with status {process.returncode}."
            raise WlmError(
                f"{cell.name}: {cause.removeprefix('error: ')} Its logs are in {folder}. "
                "Run the same command again to resume."
            )
        if IN_BFLOAT16.encode() in (folder / STDOUT).read_bytes():
            logger.info("%s trained in bfloat16.", cell.name)
        for message in messages:
            if message.startswith("warning: "):
                logger.warning("%s: %s", cell.name, message.removeprefix("warning: "))
