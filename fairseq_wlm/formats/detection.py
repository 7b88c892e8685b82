"""Recognition of a file's format, from its name or from a signature in its lines."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.format_registry import RegisteredFormat, registered_formats
from fairseq_wlm.formats.columns import (
    KNOWN_NAMES,
    LABELS,
    Column,
    column_name,
    has_any,
    task_columns,
)
from fairseq_wlm.formats.ids import (
    MANY_LINES,
    are_ids,
    first_words,
    is_like_id,
    last_ids,
    share_a_stem,
)
from fairseq_wlm.formats.signatures import (
    CTM,
    CUE_TIMES,
    DOC_START,
    JSON_START,
    PRINTED_CUE,
    STM,
    VOSK_LOG,
    conll_cells,
    is_cola,
    is_conll_comment,
    looks_like_tag,
)
from fairseq_wlm.formats.table import (
    Layout,
    find_header,
    has_several_columns,
    keyed_layout,
    read_rows,
)

_SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".ods"}


class Format(Enum):
    """A built-in format. `format_registry` has those that extensions add."""

    PLAIN = "plain lines"
    KALDI = "an id and its words on each line"
    TRN = "trn"
    STM = "STM"
    CTM = "CTM"
    SUBTITLES = "subtitles"
    COLUMN = "a single column with no header"
    COLUMNS = "columns with no header that we know"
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

    @property
    def description(self) -> str:
        """The words that name it in a message."""
        return self.value


AnyFormat = Format | RegisteredFormat


def detect(
    path: Path, lines: Sequence[str], known_ids: Collection[str] = (), may_be_plain: bool = True
) -> AnyFormat:
    """The format of a file, given its `lines` or the first of them.

    `known_ids` are those of the file that it is paired with. Where the file cannot be plain text,
    as labelled data cannot, pass `may_be_plain=False`, and weaker evidence is accepted.
    """
    filled = [line.strip() for line in lines if line.strip()]
    suffixes = {*map(str.lower, path.suffixes)}
    if not filled:
        return Format.PLAIN
    for registered in registered_formats():
        if registered.recognises(path, lines):
            return registered
    opening = filled[0]
    if opening.startswith(("<?xml", "<mediawiki", "<!DOCTYPE mediawiki")):
        return Format.MEDIAWIKI
    if DOC_START.match(opening):
        return Format.WIKIEXTRACTOR
    if VOSK_LOG.match(opening):
        return Format.JSON
    if _are_subtitles(filled):
        return Format.SUBTITLES
    if JSON_START.match(opening) or opening.startswith('"common_examples"'):
        if any('"common_examples"' in line for line in filled):
            return Format.RASA_JSON
        return Format.CLUE if _is_clue(opening) else Format.JSON
    if any(re.match(r'"?nlu"? *:\s*(#|&\w|\[|$)', line) for line in lines) and (
        not may_be_plain or any(line.startswith("- ") for line in filled)
    ):
        return Format.RASA_YAML
    if _most([row[0] == "BOS" and "EOS" in row for row in map(str.split, filled[:20])]):
        return Format.IOB
    if _is_glue([line.split("\t") for line in lines[:20] if line.strip()]):
        return Format.GLUE
    is_sheet = bool(_SHEET_SUFFIXES & suffixes)
    header = find_header(lines, 1 if is_sheet else 2)
    if header and (is_sheet or not may_be_plain or _is_table(lines, header)):
        return Format.TSV if header.delimiter == "\t" else Format.CSV
    if _is_conll(filled[:200], may_be_plain):
        return Format.CONLL
    if form := _timed_format(filled, suffixes) or _keyed_format(filled, suffixes, known_ids):
        return form
    if is_sheet:
        delimiters = ",;|\t" if ".csv" in suffixes else "\t"
        return Format.COLUMNS if has_several_columns(lines, delimiters) else Format.COLUMN
    return Format.PLAIN


def _are_subtitles(filled: Sequence[str]) -> bool:
    if re.match(r"WEBVTT(\s|$)", filled[0]) or all(map(PRINTED_CUE.fullmatch, filled)):
        return True
    first = filled[1:2] if filled[0].isdecimal() else filled[:1]
    return any(map(CUE_TIMES.fullmatch, first))


def _timed_format(filled: Sequence[str], suffixes: Collection[str]) -> Format | None:
    rows = [line for line in filled if not line.startswith(";;")]
    for form, pattern in ((Format.CTM, CTM), (Format.STM, STM)):
        matches = map(pattern.fullmatch, rows)
        # Not "call me at 5 30": a channel is a letter or a number, and times have fractions.
        fit = (m and re.fullmatch(r"[A-Z]|\d+", m[2]) and "." in m[3] + m[4] for m in matches)
        if f".{form.name.lower()}" in suffixes or (rows and all(fit)):
            return form
    return None


def _keyed_format(
    filled: Sequence[str], suffixes: Collection[str], known_ids: Collection[str]
) -> Format | None:
    """The format of lines that each have an id and a text, or None if they have no ids."""
    if keyed := keyed_layout(filled):
        layout, ids = keyed
        is_numbered = all(re.match(rf"\d+[{layout.delimiter}](\S|$)", line) for line in filled)
        if (
            is_numbered
            or are_ids(ids, known_ids)
            or (".csv" in suffixes and all(map(is_like_id, ids)))
        ):
            return Format.CSV
    if ".trn" in suffixes or are_ids(last_ids(filled), known_ids):
        return Format.TRN
    ids = first_words(filled)
    cells = [line.partition("\t") for line in filled]
    is_tabbed = any(tab for _, tab, _ in cells) and [first for first, *_ in cells] == ids
    if is_tabbed and (all(map(str.isdecimal, ids)) or share_a_stem(ids)):
        return Format.KALDI
    # A line of Chinese is all one word, and may have a digit in it.
    has_words = bool(known_ids) or _most([len(line.split(maxsplit=1)) > 1 for line in filled])
    has_words |= all(map(str.isascii, ids)) and any("_" in id_ for id_ in ids)
    return Format.KALDI if has_words and are_ids(ids, known_ids) else None


def _is_table(lines: Sequence[str], header: Layout) -> bool:
    """Whether a header is a table's, and not a line of prose such as "Word, class, and so on"."""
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
            has_keywords = {"abst", "keyword"} <= {*names}
            return (
                has_spans or has_keywords or names == ["id", "sentence"] or _is_sentence_task(names)
            )
    return False


def _is_sentence_task(names: Collection[str]) -> bool:
    texts, label = task_columns(names)
    others = {*names} - {*texts, "label"}
    if has_any(
        others, (*LABELS, Column.TOKENS, Column.HYPOTHESES, Column.REFERENCE, Column.TARGET)
    ):
        return False
    is_clue = texts == ("sentence",) and bool({"label_desc", "label_des", "keywords"} & others)
    return len(texts) == 2 or is_clue or (bool(texts) and label == "score")


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)
