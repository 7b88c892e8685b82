"""Rewording of spelled numbers and their units into one canonical form."""

from collections.abc import Sequence

from ..words import Words
from .language import Language
from .reading import Number, digit_of, is_number_word, read_number, word_at
from .tracing import Traced, reworded
from .wording import Currency

# The new words, and the place at which the old ones end.
Rewording = tuple[Words, int]

_O_CLOCK: dict[Words, str] = dict.fromkeys([("o'clock",), ("oclock",), ("o", "clock")], "o'clock")
_HALVES_OF_DAY: dict[Words, str] = {
    form: f"{half}m" for half in "ap" for form in ((f"{half}m",), (f"{half}.m",), (half, "m"))
}
_PERCENT: dict[Words, str] = {("per", "cent"): "percent", ("per", "cento"): "percento"}


def may_reword(word: str, language: Language) -> bool:
    """Whether the word may be part of a number. A text with no such word needs no rewording."""
    return is_number_word(word, language) or word in language.units or word == "nought"


def reword_numbers(traced: Sequence[Traced], language: Language) -> list[Traced]:
    words = [word.text for word in traced]
    result: list[Traced] = []
    place = 0
    while place < len(words):
        found = _english_word(words, place, language) if language.code == "en" else None
        new, end = found or _quantity(words, place, language) or ((words[place],), place + 1)
        result += reworded(traced[place:end], new)
        place = end
    return result


def _english_word(words: Sequence[str], place: int, language: Language) -> Rewording | None:
    """The rewording of `negative`, `point` or a word for zero, where it is beside a number."""
    word, following = words[place], word_at(words, place + 1)
    if word == "negative" and (following == "point" or is_number_word(following, language)):
        return ("minus",), place + 1
    is_zero = digit_of(word, language) == 0
    if not is_zero and word != "point":
        return None
    follows_number = is_number_word(word_at(words, place - 1), language)
    point = place + is_zero
    if word_at(words, point) == "point":
        number = read_number(["zero", *words[point:]], 0, language)
        if number and number.end > 1:
            end = point - 1 + number.end
            new, end = _with_unit(words, number._replace(end=end), language)
            # 0.5 is `point five`, except where that would join it to the number before.
            drops_zero = new[:2] == ("zero", "point") and not (is_zero and follows_number)
            return new[1:] if drops_zero else new, end
    if is_zero and digit_of(following, language) is not None and (word != "o" or follows_number):
        return ("oh",), place + 1
    return None


def _quantity(words: Sequence[str], place: int, language: Language) -> Rewording | None:
    word, wording = words[place], language.wording
    number = read_number(words, place, language)
    if number is None and word in wording.articles:
        number = Number(1, place + 1)
    if number is None:
        return None
    if number.is_ordinal:
        if language.code not in ("en", "de") or (number.end == place + 1 and language.code == "en"):
            return tuple(words[place : number.end]), number.end
        # A German `3.` does not show its ending, so every ending is one.
        return language.spell(number.whole, "spellout-ordinal"), number.end
    if number.end == place + 1 and (number.whole == 1 or word in ("hundred", "thousand", "cents")):
        # Alone, these are articles and nouns.
        unit = word_at(words, number.end)
        if word == "cents" or (unit not in language.units and unit not in (wording.hour or ())):
            return _with_unit(words, number, language) if word in ("one", "één") else None
    return _with_unit(words, number, language, after_oh=word_at(words, place - 1) == "oh")


def _with_unit(
    words: Sequence[str], number: Number, language: Language, after_oh: bool = False
) -> Rewording:
    end, hour = number.end, language.wording.hour
    unit, unit_end = word_at(words, end), end + 1
    if number.whole and not number.whole % 10**6 and language.wording.of:
        if unit == language.wording.of:
            unit, unit_end = word_at(words, unit_end), unit_end + 1
        unit = unit.removeprefix("d'")
    if currency := language.units.get(unit):
        decimals = number.decimals
        if not decimals:
            decimals, unit_end = _cents(words, unit_end, currency, language)
        new = language.money(number.whole, decimals, currency)
        if after_oh and new[1] == currency.unit[0]:  # It ends a longer number, such as 1901.
            new = (new[0], currency.unit[1], *new[2:])
        return new, unit_end
    if hour and unit in hour and number.whole == 1 and not number.decimals:
        return (*language.count(1), hour[0]), unit_end
    new = language.decimal(number.whole, number.decimals)
    if unit == "¢":
        singular, plural = language.units["$"].cent
        return (*new, singular if new == language.spell(1) else plural), unit_end
    if percent := _phrase(words, end, _PERCENT if language.code in ("en", "it") else {}):
        return (*new, *percent[0]), percent[1]
    if tuple(words[end : end + len(language.percent[1])]) == language.percent[1]:
        return (*new, *language.percent[1]), end + len(language.percent[1])
    if language.code == "en":
        clock, end = _clock(words, end)
        return (*new, *clock), end
    return new, end


def _cents(
    words: Sequence[str], start: int, currency: Currency, language: Language
) -> tuple[str, int]:
    """The two digits of `and fifty cents`, and where those words end."""
    first = word_at(words, start)
    place = start + (first in language.wording.joiners or first == "oh")
    cents = read_number(words, place, language)
    if cents is None or cents.is_ordinal or cents.decimals or not 0 <= cents.whole < 100:
        return "", start
    following = word_at(words, cents.end)
    if following in currency.cent or following in ("cent", "cents", "p"):
        return f"{cents.whole:02}", cents.end + 1
    # `five dollars and ten minutes` has no cents, but `cinco euros con diez` has.
    is_bare = first in ("oh", "con") or (language.code in ("it", "pt") and first == "e")
    if is_bare and following not in language.units:
        return f"{cents.whole:02}", cents.end
    return "", start


def _clock(words: Sequence[str], start: int) -> Rewording:
    """Any `am` or `pm` after an hour. `o'clock` is dropped: `7:00` is said with it and without."""
    while found := _phrase(words, start, _O_CLOCK):
        start = found[1]
    return _phrase(words, start, _HALVES_OF_DAY) or ((), start)


def _phrase(words: Sequence[str], start: int, forms: dict[Words, str]) -> Rewording | None:
    for end in range(start + 1, min(start + 2, len(words)) + 1):
        if word := forms.get(tuple(words[start:end])):
            return (word,), end
    return None
