"""CLINC150: requests with one of 150 intents, and some that are out of scope."""

import json
from pathlib import Path

from fairseq_wlm.preprocess.corpora.splits import SPLITS, Splits, download_splits

ADDRESS = (
    "https://raw.githubusercontent.com/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data"
)
SHA256 = "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0"
_FILE = "data_full.json"


def download(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold CLINC150's splits, with the requests that are out of scope."""
    return download_splits(
        out, corpus="clinc150", address=mirror or ADDRESS, sha256={_FILE: SHA256}, read=_read_splits
    )


def _read_splits(folder: Path) -> Splits:
    """The records of each split. The last are out of scope, and have the intent `oos`."""
    lists = json.loads((folder / _FILE).read_bytes())
    return {
        ours: [{"text": text, "intent": intent} for text, intent in lists[s] + lists[f"oos_{s}"]]
        for ours, s in zip(SPLITS, ("train", "val", "test"), strict=True)
    }
