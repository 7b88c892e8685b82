"""The cutting of an utterance into the longest phrases that hold together, for all types at once.

Every run of figures that a grammar matches is a candidate. Dynamic programming picks those that
account for the most figures, so `$20 10 pm` is a sum and a time, and not $20.10 and a `pm`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...deadline import check_time
from . import amounts, grammars
from .days import MONTHS
from .numerals import NUMERAL, is_numeral, is_numeric
from .sentence import Sentence
from .tokens import Gap

MOST_FIGURES = 16  # In a phrase.
# These join the parts of a phrase, and mean nothing alone.
GLUE = frozenset(("a", "an", "the", "and", "of", "to", "till", "on", "at", "from", "-"))
_NEVER_FIRST = GLUE - {"a", "an", "the"}
_NEVER_LAST = GLUE | {"in", "after", "before", "this"}

# A number that ends a sum or a duration with no unit of its own: `3 pounds 20`, `an hour 20`.
_ENDS_IN_BARE_PART = re.compile(r".* (?:[^\d#]\S*|[\d.]+) (?:and )?\d\d|\S+ \S+ \d\d")
_IS_BARE = re.compile(rf"-?{NUMERAL}(?: -?{NUMERAL})*").fullmatch
_MINUTES_OR_RANGE = re.compile(r"(?P<first>\d\d?) (?:to|till) (?P<second>\d\d?)(?P<rest>.*)")
_ZONES_THAT_ARE_WORDS = ("pacific", "mountain", "central", "eastern")
_BEFORE_A_CLOCK = ("at", "by", "since", "until", "till", "before", "after", "around", "about")


class Phrase(NamedTuple):
    """A run of figures, with each type whose grammar matches it."""

    start: int
    end: int
    said: str
    kinds: frozenset[str]

    @property
    def is_bare(self) -> bool:
        """Whether it is only numerals, so that its context must tell its type."""
        return bool(_IS_BARE(self.said))


def phrases_in(sentence: Sentence) -> list[Phrase]:
    """The phrases of an utterance, in order. None overlaps another."""
    ending: dict[int, list[Phrase]] = {}
    for each in _candidates(sentence):
        ending.setdefault(each.end, []).append(each)
    if not ending:
        return []
    # For the first n figures: the best score, and the last phrase of the cut that has it.
    scores: list[float] = [0]
    lasts: list[Phrase | None] = [None]
    for end in range(1, len(sentence) + 1):
        score, last = scores[-1], None
        for each in ending.get(end, ()):
            if (total := scores[each.start] + _worth(each, sentence)) > score:
                score, last = total, each
        scores.append(score)
        lasts.append(last)
    found, end = [], len(sentence)
    while end:
        last = lasts[end]
        found += [last] if last else []
        end = last.start if last else end - 1
    return found[::-1]


def _candidates(sentence: Sentence) -> Iterator[Phrase]:
    texts, language = sentence.texts, sentence.language
    roles = [grammars.role_of(text, language) for text in texts]
    for start, role in enumerate(roles):
        if not role.may_be_in or texts[start] in _NEVER_FIRST:
            continue
        check_time()
        possible, suggested = role.may_be_in, role.suggests
        for end in range(start + 1, min(start + MOST_FIGURES, len(texts)) + 1):
            kinds = () if texts[end - 1] in _NEVER_LAST else possible & suggested
            said = sentence.said(start, end) if kinds else ""
            if kinds and (matched := grammars.matching(kinds, said, language)):
                phrase = Phrase(start, end, said, matched)
                if allowed := matched - _ruled_out(phrase, sentence):
                    yield Phrase(start, end, said, allowed)
            if sentence.gap(end) is Gap.STOP or not (possible := possible & roles[end].may_be_in):
                break
            suggested = suggested | roles[end].suggests


def _ruled_out(phrase: Phrase, sentence: Sentence) -> set[str]:
    """The types that the phrase's punctuation, spelling or neighbours rule out."""
    start, end, said, _ = phrase
    if end == start + 1:
        return set()
    figures = sentence.figures[start:end]
    kinds = set()
    if any(b.gap and is_numeric(a.text) and is_numeric(b.text) for a, b in pairwise(figures)):
        kinds |= {"number", "money", "time", "duration", "period"}  # All but `march 5, 2026`.
    if phrase.is_bare and not all(each.is_spoken for each in figures):
        kinds |= {"number", "period"}  # `seven forty seven` is one number, and `7 47` may be two.
    if phrase.is_bare and any(a.end < b.start for a, b in pairwise(figures)):
        kinds |= {"number", "money", "period"}  # `twenty uh twenty five` begins again.
    if _ENDS_IN_BARE_PART.fullmatch(said) and (figures[-1].gap or not sentence.ends_freely(end)):
        kinds |= {"money", "duration"}  # `$20 15 times`
    is_year = figures[-1].text.isdigit() and int(figures[-1].text) > 31 and len(figures) > 2
    if is_year and (sentence.is_count(end - 1) or sentence.after(end) in amounts.MEASURES):
        kinds.add("date")  # `may 5th 2000 copies`
    if _is_range(phrase, sentence) or _only_looks_like_time(phrase, sentence):
        kinds.add("time")
    return kinds


def _only_looks_like_time(phrase: Phrase, sentence: Sentence) -> bool:
    first, last = sentence.figures[phrase.start], sentence.figures[phrase.end - 1]
    before = sentence.before(phrase.start)
    if last.text in _ZONES_THAT_ARE_WORDS:  # `3 pm central station`
        return not sentence.ends_freely(phrase.end)
    if re.fullmatch(r"1 (?:morning|afternoon|evening)|\d+ night", phrase.said):  # `for one night`
        return before != "at"
    if last.text == "am" and sentence.after(phrase.end) == "i":  # `which one am i using`
        return first.is_spoken and before not in (*_BEFORE_A_CLOCK, "for")
    if first.start == last.start and last.is_spoken and not first.is_spoken:  # `7-Eleven`
        return phrase.is_bare
    return before == "for" and bool(re.search(" (after|before) ", phrase.said))  # `for 5 after 6`


def _is_range(phrase: Phrase, sentence: Sentence) -> bool:
    """Whether words such as `10 to 11 pm` are a range, and not ten minutes to eleven."""
    found = _MINUTES_OR_RANGE.fullmatch(phrase.said)
    before = sentence.before(phrase.start)
    if found is None or before in _BEFORE_A_CLOCK:
        return False
    if before in ("from", "between"):
        return int(found["first"]) <= 24
    is_spoken = sentence.figures[phrase.start].is_spoken
    if is_spoken and (before == "for" or not found["rest"]):
        return False
    return int(found["first"]) < int(found["second"]) <= 12


def _worth(phrase: Phrase, sentence: Sentence) -> float:
    """A point for each figure accounted for. The small costs settle ties."""
    texts = phrase.said.split()
    if phrase.said in MONTHS or phrase.said == "night":
        return 0.5  # `march 5 10 pm` has a day, and `a night` is a length.
    glue = sum(text in GLUE for text in texts)
    worth = len(texts) - 1.001 * glue - 0.1  # Fewer phrases, with no needless words.
    if len(texts) > 1 and is_numeral(texts[-1]):
        # A number goes with the unit after it, and still more with what it counts.
        worth -= 0.15 if sentence.is_count(phrase.end - 1) and not phrase.is_bare else 0.04
        worth -= 0.05 * (phrase.is_bare and "time" not in phrase.kinds)
    if len(texts) > 1 and texts[0].isdigit() and texts[1] in MONTHS:
        worth -= 0.02  # `for 2 march 5th`
    return worth
