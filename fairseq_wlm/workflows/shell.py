"""Run `wlm` commands in a folder, showing each as a user would type it."""

import ctypes
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich.console import Console

from fairseq_wlm.errors import WlmError
from fairseq_wlm.terminal import printable

_PR_SET_PDEATHSIG = 1


class Shell:
    """A runner of `wlm` subprocesses in one folder, which echoes each command."""

    def __init__(self, folder: Path, defaults: Mapping[str, str] | None = None) -> None:
        """`defaults` are environment variables, which the user's own override."""
        self._folder = folder
        self._env = {**(defaults or {}), **os.environ}
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def explain(self, text: str) -> None:
        self._console.print(f"\n{printable(text)}", style="bold")

    def show(self, *command: str) -> None:
        self._console.print(printable(f"$ {shlex.join(command)}"), style="cyan")

    def run(
        self, arguments: str | Sequence[str], shorten: Callable[[str], str | None] | None = None
    ) -> None:
        """Run one command. `shorten` maps each line of its output to what is shown, if anything."""
        words = arguments.split() if isinstance(arguments, str) else arguments
        self.show("wlm", *words)
        with subprocess.Popen(
            [sys.executable, "-m", "fairseq_wlm", *words],
            cwd=self._folder,
            env=self._env,
            stdout=subprocess.PIPE if shorten else None,
            encoding="utf-8",
            preexec_fn=_end_with_parent,
        ) as process:
            for line in process.stdout or ():
                if shorten and (short := shorten(line)):
                    self._console.print(*map(printable, short.split("\n")), sep="\n")
        if process.returncode < 0:
            name = signal.Signals(-process.returncode).name
            raise WlmError(
                f"`wlm {words[0]}` was ended by {name}. Check the memory, and try again."
            )
        if process.returncode:
            raise WlmError(f"`wlm {words[0]}` failed, as it says above.")


def _end_with_parent() -> None:
    """Have Linux kill this process with its parent.

    Otherwise a killed workflow's training would go on, and lock the next run out of its folder.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
