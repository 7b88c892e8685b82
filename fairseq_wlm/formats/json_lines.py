"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.lines import NumberedLines

_MAY_HOLD_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_objects(path: Path, lines: NumberedLines) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each line that is not blank."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if _MAY_HOLD_SURROGATE.search(line):
                json.dumps(record, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            problem = f"not valid JSON ({error.msg}, column {error.colno})"
        except UnicodeEncodeError:
            problem = "a \\u escape is half of a character"
        else:
            if isinstance(record, dict):
                yield number, record
                continue
            problem = "not a JSON object"
        raise LineError(path, number, f"{problem}. Write one whole object on each line.")
