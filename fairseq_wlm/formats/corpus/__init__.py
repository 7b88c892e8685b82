"""Unlabelled text in any supported form, recognised from its first line."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.corpus import mediawiki, wikiextractor
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.json_lines import opens_json
from fairseq_wlm.formats.labelled import LabelledFormat, read_file, recognise, seq_folder
from fairseq_wlm.formats.lines import LONGEST_JSON_LINE, read_lines
from fairseq_wlm.formats.stored.prepared import is_prepared
from fairseq_wlm.formats.transcripts.nbest import LISTS, read_nbest
from fairseq_wlm.progress import Advance

_HEAD_LINES = 50


def corpus_files(inputs: Iterable[Path]) -> list[Path]:
    """Expand folders, in name order and without hidden files. A seq.in folder gives its words."""
    files = []
    for path in inputs:
        if not path.exists():
            raise WlmError(f"{path} does not exist. Check the path.")
        found = list(_files_under(path))
        if not found:
            raise WlmError(f"{path} holds no files. Name a text file, or a folder of them.")
        files += found
    return files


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


def read_sentences(path: Path) -> Iterator[str]:
    """Every line of text under `path`."""
    for file in corpus_files([path]):
        for document in read_documents(file, Counter()):
            yield from document.lines()


def read_documents(
    path: Path, left_out: Counter[str], advance: Advance | None = None
) -> Iterator[Document]:
    """Stream a file's documents; in plain text each line is one. Count skips in `left_out`."""
    lines = itertools.dropwhile(
        lambda line: not line[1].strip(), read_lines(path, advance, LONGEST_JSON_LINE)
    )
    head = list(itertools.islice(lines, _HEAD_LINES))
    if not head:
        return
    opening = head[0][1].lstrip()
    lines_again = itertools.chain(head, lines)
    if opening.startswith(("<?xml", "<mediawiki", "<!DOCTYPE mediawiki")):
        yield from mediawiki.read_dump(path, lines_again, left_out)
    elif wikiextractor.DOC_START.match(opening):
        yield from wikiextractor.read_doc_elements(path, lines_again)
    elif opens_json(opening) and any(LISTS.search(line) for _, line in head):
        records = read_nbest(path, [line for _, line in lines_again])
        if any(record.reference is None for record in records):
            raise WlmError(f"{path} has n-best lists without references. Name a text.")
        yield from (Document(record.reference) for record in records if record.reference)
    elif _is_labelled([line for _, line in head]):
        above = [""] * (head[0][0] - 1)
        rows = read_file(path, [*above, *(line for _, line in lines_again)])[1].rows
        texts = ((each.words, each.second or ()) for each in (row.utterance for row in rows))
        yield from (Document("\n".join(map(" ".join, pair))) for pair in texts if any(pair))
    elif re.match(r'\{\s*"[^"]*"\s*:', opening):
        yield from wikiextractor.read_json(path, lines_again)
    else:
        yield from (Document(line) for _, line in lines_again if line.strip())


def _is_labelled(head: list[str]) -> bool:
    """Other JSON is WikiExtractor's, and is streamed."""
    form = recognise(head)
    if form is LabelledFormat.CLUE and '"text"' in head[0]:
        return False
    if form is LabelledFormat.JSONL:
        return any(re.search(r'"(tokens|words|annot_utt|intent)"\s*:', line) for line in head)
    return form is not None
