"""Questions on passages: the files of SQuAD, CMRC 2018, RACE, C3 and ChID."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.extensions.questions.formats import choices, spans
from fairseq_wlm.extensions.questions.formats.fields import of_object
from fairseq_wlm.extensions.questions.question import Question, QuestionExample, questions_of
from fairseq_wlm.extensions.questions.registration import FORMAT_NAME, KIND_NAME
from fairseq_wlm.extensions.questions.signature import is_race_folder, race_files
from fairseq_wlm.format_registry import RegisteredFormat
from fairseq_wlm.formats.columns import Column
from fairseq_wlm.formats.json_lines import list_items, read_values
from fairseq_wlm.formats.labelled import LabelledFormat, prepared_folder, read_file, read_utterances
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import is_prepared

_DATA = re.compile(r'(?<!\\)"data"\s*:\s*\[', re.IGNORECASE)


def holds_questions(source: Source) -> bool:
    """Whether a file, a prepared folder or a folder of RACE's has questions."""
    if not source.path.is_dir():
        form = source.format(may_be_plain=False)
        return isinstance(form, RegisteredFormat) and form.name == FORMAT_NAME
    if is_prepared(source.path):
        return KIND_NAME in prepared_folder(source).manifest.get("labels", {})
    return is_race_folder(source)


def read_questions(source: Source) -> list[Question]:
    """Read questions, with their answers or without."""
    if not holds_questions(source):
        raise WlmError(
            f"{shown_name(source.path)} has no questions. Give a file like SQuAD's or RACE's, or "
            'lines of JSON with "question", "context" and any "choices".'
        )
    if source.path.is_dir():
        return questions_of(read_utterances(source))
    return questions_of(row.utterance for row in read_file(source).rows)


def read_documents(source: Source) -> Iterator[str]:
    """Yield each passage once, with its questions and choices. A cloze is cut at its blanks."""
    rows = read_file(source, LabelledFormat.QUESTIONS).rows
    for passage, own in groupby(questions_of(row.utterance for row in rows), _passage_as_given):
        asked = (text for each in own for text in (each.text, *each.choices))
        yield "\n".join([*choices.IDIOM.split(passage), *asked])


def read(lines: Sequence[str], collector: Collector) -> None:
    _add(lines, collector)
    _check_whole_file(collector)


def read_race_folder(source: Source) -> Collector:
    """The questions of a folder of RACE's files."""
    collector = Collector(source.path)
    for file in race_files(source):
        collector.path = file  # So that an error names it.
        _add(source.related(file).lines, collector)
    collector.path = source.path
    _check_whole_file(collector)
    collector.finish()
    return collector


def _add(lines: Sequence[str], collector: Collector) -> None:
    beside = choices.answers_beside(collector.path) if "#idiom" in "".join(lines[:50]) else {}
    for line, record in _records(collector.path, lines):
        with collector.at(line):
            fields = of_object(record) if isinstance(record, dict) else {}
            for question in _questions(record, collector, beside):
                _add_question(question, fields.get(Column.SPLIT.among(fields) or ""), collector)


def _add_question(question: Question, split: object, collector: Collector) -> None:
    """Add a question. One with no id is numbered from 0, as CLUE numbers them."""
    question = replace(question, id=question.id or str(len(collector.rows)))
    if question.problem:
        raise BadRecordError(f"id {question.id!r:.60}: {question.problem}")
    if not question.text.strip() and question.blank is None:  # CMRC has one.
        collector.repaired("empty questions, kept as they are")
    collector.add_example(QuestionExample.of(question), question.id, split)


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


def _check_whole_file(collector: Collector) -> None:
    """Refuse mixed kinds and repeated ids, and set the metric and the scoring script."""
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
        example = rows[place].utterance
        assert isinstance(example, QuestionExample)
        rows[place] = replace(rows[place], utterance=replace(example, question=question))


def _passage_as_given(question: Question) -> str:
    return question.passage if question.blank is None else question.article
