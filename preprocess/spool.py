"""A temporary file of a corpus's plain text, and its division into train, valid and test."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import read_documents
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.corpus.wikitext import TangledMarkupError
from fairseq_wlm.progress import Advance, progress_bar
from fairseq_wlm.runtime.cores import chunks, parallel_map

HELD_OUT_SHARE = 0.01
MOST_HELD_OUT = 5000
_CHUNK_CHARACTERS = 1 << 18


@dataclass(frozen=True)
class Spool:
    """A corpus on disk, with a document on each line: its hash and its lines, between tabs.

    The documents with the lowest hashes are held out. So the splits do not depend on the order of
    the input, and copies of a document fall on the same side.
    """

    path: Path
    size: int  # In bytes.
    held_out: dict[str, str]  # The split of each hash that is not in train.
    left_out: dict[str, int]  # The number of documents, for each reason.

    def read(self, advance: Advance | None = None) -> Iterator[tuple[str, list[str]]]:
        """Yield each document's split and lines."""
        with self.path.open("rb") as file:
            for record in file:
                key, *lines = record[:-1].decode().split("\t")
                yield self.held_out.get(key, "train"), lines
                if advance:
                    advance(len(record))


def write_spool(path: Path, files: Sequence[Path], read_as: ReadAs = AS_DETECTED) -> dict[str, Any]:
    """Strip the files' markup into `path`. Return the other fields of its `Spool`."""
    left_out: Counter[str] = Counter()
    lowest: set[str] = set()
    documents = 0
    with path.open("wb") as spool:
        for key, text in _cleaned_documents(files, read_as, left_out):
            spool.write(b"%b\t%b\n" % (key.encode(), text))
            documents += 1
            lowest.add(key)
            if len(lowest) > 12 * MOST_HELD_OUT:
                lowest = set(heapq.nsmallest(3 * MOST_HELD_OUT, lowest))
    if len(lowest) < 3:
        raise WlmError(
            f"{', '.join(map(str, files[:3]))}: "
            f"{len(lowest)} different documents (in plain text, "
            "lines), and train, valid and test need one each. Give more text."
        )
    keys = sorted(lowest)
    held = max(1, min(round(documents * HELD_OUT_SHARE), MOST_HELD_OUT, len(keys) // 3))
    held_out = dict.fromkeys(keys[:held], "valid") | dict.fromkeys(keys[held : 2 * held], "test")
    return {"size": path.stat().st_size, "held_out": held_out, "left_out": left_out}


def _cleaned_documents(
    files: Sequence[Path], read_as: ReadAs, left_out: Counter[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the hash and the text of each document that has any. Count the others."""
    with progress_bar("Reading", sum(file.stat().st_size for file in files)) as advance:
        documents = (
            document
            for file in files
            for document in read_documents(file, left_out, advance, read_as)
        )
        batches = chunks(documents, lambda document: len(document.source), _CHUNK_CHARACTERS)
        for cleaned in parallel_map(_clean_all, batches):
            for key, text in cleaned:
                if not key:
                    left_out["articles whose markup is too tangled to read"] += 1
                elif not text:
                    left_out["documents with no running text"] += 1
                else:
                    yield key, text


def _clean_all(documents: list[Document]) -> list[tuple[str | None, bytes]]:
    return list(map(_clean, documents))


def _clean(document: Document) -> tuple[str | None, bytes]:
    try:
        text = "\t".join(document.lines()).encode()
    except TangledMarkupError:
        return None, b""
    return hashlib.blake2b(text, digest_size=8).hexdigest(), text
