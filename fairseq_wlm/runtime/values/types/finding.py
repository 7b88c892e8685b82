"""A rule-based recogniser of typed spans in running text, which needs no tags."""

import re
from collections.abc import Sequence
from datetime import datetime

from ....text.numbers.reading import word_at
from ....text.words import DEFAULT_LANGUAGE, join_words
from ...deadline import check_time
from . import parsing
from .figures import is_english, number_language, tokenize

# Figures that `parse` accepts, but that are too often something else.
_AMBIGUOUS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "number": r"(?!(?:19|20) \d\d$)\d+ \d\d|\d+ \d|\D*(?:half|quarter)|.* (?:of|an?)",
        "ordinal": r"\d+|.* 1",
        "money": r"and .*|.* and \d+",
        "date": r"(?:right )?now|mon|tues?|weds?|thu|fri|sat|sun|\d+/\d+|\d may",
        "time": r"(?:right )?now|[\d. ]+|\d+ (?:and|to|till|til|before|after) \d+|am .*|after .*",
        "duration": r"an? (?:seconds|sec|s|m|h|night)|.* [smh]|and .*|\d+:.*",
    }.items()
}
_DETERMINERS = {"the", "this", "that", "which", "any", "each", "every", "another", "no", "some"}
_AFTER_PRONOUN = {"", "that", "which", "with", "i", "you", "we", "is", "was", "please", "from"}
_AFTER_PRONOUN |= {"in", "on", "at", "to", "for", "and", "or", "instead", "too"}
_BEFORE_COUNT = {"to", "of", "for", "at", "by", "is", "number", "and", "or"}
_BEFORE_UNIT = {"a", "per", "one", "1", "every", "split"}  # Of `second`.
_AFTER_HOUR = {"", "today", "tomorrow", "tonight", "on", "next", "please"}
_BEFORE_HOUR = {"at", "until", "till"}
# Contexts that make a span part of a phrase that no grammar reads. `|` marks the span's edges.
_SCALED = r"couple(?: of)?|few|several|(?:thirds?|quarters?|half|fifths?|tenths?) of(?: an?)?"
_CHANGED_BY = {
    "number": rf"(?:{_SCALED}) \|",
    "money": rf"(?:{_SCALED}) \||\d \|\d{{3}}\b",
    "duration": rf"(?:{_SCALED}) \|",
    "date": r"(?:last|next|(?:days?|weeks?|fortnight) (?:on|from|after|before)) \|"
    r"|\| (?:after next|before last|week)\b",
    "time": r"(?:half|quarter) \|",
}


def find(
    kind: str, words: Sequence[str], now: datetime, language: str = DEFAULT_LANGUAGE
) -> list[tuple[int, int]]:
    """The start and end of each span of `words` that is plainly of one of `TYPES`, in order.

    Of two that overlap, the longer is kept.
    """
    parsing.check_kind(kind)
    tokens = [tokenize(word) if len(word) <= parsing.MOST_CHARACTERS else () for word in words]
    fits = [each and all(parsing.may_belong(kind, w, language) for w in each) for each in tokens]
    folded = [" ".join(each) for each in tokens]
    found = []
    for start in range(len(words)):
        check_time()
        for end in range(start + 1, min(start + parsing.MOST_WORDS, len(words)) + 1):
            text = join_words(words[start:end])
            if not fits[end - 1] or len(text) > parsing.MOST_CHARACTERS:
                break
            figures = parsing.figures_of(kind, sum(tokens[start:end], ()), language)
            value = parsing.value_of(kind, figures, now, language, parsing.is_spoken(text))
            if value is not None and _is_unambiguous(
                kind, figures, value, folded, start, end, language
            ):
                found.append((start, end))
            if re.search("[?!;]$", words[end - 1]):
                break
    spans: list[tuple[int, int]] = []
    taken: set[int] = set()
    for start, end in sorted(found, key=lambda span: span[0] - span[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            spans += [] if _is_fragment(kind, folded, start, end) else [(start, end)]
    return sorted(spans)


def _is_fragment(kind: str, words: Sequence[str], start: int, end: int) -> bool:
    """Whether the context changes the span's value, as `a few` does that of `hundred`."""
    before, inside = " ".join(words[max(start - 3, 0) : start]), " ".join(words[start:end])
    marked = f"{before} |{inside}| {' '.join(words[end : end + 2])}"
    return kind in _CHANGED_BY and bool(re.search(_CHANGED_BY[kind], marked))


def _is_unambiguous(
    kind: str,
    figures: str,
    value: parsing.Value,
    words: Sequence[str],
    start: int,
    end: int,
    code: str,
) -> bool:
    """Whether a span that parses is surely of its type, and has no needless words at its edges."""
    said = " ".join(words[start:end])
    before, after = word_at(words, start - 1), word_at(words, end)
    if parsing.without_function_words(kind, figures) != figures or re.match(r"a \d", said):
        return False
    if isinstance(value, dict) and not value["currency"] and not figures.endswith(" grand"):
        return False
    if kind == "time" and before in _BEFORE_HOUR and re.fullmatch(r"\d\d? \d\d", figures):
        return True  # `at seven thirty`
    if kind == "time" and before == "at" and figures.isdigit() and after in _AFTER_HOUR:
        return True
    if _AMBIGUOUS[kind].fullmatch(figures):
        return False
    if not is_english(code):
        language = number_language(code)
        return not language or said not in language.wording.articles
    if kind == "number" and said == "one":
        return not _is_pronoun(words, start)
    if kind == "ordinal" and said == "second":
        return before not in _BEFORE_UNIT and not before.isdigit()
    if kind == "date" and re.fullmatch(r"\d+th", figures):  # `on the third`, not `the third song`
        return before == "the" and after in _AFTER_PRONOUN
    return kind != "date" or not (figures.startswith("may ") and before in ("i", "you", "we"))


def _is_pronoun(words: Sequence[str], place: int) -> bool:
    """Whether the `one` at `place` is a pronoun, as in `that one` and `the blue one`."""
    before, after = word_at(words, place - 1), word_at(words, place + 1)
    if before in _BEFORE_COUNT:
        return False
    phrase = {word_at(words, place - back) for back in (2, 3)}
    is_described = not phrase.isdisjoint({*_DETERMINERS, "a", "an", "my", "your"})
    # A verb may come between: `for the party order one pizza`.
    is_close = word_at(words, place - 2) in _DETERMINERS
    return before in _DETERMINERS or is_close or (is_described and after in _AFTER_PRONOUN)
