"""JSON: one value, an object on each line, or objects one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.lines import NumberedLines, read_all_lines
from fairseq_wlm.formats.signatures import VOSK_LOG

DEEPEST_NESTING = 100  # Of JSON, YAML and XML alike.
TOO_DEEP = f"nested deeper than the limit of {DEEPEST_NESTING} levels. Check the file."

_MAY_HOLD_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def read_json(path: Path) -> Any:
    return parse_json(path, "\n".join(read_all_lines(path)))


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
    except ValueError as error:
        raise LineError(path, first_line, "a number has too many digits. Quote it.") from error
    except RecursionError:
        raise LineError(path, first_line, TOO_DEEP) from None
    if text.count("[") + text.count("{") > DEEPEST_NESTING and _is_too_deep(value):
        raise LineError(path, first_line, TOO_DEEP)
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


def read_values(path: Path, lines: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """Yield (line number, value) from JSON Lines, the items of a list, or objects in a row."""
    lines = ["" if VOSK_LOG.match(line) else line for line in lines]
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if len(filled) > 1 and all(line[0] + line[-1] == "[]" for _, line in filled):
        return ((number, parse_json(path, line, number)) for number, line in filled)
    if starts := _object_starts(lines):
        spans = pairwise([*starts, len(lines)])
        return ((a + 1, parse_json(path, "\n".join(lines[a:b]), a + 1)) for a, b in spans)
    if len(filled) > 1 and all(line.startswith("{") for _, line in filled[:2]):
        return read_objects(path, iter(filled))
    text = "\n".join(lines)
    value = parse_json(path, text)
    return list_items(text, text.index("[")) if isinstance(value, list) else iter([(1, value)])


def _object_starts(lines: Sequence[str]) -> list[int]:
    """The index of each object's first line, if there are several of many lines, as Vosk prints."""
    filled = [(place, line.rstrip()) for place, line in enumerate(lines) if line.strip()]
    later = [place for (_, a), (place, b) in pairwise(filled) if a[-1] == "}" and b[0] == "{"]
    is_json_lines = all(line.lstrip()[0] == "{" for _, line in filled)
    return [filled[0][0], *later] if later and filled[0][1][0] == "{" and not is_json_lines else []


def list_items(text: str, bracket: int) -> Iterator[tuple[int, Any]]:
    """Yield (line number, item) for the list that opens at `bracket` of valid JSON."""
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, bracket + 1
    while (gap := _BETWEEN_ITEMS.match(text, end)) and text[gap.end()] != "]":
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        item, end = decoder.raw_decode(text, gap.end())
        yield line, item


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    return bool(level)
