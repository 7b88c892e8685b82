"""Join the recogniser output of Sundararaman, Kumar and Vepa (2021) to ATIS's labels."""

from collections import defaultdict, deque
from pathlib import Path
from zipfile import ZipFile

from fairseq_wlm.formats.labelled.seq_folder import HYPOTHESES, read_split, write_split

# Its makers shuffled train and valid together, so those are pooled. Dev is matched first.
_POOLS = {("train", "valid"): ("dev", "train"), ("test",): ("test",)}


def join_hypotheses(archive: Path, atis: Path, out: Path) -> None:
    """The archive has no ids or tags, so each row takes the first unused hypothesis of its text."""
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
                    for utterance in read_split(atis / split)
                    if unused[utterance.words]
                ]
                write_split(out / split, [utterance for utterance, _ in rows])
                text = "".join(f"{heard}\n" for _, heard in rows)
                (out / split / HYPOTHESES).write_text(text, encoding="utf-8")
