"""The tokens of an utterance in its own language, with its written numbers as plain numerals."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .....text.words import UNKNOWN_LANGUAGE, Words
from ..days import MONTHS
from ..figures import written_numeral
from ..numerals import ORDINAL, UNKNOWN, is_numeral
from ..tokens import SIGN_NAMES, Gap, Token, merged, tokenize
from .notation import UNSPACED
from .phrasebook import Phrasebook

# A character of a script without spaces, or its punctuation, is a token of its own.
_ALONE = f"{UNSPACED}\u3001\u3002\uff01\uff0c\uff1f"
_PIECE = re.compile(
    rf"[{_ALONE}]|\d\d?(?=u\d\d\b)|(?<=\d)u(?=\d\d\b)|[^{_ALONE}'\u2019\u02bc\u200b]+"
)
# Wide signs become narrow ones, and marks of direction go.
_NARROW = str.maketrans("\uff1a\uff0e\uff05\uffe5\uff5e\u301c", ":.%¥--", "\u200e\u200f")
_DIGIT_OR_SIGN = re.compile(rf"[\d{''.join(SIGN_NAMES)}]")
_DAY_AND_MONTH = re.compile(r"([0-2]?\d|3[01])\.(0?[1-9]|1[0-2])")


def source_tokens(words: Sequence[str], book: Phrasebook) -> list[Token]:
    pieces = [(piece, place) for place, word in enumerate(words) for piece in _pieces(word, book)]
    tokens = tokenize([piece for piece, _ in pieces], book.code)
    if any(n != place for n, (_, place) in enumerate(pieces)):
        places = (pieces[each.start][1] for each in tokens)
        tokens = [Token(e.text, n, n + 1, e.gap) for e, n in zip(tokens, places, strict=True)]
    if not _DIGIT_OR_SIGN.search("".join(piece for piece, _ in pieces)):
        return tokens
    if book.has_ordinal_dot:
        tokens = _with_dotted_ordinals(tokens, words, book)
    return _with_trailing_signs(_with_numerals(tokens, book.code))


@lru_cache(maxsize=1 << 14)
def _pieces(word: str, book: Phrasebook) -> Words:
    """The word cut at apostrophes, and between the characters of a script without spaces."""
    return tuple(_PIECE.findall(word.translate(_NARROW).translate(book.characters)))


def _with_dotted_ordinals(
    tokens: Sequence[Token], words: Sequence[str], book: Phrasebook
) -> list[Token]:
    """The tokens with `5.` as an ordinal and `5.3.` as a date, where the dot ends no sentence."""
    result, texts = list(tokens), [token.text for token in tokens]
    for place, token in enumerate(tokens):
        if not (token.text[0].isdigit() and words[token.start].rstrip(",?!").endswith(".")):
            continue
        following = words[token.end] if token.end < len(words) else ""
        is_announced = texts[place - 1] in book.before_ordinal if place else not following
        has_month = not MONTHS.keys().isdisjoint(book.phrase_at(texts, place + 1)[0])
        if not (is_announced or has_month or following[:1].islower()):
            continue
        if re.fullmatch(r"\d{1,3}", token.text):
            result[place] = result[place]._replace(text=token.text + ORDINAL)
        elif _DAY_AND_MONTH.fullmatch(token.text):
            result[place] = result[place]._replace(text=token.text.replace(".", "/"))
        else:
            continue
        if place + 1 < len(result) and words[token.start].endswith("."):
            result[place + 1] = result[place + 1]._replace(gap=Gap.NONE)
    return result


def _with_numerals(tokens: Sequence[Token], code: str) -> list[Token]:
    """The tokens with `1.250,50` and `1 500` as plain numerals."""
    result: list[Token] = []
    may_go_on = False  # Whether the last token may be followed by a group of thousands.
    for token in tokens:
        text = _numeral(token.text, code) if token.text[-1:] != UNKNOWN else token.text
        if may_go_on and not token.gap and re.fullmatch(r"\d{3}([.,]\d\d?)?", token.text):
            group = token.text.replace(",", ".")
            result[-1] = merged([result[-1], token], result[-1].text + group)
            may_go_on = group.isdigit() and len(result[-1].text) <= 9
            continue
        result.append(token._replace(text=text))
        if text == UNKNOWN != token.text:  # Its digits still tell it from another number.
            result.append(token._replace(text=f"({token.text})", gap=Gap.NONE))
        may_go_on = bool(re.fullmatch(r"-?[1-9]\d{0,2}", text))
    return result


def _numeral(text: str, code: str) -> str:
    if code != UNKNOWN_LANGUAGE:
        return written_numeral(text, code)
    # `1,250` and `1.250` are each a thousand in some languages, and a fraction in others.
    if re.fullmatch(r"-?\d{1,3}[.,]\d{3}", text):
        return UNKNOWN
    if re.fullmatch(r"(0?\d|1[0-2])([-/.])(?!\1\2)(0?\d|1[0-2])\2\d+", text):
        return UNKNOWN  # Nor can we tell the day from the month.
    return written_numeral(text, "de" if re.search(r",\d\d?$", text) else "en")


def _with_trailing_signs(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with the sign of `20 €` as a word, so that no later number can take it."""
    result = list(tokens)
    for place, token in enumerate(tokens):
        if token.text in SIGN_NAMES:
            after = tokens[place + 1] if place + 1 < len(tokens) else None
            follows_number = place and not token.gap and is_numeral(tokens[place - 1].text)
            leads = after and not after.gap and after.text[0] in "-#0123456789"
            is_attached = after and tokens[place - 1].start < token.start == after.start
            if (follows_number and not is_attached) or (place and not leads):
                result[place] = token._replace(text=SIGN_NAMES[token.text])
    return result
