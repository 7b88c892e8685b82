"""A journal of finished recordings, kept beside the output so that a killed run can resume."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError, explain_failed_write


class Journal:
    """A JSON Lines file whose first line identifies the run. A truncated last line is dropped."""

    def __init__(self, out: Path, identity: Mapping[str, Any], overwrite: bool) -> None:
        self.path = out.with_name(f"{out.name}.unfinished")
        head = json.dumps(identity).encode()
        first, *lines = (self.path.read_bytes() if self.path.exists() else b"").split(b"\n")
        self.rows = lines[:-1] if first == head else []
        if first != head and lines[:-1] and not overwrite:
            raise WlmError(
                f"{self.path} is of a run with other data or options. Give the same ones to go "
                "on, or add --overwrite to start again."
            )
        # Empty rows at the end are redone: the recogniser may have failed, and been mended since.
        while self.rows and _is_silent(self.rows[-1]):
            self.rows.pop()
        self._head = head
        if self.path.exists():
            whole = len(head) + 1 + sum(len(row) + 1 for row in self.rows)
            os.truncate(self.path, whole if self.rows else 0)

    def add(self, record: Mapping[str, Any]) -> None:
        row = json.dumps(record, ensure_ascii=False).encode()
        with explain_failed_write(self.path), self.path.open("ab") as file:
            file.write((b"" if self.rows else self._head + b"\n") + row + b"\n")
        self.rows.append(row)

    @property
    def is_silent(self) -> bool:
        return all(map(_is_silent, self.rows))


def _is_silent(row: bytes) -> bool:
    return not any(map(str.strip, json.loads(row)["hypotheses"]))
