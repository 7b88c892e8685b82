"""ATIS: requests about flights, with intents and slots."""

from pathlib import Path

from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.preprocess.corpora.fetching import fetch, matches

# JointBERT's copy, at a fixed commit, has the 4,478 / 500 / 893 split that the paper uses.
ADDRESS = "https://raw.githubusercontent.com/monologg/JointBERT/00324f60dda4a491b2913bc3065ae93966caea3f/data/atis"
SHA256 = {
    "train/seq.in": "3a670980841b21ab39088b2595efc17d487cdc45769c075a3e5f9458bba28c7f",
    "train/seq.out": "14c7131bd66562f797dbd7189bc7358f0cf354c6afb0785a9ab973c35b58f34c",
    "train/label": "d0a771547665eecbdf9f96ea015ef07d1f6ee9f063e861020dafabb3c2a04377",
    "dev/seq.in": "c7435b96e7948393608c34819628e863c5338f11ca68e8f896d2cc041d8e17f8",
    "dev/seq.out": "83ccff3e36f83a993f8e5b5b82adf3256076f234abda4d784051381d7ac76922",
    "dev/label": "06957cfe6fdffac84f8280bc3a1f8ca85c85631b363817aa4543aac611f8addf",
    "test/seq.in": "4b2119fc59c37f9398c6605db435d4f467505009e6ee3e5af04fed09f39dc397",
    "test/seq.out": "a4690d6bceadc06876d1ff99bc401744aa981cb321e598ae12a3859d7be53254",
    "test/label": "ce4bfe6590d9498e1078f30b4137d3e8b3e94277b444b26360c0bf2e9e282761",
}


def download(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold train/, dev/ and test/. A complete copy is left as it is."""
    if all(matches(out / name, f"sha256:{digest}") for name, digest in SHA256.items()):
        return out
    with staged_folder(out) as folder:
        for name, digest in SHA256.items():
            fetch(f"{(mirror or ADDRESS).rstrip('/')}/{name}", folder / name, f"sha256:{digest}")
    return out
