"""Questions on passages: the files of SQuAD, CMRC 2018, RACE, C3 and ChID."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.columns import Column
from fairseq_wlm.formats.json_lines import list_items, read_values
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.questions import choices, spans
from fairseq_wlm.formats.labelled.questions.fields import of_object
from fairseq_wlm.formats.signatures import has_question_keys
from fairseq_wlm.formats.source import Source
from fairseq_wlm.text.question import Question
from fairseq_wlm.text.utterance import questions_of

_DATA = re.compile(r'(?<!\\)"data"\s*:\s*\[', re.IGNORECASE)


def read(lines: Sequence[str], collector: Collector) -> None:
    _add(lines, collector)
    _settle(collector)


def race_files(source: Source) -> list[Path]:
    """RACE comes as a file for each article, in the folders high and middle of each split."""
    levels = (source.path, source.path / "high", source.path / "middle")
    files = [file for level in levels for file in sorted(level.glob("*.txt")) if file.is_file()]
    is_race = files and re.fullmatch(r"(high|middle)?\d+", files[0].stem)
    return files if is_race and has_question_keys(source.related(files[0]).lines) else []


def collect(source: Source) -> Collector:
    """The questions of a folder of RACE's files."""
    collector = Collector(source.path)
    for file in race_files(source):
        collector.path = file  # So that an error names it.
        _add(source.related(file).lines, collector)
    collector.path = source.path
    _settle(collector)
    collector.finish()
    return collector


def _add(lines: Sequence[str], collector: Collector) -> None:
    beside = choices.answers_beside(collector.path) if "#idiom" in "".join(lines[:50]) else {}
    for line, record in _records(collector.path, lines):
        with collector.at(line):
            fields = of_object(record) if isinstance(record, dict) else {}
            for question in _questions(record, collector, beside):
                collector.add_question(question, fields.get(Column.SPLIT.among(fields) or ""))


def _records(path: Path, lines: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """SQuAD's are the articles under `data`."""
    for line, value in read_values(path, lines):
        articles = of_object(value).get("data") if isinstance(value, dict) else None
        if not isinstance(articles, list):
            yield line, value
            continue
        text = "\n".join(lines[line - 1 :])
        opening = _DATA.search(text)
        places = iter(list_items(text, opening.end() - 1) if opening else ())
        yield from ((line - 1 + next(places, (1,))[0], article) for article in articles)


def _questions(record: Any, collector: Collector, beside: Mapping[str, Any]) -> Iterator[Question]:
    if isinstance(record, list):
        return choices.of_c3(record)
    fields = of_object(record)
    if "candidates" in fields:
        return choices.of_chid(fields, beside)
    if fields.keys() & {"options", "choices"}:
        return choices.of_race(fields)
    if fields.keys() & {"paragraphs", "qas", "context"}:
        return spans.of_article(fields, collector)
    raise BadRecordError('no passage. Give each question its "context".')


def _settle(collector: Collector) -> None:
    """What only the whole file shows."""
    rows, seen = collector.rows, set()
    questions = questions_of([row.utterance for row in rows])
    for row, each in zip(rows, questions, strict=True):
        if bool(each.choices) != bool(questions[0].choices):
            problem = "some questions have choices, and some none. Give each kind its own file."
            raise LineError(collector.path, row.line, problem)
        if each.id in seen:
            problem = f"two questions have the id {each.id!r}. Give each its own."
            raise LineError(collector.path, row.line, problem)
        seen.add(each.id)
    collector.metric = "accuracy" if questions and questions[0].choices else "f1"
    for place, question in enumerate(spans.with_script(questions)):
        utterance = replace(rows[place].utterance, question=question)
        rows[place] = replace(rows[place], utterance=utterance)
