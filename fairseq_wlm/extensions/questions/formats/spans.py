"""Questions whose answer is a span: SQuAD's layout, Hugging Face's rows of it, and CMRC's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from fairseq_wlm.extensions.questions.formats.fields import (
    Fields,
    as_text,
    id_in,
    list_in,
    of_object,
    text_in,
)
from fairseq_wlm.extensions.questions.question import Answer, Question, Script
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.text.words import is_unspaced, strip_punctuation

_SAMPLED_PASSAGES = 50


def of_article(article: Fields, collector: Collector) -> Iterator[Question]:
    """A record may also be one paragraph, or one question with its context."""
    has_paragraphs = "paragraphs" in article
    for paragraph in (
        map(of_object, list_in(article, "paragraphs")) if has_paragraphs else [article]
    ):
        passage = text_in(paragraph, "context", "context_text")
        for asked in (
            map(of_object, list_in(paragraph, "qas")) if "qas" in paragraph else [paragraph]
        ):
            text, id_ = text_in(asked, "question", "query_text"), id_in(asked, "id", "query_id")
            try:
                answers = _answers(asked, passage, collector)
            except BadRecordError as error:  # The line is only where its article begins.
                raise BadRecordError(f"id {id_!r:.60}: {error}" if id_ else error) from None
            yield Question(text, passage, id_, id_in(article, "title"), answers)


def with_script(questions: Sequence[Question]) -> Sequence[Question]:
    """SQuAD's F1 counts the words between spaces, so text without spaces gets CMRC's."""
    if not questions or questions[0].choices:
        return questions
    sample = questions[:: len(questions) // _SAMPLED_PASSAGES + 1]
    script = Script.SQUAD_2 if any(each.answers == () for each in questions) else Script.SQUAD_1
    script = Script.CMRC if is_unspaced(each.passage for each in sample) else script
    return [replace(each, script=script) for each in questions]


def _answers(asked: Fields, passage: str, collector: Collector) -> tuple[Answer, ...] | None:
    is_impossible = asked.get("is_impossible")
    if not asked.keys() & {"answers", "answer"}:
        return () if is_impossible is True else None
    single = {"text": asked.get("answer"), "answer_start": asked.get("answer_start")}
    given = asked.get("answers", [single])
    pairs: Any
    if isinstance(given, dict):  # Hugging Face has a list of texts, and one of offsets.
        columns = of_object({"answer_start": [], **given})
        pairs = zip_longest(list_in(columns, "text"), list_in(columns, "answer_start"))
    else:
        listed = list_in({"answers": given}, "answers")
        objects = (of_object(e) if isinstance(e, dict) else {"text": e} for e in listed)
        pairs = ((each.get("text"), each.get("answer_start")) for each in objects)
    answers = tuple(_located(as_text(text), start, passage, collector) for text, start in pairs)
    if isinstance(is_impossible, bool) and is_impossible == bool(answers):
        raise BadRecordError(
            f"is_impossible is {str(is_impossible).lower()}, and there are {len(answers)} answers. "
            "Correct one of the two."
        )
    return answers


def _located(text: str, start: Any, passage: str, collector: Collector) -> Answer:
    """Where its offset misses, the answer is the occurrence nearest to it."""
    if not (wanted := text.strip()):
        raise BadRecordError('an answer is empty. For "no answer", give an empty list of answers.')
    start = int(start) if isinstance(start, float) and start.is_integer() else start
    if start is not None and type(start) is not int:
        raise BadRecordError(f"answer_start is {start!r:.60}. Give a whole number.")
    at = None if start is None else start + text.index(wanted)
    if at is not None and at >= 0 and passage.startswith(wanted, at):
        return Answer(text, at, at + len(wanted))
    for form, repair in (
        (wanted, "answers whose offset misses their text, moved to it"),
        (strip_punctuation(wanted), "answers found only without the punctuation at their edges"),
    ):
        if form and (places := _occurrences(form, passage)):
            if start is not None or form != wanted:
                collector.repaired(repair)
            nearest = min(places, key=lambda place: abs(place - (start or 0)))
            return Answer(text, nearest, nearest + len(form))
    collector.repaired("answers that their passage lacks, which are scored but not learned")
    return Answer(text)


def _occurrences(text: str, passage: str) -> list[int]:
    """The places of an answer, as whole words if it can be: "ann" is also in "annual"."""
    bare = re.escape(text)
    words = re.finditer(rf"(?<![A-Za-z0-9]){bare}(?![A-Za-z0-9])", passage)
    return [each.start() for each in [*words] or re.finditer(bare, passage)]
