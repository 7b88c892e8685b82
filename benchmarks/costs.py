"""What one run of a command costs."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.race import peak_megabytes

WLM = sys.executable, "-m", "fairseq_wlm"


def cost_of(command: Sequence[object], folder: Path | None = None) -> dict[str, float]:
    """Processor time includes any workers, and memory is that of the largest process.

    A small Python starts the command, since a child's peak memory counts that of its parent.
    """
    through = [sys.executable, "-m", __name__, str(folder or Path.cwd()), *map(str, command)]
    return json.loads(subprocess.check_output(through, cwd=Path(__file__).parents[1]))


def _measure(folder: str, *words: str) -> dict[str, float]:
    started = time.perf_counter()
    subprocess.run(words, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "seconds": time.perf_counter() - started,
        "processor_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": peak_megabytes(usage),
    }


def megabytes_in(folder: Path) -> float:
    return sum(each.lstat().st_size for each in folder.rglob("*") if not each.is_dir()) / 1e6


if __name__ == "__main__":
    print(json.dumps(_measure(*sys.argv[1:])))
