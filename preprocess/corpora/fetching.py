"""Fetch one file over HTTP, retrying and resuming until it is whole."""

import hashlib
import logging
import os
import time
from contextlib import ExitStack, suppress
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

import requests
import urllib3

from fairseq_wlm.errors import WlmError
from fairseq_wlm.progress import progress_bar

logger = logging.getLogger(__name__)

CONTACT = "WLM_CONTACT"  # The environment variable.
MOST_FAILURES = 7  # In a row, with no new bytes between them.
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 3600

_TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 1 << 20
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_LOST_CONNECTION = (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError)


def user_agent() -> str:
    """The User-Agent that Wikimedia asks for: `client/version (contact) library/version`."""
    contact = os.environ.get(CONTACT, "").strip()
    if not (contact.isascii() and contact.isprintable()):
        raise WlmError(f"{CONTACT} is not one line of ASCII. Set it to an e-mail address or a URL.")
    comment = f" ({contact})" if contact else ""
    return f"fairseq-wlm/{version('fairseq-wlm')}{comment} requests/{version('requests')}"


def matches(path: Path, checksum: str) -> bool:
    """Whether a file has a checksum, which is written `algorithm:digest`."""
    if not path.is_file():
        return False
    algorithm, expected = checksum.split(":")
    digest = hashlib.new(algorithm)
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest() == expected


def fetch(url: str, path: Path, checksum: str | None, show_progress: bool = False) -> Path:
    """Fetch `url`, resuming from what `path` holds. That is kept unless it fails its checksum."""
    failures, furthest = 0, _size(path)
    while True:
        try:
            # Only a checksum would show that the file changed between two requests.
            _request(url, path, _size(path) if checksum else 0, show_progress)
            break
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            failures = 1 if _size(path) > furthest else failures + 1
            furthest = max(furthest, _size(path))
            _wait_or_give_up(url, error, failures)
    if checksum and not matches(path, checksum):
        path.unlink()
        raise WlmError(
            f"{url} does not match its checksum ({checksum}), so it was discarded. Try again, "
            "or give another --mirror."
        )
    return path


def _request(url: str, path: Path, start: int, show_progress: bool) -> None:
    # A range counts the bytes as sent, so they must not be compressed on the way.
    headers = {"User-Agent": user_agent(), "Accept-Encoding": "identity"}
    headers |= {"Range": f"bytes={start}-"} if start else {}
    with ExitStack() as stack:
        response = requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
        stack.enter_context(response)
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Nothing is left to fetch.
        response.raise_for_status()
        if start and response.status_code != HTTPStatus.PARTIAL_CONTENT:
            logger.warning("%s: the server cannot resume, so the file starts again.", url)
            start = 0
        advance = None
        if show_progress and (length := response.headers.get("Content-Length", "")).isdecimal():
            advance = stack.enter_context(progress_bar("Downloading", start + int(length)))
            advance(start)
        path.parent.mkdir(parents=True, exist_ok=True)
        file = stack.enter_context(path.open("ab" if start else "wb"))
        # `iter_content` would drop the block during which the connection is lost.
        while block := response.raw.read1(_BLOCK_BYTES, decode_content=True):
            file.write(block)
            if advance:
                advance(len(block))


def _wait_or_give_up(url: str, error: Exception, failures: int) -> None:
    seconds = FIRST_WAIT_SECONDS * 2 ** (failures - 1)
    cause, is_temporary = type(error).__name__, isinstance(error, _LOST_CONNECTION)
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        cause = f"HTTP {response.status_code}"
        is_temporary = response.status_code in _TEMPORARY_STATUSES
        with suppress(KeyError, urllib3.exceptions.InvalidHeader):
            asked = urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
            seconds = max(seconds, asked)
    if not is_temporary:
        remedy = f"Set {CONTACT} to your e-mail address" if "403" in cause else "Check the name"
    elif seconds > LONGEST_WAIT_SECONDS:
        cause += ", and the server asks for a wait of over an hour"
        remedy = "Run the command again later"
    elif failures == MOST_FAILURES:
        cause += f", {failures} times in a row"
        remedy = "Check the connection and run the command again"
    else:
        logger.warning("%s: %s. Trying again in %.0f s.", url, cause, seconds)
        time.sleep(seconds)
        return
    raise WlmError(f"cannot fetch {url}: {cause}. {remedy}, or give a --mirror.") from error


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
