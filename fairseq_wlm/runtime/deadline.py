"""A limit on the processor time of one request. The search for values checks it as it goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..errors import OverLimitError

_END: ContextVar[float | None] = ContextVar("end", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the block, in processor time of this thread, so that a busy machine refuses nothing."""
    before = _END.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _END.reset(before)


def check_time() -> None:
    if (end := _END.get()) is not None and time.thread_time() > end:
        raise OverLimitError("the request takes too long. Send less text, or fewer values.")
