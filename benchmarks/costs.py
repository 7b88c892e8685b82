"""What one run of a command costs."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.race import peak_megabytes

WLM = sys.executable, "-m", "fairseq_wlm"


def cost_of(command: Sequence[object], folder: Path | None = None) -> dict[str, float]:
    """Processor time includes any workers, and memory is that of the largest process."""
    words, started = list(map(str, command)), time.perf_counter()
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return {
        "seconds": time.perf_counter() - started,
        "processor_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": peak_megabytes(usage),
    }


def megabytes_in(folder: Path) -> float:
    return sum(each.lstat().st_size for each in folder.rglob("*") if not each.is_dir()) / 1e6
