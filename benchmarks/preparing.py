"""How `wlm prepare-text` grows with its corpus."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.race import peak_megabytes
from fairseq_wlm.formats.corpus import corpus_files, read_documents

MOST_CHARACTERS = 40_000_000


def preparation_scale(text: Path) -> dict[str, dict[str, float]]:
    """Prepare up to 40 MB of the corpus as plain text, and every tenth line of that."""
    with tempfile.TemporaryDirectory() as scratch:
        tenth, whole = Path(scratch, "tenth"), Path(scratch, "whole")
        documents = (
            doc for file in corpus_files([text]) for doc in read_documents(file, Counter())
        )
        lines = itertools.chain.from_iterable(document.lines() for document in documents)
        written = 0
        with tenth.open("w", encoding="utf-8") as few, whole.open("w", encoding="utf-8") as every:
            for number, line in enumerate(lines):
                written += every.write(line + "\n")
                if number % 10 == 0:
                    few.write(line + "\n")
                if written > MOST_CHARACTERS:
                    break
        return {path.name: _prepare(path) for path in (tenth, whole)}


def _prepare(corpus: Path) -> dict[str, float]:
    """The memory is that of the largest process."""
    command = [
        sys.executable,
        "-m",
        "fairseq_wlm",
        "prepare-text",
        str(corpus),
        "--out",
        f"{corpus}-bin",
    ]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {
        "megabytes_of_text": corpus.stat().st_size / 1e6,
        "seconds": time.perf_counter() - started,
        "peak_megabytes": peak_megabytes(usage),
    }
