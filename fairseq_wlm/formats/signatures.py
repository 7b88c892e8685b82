"""The patterns of the line-based formats, which `detect` and their readers share."""

import re
from collections.abc import Sequence

from fairseq_wlm.formats.columns import TEXTS, Column, column_name, has_any, task_columns

TRN = re.compile(r"(.*)\(([^\s()]+)(?: -?\d+)?\)\s*")  # Sphinx adds a score.
DOC_START = re.compile(r'<doc(\s+\w+=".*)?>\s*$')  # WikiExtractor's.
_CLOCK = r"(?:\d{1,4}:)?\d\d?:\d\d[.,]\d{1,3}"
CUE_TIMES = re.compile(rf"\s*({_CLOCK}) *--> *({_CLOCK})(?:\s.*)?")  # SRT's and WebVTT's.
PRINTED_CUE = re.compile(rf"\[({_CLOCK}) --> ({_CLOCK})\] ?(.*)")  # As Whisper prints.
_SECONDS = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
# File, channel, speaker, start, end, labels and words.
STM = re.compile(rf"(\S+)\s+(\S+)\s+\S+\s+{_SECONDS}\s+{_SECONDS}(?:\s+<[^\s>]*>)?(?:\s+(.*))?")
# File, channel, start, duration, word, confidence and any more fields.
CTM = re.compile(rf"(\S+)\s+(\S+)\s+{_SECONDS}\s+{_SECONDS}\s+(\S+)(?:\s+(?:[-\d.]|NA).*)?")
VOSK_LOG = re.compile(r"(LOG|WARNING) \(VoskAPI")
CONLL_SETTING = re.compile(
    r"#\s*(intent(?:_label)?|label|id|sent_id)(?:\s*[=:]|(?<!#id)(?<!#label)\s|$)(.*)",
    re.IGNORECASE,
)
_JSON_TOKEN = re.compile(r'[{}]|"(?P<text>[^"\\]*(?:\\.[^"\\]*)*)"(?P<colon>\s*:\s*(?P<list>\[)?)?')
_LONGEST_RECORD = 700_000  # The longest passage, with each character escaped.
# SQuAD's and CMRC's, Hugging Face's rows of SQuAD, RACE's two, C3's and ChID's.
_QUESTION_KEYS = (
    *({"qas"}, {"context", "question"}),
    *({"article", "options"}, {"article", "choices"}, {"choice", "question"}),
    {"candidates", "content"},
)
_OTHER_SETTING = re.compile(r"#\s+[\w.-]+\s?[=:]\s")


def has_question_keys(lines: Sequence[str]) -> bool:
    """Whether some JSON's first record is of a passage, and has no utterance of its own."""
    keys = _first_keys("".join(line[:_LONGEST_RECORD] for line in lines[:500]))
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


def conll_cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
    return cells if len(cells) > 1 else line.split()


def is_conll_comment(line: str) -> bool:
    """Whether a line is a comment. `#` and `#1` are words, if they have a tag."""
    if not line.startswith("#"):
        return False
    is_setting = CONLL_SETTING.match(line) or _OTHER_SETTING.match(line)
    return bool(is_setting) or not looks_like_tag(line.split()[-1])


def looks_like_tag(text: str) -> bool:
    return bool(re.fullmatch(r"O|[BIESLUM]-\S+", text))


def is_cola(rows: list[list[str]]) -> bool:
    return all(len(row) == 4 and row[1] in ("0", "1") and not row[2].strip("*?") for row in rows)
