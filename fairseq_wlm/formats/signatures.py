"""The patterns of the line-based formats, which `detect` and their readers share."""

import re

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
# Not `[noise]`, `{cough}`, `[[a link]]` or `["Stop"] he said`.
JSON_START = re.compile(r'\{\s*("[^"]*"\s*(:|$)|\}?$)|\[[\s\[]*(\{\s*("|\}|$)|".*[\],"]$|\]*$|\],)')
_OTHER_SETTING = re.compile(r"#\s+[\w.-]+\s?[=:]\s")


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
