"""The signatures of SIGHAN's files, and their registration as formats.

`import fairseq_wlm` runs `register`, so the readers are imported only when a file needs them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from fairseq_wlm.format_registry import RegisteredFormat, register_format

TEST_LINE = re.compile(r"\((?:pid|NID)=([^)]+)\)\s*(.*)")


def register() -> None:
    register_format(
        RegisteredFormat(
            name="sighan-essays",
            description="SIGHAN's essays",
            recognises=_are_essays,
            read_transcripts=_reader("read_essays"),
        )
    )
    register_format(
        RegisteredFormat(
            name="sighan-test",
            description="SIGHAN's test input",
            recognises=_is_test_input,
            read_transcripts=_reader("read_test_input"),
            read_pairs=_reader("read_test_pairs"),
        )
    )


def _are_essays(path: Path, lines: Sequence[str]) -> bool:
    return _first_line(lines).startswith("<ESSAY")


def _is_test_input(path: Path, lines: Sequence[str]) -> bool:
    return bool(TEST_LINE.match(_first_line(lines)))


def _first_line(lines: Sequence[str]) -> str:
    return next(filter(None, map(str.strip, lines)))


def _reader(name: str) -> Callable[..., Any]:
    """A function of `sighan`, which is imported at the first call."""
    return lambda *sources: getattr(import_module(".sighan", __package__), name)(*sources)
