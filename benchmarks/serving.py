"""An export as it is deployed: its environment's size, its start, and its server under load."""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.costs import megabytes_in
from benchmarks.lists import SLOT, made_up_names, misheard
from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.runtime.cores import usable_cores

CLIENTS, STARTS, SAMPLES = 32, 5, 10
REQUESTS, REQUESTS_WITH_LISTS = 10_000, 100_000
_CALLERS = 2_000  # More than a server remembers.


def service_figures(
    export: Path, with_names: Path, environment: Path, texts: Sequence[str]
) -> dict[str, Any]:
    """`with_names` is the same export with a long list."""
    _install(export, environment)
    bodies = [json.dumps({"text": text}).encode() for text in texts]
    figures: dict[str, Any] = {
        "export_mb": megabytes_in(export),
        "environment_mb": megabytes_in(environment),
        "lean_environment_mb": _lean_megabytes(export, environment),
        "first_answer_s": _first_answer(environment, export),
        "first_answer_with_names_s": _first_answer(environment, with_names),
        "bare_predict_per_second": _bare_rate(export, texts),
    }
    for workers in sorted({1, usable_cores()}):
        with _serving(environment, export, workers) as (pid, port):
            figures[f"{workers} workers"] = asyncio.run(_load(pid, port, bodies, REQUESTS))
    return figures


def memory_with_lists(export: Path, environment: Path, texts: Sequence[str]) -> dict[str, Any]:
    _install(export, environment)
    with _serving(environment, export) as (pid, port):
        return asyncio.run(_load(pid, port, _with_lists(texts), REQUESTS_WITH_LISTS))


def _install(export: Path, environment: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "-q", f"{export}[serve]"], check=True)


def _lean_megabytes(export: Path, environment: Path) -> float:
    """The size of an environment that has no pip and no compiled files, as uv makes it."""
    with tempfile.TemporaryDirectory() as lean:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", lean], check=True)
        pip = [environment / "bin/pip", "--python", lean, "install", "-q", "--no-compile"]
        subprocess.run([*map(str, pip), f"{export}[serve]"], check=True)
        return megabytes_in(Path(lean))


def _first_answer(environment: Path, export: Path) -> float:
    """The seconds from the command to the answer, for a request with a misheard value."""
    seconds = []
    for _ in range(STARTS):
        started = time.perf_counter()
        with _serving(environment, export) as (_, port):
            asyncio.run(_ask_in_turn(port, iter([(0, b'{"text": "flights to dalen burtis"}')])))
            seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def _bare_rate(export: Path, texts: Sequence[str]) -> float:
    labeler = load_labeler(export)
    labeler.predict(texts)
    started = time.perf_counter()
    count = len([labeler.predict(each) for each in islice(cycle(texts), REQUESTS // 4)])
    return count / (time.perf_counter() - started)


def _with_lists(texts: Sequence[str]) -> list[bytes]:
    """A request from each caller, with values of their own."""
    rng = random.Random(0)
    bodies = (
        {"text": misheard(text, rng), "values": {SLOT: made_up_names(20, rng)}}
        for text in islice(cycle(texts), _CALLERS)
    )
    return [json.dumps(each).encode() for each in bodies]


@contextmanager
def _serving(environment: Path, export: Path, workers: int = 1) -> Iterator[tuple[int, int]]:
    command = [environment / "bin/wlm-serve", export, "--port", 0, "--workers", workers]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            yield server.pid, int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.terminate()


async def _load(pid: int, port: int, bodies: Sequence[bytes], count: int) -> dict[str, Any]:
    """The memory is that of the first process, so it says nothing of any workers."""
    serial = [answer for _, answer, _ in await _ask_in_turn(port, iter(enumerate(bodies)))]
    times, differing, memory, started = [], 0, [], time.perf_counter()
    size = count // SAMPLES
    for start in range(0, count, size):
        work = ((n % len(bodies), bodies[n % len(bodies)]) for n in range(start, start + size))
        for asked in await asyncio.gather(*(_ask_in_turn(port, work) for _ in range(CLIENTS))):
            times += [seconds for *_, seconds in asked]
            differing += sum(answer != serial[place] for place, answer, _ in asked)
        memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1e3)
    return {
        "requests": len(times),
        "differing": differing,
        "per_second": len(times) / (time.perf_counter() - started),
        "median_ms": 1000 * statistics.median(times),
        "p99_ms": 1000 * statistics.quantiles(times, n=100)[-1],
        "memory_mb": memory,
    }


async def _ask_in_turn(
    port: int, work: Iterator[tuple[int, bytes]]
) -> list[tuple[int, bytes, float]]:
    """One client, on one connection. It is bare, so as to leave the processor to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    asked = []
    for place, body in work:
        started = time.perf_counter()
        head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        writer.write(head % len(body) + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
        if not headers.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"the server refused {body!r}: {answer!r}")
        asked.append((place, answer, time.perf_counter() - started))
    writer.close()
    return asked
