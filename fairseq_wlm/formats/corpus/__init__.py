"""Text to pre-train on, streamed as documents: Wikipedia, or any file of utterances."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.format_registry import RegisteredFormat
from fairseq_wlm.formats.columns import AS_DETECTED, LABELS, Column, ReadAs, has_any
from fairseq_wlm.formats.corpus import mediawiki, wikiextractor
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.json_lines import read_objects
from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.labelled.rasa.project import nlu_files
from fairseq_wlm.formats.lines import LONGEST_JSON_LINE, read_lines
from fairseq_wlm.formats.records import Record
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import is_prepared
from fairseq_wlm.formats.transcripts import announced, format_of, parse_transcripts
from fairseq_wlm.formats.transcripts.sides import Sides
from fairseq_wlm.progress import Advance

_HEAD_LINES = 200


def corpus_files(inputs: Iterable[Path]) -> list[Path]:
    """Expand folders, in name order and without hidden files.

    A seq.in folder gives its words, and a Rasa project its NLU files.
    """
    files = []
    for path in inputs:
        if not path.exists():
            raise WlmError(f"{path} does not exist. Check the path.")
        found = _rasa_files(path) or list(_files_under(path))
        if not found:
            raise WlmError(f"{path} holds no files. Name a text file, or a folder of them.")
        files += found
    return files


def _rasa_files(path: Path) -> list[Path]:
    if not path.is_dir() or is_prepared(path):
        return []
    return nlu_files(Source(path, keep_related=False))  # A corpus may not fit in memory.


def _files_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif words := seq_folder.find_file(path, seq_folder.WORDS):
        yield words
    elif is_prepared(path):
        raise WlmError(f"{path} is already prepared. Name the text that it was made from.")
    else:
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _files_under(child)


def read_sentences(path: Path, read_as: ReadAs = AS_DETECTED) -> Iterator[str]:
    """Every line of text under `path`."""
    for file in corpus_files([path]):
        for document in read_documents(file, Counter(), read_as=read_as):
            yield from document.lines()


def read_documents(
    path: Path,
    left_out: Counter[str],
    advance: Advance | None = None,
    read_as: ReadAs = AS_DETECTED,
) -> Iterator[Document]:
    """Stream a file's documents; in plain text each line is one. Count skips in `left_out`."""
    rest = read_lines(path, advance, LONGEST_JSON_LINE)
    head = [line for _, line in itertools.islice(rest, _HEAD_LINES)]
    form = format_of(Source(path, head), read_as)
    lines = itertools.chain(enumerate(head, 1), rest)
    if form is Format.MEDIAWIKI:
        from_the_tag = itertools.dropwhile(lambda line: not line[1].strip(), lines)
        yield from mediawiki.read_dump(path, from_the_tag, left_out)
    elif form is Format.WIKIEXTRACTOR:
        yield from wikiextractor.read_doc_elements(path, lines)
    elif form in (Format.JSON, Format.CLUE) and _holds_documents(path, head, read_as):
        yield from wikiextractor.read_json(path, lines)
    elif isinstance(form, RegisteredFormat) and form.read_documents:
        yield from map(Document, form.read_documents(Source(path, [line for _, line in lines])))
    elif form is Format.PLAIN:
        yield from (Document(line) for _, line in lines if line.strip())
    else:
        whole = Source(path, [line for _, line in lines])
        file = parse_transcripts(whole, format_of(whole, read_as), read_as)
        found = announced(file).transcripts
        are_lists = any(len(each.hypotheses) > 1 and each.reference is None for each in found)
        if are_lists and not read_as.columns:
            raise WlmError(
                f"{path} has n-best lists without references. Name a text; or to take the best "
                "of each list, name their field, as in --columns hypotheses."
            )
        yield from (
            Document(e.reference_text.replace("\t", "\n"))
            for e in found
            if e.reference_text.strip()
        )


def _holds_documents(path: Path, head: Sequence[str], read_as: ReadAs) -> bool:
    """Whether it is JSON Lines of `text` with no labels, which may not fit in memory."""
    with suppress(WlmError):
        record = Record.of(path, *next(read_objects(path, enumerate(head, 1))))
        sides = Sides.of([record], named=read_as.columns)
        has_spans = isinstance(record.fields.get("target"), dict)  # WSC's text, without marks.
        is_labelled = has_any(record.fields, (*LABELS, Column.TOKENS)) and not has_spans
        return (sides.said or sides.heard) == "text" and not is_labelled
    return False
