"""Text normalization: "To Boston, at 7." becomes "to boston at seven"."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ..errors import WlmError
from .alignment import Alignment
from .number_words import NUMBER_RULES, Rule
from .numbers.language import Language, can_spell, language_code, language_of
from .numbers.portable import PORTABLE_RULES
from .numbers.reading import is_number_word
from .numbers.spoken import may_reword, reword_numbers
from .numbers.tracing import Traced
from .numbers.written import DIGIT, spell_digits
from .utterance import Utterance, second_of, with_second
from .warp import NO_ORIGIN
from .words import (
    DEFAULT_LANGUAGE,
    EDGE_PUNCTUATION,
    FINAL_SIGMA,
    UNKNOWN_LANGUAGE,
    capital_rules,
    comparable,
    core_span,
    scored_words,
)

logger = logging.getLogger(__name__)

_MARK_RULES = [("[\u2019\u02bc]", "'"), ("[\u2013\u2014\u2026]", " ")]
_EDGES = EDGE_PUNCTUATION, ""
_HYPHEN = re.compile("[-\u2010\u2011]")
_WITH_LANGUAGE = re.compile(r"(text|numbers):[a-z]{2,3}(_[A-Za-z0-9]+)*")


class _UnknownNormalization(WlmError, ValueError):
    """The error for an unknown value. It is also the ValueError that any enum raises."""


class Normalization(str, Enum):
    """How words are normalized. Its value is what prepared folders and checkpoints store.

    Beside those named here, there are `text:CODE` and `numbers:CODE` for each language, as in
    `Normalization("numbers:de")`. New data gets these. `TEXT` and `NUMBERS` never change, for the
    sake of the models that were trained with them.
    """

    NONE = "none"
    TEXT = "text"  # Lower case, and no punctuation at the edges of a word.
    NUMBERS = "numbers"  # As TEXT, and digits spelled in English words.

    @classmethod
    def _missing_(cls, value: object) -> "Normalization":
        if not isinstance(value, str) or not _WITH_LANGUAGE.fullmatch(value):
            raise _UnknownNormalization(
                f"this release does not know the normalization {value!r}. Upgrade fairseq_wlm."
            )
        member = str.__new__(cls, value)
        member._name_, member._value_ = value.upper(), value
        cls._value2member_map_[value] = member
        return member

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self), (self.value,)  # Some Pythons pickle by name, which only three have.

    @classmethod
    def of_flags(
        cls, normalize: bool, numbers: bool, language: str = DEFAULT_LANGUAGE
    ) -> "Normalization":
        """The normalization that --normalize, --normalize-numbers and --language select."""
        code = language if language == DEFAULT_LANGUAGE else language_code(language)
        if numbers:
            language_of(code)  # Refuses before any work is done.
        return cls(f"numbers:{code}" if numbers else f"text:{code}" if normalize else "none")

    @classmethod
    def of_values(cls, language: str = DEFAULT_LANGUAGE) -> "Normalization":
        """The normalization under which slot values are compared: the language's strongest."""
        has_numbers = can_spell(language)
        if not has_numbers and language != UNKNOWN_LANGUAGE:
            _warn_once_of_unspelled_numbers(language)
        return cls.of_flags(normalize=True, numbers=has_numbers, language=language)

    @property
    def language(self) -> str | None:
        return self._value_.partition(":")[2] or None

    @property
    def is_english(self) -> bool:
        return (self.language or DEFAULT_LANGUAGE).startswith("en")

    @property
    def spells_numbers(self) -> bool:
        return self._value_.startswith("numbers")

    @property
    def capital_rules(self) -> list[Rule]:
        """The replacements that an exported tokenizer applies before it lowers the case."""
        return capital_rules(self.language or DEFAULT_LANGUAGE)

    @property
    def rules(self) -> list[Rule]:
        """The replacements that an exported tokenizer applies, in order, after lowering case."""
        if self is Normalization.NONE:
            return []
        if self.language is None:
            return [*_MARK_RULES, _EDGES, *((*NUMBER_RULES, _EDGES) if self.spells_numbers else ())]
        numbers = (*PORTABLE_RULES, _EDGES) if self._exports_numbers else ()
        return [*_folding_rules(), *_MARK_RULES, _EDGES, *numbers]

    @property
    def export_limits(self) -> list[str]:
        """Warnings of how an exported tokenizer's `rules` differ from `apply`."""
        if self.language is None or not self.spells_numbers:
            return []
        differs = (
            "It spells digits, ordinals, decimals, percentages, years, times with a colon and most "
            "sums in dollars. It differs on other currencies, `$0.50`, `$5 million`, `1990s`, "
            "codes like `0123`, more than nine digits, and numbers that are already in other words "
            "(`a hundred and five`, `twenty-one`, `five p m`)."
            if self._exports_numbers
            else "It leaves every number as it is written."
        )
        return [
            f"The exported tokenizer normalizes numbers otherwise than training did "
            f"(`{self.value}`), so answers for text with numbers may change. {differs} For the "
            f'same answers, first pass the words through `Normalization("{self.value}").apply`, '
            "from `text.normalization` in `wlm_runtime` or `fairseq_wlm`, which needs no torch."
        ]

    @property
    def _exports_numbers(self) -> bool:
        return self._value_.partition("_")[0] == "numbers:en"

    def apply(self, words: Sequence[str]) -> Alignment[str]:
        """The normalized words, aligned with `words`. One may vanish, or become several."""
        if self is Normalization.NONE:
            return Alignment(words, words, range(len(words)))
        forms = [_form(word, self._value_) for word in words]
        if any(form.has_number for form in forms):
            return _with_numbers(words, forms, self._value_)
        origins = [origin for origin, form in enumerate(forms) for _ in form.words]
        return Alignment(words, [word for form in forms for word in form.words], origins)

    def depends_on_context(self, word: str) -> bool:
        """Whether the word may be part of a number, which is normalized as a whole."""
        return self is not Normalization.NONE and _form(word, self._value_).has_number

    def of_utterance(self, utterance: Utterance) -> Utterance:
        if self is Normalization.NONE:
            return utterance
        normalized = self.apply(utterance.words)
        reworded = utterance.reworded(normalized.tokens, normalized.origins)
        second = second_of(utterance)
        return with_second(reworded, second and self.apply(second).tokens)

    def for_scoring(self, utterance: Utterance) -> Utterance:
        """The normalized utterance in an error rate's words, where a Chinese character is one."""
        # Cutting first brings punctuation to the edges. Spelled numbers then need cutting too.
        return self.of_utterance(utterance.split(scored_words)).split(scored_words)

    def trim(self, value: str) -> tuple[int, int]:
        """Where `value` starts and ends without the punctuation that the model never saw."""
        return (0, len(value)) if self is Normalization.NONE else core_span(value)


@cache
def _warn_once_of_unspelled_numbers(language: str) -> None:
    logger.warning("numbers cannot be spelled in %s, so they count as written.", language)


class _Form(NamedTuple):
    """A word's normalized form, as far as it can be told without the word's neighbours."""

    words: list[str]
    has_number: bool = False
    with_marks: str = ""


@dataclass(frozen=True)
class _Merged(Alignment[str]):
    """An alignment in which one token may stand for several words."""

    absorbed: dict[int, int] = field(default_factory=dict)  # From a word's place to its token's.

    def reversed(self) -> Alignment[str]:
        back = super().reversed()
        origins = [
            self.absorbed.get(place, NO_ORIGIN) if origin == NO_ORIGIN else origin
            for place, origin in enumerate(back.origins)
        ]
        return replace(back, origins=origins)


@lru_cache(maxsize=1 << 16)
def _form(word: str, value: str) -> _Form:
    normalization = Normalization(value)
    code = normalization.language
    if code is None:
        has_digits = re.search("[0-9]", word)
        rules = (normalization if has_digits else Normalization.TEXT).rules
        return _Form(_replaced(word.lower(), rules).split())
    if (with_marks := comparable(word, code)).isalpha() and word.isascii():
        words = [with_marks]  # Most words have no mark, and the rules are slow.
    else:
        with_marks = _replaced(with_marks, _MARK_RULES)
        words = re.sub(*_EDGES, with_marks).split()
    if not normalization.spells_numbers:
        return _Form(words)
    language = language_of(code)
    words = [part for each in words for part in _without_hyphens(each, language)]
    has_number = any(DIGIT.search(each) or may_reword(each, language) for each in words)
    return _Form(words, has_number, with_marks)


def _with_numbers(words: Sequence[str], forms: Sequence[_Form], value: str) -> Alignment[str]:
    language = language_of(value.partition(":")[2])
    spelled = spell_digits([form.with_marks for form in forms], language)
    traced = [
        Traced(text, word.origin, word.absorbed)
        for word in spelled
        for text in _form(word.text, value).words
    ]
    if language.has_parser:
        traced = reword_numbers(traced, language)
    absorbed = {origin: place for place, word in enumerate(traced) for origin in word.absorbed}
    return _Merged(words, [w.text for w in traced], [w.origin for w in traced], absorbed)


def _without_hyphens(word: str, language: Language) -> list[str]:
    parts = _HYPHEN.split(word)
    if len(parts) == 1 or not any(is_number_word(part, language) for part in parts):
        return [word]
    return re.sub(*_EDGES, " ".join(parts)).split()


def _replaced(text: str, rules: Sequence[Rule]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


@cache
def _folding_rules() -> list[Rule]:
    """The replacements from lower case to `comparable`. No letter past U+FFFF needs one."""
    letters = (each for each in map(chr, range(1 << 16)) if each == each.lower() != each.casefold())
    folded = [(letter, comparable(letter)) for letter in letters]
    return [("i\u0307", "i"), *(rule for rule in folded if rule[0] != rule[1]), FINAL_SIGMA]
