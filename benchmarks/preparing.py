"""The speed of `wlm prepare-text`, and how its cost grows with the corpus."""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.costs import WLM, cost_of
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
        return {
            path.name: {"megabytes_of_text": path.stat().st_size / 1e6}
            | _prepare(path, path.with_suffix(".bin"))
            for path in (tenth, whole)
        }


def preparation_speed(text: Path) -> dict[str, dict[str, float]]:
    """Prepare the corpus as it is stored: learning a vocabulary, and then with that one given."""
    with tempfile.TemporaryDirectory() as scratch:
        learned, given = Path(scratch, "learned"), Path(scratch, "given")
        return {
            "learning": _prepare(text, learned),
            "with_tokenizer": _prepare(text, given, "--tokenizer", str(learned)),
        }


def _prepare(corpus: Path, out: Path, *options: str) -> dict[str, float]:
    return cost_of([*WLM, "prepare-text", corpus, "--out", out, *options])
