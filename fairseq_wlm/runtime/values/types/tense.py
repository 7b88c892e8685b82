"""Whether a sentence speaks of the past, which decides the year of `march 2nd`."""

import re

from .sentence import Sentence
from .tokens import Gap


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PAST_AUXILIARIES = _words("did didn't was wasn't were weren't had hadn't")
# Each may be a past tense, as in `i paid`, or a participle, as in `i need it paid`.
_PAST_FORMS = _words(
    """spent paid sent bought sold got went came made took gave met saw ran left lost won wrote ate
    drank slept woke withdrew spoke told said heard found drove flew rang forgot withdrawn taken
    born"""
)
_REGULAR_PAST = re.compile(r"[a-z]+[aeiouy][a-z]*[^e]ed|tried|used|owed|aired|asked|added|ended")
_NOT_PAST = _words(
    """will won't i'll we'll it'll shall gonna going wanna can can't could would i'd we'd should
    must might let's is isn't are am i'm we're it's what's be does if whether wants needs wanted
    needed hoped wondered wondering hoping planning thinking"""
)
# Alone these are present or imperative. After `did`, the auxiliary has the tense.
_BASE_FORMS = _words(
    """want need like remind book reserve schedule reschedule set send pay come arrive leave go make
    move transfer try call put deliver do"""
)
_SUBJECTS = _words("i you we he she they who what that which i've we've")
_BEFORE_NOUN = _words("a an the my our your his her their this some on with for at of")
# A participle after these says what is to be done: `get it delivered`, `make sure it is paid`.
_BEFORE_PARTICIPLE = _words(
    "need needs want wants like get gets getting have be being is are am i'm we're it's any"
)
_BEFORE_PAST_INFINITIVE = _words("tried failed forgot had have managed")
_CONJUNCTIONS = _words("so and but then please now")
# What was arranged in the past is for a day to come: `i booked a table for friday`.
_ARRANGED = _words(
    """booked booking reserved reservation scheduled planned arranged appointment ordered supposed
    due table room ticket tickets alarm reminder meeting schedule book plan flight interview exam
    party plans"""
)
_TOWARDS = _words("for until till by from starting")
# There are records only of the past, so `show my transactions in january` needs no verb.
_RECORDS = _words(
    """transaction transactions statement statements history spending purchase purchases charges
    receipt receipts activity expenses withdrawals deposits payments orders sales invoices"""
)
# A thing that is `from monday` has happened.
_LEFT_BEHIND = _words(
    "charge fee payment order email emails message messages voicemail call calls photos score news"
)
_ACTS_ON_RECORD = _words("remind reminder send email pay make schedule set will take")
_STILL_TO_COME = _words("scheduled upcoming due pending future")
_FARTHEST = 30  # In figures, from a date to its verb.


def looks_back(sentence: Sentence, start: int, end: int) -> bool:
    """Whether the phrase at some figures is in the past. The nearest verb before it decides."""
    preposition = sentence.before(start, 1 + (sentence.before(start) == "the"))
    if preposition == "since":
        return True
    if preposition == "to":  # `i changed it to friday`
        return False
    if preposition == "from" and sentence.before(start, 2) in _LEFT_BEHIND:
        return True
    is_record = sentence.has_any(_RECORDS) and not sentence.has_any(_STILL_TO_COME)
    if preposition in _TOWARDS and sentence.has_any(_ARRANGED) and not is_record:
        return False
    place = start
    while sentence.gap(place) is not Gap.STOP and start - place < _FARTHEST:
        place -= 1
        if (is_past := _tense_at(sentence, place)) is not None:
            return is_past
    place = end  # `on march 2nd, what did i spend`
    while sentence.gap(place) is not Gap.STOP and place - end < _FARTHEST:
        if (is_past := _tense_at(sentence, place)) is not None:
            return is_past
        place += 1
    return False


def _tense_at(sentence: Sentence, place: int) -> bool | None:
    """True for a word that looks back, False for one that looks ahead, and else None."""
    word = sentence.texts[place]
    if word in _PAST_AUXILIARIES or word == "ago":
        return True
    if word in _NOT_PAST:
        return False
    is_past_form = word in _PAST_FORMS or bool(_REGULAR_PAST.fullmatch(word))
    if not (is_past_form or word in _BASE_FORMS or word in _RECORDS):
        return None
    clause, before = _clause_before(sentence, place), sentence.before(place)
    if word in _RECORDS:
        is_ahead = _ACTS_ON_RECORD.intersection(clause) or sentence.has_any(_STILL_TO_COME)
        return None if is_ahead else True
    if before in _BEFORE_NOUN:  # `the transfer`, `an iced tea`, `on united`
        return None
    if not is_past_form:
        if before == "to":
            return None if sentence.before(place, 2) in _BEFORE_PAST_INFINITIVE else False
        auxiliaries = (each for each in clause if each in _PAST_AUXILIARIES or each in _NOT_PAST)
        return next(auxiliaries, None) in _PAST_AUXILIARIES
    if word == "got" and (sentence.has_any(_ARRANGED) or before in ("i've", "we've", "you")):
        return False  # `i got a meeting`
    if (word == "got" or word in _ARRANGED) and "have" in clause:
        return False  # `what have i got on friday`
    if before in _SUBJECTS or (not clause and word in _PAST_FORMS):
        return True
    if not clause or not _BEFORE_PARTICIPLE.isdisjoint(clause):
        return None
    # With a noun after it, it is likelier an adjective: `large iced tea`, `the left seat`.
    return True if sentence.ends_freely(place + 1) else None


def _clause_before(sentence: Sentence, place: int) -> list[str]:
    """The figures before a place, back to any punctuation or conjunction."""
    clause: list[str] = []
    while len(clause) < _FARTHEST:
        word = sentence.before(place, len(clause) + 1)
        if not word or word in _CONJUNCTIONS:
            break
        clause.append(word)
    return clause
