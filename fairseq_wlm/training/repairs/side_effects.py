"""Keep the side effects of importing and calling fairseq away from the program that calls us."""

import logging
import os
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# One load at a time: `load_checkpoint_to_cpu` changes omegaconf and torch's allow-list as it runs.
_LOCK = threading.RLock()


@contextmanager
def in_this_thread(module: Any, name: str, stand_in: Callable[..., Any]) -> Iterator[None]:
    """Replace a module's function for the calling thread. Other threads get the real one."""
    with _LOCK:
        real, callers = getattr(module, name), {threading.get_ident(): stand_in}
        setattr(module, name, lambda *a, **k: callers.get(threading.get_ident(), real)(*a, **k))
        try:
            yield
        finally:
            callers.clear()  # A module imported meanwhile may have kept the replacement.
            setattr(module, name, real)


@contextmanager
def without_import_side_effects() -> Iterator[None]:
    """fairseq's `tasks.text_to_speech` calls `basicConfig`, and `rich.style` draws an id."""
    with ExitStack() as stack:
        stack.enter_context(in_this_thread(logging, "basicConfig", lambda **options: None))
        stack.enter_context(in_this_thread(random, "getrandbits", random.Random().getrandbits))
        if "CRC32C_SW_MODE" not in os.environ:  # Importing tensorboardX sets it.
            stack.callback(os.environ.pop, "CRC32C_SW_MODE", None)
        yield
