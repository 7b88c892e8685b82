"""A word and its tag on each line, and a blank line between utterances."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fairseq_wlm.formats import signatures
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector

logger = logging.getLogger(__name__)

_INDEX = re.compile(r"\d+([.-]\d+)?")


def read(lines: Sequence[str], collector: Collector) -> None:
    blocks = list(_blocks(lines))
    cells = (
        [signatures.conll_cells(line) for _, line in block if not signatures.is_conll_comment(line)]
        for block in blocks
    )
    tables = [[row for row in rows if len(row) > 1] for rows in cells]
    rows = [row for table in tables for row in table]
    wide = [row for row in rows if len(row) > 2]
    is_numbered = 2 * sum(bool(_INDEX.fullmatch(row[0])) for row in wide) > len(rows)
    is_keyed = len(wide) == len(rows) > len(tables) and all(
        len({row[0] for row in table}) < 2 for table in tables
    )
    if wide and all(signatures.looks_like_tag(row[-2]) for row in wide):
        logger.warning("%s has several columns of tags, and only the last is read.", collector.path)
    for block in blocks:
        _read_utterance(block, int(is_numbered or is_keyed), collector)


def _read_utterance(block: list[tuple[int, str]], word_column: int, collector: Collector) -> None:
    words, tags, intents, id_ = [], [], [], None
    for number, line in block:
        cells = signatures.conll_cells(line)
        with collector.at(number):
            if setting := signatures.CONLL_SETTING.match(line):
                if not setting[1].lower().endswith("id"):
                    intents.append(setting[2].strip() or None)
                else:
                    id_ = setting[2].strip()
            elif signatures.is_conll_comment(line):
                continue
            elif len(cells) == 1 and number == block[-1][0] and not intents:
                intents.append(line)  # As the data of Stack-Propagation and MixATIS has it.
            elif len(cells) < word_column + 2 or not signatures.looks_like_tag(
                cells[-1].split()[0]
            ):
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
