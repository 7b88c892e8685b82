"""A limit on the processor time of one request. The search for values checks it as it goes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..errors import OverLimitError

_END: ContextVar[tuple[float, threading.Event | None] | None] = ContextVar("end", default=None)


@contextmanager
def time_limit(seconds: float, dropped: threading.Event | None = None) -> Iterator[None]:
    """Limit the block, in processor time of this thread, so that a busy machine refuses nothing.

    Another thread may end it sooner, by setting `dropped`.
    """
    before = _END.set((time.thread_time() + seconds, dropped))
    try:
        yield
    finally:
        _END.reset(before)


def check_time() -> None:
    if (limit := _END.get()) is None:
        return
    end, dropped = limit
    if time.thread_time() > end or (dropped and dropped.is_set()):
        raise OverLimitError("the request takes too long. Send less text, or fewer values.")
