"""Time contenders by turns, so that a machine's changes of pace reach them all alike.

Each runs in a process of its own, as its users would run it, and stops between its turns.
"""

import multiprocessing
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

# A contender works without end, and calls this after each step with the amount that it did.
Tick = Callable[[float], None]
Contender = Callable[[Tick], None]


@dataclass
class Result:
    rates: list[float] = field(default_factory=list)  # Per second, for each turn.
    peak_megabytes: float = 0


def race(
    contenders: Mapping[str, Contender], steps: int, turns: int, threads: int, log: Path
) -> dict[str, Any]:
    """The first contender is ours. Its ratio to each other is the median of the turns' ratios."""
    context = multiprocessing.get_context("spawn")
    earlier = dict(os.environ)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    results = {name: Result() for name in contenders}
    running = {}
    try:
        for turn in range(turns + 1):
            for name, contender in contenders.items():
                if turn == 0:
                    ours, theirs = context.Pipe()
                    process = context.Process(target=_serve, args=(contender, steps, theirs, log))
                    process.start()
                    theirs.close()
                    running[name] = process, ours
                else:
                    running[name][1].send("go")
                try:
                    rate, results[name].peak_megabytes = running[name][1].recv()
                except EOFError:
                    raise RuntimeError(f"{name} stopped early: see {log}") from None
                if turn:  # The first is a warm-up.
                    results[name].rates.append(rate)
    finally:
        os.environ.clear()
        os.environ.update(earlier)
        for process, _ in running.values():
            process.kill()
            process.join()
    first = next(iter(results.values())).rates
    return {
        name: {
            "per_second": statistics.median(result.rates),
            "ratio": statistics.median(a / b for a, b in zip(first, result.rates, strict=True)),
            **vars(result),
        }
        for name, result in results.items()
    }


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _serve(contender: Contender, steps: int, connection: Connection, log: Path) -> None:
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    multiprocessing.set_start_method(None, force=True)  # Or its loaders would be spawned too.
    import torch

    amounts: list[float] = []
    started = time.perf_counter()

    def tick(amount: float) -> None:
        nonlocal started
        amounts.append(amount)
        if len(amounts) < steps:
            return
        memory = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
            memory = torch.cuda.max_memory_allocated() / 1e6
            torch.cuda.empty_cache()
        connection.send((sum(amounts) / (time.perf_counter() - started), memory))
        amounts.clear()
        connection.recv()
        started = time.perf_counter()

    contender(tick)
