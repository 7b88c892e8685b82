"""An export as it is deployed: its environment's size, its start, and its server under load."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

CLIENTS, REQUESTS, STARTS, MEMORY_SAMPLES = 32, 100_000, 5, 10


def service_figures(export: Path, environment: Path, texts: Sequence[str]) -> dict[str, Any]:
    subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "-q", f"{export}[serve]"], check=True)
    kilobytes = int(subprocess.check_output(["du", "-sk", environment]).split()[0])
    bodies = [json.dumps({"text": text}).encode() for text in texts]
    starts = []
    for _ in range(STARTS):
        started = time.perf_counter()
        with _serving(environment, export) as (_, port):
            asyncio.run(_ask_in_turn(port, iter(enumerate(bodies[:1]))))
            starts.append(time.perf_counter() - started)
    with _serving(environment, export) as (pid, port):
        under_load = asyncio.run(_load(pid, port, bodies))
    return {
        "export_mb": _megabytes(export),
        "environment_mb": _megabytes(environment),
        "environment_on_disk_mb": kilobytes * 1024 / 1e6,
        "first_answer_s": statistics.median(starts),
        **under_load,
    }


def _megabytes(folder: Path) -> float:
    return sum(each.lstat().st_size for each in folder.rglob("*") if not each.is_dir()) / 1e6


@contextmanager
def _serving(environment: Path, export: Path) -> Iterator[tuple[int, int]]:
    command = [str(environment / "bin/wlm-serve"), str(export), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            yield server.pid, int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.terminate()


async def _load(pid: int, port: int, bodies: Sequence[bytes]) -> dict[str, Any]:
    serial = [answer for _, answer, _ in await _ask_in_turn(port, iter(enumerate(bodies)))]
    times, differing, memory, started = [], 0, [], time.perf_counter()
    size = REQUESTS // MEMORY_SAMPLES
    for start in range(0, REQUESTS, size):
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
