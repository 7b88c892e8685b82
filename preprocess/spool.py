"""A temporary file of a corpus's plain text, and its division into train, valid and test."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import read_documents
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.corpus.wikitext import TangledMarkupError
from fairseq_wlm.progress import Advance, progress_bar

from .cores import chunks, parallel_map

HELD_OUT_SHARE = 0.01
MOST_HELD_OUT = 5000
_CHUNK_CHARACTERS = 1 << 18


class Spool:
    """A corpus on disk, with a document on each line: its hash and its lines, between tabs.

    The documents with the lowest hashes are held out. So the splits do not depend on the order of
    the input, and copies of a document fall on the same side.
    """

    def __init__(self, path: Path, files: Sequence[Path], read_as: ReadAs = AS_DETECTED) -> None:
        self._path = path
        self.documents = 0
        self.left_out: Counter[str] = Counter()
        lowest = self._write(files, read_as)
        if len(lowest) < 3:
            raise WlmError(
                f"{', '.join(map(str, files[:3]))}: "
                f"{len(lowest)} different documents (in plain text, "
                "lines), and train, valid and test need one each. Give more text."
            )
        held = max(1, min(round(self.documents * HELD_OUT_SHARE), MOST_HELD_OUT, len(lowest) // 3))
        self._splits = dict.fromkeys(lowest[:held], "valid")
        self._splits |= dict.fromkeys(lowest[held : 2 * held], "test")
        self.size = path.stat().st_size

    def read(self, advance: Advance | None = None) -> Iterator[tuple[str, list[str]]]:
        """Yield each document's split and lines."""
        with self._path.open("rb") as file:
            for record in file:
                key, *lines = record[:-1].decode().split("\t")
                yield self._splits.get(key, "train"), lines
                if advance:
                    advance(len(record))

    def _write(self, files: Sequence[Path], read_as: ReadAs) -> list[str]:
        """Write the spool file, and return the lowest distinct document hashes, sorted."""
        lowest: set[str] = set()
        total = sum(file.stat().st_size for file in files)
        with progress_bar("Reading", total) as advance, self._path.open("wb") as spool:
            documents = (
                document
                for file in files
                for document in read_documents(file, self.left_out, advance, read_as)
            )
            batches = chunks(documents, lambda document: len(document.source), _CHUNK_CHARACTERS)
            for cleaned in parallel_map(_clean_all, batches):
                for key, text in cleaned:
                    if not key:
                        self.left_out["articles whose markup is too tangled to read"] += 1
                        continue
                    if not text:
                        self.left_out["documents with no running text"] += 1
                        continue
                    spool.write(b"%b\t%b\n" % (key.encode(), text))
                    self.documents += 1
                    lowest.add(key)
                if len(lowest) > 12 * MOST_HELD_OUT:
                    lowest = set(heapq.nsmallest(3 * MOST_HELD_OUT, lowest))
        return sorted(lowest)


def _clean_all(documents: list[Document]) -> list[tuple[str | None, bytes]]:
    return list(map(_clean, documents))


def _clean(document: Document) -> tuple[str | None, bytes]:
    try:
        text = "\t".join(document.lines()).encode()
    except TangledMarkupError:
        return None, b""
    return hashlib.blake2b(text, digest_size=8).hexdigest(), text
