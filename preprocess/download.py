"""Fetch public corpora, and check them against their checksums."""

import hashlib
import json
import logging
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_folder

from .atis_asr import join_hypotheses
from .corpus_splits import SPLITS, Splits, clinc150_splits, massive_splits, slurp_splits
from .fetching import CONTACT, fetch, matches

logger = logging.getLogger(__name__)

# JointBERT's copy, at a fixed commit, has the 4,478 / 500 / 893 split that the paper uses.
ATIS_ADDRESS = "https://raw.githubusercontent.com/monologg/JointBERT/00324f60dda4a491b2913bc3065ae93966caea3f/data/atis"
ATIS_SHA256 = {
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
ATIS_ASR_ADDRESS = "https://raw.githubusercontent.com/Observeai-Research/Phoneme-BERT/c5343806b6b6738e19c17fcb1b500833934180ba/phomeme-bert-data/downstream-datasets"
ATIS_ASR_SHA256 = "fe32c37f85a0c07af488b0295dfefde075785d1a74a22800a80029216f6a12df"
WIKIPEDIA_ADDRESS = "https://dumps.wikimedia.org"

MASSIVE_ADDRESS = "https://amazon-massive-nlu-dataset.s3.amazonaws.com"
MASSIVE_VERSION = "1.1"
MASSIVE_SHA256 = "4cba5faa11c71437928e17cb1b9b3d8b8e727e7ea363a3a9a8045e19c0491577"
MASSIVE_LOCALES = (
    "af-ZA am-ET ar-SA az-AZ bn-BD ca-ES cy-GB da-DK de-DE el-GR en-US es-ES fa-IR "
    "fi-FI fr-FR he-IL hi-IN hu-HU hy-AM id-ID is-IS it-IT ja-JP jv-ID ka-GE km-KH "
    "kn-IN ko-KR lv-LV ml-IN mn-MN ms-MY my-MM nb-NO nl-NL pl-PL pt-PT ro-RO ru-RU "
    "sl-SL sq-AL sv-SE sw-KE ta-IN te-IN th-TH tl-PH tr-TR ur-PK vi-VN zh-CN zh-TW"
)
SLURP_ADDRESS = "https://raw.githubusercontent.com/pswietojanski/slurp/8eb16545762be97ace75334109d73824217311f1/dataset/slurp"
SLURP_SHA256 = {
    "train.jsonl": "4a05a3de6c7f028aff298c4a90196e6a3fecd1938d96fb1c125d6fd10d5e301e",
    "devel.jsonl": "00d346b183ecc2d160853cd3dc20e8ccd207d9e1809cf6e2c05182076bd0ecc9",
    "test.jsonl": "fe3449af69b42fda7163345482556066c35a80f7e552a6d67e212a0e2f0783cc",
}
CLINC150_ADDRESS = (
    "https://raw.githubusercontent.com/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data"
)
CLINC150_SHA256 = "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0"

# What a folder's splits were made from, and their sums. Hidden, so that nothing reads it as data.
_RECEIPT = ".download"


def download_atis(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold train/, dev/ and test/. A complete copy is left as it is."""
    if all(matches(out / name, f"sha256:{digest}") for name, digest in ATIS_SHA256.items()):
        return out
    with staged_folder(out) as folder:
        for name, digest in ATIS_SHA256.items():
            fetch(
                f"{(mirror or ATIS_ADDRESS).rstrip('/')}/{name}", folder / name, f"sha256:{digest}"
            )
    return out


def download_atis_asr(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold ATIS's splits with a recogniser's output."""
    with staged_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        address = f"{(mirror or ATIS_ASR_ADDRESS).rstrip('/')}/atis.zip"
        archive = fetch(address, Path(scratch, "atis.zip"), f"sha256:{ATIS_ASR_SHA256}")
        join_hypotheses(archive, download_atis(Path(scratch, "atis"), mirror), folder)
    return out


def download_massive(out: Path, language: str, mirror: str | None = None) -> Path:
    """Make `out` hold MASSIVE's splits in one language."""
    locale, name = massive_locale(language), f"amazon-massive-dataset-{MASSIVE_VERSION}.tar.gz"
    return _download_splits(
        out,
        f"massive {locale}",
        mirror or MASSIVE_ADDRESS,
        {name: MASSIVE_SHA256},
        lambda folder: massive_splits(folder / name, f"{MASSIVE_VERSION}/data/{locale}.jsonl"),
    )


def massive_locale(language: str) -> str:
    """`de-DE`, for `de`, `de-DE` or `de_de`."""
    code, locales = language.lower().replace("_", "-"), MASSIVE_LOCALES.split()
    found = [each for each in locales if code in (each.lower(), each.partition("-")[0])]
    if not found:
        raise WlmError(f"MASSIVE has no language {language!r}. Give one of {', '.join(locales)}.")
    if len(found) > 1:
        raise WlmError(f"{language!r} is ambiguous. Give --language {' or '.join(found)}.")
    return found[0]


def download_slurp(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold the splits of SLURP's text."""
    return _download_splits(out, "slurp", mirror or SLURP_ADDRESS, SLURP_SHA256, slurp_splits)


def download_clinc150(out: Path, mirror: str | None = None) -> Path:
    """Make `out` hold CLINC150's splits, with the requests that are out of scope."""
    name = "data_full.json"
    return _download_splits(
        out,
        "clinc150",
        mirror or CLINC150_ADDRESS,
        {name: CLINC150_SHA256},
        lambda folder: clinc150_splits(folder / name),
    )


def _download_splits(
    out: Path, corpus: str, address: str, sha256: dict[str, str], read: Callable[[Path], Splits]
) -> Path:
    """Fetch the files of `sha256`, and write what `read` finds in them. A complete copy stays."""
    source, receipt = " ".join([corpus, *sha256.values()]), out / _RECEIPT
    if receipt.is_file() and receipt.read_bytes() == _receipt(source, out):
        return out
    with (
        staged_folder(out, overwrite=True, own_files=[_RECEIPT]) as folder,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for name, digest in sha256.items():
            url = f"{address.rstrip('/')}/{name}"
            fetch(url, Path(scratch, name), f"sha256:{digest}", show_progress=True)
        for split, records in read(Path(scratch)).items():
            lines = "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in records)
            (folder / f"{split}.jsonl").write_bytes(lines.encode())
        (folder / _RECEIPT).write_bytes(_receipt(source, folder))
    return out


def _receipt(source: str, folder: Path) -> bytes:
    files = filter(Path.is_file, (folder / f"{split}.jsonl" for split in SPLITS))
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    return f"# {source}\n{''.join(sums)}".encode()


def download_wikipedia(
    out: Path, language: str, date: str = "latest", mirror: str | None = None
) -> Path:
    """Put the dump of the articles in `out`, and return its path."""
    if not re.fullmatch(r"[a-z]+([-_][a-z]+)*", language):
        raise WlmError(
            f"{language!r} is not a Wikipedia language code. Give one like en or simple."
        )
    if not re.fullmatch(r"latest|\d{8}", date):
        raise WlmError(f"{date!r} is not the date of a dump. Give YYYYMMDD, or latest.")
    wiki = f"{language.replace('-', '_')}wiki"
    site = f"{(mirror or WIKIPEDIA_ADDRESS).rstrip('/')}/{wiki}"
    if mirror is None and not os.environ.get(CONTACT):
        logger.info("Wikimedia may block a client with no contact. Set %s to add yours.", CONTACT)

    checksums = f"{site}/{date}/{wiki}-{date}-sha1sums.txt"
    with tempfile.TemporaryDirectory() as scratch:
        listing = fetch(checksums, Path(scratch, "sums"), None).read_text(errors="replace")
    # The list gives dated names. Fetching by date is safe even if "latest" moves on meanwhile.
    entry = re.search(
        rf"^([0-9a-f]{{40}}) +({wiki}-(\d{{8}})-pages-articles\.xml\.bz2)\s*$",
        listing,
        re.MULTILINE,
    )
    if entry is None:
        raise WlmError(
            f"{checksums} lists no dump of the articles; it may be unfinished. "
            "Give an earlier --date."
        )
    digest, name, dated = entry.groups()
    if not matches(out / name, f"sha1:{digest}"):
        _fetch_dump(f"{site}/{dated}/{name}", out, name, f"sha1:{digest}")
    return out / name


def _fetch_dump(url: str, out: Path, name: str, checksum: str) -> None:
    """An unfinished dump waits in `out` for the next run, hidden so that nothing reads it."""
    partial, is_new = out / f".{name}.part", not out.exists()
    try:
        # A folder of its own, or prepare-text would read an older dump beside this one.
        with staged_folder(out, overwrite=True, own_files=[".*.xml.bz2.part"]) as folder:
            if partial.exists():
                logger.info("Resuming %s from byte %s.", name, f"{partial.stat().st_size:,}")
            fetch(url, partial, checksum, show_progress=True).rename(folder / name)
    finally:
        if partial.exists():
            logger.warning("%s is kept. The same command resumes from it.", partial)
        elif is_new and out.is_dir() and not any(out.iterdir()):
            out.rmdir()
