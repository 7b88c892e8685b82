"""A process that imports torch and fairseq once, and then forks to run each `wlm` command.

Those imports take seconds, and a workflow runs several commands. The workflow itself cannot fork,
since it may be a user's program with threads, and `multiprocessing` would run that program again.
"""

import ctypes
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.repairs.side_effects import without_import_side_effects

_PR_SET_PDEATHSIG = 1
_SECONDS_TO_TIDY = 3
# Every optimizer needs torch._dynamo, and every calibration scipy.
_PRELOADED = ("fairseq", "fairseq_wlm.plugin", "torch._dynamo", "scipy.optimize")
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


class ForkServer:
    """The workflow's end of that process. It runs one command at a time, in `folder`."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                cwd=folder,
                env=environment,
                pass_fds=[theirs.fileno()],
                preexec_fn=_end_with_parent,
            )
        self._replies = self._socket.makefile("rb")

    def start(self, arguments: Sequence[str], stdout: int | None) -> None:
        """Start a command, with the descriptor `stdout` as its output, or else with ours."""
        try:
            socket.send_fds(self._socket, [b"!"], [] if stdout is None else [stdout])
            self._socket.sendall(json.dumps(list(arguments)).encode() + b"\n")
        except ConnectionError as error:
            raise self._failure() from error

    def wait(self) -> int:
        """The command's exit status, or minus the signal that ended it."""
        try:
            return int(self._replies.readline())
        except (ConnectionError, ValueError) as error:
            raise self._failure() from error

    def close(self) -> None:
        """End the process, and so any command that it is still running."""
        self._replies.close()
        self._socket.close()
        # After Ctrl-C, a command needs a moment to remove its unfinished files.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_TIDY)
        self._process.kill()
        self._process.wait()

    def _failure(self) -> WlmError:
        return WlmError(
            f"the process that runs the commands ended, with status {self._process.wait()}. "
            "Check the memory and any message above, and try again."
        )


def _serve(connection: socket.socket) -> list[str] | None:
    """Fork for each command, and return its arguments in the child. Return None when it is over."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command and the workflow.
    _preload()
    while True:
        marker, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
        if not marker:
            return None
        with connection.makefile("rb", buffering=0) as request:
            arguments = json.loads(request.readline())
        if not (child := os.fork()):
            connection.close()
            _become_command(stdout=descriptors[0] if descriptors else None)
            return arguments
        for descriptor in descriptors:
            os.close(descriptor)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        connection.sendall(f"{status}\n".encode())


def _become_command(stdout: int | None) -> None:
    _end_with_parent()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if stdout is not None:
        os.dup2(stdout, own := sys.stdout.fileno())
        os.close(stdout)
        # The old stream remembers whether its descriptor could seek.
        sys.stdout = os.fdopen(own, "w", encoding="utf-8", closefd=False)


def _preload() -> None:
    """Import only where a fork is safe afterwards: not with a GPU's driver, or macOS's runtime."""
    if sys.platform != "linux" or any(Path(each).exists() for each in _GPU_DEVICES):
        return
    gc.disable()
    with without_import_side_effects():
        for name in _PRELOADED:
            importlib.import_module(name)
    gc.freeze()  # Or each collection in a child walks, and so copies, all that was imported.
    gc.enable()


def _end_with_parent() -> None:
    """Have Linux kill this process with its parent.

    Otherwise a killed workflow's training would go on, and lock the next run out of its folder.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _main() -> None:
    arguments = None
    with suppress(ConnectionError):  # The workflow was interrupted.
        arguments = _serve(socket.socket(fileno=int(sys.argv[1])))
    if arguments is None:
        os._exit(0)  # It has written nothing, and unloading torch would take a second.
    sys.argv[1:] = arguments
    runpy.run_module("fairseq_wlm", run_name="__main__")


if __name__ == "__main__":
    _main()
