"""How a language writes and spells numbers, from Unicode's CLDR through babel and unicode-rbnf."""

import logging
import re
from functools import cache, cached_property, lru_cache

from ...errors import WlmError
from ..words import UNKNOWN_LANGUAGE, Words, comparable
from .wording import CURRENCY_CODES, WORDINGS, Currency, Wording

logger = logging.getLogger(__name__)

MOST_DIGITS = 15  # unicode-rbnf picks its rules in floating point.
_MISSPELLED = {"lt", "zu"}  # unicode-rbnf gives different numbers one spelling in these.
_CARDINALS = {"zh": ["spellout-cardinal"]}  # The default has the zero of dates.
_POINTS = {"ja": "点"}  # CLDR has a sign here, and no word.
_PERCENTS = {"zh": "百分之5", "ja": "5パーセント"}  # Here too.
_YEARS = range(1010, 2100)


@cache
def language_code(given: str) -> str:
    """The canonical form of a language code, as `pt_BR` for `pt-br`."""
    from babel import Locale, UnknownLocaleError

    if given == UNKNOWN_LANGUAGE:  # babel would take it for English.
        return given
    try:
        return str(Locale.parse(given.replace("-", "_"), resolve_likely_subtags=True))
    except (UnknownLocaleError, ValueError) as error:
        raise WlmError(
            f"{given!r} is not a language's code. Give one such as en, de or pt-BR."
        ) from error


def can_spell(code: str) -> bool:
    return _rules_of(language_code(code)) in _spelled_languages()


def _rules_of(code: str) -> str:
    language = code.partition("_")[0]
    return "no" if language == "nb" else language


@cache
def _spelled_languages() -> set[str]:
    from unicode_rbnf import RbnfEngine

    return set(RbnfEngine.get_supported_languages()) - _MISSPELLED


@cache
def language_of(code: str) -> "Language":
    return Language(language_code(code))


class Language:
    """One language's number words. They are all case-folded, and without hyphens."""

    def __init__(self, code: str) -> None:
        from babel import Locale, numbers
        from unicode_rbnf import RbnfEngine

        self._locale = Locale.parse(code)
        self.code = self._locale.language
        known, rules = _spelled_languages(), _rules_of(code)
        if rules not in known:
            raise WlmError(
                f"numbers cannot be spelled in {self._locale.english_name} ({code}). Use "
                f"--normalize, or one of {', '.join(sorted(k for k in known if '_' not in k))}."
            )
        in_script = f"{rules}_{self._locale.script}"
        self._engine = RbnfEngine.for_language(in_script if in_script in known else rules)
        self.has_parser = self.code in WORDINGS  # Whether its words can be read as numbers.
        self.wording = WORDINGS.get(self.code, Wording())
        self.decimal_sign: str = numbers.get_decimal_symbol(self._locale)
        self.group_sign: str = numbers.get_group_symbol(self._locale)
        self.spell = lru_cache(maxsize=1 << 14)(self._spell)
        if not self.has_parser:
            logger.warning(
                "in %s, digits are spelled in one form only. Inflected numbers, ordinals, times "
                "and money will still differ from their words.",
                self._locale.english_name,
            )

    def cardinal(self, number: int) -> Words:
        """The words of a whole number.

        English always says one like 1892 in pairs, so nothing needs to decide whether it is a year.
        """
        if self.code != "en" or number not in _YEARS or number == 2000:
            return self.spell(number)
        century, year = divmod(number, 100)
        return *self.spell(century), *(self.pair(year) if year else ("hundred",))

    def pair(self, number: int) -> Words:
        """The last two digits of an English year or time."""
        return ("oh", *self.spell(number)) if number < 10 else self.spell(number)

    def digits(self, digits: str) -> Words:
        return tuple(word for digit in digits for word in self.spell(int(digit)))

    def decimal(self, whole: int, decimals: str) -> Words:
        fraction = (*self.point, *self.digits(decimals)) if decimals else ()
        return *self.cardinal(whole), *fraction

    def count(self, number: int) -> Words:
        """The words of a number before a noun, where German has `ein` for `eins`."""
        return self.wording.articles[:1] if number == 1 else self.cardinal(number)

    def money(self, whole: int, decimals: str, currency: Currency) -> Words:
        if len(decimals) not in (0, 2):
            return *self.decimal(whole, decimals), currency.unit[1]
        cents = int(decimals or 0)
        if cents and not whole:
            return *self.count(cents), currency.cent[cents != 1]
        return *self.count(whole), currency.unit[whole != 1], *(self.spell(cents) if cents else ())

    @cached_property
    def point(self) -> Words:
        """The word for the decimal point, or nothing if decimals are not said digit by digit."""
        if self.code in _POINTS:
            return (_POINTS[self.code],)
        # In some languages, unicode-rbnf says zero for every digit after the point.
        zero, five = ("".join(self.spell(number)) for number in (0, 5))
        found = re.fullmatch(f"{five} ?([^ ]+?) ?(?:{five}|{zero})", " ".join(self.spell("5.5")))
        return (found[1],) if found else ()

    @cached_property
    def minus(self) -> Words:
        """The words for a minus sign, or nothing if the sign is not said first."""
        negative, five = (" ".join(self.spell(number)) for number in (-5, 5))
        return tuple(negative.removesuffix(five).split()) if negative.endswith(five) else ()

    @cached_property
    def percent(self) -> tuple[Words, Words]:
        """The words of a percentage that come before its number, and those that come after."""
        from babel.units import format_unit

        said = format_unit(5, "concentr-percent", "long", locale=self._locale)
        before, _, after = comparable(_PERCENTS.get(self.code, said), self.code).partition("5")
        return tuple(before.split()), tuple(after.split())

    @cached_property
    def months(self) -> frozenset[str]:
        return frozenset(map(comparable, self._locale.months["format"]["wide"].values()))

    @cached_property
    def scales(self) -> dict[str, int]:
        """The words for a million and more."""
        found: dict[str, int] = {}
        for size in (10**6, 10**9, 10**12) if self.has_parser else ():
            for times in (1, 2):
                found.setdefault(self.spell(times * size)[-1], size)
        return found

    @cached_property
    def units(self) -> dict[str, Currency]:
        """The currencies, by their words, signs and codes."""
        signs = self.wording.currencies
        codes = {code: signs[sign] for code, sign in CURRENCY_CODES.items() if sign in signs}
        return {word: each for each in signs.values() for word in each.unit} | {**signs, **codes}

    @cached_property
    def cardinal_of(self) -> dict[str, str]:
        """A table from English ordinal words to cardinals, since text2num lacks some of them."""
        numbers = (*range(1, 20), *range(20, 101, 10), 1000) if self.code == "en" else ()
        return {self.spell(n, "spellout-ordinal")[-1]: self.spell(n)[-1] for n in numbers}

    def _spell(self, number: int | str, rules: str | None = None) -> Words:
        from unicode_rbnf.engine import NoRuleForNumberError

        names = [rules] if rules else _CARDINALS.get(self.code)
        try:
            text = self._engine.format_number(number, ruleset_names=names).text
        except NoRuleForNumberError:
            return (str(number),)
        return tuple(comparable(text, self.code).replace("-", " ").split())
