"""The error that a user can put right."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager


class WlmError(Exception):
    """Bad input or options. The message gives the cause and the remedy, and needs no traceback."""


class LineError(WlmError):
    """Bad input at a known line of a file."""

    def __init__(self, path: str | os.PathLike[str], line: int, problem: str) -> None:
        super().__init__(path, line, problem)

    def __str__(self) -> str:
        return "{}, line {}: {}".format(*self.args)


class OverLimitError(WlmError):
    """A request that is too large, or takes too long. The server answers it with 413."""


class NewerFormatError(WlmError):
    """Stored work that only a later release can read."""

    def __init__(self, source: object, problem: str) -> None:
        super().__init__(source, problem)
        self.problem = problem

    def __str__(self) -> str:
        return "{} {}".format(*self.args)


class WriteError(WlmError):
    """The disk is full, or takes no writes."""


_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def failed_write(error: BaseException | None, path: object) -> WlmError | None:
    """By the message, since torch and the Rust libraries hide the OSError in their own."""
    while error is not None and not isinstance(error, WlmError):
        for cause in map(os.strerror, _WRITE_FAILURES):
            if cause in str(error):
                return WriteError(
                    f"cannot write {path}: {cause}. What was there before is intact. Make room "
                    "or name another place, and run the command again."
                )
        error = error.__cause__ or error.__context__
    return None


@contextmanager
def explain_failed_write(path: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if explained := failed_write(error, path):
            raise explained from error
        raise
