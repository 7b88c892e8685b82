"""Read WikiExtractor's output: `<doc>` elements, or JSON Lines with a `text` field."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.corpus.wikitext import strip_wikitext
from fairseq_wlm.formats.json_lines import read_objects
from fairseq_wlm.formats.lines import NumberedLines
from fairseq_wlm.formats.signatures import DOC_START

_ENTITY = re.compile(r"&#?\w+;")
_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
# Known tags only: other text in angle brackets is text.
_LEFTOVER = re.compile(
    r"</?(br|dfn|div|dl|includeonly|math|noinclude|onlyinclude|poem|ref|span)\b[^<>\n]*>"
    r"|\b(formula|codice)_\d+\b",
    re.IGNORECASE,
)


def read_doc_elements(path: Path, lines: NumberedLines) -> Iterator[Document]:
    opened_at: int | None = None
    body: list[str] = []
    for number, line in lines:
        stripped = line.strip()
        if opened_at is None:
            if DOC_START.match(stripped):
                opened_at, body = number, []
            elif stripped:
                raise LineError(path, number, "text outside <doc>. Move it to a file of its own.")
        elif stripped == "</doc>":
            yield Document("\n".join(body), _strip_leftovers)
            opened_at = None
        elif DOC_START.match(stripped):
            break
        else:
            body.append(line)
    if opened_at is not None:
        raise LineError(path, opened_at, "this <doc> has no </doc>. Extract the file again.")


def read_json(path: Path, lines: NumberedLines) -> Iterator[Document]:
    for number, record in read_objects(path, lines):
        if not isinstance(record.get("text"), str):
            raise LineError(path, number, 'no "text" string. Put each document\'s text under it.')
        yield Document(record["text"], _strip_leftovers)


def _strip_leftovers(text: str) -> str:
    """Remove the markup that WikiExtractor lets through."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _TEMPLATE.sub(lambda template: strip_wikitext(template[0]), text)
    return _LEFTOVER.sub(" ", text)
