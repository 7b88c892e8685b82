"""Whether a phrase is plainly of a type, so that a slot may take it with no help from the tags."""

import re

from . import amounts, periods, times
from .days import MONTHS, WEEKDAYS
from .figures import is_english
from .phrases import Phrase
from .sentence import Sentence

_DETERMINERS = {"the", "this", "that", "which", "any", "each", "every", "another", "no", "some"}
_BEFORE_COUNT = {"to", "of", "for", "at", "by", "is", "number", "and", "or"}
_BEFORE_SECONDS = {"a", "per", "every", "split", "for"}
_BEFORE_HOUR = {"at", "until", "till"}
_MAY_BE_BEFORE_HOUR = {"around", "about", "approximately", "before", "after", "by", "since", "for"}
_BEFORE_DAY = {"on", "by", "until", "till", "from", "since", "for", "before", "after", "starting"}
_BEFORE_MONTH = {"in", "during", "of", "throughout", *_BEFORE_DAY} - {"on"}
_BEFORE_MONTH |= {"early", "mid", "late"}
_ALSO_WORDS = ("sat", "sun", "wed", "mon", "weds")
_ALSO_ADJECTIVES = ("easter", "valentine's", "valentines")
_STREETS = frozenset(("street", "st", "road", "rd", "avenue", "ave", "lane", "drive", "way"))
_OF_A = ("of", "a", "an")
_NAMED_FOR_MONEY = ("store", "shop", "account", "amount", "sign", "cake", "menu")  # `a pound shop`
_PLURAL_CURRENCIES = ("dollars", "euros", "bucks", "rupees")


def is_clear(kind: str, phrase: Phrase, sentence: Sentence, has_day: bool) -> bool:
    """`has_day` is whether the utterance names a day, or a part of one."""
    if kind not in phrase.kinds:
        return False
    if kind == "time":
        return _is_clear_time(phrase, sentence, has_day)
    return _TESTS[kind](phrase, sentence)


def _is_clear_number(phrase: Phrase, sentence: Sentence) -> bool:
    if phrase.said == "1" and sentence.figures[phrase.start].is_spoken:
        return not _is_pronoun(phrase.start, sentence)
    unit = next(
        (e for e in (sentence.after(phrase.end, n) for n in range(3)) if e not in _OF_A), ""
    )
    is_measured = unit.removesuffix("s") in amounts.MEASURES  # `half a cup`
    return phrase.is_bare or "/" in phrase.said or is_measured


def _is_pronoun(place: int, sentence: Sentence) -> bool:
    """Whether the `one` at a place is a pronoun, as in `that one` and `the blue one`."""
    before, second, third = (sentence.before(place, back) for back in (1, 2, 3))
    if before in _BEFORE_COUNT:
        return False
    is_described = not {second, third}.isdisjoint({*_DETERMINERS, "a", "an", "my", "your"})
    # A verb may come between: `for the party order one pizza`.
    is_close = before in _DETERMINERS or second in _DETERMINERS
    return is_close or (is_described and sentence.ends_freely(place + 1))


def _is_clear_ordinal(phrase: Phrase, sentence: Sentence) -> bool:
    if phrase.said.endswith("second"):
        is_seconds = sentence.before(phrase.start) in _BEFORE_SECONDS
        return not is_seconds and sentence.after(phrase.end) not in ("timer", "delay")
    return not phrase.is_bare


def _is_clear_money(phrase: Phrase, sentence: Sentence) -> bool:
    after = sentence.after(phrase.end)
    if phrase.is_bare:
        # In `twenty fife dollars`, a word of the sum was misheard.
        is_misheard = after.isalpha() and sentence.after(phrase.end, 1) in _PLURAL_CURRENCIES
        return is_misheard and not sentence.ends_freely(phrase.end)
    if re.fullmatch(r"an? [a-z]+", phrase.said) and after in _NAMED_FOR_MONEY:
        return False
    last = phrase.said.rpartition(" ")[2]
    is_weight = last in ("pound", "pounds") and after == "of"
    return not is_weight and not (last == "p" and "time" in phrase.kinds and ":" in phrase.said)


def _is_clear_duration(phrase: Phrase, sentence: Sentence) -> bool:
    said = phrase.said
    if said.endswith("0 second") and sentence.before(phrase.start) == "the":
        return not sentence.ends_freely(phrase.end)  # `on the twenty second`
    if said == "a night":  # And not `$90 a night`.
        return sentence.before(phrase.start) == "for"
    is_age = sentence.after(phrase.end) in ("old", "olds")
    is_rate = said.startswith(("a ", "an ")) and sentence.before(phrase.start) in ("times", "twice")
    is_vague = re.fullmatch(r"an? (?:seconds|sec|s|m|h)|\S+ [sm]|\d+:.*", said)
    is_hour = "time" in phrase.kinds and sentence.before(phrase.start) in _BEFORE_HOUR
    return not (is_age or is_rate or is_vague or is_hour)


def _is_clear_date(phrase: Phrase, sentence: Sentence) -> bool:
    said, before = phrase.said, sentence.before(phrase.start)
    ends_freely = sentence.ends_freely(phrase.end)
    if said in times.NOW:
        return False
    if phrase.is_bare:  # `09 07 1977`, where `2501 1986` may be any number.
        return said.count(" ") > 1 and ends_freely
    if said in _ALSO_ADJECTIVES:
        after = sentence.after(phrase.end)
        is_noun = before in _BEFORE_DAY or (ends_freely and before != "happy")
        return after in ("week", "weekend") or (is_noun and after not in WEEKDAYS)
    if said in _ALSO_WORDS or re.fullmatch(r"\d+/\d+", said):
        return before in _BEFORE_DAY or (said in WEEKDAYS and not before and ends_freely)
    if re.fullmatch(r"\d+th|(\d+ )?second", said):  # `on the third`, and not `the third song`.
        is_misheard = (
            sentence.after(phrase.end) == "of" and sentence.before(phrase.start, 2) == "on"
        )
        after = sentence.after(phrase.end)
        is_timed = after[:1].isdigit() and (after != "1" or before == "on")  # `the first one`
        return (before == "the" or before in _BEFORE_DAY) and (
            ends_freely or is_misheard or is_timed
        )
    if re.fullmatch(r"\d+ (?:may|march)", said):
        return ends_freely or sentence.after(phrase.end)[:1].isdigit()
    return not (said.startswith("may ") and before in ("i", "you", "we"))


def _is_clear_time(phrase: Phrase, sentence: Sentence, has_day: bool) -> bool:
    said, before = phrase.said, sentence.before(phrase.start)
    if said in times.NOW:
        return said != "now"
    if before == "than" and sentence.before(phrase.start, 2) in ("earlier", "later"):
        before = "at"
    is_placed = before in _BEFORE_HOUR or before in _MAY_BE_BEFORE_HOUR
    after = sentence.after(phrase.end)
    ends_freely = sentence.ends_freely(phrase.end) or after in MONTHS
    if phrase.is_bare:
        if after in amounts.MEASURES:
            return False
        if not ends_freely:  # `at 8 turn off the lights`, and not `meet at 8 main street`.
            is_first = not sentence.before(phrase.start, 2)
            is_street = not _STREETS.isdisjoint(sentence.after(phrase.end, n) for n in range(3))
            is_count = sentence.is_count(phrase.end - 1) or is_street
            return before == "at" and (" " in said or ((has_day or is_first) and not is_count))
        if said.isdigit() and 12 < int(said) <= 24 and is_english(sentence.language):
            return is_placed and has_day  # `set the thermostat at 20`
        if before in _BEFORE_HOUR:
            return "period" not in phrase.kinds or before == "at"  # `until 2030` is a year.
        if before == "for":  # `a table for four tomorrow`
            return " " in said or sentence.before(phrase.start, 2) == "alarm"
        if is_placed:
            return has_day or (len(said) > 2 and "." not in said and "period" not in phrase.kinds)
        return "period" not in phrase.kinds and _is_beside_day(phrase, sentence)
    if re.fullmatch(r"\d+ (?:to|till|before|after|of) \d+", said):
        return is_placed or sentence.after(phrase.end) == "" == before or has_day
    if said.endswith(" hours") and said[0].isdigit():  # `17 30 hours`
        return is_placed or said[0] == "0"
    if "duration" in phrase.kinds and ":" not in said:  # `3 h 20`
        return before in _BEFORE_HOUR or has_day or bool(re.match(r"\d\d ", said))
    is_pence = "money" in phrase.kinds and ":" not in said
    return not (said.startswith("after ") or (is_pence and before != "at"))


def _is_beside_day(phrase: Phrase, sentence: Sentence) -> bool:
    """Whether a numeral is next to a day's name, as in `tomorrow 7 30` and `9 tonight`."""
    names = {"today", "tomorrow", *WEEKDAYS, *periods.DAY_PARTS}
    before, after = sentence.before(phrase.start), sentence.after(phrase.end)
    return before in names or (after in names and (not before or " " in phrase.said))


def _is_clear_period(phrase: Phrase, sentence: Sentence) -> bool:
    said, before = phrase.said, sentence.before(phrase.start)
    if phrase.is_bare:
        return before in ("in", "during", "since", "throughout") and sentence.ends_freely(
            phrase.end
        )
    if said in MONTHS:
        is_alone = not before and not sentence.after(phrase.end)
        is_listed = before in ("and", "or") and sentence.before(phrase.start, 2) in MONTHS
        return is_alone or is_listed or before in _BEFORE_MONTH
    if said == "night":  # And not `the night light`.
        return before == "at" or (before in ("the", "all") and sentence.ends_freely(phrase.end))
    if periods.day_part(said):
        return before != "good"
    if said.startswith("the ") and said != "the weekend":
        return before in ("for", "during", "over")  # `the week`
    return said != "weekend" or before not in ("a", "good", "nice", "great")


_TESTS = {
    "number": _is_clear_number,
    "ordinal": _is_clear_ordinal,
    "money": _is_clear_money,
    "duration": _is_clear_duration,
    "date": _is_clear_date,
    "period": _is_clear_period,
}
