"""ATIS as a recogniser heard it (Sundararaman, Kumar and Vepa, 2021), with ATIS's labels."""

import tempfile
from collections import defaultdict, deque
from pathlib import Path
from zipfile import ZipFile

from fairseq_wlm.formats.labelled.seq_folder import HYPOTHESES, read_split, write_split
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.preprocess.corpora import atis
from fairseq_wlm.preprocess.corpora.fetching import fetch

ADDRESS = "https://raw.githubusercontent.com/Observeai-Research/Phoneme-BERT/c5343806b6b6738e19c17fcb1b500833934180ba/phomeme-bert-data/downstream-datasets"
SHA256 = "fe32c37f85a0c07af488b0295dfefde075785d1a74a22800a80029216f6a12df"

# Its makers shuffled train and valid together, so those are pooled. Dev is matched first.
_POOLS = {("train", "valid"): ("dev", "train"), ("test",): ("test",)}


def download(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold ATIS's splits with a recogniser's output."""
    with staged_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        address = f"{(mirror or ADDRESS).rstrip('/')}/atis.zip"
        archive = fetch(address, Path(scratch, "atis.zip"), f"sha256:{SHA256}")
        _join_hypotheses(archive, atis.download(Path(scratch, "atis"), mirror), folder)
    return out


def _join_hypotheses(archive: Path, labelled: Path, out: Path) -> None:
    """Write each utterance with the first unused hypothesis of its text: the archive has no ids."""
    with ZipFile(archive) as files:

        def lines(split: str, name: str) -> list[str]:
            return files.read(f"atis/{split}/{name}").decode().removesuffix("\n").split("\n")

        for theirs, ours in _POOLS.items():
            unused: dict[tuple[str, ...], deque[str]] = defaultdict(deque)
            for split in theirs:
                texts = lines(split, "text_original.txt"), lines(split, "en.classification.txt")
                for said, heard in zip(*texts, strict=True):
                    unused[tuple(said.split())].append(" ".join(heard.split()))
            for split in ours:
                rows = [
                    (utterance, unused[utterance.words].popleft())
                    for utterance in read_split(labelled / split)
                    if unused[utterance.words]
                ]
                write_split(out / split, [utterance for utterance, _ in rows])
                text = "".join(f"{heard}\n" for _, heard in rows)
                (out / split / HYPOTHESES).write_text(text, encoding="utf-8")
