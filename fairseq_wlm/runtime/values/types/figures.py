"""The grammars' input, called figures: English tokens, in which each number is one numeral.

    tokens   two thousand uh five hundred    one point five thousand    $ 1 500    a few hundred
    figures  2500                            1500                       $ 1500     #

An ordinal ends in `th`, as in `21th`. `#` is a number whose value is not known.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from ....text.numbers.language import MOST_DIGITS, Language, language_code, language_of
from ....text.numbers.reading import Number, digit_of, is_number_word, read_number, word_at
from ....text.numbers.wording import WORDINGS, Wording
from ....text.words import Words
from .homophones import mend_homophones
from .numerals import DENOMINATORS, ORDINAL, UNKNOWN, fold_numerals
from .tokens import SIGN_NAMES, Gap, Token, merged, tokenize

_PAIRS = {("a", "m"): "am", ("p", "m"): "pm", ("o", "clock"): "o'clock", ("per", "cent"): "%"}
_PAIRS |= {("mid", "day"): "midday", ("mid", "night"): "midnight"}
_SPELLINGS = {"oclock": "o'clock", "percent": "%", "naught": "nought", "@": "at", "til": "till"}
_SPELLINGS |= {"fourty": "forty", "thru": "through", "tonite": "tonight", "tmrw": "tomorrow"}
_FILLERS: tuple[Words, ...] = (
    *(("you", "know"), ("i", "think"), ("i", "guess"), ("hold", "on"), ("hang", "on")),
    *(("let's", "see"), ("let", "me", "see"), ("let", "me", "think")),
)
_FILLER_STARTS = frozenset(each[0] for each in _FILLERS)
_SCALES = ("hundred", "thousand", "million", "billion", "trillion")
_WRITTEN = re.compile(r"(-?)([\d.,]*\d)")
_LONGEST_NUMBER = 30  # In words.


def read_figures(words: Sequence[str], language: str) -> list[Token]:
    """The figures of an utterance in any language."""
    if not is_english(language):
        from .translation import translate

        return translate(words, language)
    tokens = _with_standard_spellings(_without_fillers(tokenize(words, language)))
    return fold_numerals(in_digits(mend_homophones(tokens), language))


def is_english(language: str) -> bool:
    return language[:3].lower().rstrip("-_") == "en"


def _without_fillers(tokens: list[Token]) -> list[Token]:
    """The tokens without any hesitation of several words that comes after a number."""
    for place in reversed(range(1, len(tokens) - 1)):
        if tokens[place].text in _FILLER_STARTS:
            said = tuple(each.text for each in tokens[place : place + 3])
            end = place + next((len(each) for each in _FILLERS if said[: len(each)] == each), 0)
            if place < end < len(tokens) and _is_number(tokens[place - 1].text, language_of("en")):
                tokens[place : end + 1] = [tokens[end]._replace(gap=Gap.NONE)]
    return tokens


def _with_standard_spellings(tokens: Sequence[Token]) -> list[Token]:
    result: list[Token] = []
    for place, token in enumerate(tokens):
        if result and (joined := _PAIRS.get((result[-1].text, token.text))):
            result[-1] = merged([result[-1], token], joined)
        elif token.text in _SPELLINGS:
            result.append(token._replace(text=_SPELLINGS[token.text]))
        elif token.text in SIGN_NAMES and not _is_before_number(tokens, place):
            result.append(token._replace(text=SIGN_NAMES[token.text]))  # `20 €`
        else:
            result.append(token)
    return result


def _is_before_number(tokens: Sequence[Token], place: int) -> bool:
    if place + 1 == len(tokens) or tokens[place + 1].gap:
        return False
    text = tokens[place + 1].text
    return bool(re.match(r"[-.]?\d", text)) or is_number_word(text, language_of("en"))


def in_digits(tokens: Sequence[Token], code: str) -> list[Token]:
    """The tokens with each spelled or written number as one plain numeral.

    The language must be one whose number words can be read.
    """
    language = language_of(code)
    result: list[Token] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        found = _may_begin_number(token.text, language) and _spoken(tokens, place, language)
        if found:
            text, end = found
            result.append(merged(tokens[place:end], text, is_spoken=True))
            place = end
        else:
            text = token.text if token.text.isalpha() else written_numeral(token.text, code)
            result.append(token if text == token.text else token._replace(text=text))
            place += 1
    return result


@lru_cache(maxsize=1 << 14)
def _may_begin_number(word: str, language: Language) -> bool:
    return word not in DENOMINATORS and (
        is_number_word(word, language)
        or digit_of(word, language) == 0
        or word in (*language.point, *language.wording.articles)
    )


def _spoken(tokens: Sequence[Token], start: int, language: Language) -> tuple[str, int] | None:
    """The numeral for the spelled number at `start`, and the place after its last token."""
    words = _words_up_to_pause(tokens, start)
    before = tokens[start - 1].text if start and not tokens[start].gap else ""
    if words[0] in _SCALES or (words[0] in language.wording.articles and before == "of"):
        return None  # It multiplies what came before, as in `half of a million`.
    if digit_of(words[0], language) == 0:
        digit = digit_of(word_at(words, 1), language)
        is_hour = before == "at" or word_at(words, 3) == "hours" or words[0] == "zero"
        if digit is not None and is_hour and word_at(words, 2) == "hundred":
            return f"0{digit}:00", start + 3  # `at oh six hundred`
        is_exclamation = words[0] in ("oh", "o") and not _is_number(before, language)
        if digit is not None and not (is_exclamation and _SCALES.count(word_at(words, 2))):
            return f"0{digit}", start + 2
    number = _decimal_under_one(words, language) or read_number(words, 0, language)
    if number and number.is_ordinal and words[number.end - 1] == "second":
        # `thirty second` is an ordinal or a duration, so it is left to those grammars.
        number = read_number(words[: number.end - 1], 0, language)
    if number is None:
        is_zero = words[0] == "nought" or (words[0] == "oh" and _is_number(before, language))
        return ("0", start + 1) if is_zero else None
    decimals = f".{number.decimals}" if number.decimals else ""
    return f"{number.whole}{decimals}{ORDINAL * number.is_ordinal}", start + number.end


def _is_number(word: str, language: Language) -> bool:
    return word.isdigit() or is_number_word(word, language)


def _words_up_to_pause(tokens: Sequence[Token], start: int) -> list[str]:
    """The words that may be one number. A comma ends it, except in `two thousand, five hundred`."""
    words = [tokens[start].text]
    for token in tokens[start + 1 : start + _LONGEST_NUMBER]:
        if token.gap is Gap.STOP or (token.gap and words[-1] not in _SCALES[1:]):
            break
        if token.text in DENOMINATORS:  # text2num takes `thirds` for an ordinal.
            break
        words.append(token.text)
    return words


def _decimal_under_one(words: Sequence[str], language: Language) -> Number | None:
    """The number in `point five` or `nought point five`."""
    point = int(digit_of(words[0], language) == 0)
    if word_at(words, point) not in language.point:
        return None
    number = read_number([*language.spell(0), *words[point:]], 0, language)
    return number._replace(end=point - 1 + number.end) if number and number.end > 1 else None


@lru_cache(maxsize=1 << 14)
def written_numeral(word: str, code: str) -> str:
    """A number in digits as a plain numeral: `1,250.50` is `1250.50`. Any other word stays."""
    ordinal = re.fullmatch(r"(\d+)(\D+)", word)
    if ordinal and ordinal[2] in _ordinal_endings(code):
        return f"{int(ordinal[1])}{ORDINAL}"
    found = _WRITTEN.fullmatch(word)
    if not found:
        return word
    if len(re.sub(r"\D", "", word)) > MOST_DIGITS:
        return UNKNOWN
    if re.fullmatch(r"\d+(\.\d\d?)?|\d\d?\.\d\d?\.(\d\d|\d{4})|\d{4}\.\d\d?\.\d\d?", found[2]):
        return word  # Plain already, or else a date.
    from babel.numbers import NumberFormatError, parse_decimal

    digits = re.sub(r"^(?=\.)", "0", found[2])
    if is_english(code) and re.fullmatch(r"\d+\.\d+|\d\d?(,\d\d)+,\d{3}", digits):
        return found[1] + digits.replace(",", "")  # In India, 1,00,000.
    try:
        number = parse_decimal(digits, language_code(code), strict=True)
    except NumberFormatError:
        return UNKNOWN
    return f"{found[1]}{number:f}"


@cache
def _ordinal_endings(code: str) -> frozenset[str]:
    return frozenset(WORDINGS.get(language_code(code).partition("_")[0], Wording()).ordinals)
