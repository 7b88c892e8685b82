"""How the examples of each intent are worded. What they do themselves is no sign of trouble."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...text.cue_words import CueWords, bare_words, cue_words
from ...text.iob import OUTSIDE, Span, spans
from ...text.utterance import Utterance
from ..backend import Array

_USUAL = 0.3  # The share of an intent's examples, or of a slot's values, that makes a habit.
_SOME = 0.1
_BORROWED = 5  # A few examples show little, so each intent gets this many of the average kind.


@dataclass(frozen=True)
class Habits:
    """The habits of one intent's examples."""

    cues: Sequence[str] = ()  # The reversing and question words that they have outside slots.
    has_questions: bool = False  # Whether more than a few are questions.
    # Whether many are questions or have a negation, as those of `card not working` have.
    is_report: bool = False
    extras: Sequence[str] = ()  # The slots that come after a word such as `with`.
    keywords: Sequence[str] = ()  # The words outside slots that many of them have, and few others.


def learn_habits(examples: Sequence[Utterance], language: str) -> dict[str, Habits]:
    """The habits of each intent. Examples with no intent have the empty string for one."""
    by_intent = defaultdict(list)
    for each in examples:
        by_intent[each.intent or ""].append(each)
    overall = np.mean([_form(each, language) for each in examples] or [(False, False)], axis=0)
    keywords = _keywords(by_intent)
    return {
        intent: replace(_habits(own, overall, language), keywords=keywords[intent])
        for intent, own in by_intent.items()
    }


def _keywords(by_intent: Mapping[str, Sequence[Utterance]]) -> dict[str, list[str]]:
    counts = {
        intent: Counter(word for each in own for word in _carrier_words(each))
        for intent, own in by_intent.items()
    }
    totals = Counter(word for own in counts.values() for word in own.elements())
    return {
        intent: sorted(
            word
            for word, count in own.items()
            if len(counts) > 1 and count >= _USUAL * len(by_intent[intent])
            if count > totals[word] / 2
        )
        for intent, own in counts.items()
    }


def _form(example: Utterance, language: str) -> tuple[bool, bool]:
    """Whether an example is a question, and whether it is that or has a negation."""
    table = cue_words(language)
    is_question = table.question_word(bare_words(example.words), language) is not None
    return is_question, is_question or not table.negating.isdisjoint(_carrier_words(example))


def _carrier_words(example: Utterance) -> set[str]:
    words, tags = bare_words(example.words), example.tags or [OUTSIDE] * len(example.words)
    return {word for word, tag in zip(words, tags, strict=True) if tag == OUTSIDE}


def _habits(examples: Sequence[Utterance], overall: Array, language: str) -> Habits:
    table, cues = cue_words(language), set()
    values: Counter[str] = Counter()
    extras: Counter[str] = Counter()
    for each in examples:
        words, slots = bare_words(each.words), spans(each.tags or ())
        cues |= _carrier_words(each) & table.reversing
        if (asking := table.question_word(words, language)) is not None:
            cues.add(words[asking])
        values.update(slot.name for slot in slots)
        extras.update(_extras(words, slots, table))
    counts = np.sum([_form(each, language) for each in examples], axis=0)
    questions, reports = ((counts + _BORROWED * overall) / (len(examples) + _BORROWED)).tolist()
    return Habits(
        cues=sorted(cues),
        has_questions=questions >= _SOME,
        is_report=reports >= _USUAL,
        extras=sorted(name for name, count in extras.items() if count >= _USUAL * values[name]),
    )


def _extras(words: Sequence[str], slots: Sequence[Span], table: CueWords) -> list[str]:
    """The slots that follow `with`, or are joined to one that does: `with [milk] and [sugar]`."""
    found, done, follows_extra = [], 0, False
    for name, start, end in slots:
        between = {*words[done:start]} - table.articles
        is_joined = follows_extra and between <= table.conjunctions
        follows_extra = is_joined or not between.isdisjoint(table.accompanying)
        found += [name] if follows_extra else []
        done = end
    return found
