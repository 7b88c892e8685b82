"""Answers to questions, in the formats of the official scripts.

Spans are one JSON object, from each question's id to its answer. Choices are CLUE's lines of `id`
and `label`; but ChID's named blanks are one object too, as CLUE takes them.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.extensions.questions.formats.choices import IDIOM, choice_numbered
from fairseq_wlm.extensions.questions.question import Question, Reply
from fairseq_wlm.formats.json_lines import read_values
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.source import Source

logger = logging.getLogger(__name__)


def as_submitted(questions: Sequence[Question], replies: Iterable[Reply]) -> Iterator[Any]:
    """The JSON value of each line."""
    pairs = zip(questions, replies, strict=True)
    if not questions[0].choices:
        yield {question.id: reply["answer"] for question, reply in pairs}
    elif IDIOM.fullmatch(questions[0].id):
        yield {question.id: reply["label"] for question, reply in pairs}
    else:
        for question, reply in pairs:
            is_number = question.id.isdecimal() and question.id == str(int(question.id[:18]))
            yield {"id": int(question.id) if is_number else question.id, **reply}


def read_replies(source: Source, gold: Sequence[Question], gold_path: Path) -> list[Reply | None]:
    """The reply to each of `gold`, or None where the file has none."""
    name = shown_name(source.path)
    given = _by_id(source, "label" if gold[0].choices else "prediction_text")
    missing = [each.id for each in gold if each.id not in given]
    if len(missing) == len(gold):
        raise WlmError(
            f"{name} answers none of the questions in {gold_path}, such as {missing[0]!r}. Give "
            "the output of `wlm predict`, or a JSON object from ids to answers."
        )
    if missing:
        message = "%s lacks %d questions, such as %r. They count as wrong."
        logger.warning(message, name, len(missing), missing[0])
    if strangers := len(given) - len(gold) + len(missing):
        logger.warning(
            "%s has %d ids that %s lacks, which are not scored.", name, strangers, gold_path
        )
    return [_reply(each, name, *given[each.id]) if each.id in given else None for each in gold]


def _by_id(source: Source, key: str) -> Mapping[str, tuple[int, Any]]:
    """Each answer with its line. In rows, it is under `key` or else "answer"."""
    path, lines, found = source.path, source.lines, dict[str, tuple[int, Any]]()
    for line, value in read_values(path, lines) if any(map(str.strip, lines)) else ():
        if not isinstance(value, dict):
            raise LineError(shown_name(path), line, "not a JSON object. Give ids with answers.")
        is_row = "id" in value and value.keys() & {key, "answer"}
        pairs = [(value["id"], value.get(key, value.get("answer")))] if is_row else value.items()
        for id_, answer in pairs:
            if str(id_) in found:
                raise LineError(shown_name(path), line, f"a second answer to {id_!r}. Keep one.")
            found[str(id_)] = line, answer
    return found


def _reply(question: Question, name: str, line: int, answer: Any) -> Reply:
    if not question.choices and type(answer) in (str, int, float):
        return Reply(answer=str(answer))
    if (label := choice_numbered(answer, len(question.choices))) is not None:
        return Reply(label=label)
    remedy = "a choice's letter, or its number from 0" if question.choices else 'text, or ""'
    raise LineError(name, line, f"the answer to {question.id!r} is {answer!r:.60}. Give {remedy}.")
