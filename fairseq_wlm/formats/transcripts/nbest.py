"""A recogniser's hypotheses for each utterance, as JSON."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.json_lines import opens_json, parse_json, read_objects, read_records
from fairseq_wlm.formats.lines import LONGEST_JSON_LINE, read_checked_blocks

# Best first. The last few may also name something else, such as the audio's file.
NOISY_KEYS = (
    *("hypotheses", "nbest", "alternatives", "noisy", "hypothesis", "hyp", "heard", "pred_text"),
    *("asr", "original_text", "incorrect", "wrong", "transcript", "text"),
    *("input", "source", "src", "error"),
)
CORRECT_KEYS = (
    *("correct", "reference", "ref", "output", "said", "target", "tgt", "correct_text"),
    *("corrected", "clean", "text"),
)
_SCORE_KEYS = ("scores", "am_score", "am_scores", "score")
LISTS = re.compile(r'"(hypotheses|nbest|alternatives|input)"\s*:\s*\[|^\[\s*\[')


@dataclass(frozen=True)
class NBest:
    line: int
    hypotheses: tuple[str, ...]  # In the file's order, which is taken to be best first.
    reference: str | None = None
    id: Any = None
    scores: Any = None  # The recogniser's, as the file has them.


def read_nbest(path: Path, lines: Sequence[str]) -> list[NBest]:
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if len(filled) > 1 and all(line[0] + line[-1] == "[]" for _, line in filled):
        return [_nbest(path, number, parse_json(path, line, number)) for number, line in filled]
    return [_nbest(path, *record) for record in read_records(path, lines)]


def recogniser_scores(path: Path, records: Sequence[NBest]) -> list[list[float]] | None:
    """None if the file has none at all."""
    listed = [each.scores if isinstance(each.scores, list) else [each.scores] for each in records]
    if all(score is None for scores in listed for score in scores):
        return None
    for number, (record, scores) in enumerate(zip(records, listed, strict=True), 1):
        are_numbers = all(isinstance(each, int | float) and math.isfinite(each) for each in scores)
        if record.hypotheses == ("",) and not scores:
            scores.append(0)
        elif not are_numbers or len(scores) != len(record.hypotheses):
            problem = f"record {number} lacks a score for some hypothesis. Give each a number."
            raise LineError(path, record.line, problem)
    return listed


def stream_hypotheses(path: Path, plain: bool = False) -> Iterator[list[NBest]]:
    """Plain lines or JSON Lines as they arrive, or a whole JSON list."""
    blocks = read_checked_blocks(path, LONGEST_JSON_LINE)
    head = next(blocks, [])
    opening = next((line.strip() for line in head if line.strip()), "")
    is_json = not plain and opens_json(opening)
    if is_json and not (opening.startswith("{") and opening.endswith("}")):
        yield read_nbest(path, [*head, *itertools.chain.from_iterable(blocks)])
        return
    done = 0
    for block in itertools.chain([head], blocks):
        lines, done = enumerate(block, done + 1), done + len(block)
        if is_json:
            yield [_nbest(path, *record) for record in read_objects(path, lines)]
        else:
            yield [NBest(number, (line,)) for number, line in lines]


def _nbest(path: Path, line: int, record: Any) -> NBest:
    fields = record if isinstance(record, dict) else {"hypotheses": record}
    keys = [key for key in NOISY_KEYS if key in fields]
    key = next((key for key in keys if isinstance(fields[key], list)), next(iter(keys), ""))
    listed = fields.get(key) if isinstance(fields.get(key), list) else [fields.get(key)]
    texts = [
        each.get("text", each.get("transcript")) if isinstance(each, dict) else each
        for each in listed or [""]
    ]
    reference = next((fields[k] for k in CORRECT_KEYS if k in fields and k != key), None)
    if not all(isinstance(text, str) for text in texts) or not isinstance(reference, str | None):
        raise LineError(
            path,
            line,
            f'no hypotheses in {str(record)[:60]}. Give "hypotheses" as a list of strings, and any '
            '"reference" as a string.',
        )
    scores = next((fields[key] for key in _SCORE_KEYS if key in fields), None)
    if listed and isinstance(listed[0], dict):
        own = (each if isinstance(each, dict) else {} for each in listed)
        scores = [each.get("score", each.get("confidence")) for each in own]
    return NBest(line, tuple(map(str, texts)), reference, fields.get("id"), scores)
