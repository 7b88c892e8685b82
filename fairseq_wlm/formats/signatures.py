"""What the lines of the line-based formats look like, for `detect` and for their readers."""

import re

TRN = re.compile(r"(.*)\(([^\s()]+)(?: -?\d+)?\)\s*")  # Sphinx adds a score.
DOC_START = re.compile(r'<doc(\s+\w+=".*)?>\s*$')  # WikiExtractor's.
SIGHAN_INPUT = re.compile(r"\((?:pid|NID)=([^)]+)\)\s*(.*)")
CONLL_SETTING = re.compile(
    r"#\s*(intent(?:_label)?|label|id|sent_id)(?:\s*[=:]|(?<!#id)(?<!#label)\s|$)(.*)",
    re.IGNORECASE,
)
_OTHER_SETTING = re.compile(r"#\s+[\w.-]+\s?[=:]\s")


def conll_cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
    return cells if len(cells) > 1 else line.split()


def is_conll_comment(line: str) -> bool:
    """`#` and `#1` are words too, if they have a tag."""
    if not line.startswith("#"):
        return False
    is_setting = CONLL_SETTING.match(line) or _OTHER_SETTING.match(line)
    return bool(is_setting) or not looks_like_tag(line.split()[-1])


def looks_like_tag(text: str) -> bool:
    return bool(re.fullmatch(r"O|[BIESLUM]-\S+", text))


def is_cola(rows: list[list[str]]) -> bool:
    return all(len(row) == 4 and row[1] in ("0", "1") and not row[2].strip("*?") for row in rows)
