"""A language's phrases, number words and rules, gathered from the tables and the libraries."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module

from .....text.numbers.language import Language, can_spell, language_code, language_of
from .....text.numbers.reading import is_number_word, read_number
from .....text.numbers.wording import WORDINGS
from .....text.words import UNKNOWN_LANGUAGE, Words
from ..numerals import ORDINAL
from . import cldr, han
from .notation import Numeral, Phrases, key_of, parse_phrases
from .rewriting import parse_rules
from .tables import common

_NumberReader = Callable[[Sequence[str], int], Numeral | None]

_FULL_TABLES = ("de", "es", "fr", "it", "nl", "pt", "zh", "ja")
# These add to dateparser's dictionary.
_PARTIAL_TABLES = dict.fromkeys(("da", "nb", "nn", "no", "sv"), "scandinavian")
_PARTIAL_TABLES |= {"ko": "ko", "th": "th"}
_WITH_ORDINAL_DOT = "de da nb nn no fi et cs sk sl hr sr pl hu lv is tr".split()  # noqa: SIM905
_LONGEST_NUMBER = 30  # In words.


class Phrasebook:
    """All that is known of one language. For one that we cannot read, that is only the symbols."""

    def __init__(self, code: str) -> None:
        self.code = code
        language = code.partition("_")[0]
        name = language if language in _FULL_TABLES else _PARTIAL_TABLES.get(language, "others")
        table = import_module(f".tables.{name}", __package__)
        phrases, rules = parse_phrases(common.PHRASES), ""
        if code != UNKNOWN_LANGUAGE:
            phrases |= cldr.currency_names(code) | cldr.calendar_names(code)
            if language not in _FULL_TABLES:
                from . import dictionary  # It imports dateparser, which is slow.

                phrases |= dictionary.phrases(code)
            phrases |= parse_phrases(table.PHRASES)
            rules = table.RULES.replace("_own_money", cldr.own_currency(code))
        self._phrases = _without_accents(phrases) | phrases if language in WORDINGS else phrases
        self._beginnings = {key[:n] for key in self._phrases for n in range(1, len(key) + 1)}
        self.rules = parse_rules(common.FIRST_RULES + rules + common.LAST_RULES)
        self.characters: dict[int, int] = getattr(table, "CHARACTERS", {})
        self.has_ordinal_dot = language in _WITH_ORDINAL_DOT
        self.before_ordinal: Words = getattr(table, "BEFORE_ORDINAL", ())
        self.read_number = self._number_reader(language)

    def phrase_at(self, texts: Sequence[str], start: int) -> tuple[Words, int]:
        """The English for the longest phrase at a place, and its end: `start` if there is none."""
        found: tuple[Words, int] = (), start
        for end in range(start + 1, len(texts) + 1):
            key = tuple(texts[start:end])
            if key not in self._beginnings:
                break
            if key in self._phrases:
                found = self._phrases[key], end
        return found

    def _number_reader(self, language: str) -> _NumberReader:
        if language in WORDINGS:
            return partial(self._read_by_text2num, language_of(self.code))
        if language in ("zh", "ja"):
            return partial(han.read_number, drops_last_scale=language == "zh")
        if language != UNKNOWN_LANGUAGE and can_spell(self.code):
            from .spelled import SpelledNumbers

            return SpelledNumbers(self.code).read
        return lambda texts, start: None

    def _read_by_text2num(
        self, language: Language, texts: Sequence[str], start: int
    ) -> Numeral | None:
        if not (
            is_number_word(texts[start], language) or texts[start] in language.wording.articles
        ):
            return None
        words = texts[start : start + _LONGEST_NUMBER]
        number = read_number(words, 0, language)
        if number and number.is_ordinal and (words[number.end - 1],) in self._phrases:
            # `treinta segundos` is a duration, where `vigésimo segundo` is an ordinal.
            shorter = read_number(words[: number.end - 1], 0, language)
            number = shorter if shorter and not shorter.is_ordinal else number
        if number is None:
            return None
        decimals = f".{number.decimals}" if number.decimals else ""
        return Numeral(f"{number.whole}{decimals}{ORDINAL * number.is_ordinal}", start + number.end)


@cache
def phrasebook_of(language: str) -> Phrasebook:
    return Phrasebook(language_code(language))


def _without_accents(phrases: Phrases) -> Phrases:
    """The phrases as they are typed in haste, such as `sabado`."""

    def bare(key: Words) -> Words:
        letters = unicodedata.normalize("NFD", " ".join(key))
        return key_of("".join(each for each in letters if not unicodedata.combining(each)))

    return {bare(key): english for key, english in phrases.items() if not "".join(key).isascii()}
