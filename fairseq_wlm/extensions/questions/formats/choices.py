"""Questions with choices: RACE, C3 and ChID."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from fairseq_wlm.extensions.questions.formats.fields import (
    Fields,
    as_text,
    id_in,
    list_in,
    of_object,
    text_in,
)
from fairseq_wlm.extensions.questions.question import Question
from fairseq_wlm.formats.json_lines import read_json
from fairseq_wlm.formats.labelled.collector import BadRecordError

IDIOM = re.compile(r"#idiom\d*#")
_OTHER_BLANK = "____"

_Naming = Literal["place", "text"] | None


def of_race(fields: Fields) -> Iterator[Question]:
    """One question, as Hugging Face has them; or all of an article's, as RACE itself does."""
    passage = text_in(fields, "article", "context")
    options = list_in(fields, "options", "choices")
    if "questions" not in fields:
        key = "answer" if "answer" in fields else "label"
        named_by: _Naming = "place" if key == "label" or "article" in fields else None
        asked = Question(text_in(fields, "question"), passage, id_in(fields, "id"))
        yield _with_choices(asked, options, fields.get(key), named_by)
        return
    texts = list_in(fields, "questions")
    answers = list_in(fields, "answers") if "answers" in fields else [None] * len(texts)
    _require_one_each(texts, options, answers)
    for text, own, answer in zip(texts, options, answers, strict=True):
        yield _with_choices(Question(as_text(text), passage), own, answer, "place")


def of_c3(record: Sequence[Any]) -> Iterator[Question]:
    """The lines of a document or dialogue, its questions, and its id."""
    if len(record) < 2 or not all(isinstance(each, list) for each in record[:2]):
        raise BadRecordError("not one of C3's records. Give [[lines], [questions], id].")
    passage = "\n".join(map(as_text, record[0]))
    for fields in map(of_object, record[1]):
        asked = Question(text_in(fields, "question"), passage, id_in(fields, "id"))
        yield _with_choices(
            asked, list_in(fields, "choice", "choices"), fields.get("answer"), "text"
        )


def of_chid(fields: Fields, beside: Mapping[str, Any]) -> Iterator[Question]:
    """A question for each blank, in the layouts of FewCLUE, of ChID itself and of CLUE."""
    content, candidates = fields.get("content"), list_in(fields, "candidates")
    for passage in map(as_text, content if isinstance(content, list) else [content]):
        blanks = list(IDIOM.finditer(passage))
        if not blanks:
            raise BadRecordError("the content has no blank. Mark it with #idiom#.")
        are_shared = not (candidates and isinstance(candidates[0], list))
        options = [candidates] * len(blanks) if are_shared else candidates
        if "groundtruth" in fields:
            answers = list_in(fields, "groundtruth")
        elif "answer" in fields:
            answers = [fields["answer"]]
        else:
            answers = [beside.get(blank[0]) for blank in blanks]
        _require_one_each(blanks, options, answers)
        for blank, own, answer in zip(blanks, options, answers, strict=True):
            sides = passage[: blank.start()], passage[blank.end() :]
            before, after = (IDIOM.sub(_OTHER_BLANK, side) for side in sides)
            own_id = id_in(fields, "id") if len(blanks) == 1 else ""
            id_ = own_id if blank[0] == "#idiom#" else blank[0]
            asked = Question("", before + after, id_, article=passage, blank=len(before))
            yield _with_choices(asked, own, answer)


def answers_beside(path: Path) -> Mapping[str, Any]:
    """CLUE keeps the answers to ChID's `dev.json` in `dev_answer.json`, by the blanks' names."""
    stem, dot, suffixes = path.name.partition(".")
    file = path.parent / f"{stem}_answer{dot}{suffixes}"
    answers = read_json(file) if file.is_file() else {}
    return answers if isinstance(answers, dict) else {}


def choice_numbered(answer: Any, count: int) -> int | None:
    """By its letter, or its number from 0."""
    names = {
        str(name): n for n in range(count) for name in (n, ascii_uppercase[n : n + 1]) if name != ""
    }
    return names.get(str(answer).strip().upper())


def _with_choices(asked: Question, options: Any, answer: Any, named_by: _Naming = None) -> Question:
    """`named_by` is the layout's own way. It settles "A", if that is a later choice's text."""
    if not isinstance(options, list) or not options:
        raise BadRecordError(f"the choices are {options!r:.60}. Give a list of texts.")
    choices = tuple(map(as_text, options))
    if answer is None:
        return replace(asked, choices=choices)
    readings = {
        "place": choice_numbered(answer, len(choices)),
        "text": choices.index(text) if (text := as_text(answer)) in choices else None,
    }
    labels = {readings.get(named_by or "")} - {None} or {*readings.values()} - {None}
    if not labels:
        raise BadRecordError(
            f"the answer {answer!r:.60} is none of the {len(choices)} choices. Give its text, its "
            "letter, or its number from 0."
        )
    if len(labels) > 1:
        raise BadRecordError(
            f"the answer {answer!r:.60} is one choice's text, and another's letter or number. "
            'Give its number from 0 as "label", in place of "answer".'
        )
    return replace(asked, choices=choices, label=labels.pop())


def _require_one_each(questions: Sequence[Any], *others: Sequence[Any]) -> None:
    if any(len(each) != len(questions) for each in others):
        raise BadRecordError(
            f"{len(questions)} questions or blanks, with {len(others[0])} lists of choices and "
            f"{len(others[1])} answers. Give one of each for each."
        )
