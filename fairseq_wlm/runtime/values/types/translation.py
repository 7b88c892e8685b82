"""The translation of an utterance into English figures, so that the grammars are written once.

    words      weck  mich   übermorgen          um  halb   acht   auf
    looked up  wake  also   day after tomorrow  at  half   8      also
    rewritten  wake  also   day after tomorrow  at  7:30          also

Only what bears on a value is translated. Any other word gets a capital X before it, which no
English rule matches, and keeps its ending, by which a plural may be told.
"""

import re
from collections.abc import Sequence

from ....text.words import Words
from .languages import Phrasebook, phrasebook_of, rewritten, source_tokens
from .languages.notation import FOREIGN, ONE, SHORT
from .numerals import fold_numerals, is_numeric
from .tokens import SIGN, Gap, Token

_IS_SYMBOL = re.compile(rf"{SIGN}|[-%°¢½¼¾⅓⅔]").fullmatch
_MOST_FOREIGN = 2  # In a row.


def translate(words: Sequence[str], language: str) -> list[Token]:
    """The English figures of some words. Each has the places of the words that it stands for."""
    book = phrasebook_of(language)
    figures: list[Token] = []
    for clause in _clauses(source_tokens(words, book)):
        figures += rewritten(_looked_up(clause, book), book.rules)
    return fold_numerals(figures)


def _clauses(tokens: Sequence[Token]) -> list[list[Token]]:
    """The runs of tokens between punctuation marks."""
    clauses: list[list[Token]] = []
    for token in tokens:
        if token.gap or not clauses:
            clauses.append([])
        clauses[-1].append(token)
    return clauses


def _is_stray_abbreviation(english: Sequence[str], texts: Sequence[str], place: int) -> bool:
    """Whether a month's short name has no day before it, so that `sept` and `dez` are numbers."""
    return SHORT in english and not any(e[0].isdigit() for e in texts[max(place - 2, 0) : place])


def _looked_up(tokens: Sequence[Token], book: Phrasebook) -> list[Token]:
    """The tokens in English, taking the longest phrase or number at each place."""
    texts = [token.text for token in tokens]
    figures: list[Token] = []
    place = foreign_run = 0
    while place < len(tokens):
        english, end, is_spoken = _entry_at(texts, place, book)
        is_foreign = end == place
        if is_foreign:
            english, end = (FOREIGN + texts[place],), place + 1
        # Only the ends of a run of foreign words can touch a value, and the rest would cost time.
        foreign_run = foreign_run + 1 if is_foreign else 0
        if foreign_run > _MOST_FOREIGN and not any(map(str.isnumeric, figures[-1].text)):
            figures.pop()
        for text in english:
            gap = Gap.NONE if figures else tokens[0].gap
            figures.append(
                Token(text, tokens[place].start, tokens[end - 1].end, gap, is_spoken or text == ONE)
            )
        place = end
    return figures


def _entry_at(texts: Sequence[str], place: int, book: Phrasebook) -> tuple[Words, int, bool]:
    """The English at a place, its end, and whether it is a number in words."""
    english, end = book.phrase_at(texts, place)
    number = book.read_number(texts, place)
    # A phrase wins a tie, since `segunda` may be Monday and `un` an article.
    if number and number.end > end - _is_stray_abbreviation(english, texts, place):
        return tuple(number.figure.split()), number.end, True
    text = texts[place]
    if end == place and not text.isalpha() and (is_numeric(text) or _IS_SYMBOL(text)):
        return (text,), place + 1, False
    return english, end, False
