"""The error that a user can put right."""

import os


class WlmError(Exception):
    """Bad input or options. The message gives the cause and the remedy, and needs no traceback."""


class LineError(WlmError):
    """Bad input at a known line of a file."""

    def __init__(self, path: str | os.PathLike[str], line: int, problem: str) -> None:
        super().__init__(path, line, problem)

    def __str__(self) -> str:
        return "{}, line {}: {}".format(*self.args)
