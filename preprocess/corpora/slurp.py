"""The text of SLURP: spoken requests to an assistant, with intents and slots."""

from pathlib import Path

from fairseq_wlm.preprocess.corpora.splits import SPLITS, Splits, download_splits, json_records

ADDRESS = "https://raw.githubusercontent.com/pswietojanski/slurp/8eb16545762be97ace75334109d73824217311f1/dataset/slurp"
SHA256 = {
    "train.jsonl": "4a05a3de6c7f028aff298c4a90196e6a3fecd1938d96fb1c125d6fd10d5e301e",
    "devel.jsonl": "00d346b183ecc2d160853cd3dc20e8ccd207d9e1809cf6e2c05182076bd0ecc9",
    "test.jsonl": "fe3449af69b42fda7163345482556066c35a80f7e552a6d67e212a0e2f0783cc",
}


def download(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold the splits of SLURP's text."""
    return download_splits(
        out, corpus="slurp", address=mirror or ADDRESS, sha256=SHA256, read=_read_splits
    )


def _read_splits(folder: Path) -> Splits:
    """The records of each split, with scenario_action as the intent, as in SLURP's scorer."""
    splits = {}
    for ours, theirs in zip(SPLITS, ("train", "devel", "test"), strict=True):
        with (folder / f"{theirs}.jsonl").open("rb") as file:
            records = json_records(file)
        splits[ours] = [r | {"intent": f"{r['scenario']}_{r['action']}"} for r in records]
    return splits
