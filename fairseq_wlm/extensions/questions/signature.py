"""Recognition of a file of questions by its first record's keys, and of RACE's folders."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from fairseq_wlm.formats.columns import TEXTS, Column, column_name, has_any, task_columns
from fairseq_wlm.formats.signatures import JSON_START
from fairseq_wlm.formats.source import Source

_JSON_TOKEN = re.compile(r'[{}]|"(?P<text>[^"\\]*(?:\\.[^"\\]*)*)"(?P<colon>\s*:\s*(?P<list>\[)?)?')
_LONGEST_RECORD = 700_000  # The longest passage, with each character escaped.
_SAMPLED_LINES = 500
# SQuAD's and CMRC's, Hugging Face's rows of SQuAD, RACE's two, C3's and ChID's.
_QUESTION_KEYS = (
    *({"qas"}, {"context", "question"}),
    *({"article", "options"}, {"article", "choices"}, {"choice", "question"}),
    {"candidates", "content"},
)


def are_questions(path: Path, lines: Sequence[str]) -> bool:
    """Whether a file is JSON of questions, and is not Rasa's."""
    filled = filter(None, map(str.strip, lines))
    opening = next(filled)
    return (
        bool(JSON_START.match(opening))
        and _has_question_keys([opening, *islice(filled, _SAMPLED_LINES - 1)])
        and not any('"common_examples"' in line for line in lines)
    )


def is_race_folder(source: Source) -> bool:
    return bool(race_files(source))


def race_files(source: Source) -> list[Path]:
    """RACE's files, one for each article, in the folders high and middle of a split."""
    levels = (source.path, source.path / "high", source.path / "middle")
    files = [file for level in levels for file in sorted(level.glob("*.txt")) if file.is_file()]
    is_race = files and re.fullmatch(r"(high|middle)?\d+", files[0].stem)
    return files if is_race and _has_question_keys(source.related(files[0]).lines) else []


def _has_question_keys(lines: Sequence[str]) -> bool:
    """Whether some JSON's first record is of a passage, and has no utterance of its own."""
    keys = _first_keys("".join(line[:_LONGEST_RECORD] for line in lines[:_SAMPLED_LINES]))
    keys.discard("groundtruth")  # ChID's answers, though it also names a reference.
    has_utterance = (
        has_any(keys, {*TEXTS, Column.TARGET} - {Column.SOURCE}) or task_columns(keys)[0]
    )
    return any(map(keys.issuperset, _QUESTION_KEYS)) and not has_utterance


def _first_keys(start: str) -> set[str]:
    """The keys of the first object and its first paragraph, from a `start` that cannot parse."""
    keys, depth = set(), 0
    for token in _JSON_TOKEN.finditer(start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[0] == "}" and depth <= 0:
            break
        if token["colon"] and depth == 1:
            keys.add(name := column_name(token["text"]))
            if name in ("data", "paragraphs") and token["list"]:
                depth = 0
    return keys
