"""A phrase table as JSON, which `wlm phrase-table` writes and people may edit."""

import json
from pathlib import Path

from fairseq_wlm.correction.phrase_table import PhraseTable
from fairseq_wlm.correction.reading import Reading
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.json_lines import read_json
from fairseq_wlm.formats.stored.version import FORMAT_VERSION, require_known_version


def is_phrase_table(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8).lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith(b"{")


def write_phrase_table(path: Path, table: PhraseTable, threshold: float) -> None:
    rules = [
        {"noisy": " ".join(wrong), "correct": " ".join(right), "confidence": confidence}
        for wrong, (right, confidence) in sorted(table.rules.items())
    ]
    record = {"format_version": FORMAT_VERSION, "threshold": threshold, **table.reading.state()}
    text = json.dumps(record | {"rules": rules}, ensure_ascii=False, indent=1)
    path.write_text(text + "\n", encoding="utf-8")


def read_phrase_table(path: Path) -> tuple[PhraseTable, float]:
    record = read_json(path)
    try:
        require_known_version(record["format_version"], path)
        rules = {
            tuple(rule["noisy"].split()): (
                tuple(rule["correct"].split()),
                float(rule["confidence"]),
            )
            for rule in record["rules"]
        }
        return PhraseTable(Reading.from_state(record), rules), float(record["threshold"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise WlmError(
            f"{path} is neither a checkpoint nor a phrase table ({error!r}). Name one of those."
        ) from error
