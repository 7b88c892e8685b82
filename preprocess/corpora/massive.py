"""MASSIVE: requests to an assistant in 52 locales, with intents and slots."""

import tarfile
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.preprocess.corpora.splits import SPLITS, Splits, download_splits, json_records

ADDRESS = "https://amazon-massive-nlu-dataset.s3.amazonaws.com"
VERSION = "1.1"
SHA256 = "4cba5faa11c71437928e17cb1b9b3d8b8e727e7ea363a3a9a8045e19c0491577"
LOCALES = (
    "af-ZA am-ET ar-SA az-AZ bn-BD ca-ES cy-GB da-DK de-DE el-GR en-US es-ES fa-IR "
    "fi-FI fr-FR he-IL hi-IN hu-HU hy-AM id-ID is-IS it-IT ja-JP jv-ID ka-GE km-KH "
    "kn-IN ko-KR lv-LV ml-IN mn-MN ms-MY my-MM nb-NO nl-NL pl-PL pt-PT ro-RO ru-RU "
    "sl-SL sq-AL sv-SE sw-KE ta-IN te-IN th-TH tl-PH tr-TR ur-PK vi-VN zh-CN zh-TW"
)


def download(out: Path, language: str, mirror: str | None = None) -> Path:
    """Make `out` hold MASSIVE's splits in one language."""
    locale, name = locale_of(language), f"amazon-massive-dataset-{VERSION}.tar.gz"
    return download_splits(
        out,
        corpus=f"massive {locale}",
        address=mirror or ADDRESS,
        sha256={name: SHA256},
        read=lambda folder: _read_splits(folder / name, f"{VERSION}/data/{locale}.jsonl"),
    )


def locale_of(language: str) -> str:
    """The locale that a language code names: `de-DE` for `de`, `de-DE` or `de_de`."""
    code, locales = language.lower().replace("_", "-"), LOCALES.split()
    found = [each for each in locales if code in (each.lower(), each.partition("-")[0])]
    if not found:
        raise WlmError(f"MASSIVE has no language {language!r}. Give one of {', '.join(locales)}.")
    if len(found) > 1:
        raise WlmError(f"{language!r} is ambiguous. Give --language {' or '.join(found)}.")
    return found[0]


def _read_splits(archive: Path, name: str) -> Splits:
    """The records of the member `name`, by their `partition`. Nothing is extracted to disk."""
    with tarfile.open(archive, "r|gz") as members:
        for member in members:
            if member.name == name and member.isfile() and (file := members.extractfile(member)):
                records = json_records(file)
                return {s: [each for each in records if each["partition"] == s] for s in SPLITS}
    raise WlmError(f"{archive.name} has no file {name}. Give another --language.")
