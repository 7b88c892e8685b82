"""A word and its tag on each line, and a blank line between utterances."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector, looks_like_tag

logger = logging.getLogger(__name__)

_SETTING = re.compile(
    r"#\s*(intent(?:_label)?|label|id|sent_id)(?:\s*[=:]|(?<!#id)(?<!#label)\s|$)(.*)",
    re.IGNORECASE,
)
_OTHER_SETTING = re.compile(r"#\s+[\w.-]+\s?[=:]\s")
_INDEX = re.compile(r"\d+([.-]\d+)?")


def recognise(lines: Sequence[str]) -> bool:
    rows = [_cells(line) for line in lines[:200] if line.strip() and not _is_comment(line)]
    tagged = [row for row in rows if len(row) > 1 and looks_like_tag(row[-1])]
    # Not sentences that end in I-95.
    has_names = any(not row[-1][2:].isdigit() for row in tagged)
    return has_names and 2 * len(tagged) > len(rows)


def read(lines: Sequence[str], collector: Collector) -> None:
    blocks = list(_blocks(lines))
    cells = ([_cells(line) for _, line in block if not _is_comment(line)] for block in blocks)
    tables = [[row for row in rows if len(row) > 1] for rows in cells]
    rows = [row for table in tables for row in table]
    wide = [row for row in rows if len(row) > 2]
    is_numbered = 2 * sum(bool(_INDEX.fullmatch(row[0])) for row in wide) > len(rows)
    is_keyed = len(wide) == len(rows) > len(tables) and all(
        len({row[0] for row in table}) < 2 for table in tables
    )
    if wide and all(looks_like_tag(row[-2]) for row in wide):
        logger.warning("%s has several columns of tags, and only the last is read.", collector.path)
    for block in blocks:
        _read_utterance(block, int(is_numbered or is_keyed), collector)


def _read_utterance(block: list[tuple[int, str]], word_column: int, collector: Collector) -> None:
    words, tags, intents, id_ = [], [], [], None
    for number, line in block:
        cells = _cells(line)
        with collector.at(number):
            if setting := _SETTING.match(line):
                if not setting[1].lower().endswith("id"):
                    intents.append(setting[2].strip() or None)
                else:
                    id_ = setting[2].strip()
            elif _is_comment(line):
                continue
            elif len(cells) == 1 and number == block[-1][0] and not intents:
                intents.append(line)  # As the data of Stack-Propagation and MixATIS has it.
            elif len(cells) < word_column + 2 or not looks_like_tag(cells[-1].split()[0]):
                raise BadRecordError(
                    f"{line[:80]!r} is not a word with an IOB tag. End the line in O, B-name or "
                    "I-name."
                )
            else:
                words.append(cells[word_column])
                tags.append(cells[-1])
            if len(intents) > 1:
                raise BadRecordError("a second intent. Put a blank line between utterances.")
    if words or intents:
        with collector.at(block[0][0]):
            collector.add(words, tags, intents[0] if intents else None, id_)


def _blocks(lines: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    for is_gap, block in groupby(numbered, lambda row: row[1][:10] in ("", "-DOCSTART-")):
        if not is_gap:
            yield list(block)


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
    return cells if len(cells) > 1 else line.split()


def _is_comment(line: str) -> bool:
    """`#` and `#1` are words too, if they have a tag."""
    if not line.startswith("#"):
        return False
    is_setting = _SETTING.match(line) or _OTHER_SETTING.match(line)
    return bool(is_setting) or not looks_like_tag(line.split()[-1])
