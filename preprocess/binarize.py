"""Write tokenized text, and binarize it with fairseq-preprocess."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_wlm.formats.stored.prepared import DICTIONARY
from fairseq_wlm.text.vocabulary import UNK, Vocabulary, warn_of_unknown

from .cores import usable_cores

_BYTES_PER_WORKER = 1 << 20


@dataclass
class PieceFile:
    """Collects one split's lines in a text file, then binarizes it to `.bin` and `.idx`."""

    folder: Path  # It holds dict.txt.
    split: str
    vocabulary: Vocabulary
    lines: int = 0
    pieces: int = 0
    unknown: int = 0

    @property
    def _path(self) -> Path:
        return self.folder / f"{self.split}.pieces"

    def append(self, lines: Iterable[Sequence[int]]) -> None:
        symbols = self.vocabulary.spellings
        with self._path.open("a", encoding="utf-8") as file:
            for ids in lines:
                file.write(" ".join([symbols[id_] for id_ in ids]) + "\n")
                self.lines += 1
                self.pieces += len(ids)
                self.unknown += ids.count(UNK)

    def binarize(self) -> None:
        from fairseq import options
        from fairseq_cli import preprocess

        # FileBinarizer runs one worker's chunk after all the others, so small chunks are faster.
        workers = min(4 * usable_cores() + 1, self._path.stat().st_size // _BYTES_PER_WORKER + 1)
        scratch = self.folder / "binarizing"  # fairseq-preprocess knows only three names of splits.
        arguments = [
            "--only-source",
            f"--trainpref={self._path}",
            f"--srcdict={self.folder / DICTIONARY}",
            f"--destdir={scratch}",
            f"--workers={min(workers, self.lines // 100 + 1)}",
        ]
        preprocess.logger.setLevel(logging.WARNING)
        try:
            preprocess.main(options.get_preprocessing_parser().parse_args(arguments))
        finally:
            while preprocess.logger.handlers:
                preprocess.logger.handlers.pop().close()
        for kind in ("bin", "idx"):
            (scratch / f"train.{kind}").rename(self.folder / f"{self.split}.{kind}")
        shutil.rmtree(scratch)
        self._path.unlink()


def summarize(files: Iterable[PieceFile]) -> dict[str, dict[str, int]]:
    """The size of each split, over all shards."""
    splits: dict[str, dict[str, int]] = {}
    for file in files:
        totals = splits.setdefault(file.split, dict.fromkeys(("lines", "pieces", "unknown"), 0))
        for name in totals:
            totals[name] += getattr(file, name)
    for split, totals in splits.items():
        warn_of_unknown(totals["unknown"], totals["pieces"], split)
    return splits
