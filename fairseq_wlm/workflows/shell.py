"""Run `wlm` commands in a folder, showing each as a user would type it."""

import os
import shlex
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich.console import Console

from fairseq_wlm.errors import WlmError
from fairseq_wlm.terminal import printable
from fairseq_wlm.workflows.forking import ForkServer


class Shell:
    """A context that runs `wlm` commands in one folder, each in a process, and echoes them."""

    def __init__(self, folder: Path, defaults: Mapping[str, str] | None = None) -> None:
        """`defaults` are environment variables, which the user's own override."""
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._server = ForkServer(folder, environment={**(defaults or {}), **os.environ})

    def __enter__(self) -> "Shell":
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.close()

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
        if shorten:
            self._run_shortened(words, shorten)
        else:
            self._server.start(words, stdout=None)
        status = self._server.wait()
        if status < 0:
            name = signal.Signals(-status).name
            raise WlmError(
                f"`wlm {words[0]}` was ended by {name}. Check the memory, and try again."
            )
        if status:
            raise WlmError(f"`wlm {words[0]}` failed, as it says above.")

    def _run_shortened(self, words: Sequence[str], shorten: Callable[[str], str | None]) -> None:
        reading, writing = os.pipe()
        with os.fdopen(reading, encoding="utf-8") as output:
            try:
                self._server.start(words, stdout=writing)
            finally:
                os.close(writing)
            for line in output:
                if short := shorten(line):
                    self._console.print(*map(printable, short.split("\n")), sep="\n")
