"""The dump of a Wikipedia's articles, as text to pre-train on."""

import logging
import os
import re
import tempfile
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.preprocess.corpora.fetching import CONTACT, fetch, matches

logger = logging.getLogger(__name__)

ADDRESS = "https://dumps.wikimedia.org"


def download(out: Path, language: str, date: str = "latest", mirror: str | None = None) -> Path:
    """Put the dump of the articles in `out`, and return its path."""
    if not re.fullmatch(r"[a-z]+([-_][a-z]+)*", language):
        raise WlmError(
            f"{language!r} is not a Wikipedia language code. Give one like en or simple."
        )
    if not re.fullmatch(r"latest|\d{8}", date):
        raise WlmError(f"{date!r} is not the date of a dump. Give YYYYMMDD, or latest.")
    wiki = f"{language.replace('-', '_')}wiki"
    site = f"{(mirror or ADDRESS).rstrip('/')}/{wiki}"
    if mirror is None and not os.environ.get(CONTACT):
        logger.info("Wikimedia may block a client with no contact. Set %s to add yours.", CONTACT)

    checksums = f"{site}/{date}/{wiki}-{date}-sha1sums.txt"
    with tempfile.TemporaryDirectory() as scratch:
        listing = fetch(checksums, Path(scratch, "sums"), checksum=None).read_text(errors="replace")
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
    """Fetch a dump. An unfinished one stays for the next run, hidden so that nothing reads it."""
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
