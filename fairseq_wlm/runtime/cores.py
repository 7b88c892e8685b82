"""An ordered parallel map that runs in bounded memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from ..errors import WlmError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 256
_function: Callable[[Any], Any]  # In a worker, what it maps.


def usable_cores() -> int:
    """The cores that this process may use, which a job scheduler may limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count_workers(asked: int) -> int:
    """The number of processes that a user asks for, where 0 is one for each core."""
    if type(asked) is not int or not 0 <= asked <= MOST_WORKERS:
        raise WlmError(f"workers is {asked!r}. Give 1 to {MOST_WORKERS}, or 0 for every core.")
    return asked or usable_cores()


def chunks(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += size(item)
        if filled >= limit:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int = 0,
    start_method: str | None = None,
) -> Iterator[Result]:
    """Map over worker processes. Unlike `Executor.map`, it does not first read all `items`.

    Workers that start by `fork` inherit `function`, so it may hold a model that has no pickle.
    """
    cores, context = count_workers(workers), multiprocessing.get_context(start_method)
    with ProcessPoolExecutor(cores, context, _start_worker, (function,)) as pool:
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(_apply, item))
                if len(pending) > 2 * cores:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise WlmError(
                "a worker was killed, perhaps for lack of memory. Run the command again."
            ) from error
        finally:
            for each in pending:
                each.cancel()


def forked_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`parallel_map` for a loaded model. Its workers start with what the first item has cached.

    So an only item starts none.
    """
    remaining = iter(items)
    if count_workers(workers) == 1:
        yield from map(function, remaining)
        return
    yield from map(function, islice(remaining, 1))
    if second := list(islice(remaining, 1)):
        yield from parallel_map(function, chain(second, remaining), workers, start_method="fork")


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # Or each collection in a fork walks, and so copies, all that it inherited.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops the pool.
    end_with_parent()


def _apply(item: Any) -> Any:
    return _function(item)


def end_with_parent() -> None:
    """Exit a worker when its parent dies; it would otherwise wait for ever."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
