"""Ranges of days or times, made of phrases: `from the 3rd to the 6th of may`, `since monday`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from . import periods, times
from .days import MONTH
from .phrases import Phrase
from .sentence import Sentence

_CONNECTORS = ("to", "till", "until", "through", "-", "and")
_OPENERS = ("from", "between")
_ONLY_START = ("since", "after", "starting", "beginning")
_ONLY_END = ("until", "till", "through", "before", "by")
_ONWARDS = ("onwards", "onward", "forward")
_SKIPPED = ("the", "that", "on", "at", "about", "around")


class End(NamedTuple):
    """One end of a range. It has a day, a time or both."""

    day: Phrase | None = None  # A date, a run of days, or a numeral for the day of the month.
    time: Phrase | None = None

    @property
    def phrases(self) -> list[Phrase]:
        return [each for each in self if each]


class Range(NamedTuple):
    start: int
    end: int
    first: End | None  # None where it is open.
    last: End | None
    opener: str  # Such as `from` or `since`, if it has one.

    @property
    def phrases(self) -> list[Phrase]:
        return [each for end in (self.first, self.last) if end for each in end.phrases]

    @property
    def is_closed(self) -> bool:
        return bool(self.first and self.last)


def ranges_in(sentence: Sentence, phrases: Sequence[Phrase]) -> list[Range]:
    """The ranges of an utterance. No phrase is in two."""
    found: list[Range] = []
    used: set[Phrase] = set()
    for place in range(len(phrases) - 1):
        closed = _closed_range(sentence, phrases, place)
        if closed and used.isdisjoint(closed.phrases):
            found.append(closed)
            used.update(closed.phrases)
    for place, phrase in enumerate(phrases):
        if phrase not in used and (opened := _open_range(sentence, phrases, place)):
            found.append(opened)
            used.update(opened.phrases)
    return found


def _closed_range(sentence: Sentence, phrases: Sequence[Phrase], place: int) -> Range | None:
    left, right = phrases[place : place + 2]
    connector = sentence.after(left.end)
    between = sentence.texts[left.end + 1 : right.start]
    if connector not in _CONNECTORS or not all(each in _SKIPPED for each in between):
        return None
    first, last = _end(sentence, phrases, place, -1), _end(sentence, phrases, place + 1, 1)
    if left.is_bare and _has_day_number(last.day) and last.day is right:
        first = End(day=left)  # `26 to 29 may`
    elif right.is_bare and _has_day_number(first.day) and first.day is left:
        last = End(day=right)
    if left.said in times.NOW and last.day:
        first = End(day=left, time=left if last.time else None)
    elif right.said in times.NOW and first.day:
        last = End(day=right, time=right if first.time else None)
    if not (first.time and last.time):
        first, last = End(day=first.day), End(day=last.day)
    if not (first.phrases and last.phrases):
        return None
    start, opener = _opener(sentence, min(each.start for each in first.phrases))
    end = max(each.end for each in last.phrases)
    is_opened = opener in _OPENERS
    if connector == "and" and opener != "between":
        return None
    if right.is_bare and not (sentence.ends_freely(right.end) or last.day not in (None, right)):
        return None  # `from 2 to 4 people`
    if left.is_bare and right.is_bare and not (is_opened or first.day or last.day):
        return None
    start = start if is_opened else min(each.start for each in first.phrases)
    return Range(start, end, first, last, opener if is_opened else "")


def _open_range(sentence: Sentence, phrases: Sequence[Phrase], place: int) -> Range | None:
    start, opener = _opener(sentence, phrases[place].start)
    moment = _end(sentence, phrases, place, 1)
    if not moment.phrases:
        return None
    end = max(each.end for each in moment.phrases)
    if phrases[place].is_bare and not sentence.ends_freely(phrases[place].end):
        return None
    if opener == "from" and sentence.before(start) in ("starting", "beginning"):
        start, opener = start - 1, "starting"
    if opener == "from" and sentence.after(end) in _ONWARDS:
        end, opener = end + 1, "starting"
    if opener in _ONLY_START:
        return Range(start, end, first=moment, last=None, opener=opener)
    return (
        Range(start, end, first=None, last=moment, opener=opener) if opener in _ONLY_END else None
    )


def _opener(sentence: Sentence, start: int) -> tuple[int, str]:
    """The word before a range's first end, past any `the`, and its place."""
    while sentence.before(start) in _SKIPPED:
        start -= 1
    return start - 1, sentence.before(start)


def _end(sentence: Sentence, phrases: Sequence[Phrase], place: int, direction: int) -> End:
    """The phrase at `place` as an end, with any day or time next to it in that direction."""
    own = _alone(phrases[place])
    if not 0 <= place + direction < len(phrases):
        return own
    other = _alone(phrases[place + direction])
    left, right = sorted((phrases[place], phrases[place + direction]))
    between = sentence.said(left.end, right.start).removesuffix("the").strip()
    if between not in ("", "at", "on"):
        return own
    if own.time and other.day:
        return End(day=other.day, time=own.time)
    is_time = other.time and (not other.time.is_bare or sentence.before(other.time.start) == "at")
    return End(day=own.day, time=other.time) if own.day and is_time else own


def _alone(phrase: Phrase) -> End:
    is_in_hours = periods.is_in_hours(phrase.said)
    is_year = phrase.is_bare and "period" in phrase.kinds and " " not in phrase.said
    if "time" in phrase.kinds and not is_year:
        return End(time=phrase)
    is_days = "date" in phrase.kinds or ("period" in phrase.kinds and not is_in_hours)
    return End(day=phrase) if is_days else End()


def _has_day_number(day: Phrase | None) -> bool:
    pattern = rf"\dth|\d (?:of )?(?:{MONTH})\b|(?:{MONTH}) \d\d?\b"
    return bool(day and "date" in day.kinds and re.search(pattern, day.said))
