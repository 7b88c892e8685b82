"""JSON Lines, with one object on each line, and files of one JSON value."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.lines import NumberedLines, read_lines

_MAY_HOLD_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(path: Path) -> Any:
    return parse_json(path, "\n".join(line for _, line in read_lines(path)))


def parse_json(path: Path, text: str, first_line: int = 1) -> Any:
    try:
        value = json.loads(text)
        if _MAY_HOLD_SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg}, column {error.colno}). Correct it."
        raise LineError(path, first_line + error.lineno - 1, problem) from error
    except UnicodeEncodeError as error:
        problem = "a \\u escape is half of a character. Correct it."
        raise LineError(path, first_line, problem) from error
    return value


def read_objects(path: Path, lines: NumberedLines) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each line that is not blank."""
    for number, line in lines:
        if not line.strip():
            continue
        record = parse_json(path, line, number)
        if not isinstance(record, dict):
            raise LineError(path, number, "not a JSON object. Write one whole object on each line.")
        yield number, record
