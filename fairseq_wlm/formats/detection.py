"""The one function that picks a file's format: by its name, or by a signature that it bears out."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import (
    KNOWN_NAMES,
    LABELS,
    Column,
    column_name,
    has_any,
    task_columns,
)
from fairseq_wlm.formats.signatures import (
    DOC_START,
    SIGHAN_INPUT,
    TRN,
    conll_cells,
    is_cola,
    is_conll_comment,
    looks_like_tag,
)
from fairseq_wlm.formats.table import Layout, find_header, keyed_layout, read_rows

_JSON = re.compile(r'\{\s*(["}]|$)|\[\s*([\[{"\]]|$)')  # Not `[noise]` or `{cough}`.
# It has a digit or an underscore, and is not 7pm, 21st or 3.14, with which a sentence may begin.
_ID = re.compile(r"(?!\d[\d.]*([a-z]{1,2}|\.\d*)$)(?=.*[\d_])[\w./\\][\w./\\:+-]*(?<![.:])")
# From this many lines on, a signature is no accident, and a line that breaks it is an error.
MANY_LINES = 5


class Format(Enum):
    """Each value names the format in a message."""

    PLAIN = "plain lines"
    KALDI = "an id and its words on each line"
    TRN = "trn"
    CSV = "a table"
    TSV = "a tab-separated table"
    JSON = JSONL = "JSON"
    IOB = "BOS ... EOS lines"
    CONLL = "CoNLL"
    RASA_JSON = "Rasa's JSON"
    RASA_YAML = "Rasa's YAML"
    GLUE = "GLUE's TSV"
    CLUE = "CLUE's JSON Lines"
    MEDIAWIKI = "a MediaWiki dump"
    WIKIEXTRACTOR = "WikiExtractor's output"
    SIGHAN_ESSAYS = "SIGHAN's essays"
    SIGHAN_TEST = "SIGHAN's test input"


def detect(
    path: Path, lines: Sequence[str], known_ids: Collection[str] = (), may_be_plain: bool = True
) -> Format:
    """`known_ids` are those of the file's other side. Unless it `may_be_plain`, a hint will do."""
    filled = [line.strip() for line in lines if line.strip()]
    if not filled:
        return Format.PLAIN
    opening = filled[0]
    if opening.startswith(("<?xml", "<mediawiki", "<!DOCTYPE mediawiki")):
        return Format.MEDIAWIKI
    if DOC_START.match(opening):
        return Format.WIKIEXTRACTOR
    if opening.startswith("<ESSAY"):
        return Format.SIGHAN_ESSAYS
    if SIGHAN_INPUT.match(opening):
        return Format.SIGHAN_TEST
    if _JSON.match(opening) or opening.startswith('"common_examples"'):
        if any('"common_examples"' in line for line in filled):
            return Format.RASA_JSON
        return Format.CLUE if _is_clue(opening) else Format.JSON
    if any(re.match(r"nlu *:\s*(#|$)", line) for line in lines):
        return Format.RASA_YAML
    if _most([row[0] == "BOS" and "EOS" in row for row in map(str.split, filled[:20])]):
        return Format.IOB
    if _is_glue([line.split("\t") for line in lines[:20] if line.strip()]):
        return Format.GLUE
    is_named_table = bool({".csv", ".tsv"} & {*map(str.lower, path.suffixes)})
    header = find_header(lines, 1 if is_named_table else 2)
    if header and (is_named_table or not may_be_plain or _is_table(lines, header)):
        return Format.TSV if header.delimiter == "\t" else Format.CSV
    if _is_conll(filled[:200], may_be_plain):
        return Format.CONLL
    keyed = keyed_layout(filled)
    if ".csv" in path.suffixes or (keyed and are_ids(keyed[1], known_ids)):
        return Format.CSV
    if ".trn" in path.suffixes or are_ids(last_ids(filled), known_ids):
        return Format.TRN
    is_tabbed = all(re.match(r"\d+(\t|$)", line) for line in filled) and "\t" in "".join(filled)
    return Format.KALDI if is_tabbed or are_ids(first_words(filled), known_ids) else Format.PLAIN


def first_words(lines: Sequence[str]) -> list[str]:
    return [line.split(maxsplit=1)[0] for line in lines if line.strip()]


def last_ids(lines: Sequence[str]) -> list[str]:
    """What each line ends with in brackets, as in a trn file; or else an empty string."""
    matches = (TRN.fullmatch(line) for line in lines if line.strip() and line[:2] != ";;")
    return [match[2] if match else "" for match in matches]


def is_like_id(word: str) -> bool:
    return len(word) <= 500 and bool(_ID.fullmatch(word))


def are_ids(words: Sequence[str], known_ids: Collection[str] = ()) -> bool:
    """Whether `words`, one from each line, are ids."""
    if _most([word in known_ids for word in words]):
        return True
    if all(map(str.isdecimal, words)):  # Sentences begin with numbers too, but do not count up.
        numbers = sorted(int(word[:18]) for word in words)
        counts_up = numbers in ([*range(len(words))], [*range(1, len(words) + 1)])
        return len(words) > 1 and (counts_up or all(re.match(r"0\d", word) for word in words))
    ids = {word for word in words if is_like_id(word) and not word.isdecimal()}
    if len(words) >= MANY_LINES:
        return len(ids) >= 0.8 * len(words)
    are_alike = all("_" in id_ for id_ in ids) or len({id_[0] for id_ in ids}) == 1 < len(ids)
    return len(ids) == len(words) and are_alike


def _is_table(lines: Sequence[str], header: Layout) -> bool:
    """A line of prose may hold headings too, as "Word, class, and so on" does."""
    delimiter, above = header.delimiter, lines[: header.first_row - 1]
    is_spaced = f"{delimiter} " in lines[header.first_row - 1]
    if is_spaced and not KNOWN_NAMES.issuperset(header.names):
        return False
    has_title = any(line.strip(f"{delimiter} ") for line in above)
    if not (is_spaced or has_title):
        return True
    if any(len([*filter(None, line.split(delimiter))]) >= len(header.names) for line in above):
        return False
    with suppress(WlmError):
        widths = {len(cells) for _, cells in read_rows(Path(), lines, header)}
        return widths == {len(header.names)} and not (is_spaced and has_title)
    return False


def _is_conll(lines: Sequence[str], may_be_plain: bool) -> bool:
    rows = [conll_cells(line) for line in lines if not is_conll_comment(line)]
    tags = [row[-1] for row in rows if len(row) > 1 and looks_like_tag(row[-1])]
    if 2 * len(tags) <= len(rows) or all(tag[2:].isdigit() for tag in tags):  # Not I-95.
        return False
    # Nor "send an E-mail".
    widths = [len(row) for row in rows if len(row) > 1 and row[0] != "-DOCSTART-"]
    is_regular = widths == widths[:1] * len(tags) and any(tag[0] == "B" for tag in tags)
    return is_regular or not may_be_plain or tags.count("O") >= MANY_LINES


def _is_glue(rows: list[list[str]]) -> bool:
    header = list(map(column_name, rows[0])) if rows else []
    if header == ["sentence", "label"]:  # SST-2, unless its labels are an assistant's intents.
        return all(row[-1].strip() in ("0", "1") and row[0][:1] != '"' for row in rows[1:])
    is_task = header == ["index", "sentence"] or is_cola(rows) or _is_sentence_task(header)
    return len(header) > 1 and is_task


def _is_clue(line: str) -> bool:
    with suppress(RecursionError, ValueError):
        if isinstance(record := json.loads(line[:100_000]), dict):
            names, has_spans = (list(map(column_name, record)), type(record.get("target")) is dict)
            return has_spans or names == ["id", "sentence"] or _is_sentence_task(names)
    return False


def _is_sentence_task(names: Collection[str]) -> bool:
    texts, label = task_columns(names)
    others = {*names} - {*texts, "label"}
    if has_any(others, (*LABELS, Column.TOKENS, Column.HYPOTHESES, Column.REFERENCE)):
        return False
    is_clue = texts == ("sentence",) and bool({"label_desc", "label_des", "keywords"} & others)
    return len(texts) == 2 or is_clue or (bool(texts) and label == "score")


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)
