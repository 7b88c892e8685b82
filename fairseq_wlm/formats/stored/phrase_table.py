"""A phrase table as JSON, which `wlm phrase-table` writes and people may edit."""

import json
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.json_lines import read_json
from fairseq_wlm.runtime.correction.phrase_table import PhraseTable
from fairseq_wlm.runtime.stored.migrations import migrate_phrase_table, version_stamp


def is_phrase_table(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8).lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith(b"{")


def write_phrase_table(path: Path, table: PhraseTable, threshold: float) -> None:
    record = {**version_stamp(), "threshold": threshold, **table.state()}
    text = json.dumps(record, ensure_ascii=False, indent=1)
    path.write_text(text + "\n", encoding="utf-8")


def read_phrase_table(path: Path) -> tuple[PhraseTable, float]:
    record = read_json(path)
    try:
        record = migrate_phrase_table(record, path)
        return PhraseTable.from_state(record), float(record["threshold"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise WlmError(
            f"{path} is neither a checkpoint nor a phrase table ({error!r}). Name one of those."
        ) from error
