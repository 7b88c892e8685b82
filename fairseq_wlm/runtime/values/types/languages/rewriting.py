r"""The rules that put translated words into the order and form of English.

A rule is a regular expression for whole figures, an arrow, and what takes their place. Rules apply
in order, each to every match. `<hour>` and the like stand for the patterns in `_CLASSES`.

    (<weekday>) next -> next \1          A group of whole figures keeps its words.
    half (<hour>) -> clock(\1-30)        An hour, with minutes to add or take away.
    (\d\d?) _month -> month(\1)          A month's name.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..days import MONTH_NAMES, WEEKDAY_NAMES
from ..numerals import NUMERAL
from ..tokens import Gap, Token
from .notation import FOREIGN

# A class may use those after it.
_CLASSES = {
    # The minutes before or after an hour, as a group.
    "minutes": r"(quarter|[12]?5|[12]0|(?<=at )[12]?\d|[1-5]?\d(?= minutes))(?: minutes)?",
    # In `8 Uhr 20 Euro` and `8 Uhr 2 Pizzen`, the second number is no minute.
    "minute": r"(?:[0-5]\d|[1-9](?! <word>))(?!\S)(?! (?:<counted>)(?!\S))",
    "counted": r"<currency>|<month>|seconds|hours?|days?|weeks?|months?|years?|nights?"
    "|things|times|%|°|_hours|_oclock",
    "length": r"(?:(?:<number>|a|half|quarters?|few)(?: of| and)? )+<unit>"
    r"(?: (?:and )?(?:<number> <unit>|(?:a )?half))*",
    "unit": "(?:second|minute|hour|day|night|week|month|year)s?",
    "span": "weekend|week|month|quarter|year|<weekday>|<month>",
    "currency": "euros?|dollars|pounds|quid|pesos|reais|yen|yuan|cents|centavos|swiss francs",
    "scale": "dozen|hundred|thousand|million|billion",
    "weekday": "|".join(WEEKDAY_NAMES),
    "month": "|".join(MONTH_NAMES),
    "part": "in the (?:morning|afternoon|evening)|at night|_midday|am|pm",
    "hour": r"[01]?\d|2[0-4]",
    "day": r"[0-2]?\d|3[01]",
    "clock": r"\d\d?:\d\d",
    "number": NUMERAL,
    "word": rf"{FOREIGN}\S*",
}
_MINUTES = {"": 0, "quarter": 15, "half": 30}
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")
_GROUP = re.compile(r"\\(\d)")


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    pieces: Sequence[str]  # Of its replacement.
    needs: frozenset[str]  # Words that any match has, by which most clauses skip the rule.


def parse_rules(table: str) -> list[Rule]:
    """The rules of a table. An indented line goes on from the last, and `#` begins a comment."""
    rules = []
    for line in re.sub(r"\n +", " ", table).splitlines():
        if line and not line.startswith("#"):
            pattern, _, replacement = line.partition(" ->")
            needs = _needed_words(pattern)
            for name, members in _CLASSES.items():
                pattern = pattern.replace(f"<{name}>", f"(?:{members})")
            compiled = re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")
            rules.append(Rule(compiled, replacement.split(), needs))
    return rules


def _needed_words(pattern: str) -> frozenset[str]:
    """The plain words of a pattern that are in no group or alternative."""
    while (outer := _INNERMOST_GROUP.sub("*", pattern)) != pattern:
        pattern = outer
    if "|" in pattern:
        return frozenset()
    return frozenset(re.findall(r"(?<!\S)[a-z_]+(?!\S)|(?<![^\s*?])_[a-z_]+(?![^\s*])", pattern))


def rewritten(figures: list[Token], rules: Sequence[Rule]) -> list[Token]:
    """The figures of one clause, after all the rules."""
    if all(each.text.startswith(FOREIGN) for each in figures):
        return figures
    gap, texts = figures[0].gap, [each.text for each in figures]
    text, words = " ".join(texts), set(texts)
    for rule in rules:
        if rule.needs <= words and rule.pattern.search(text):
            figures = _applied(rule, figures, text)
            texts = [each.text for each in figures]
            text, words = " ".join(texts), set(texts)
    gaps = (Gap.NONE if place else gap for place in range(len(figures)))
    return [
        e if e.gap is own else e._replace(gap=own) for e, own in zip(figures, gaps, strict=True)
    ]


def _applied(rule: Rule, figures: Sequence[Token], text: str) -> list[Token]:
    offsets = [0, *accumulate(len(each.text) + 1 for each in figures)]

    def places(start: int, end: int) -> range:
        """The figures that some characters lie in."""
        return range(bisect_right(offsets, start) - 1, bisect_left(offsets, end))

    result: list[Token] = []
    done = 0
    for found in rule.pattern.finditer(text):
        matched = places(*found.span())
        kept: dict[str, range] = {}
        for piece in filter(_GROUP.fullmatch, rule.pieces):
            said, group = (found[int(piece[1])] or "").split(), places(*found.span(int(piece[1])))
            if said and said == [figures[place].text for place in group]:
                kept[piece] = group
        # New figures stand for the words of those that they replace.
        replaced = [place for place in matched if not any(place in e for e in kept.values())]
        sources = [figures[place] for place in replaced or matched]
        start, end = min(each.start for each in sources), max(each.end for each in sources)
        is_spoken = any(each.is_spoken for each in sources)
        result += figures[done : matched.start]
        for piece in rule.pieces:
            if piece in kept:
                result += [figures[place] for place in kept[piece]]
            else:
                texts = _evaluated(found.expand(piece)).split()
                result += [Token(each, start, end, is_spoken=is_spoken) for each in texts]
        done = matched.stop
    return [*result, *figures[done:]]


def _evaluated(piece: str) -> str:
    function, _, argument = piece.removesuffix(")").partition("(")
    if function == "month" and argument:
        return MONTH_NAMES[int(argument) - 1]
    return _clock(argument) if function == "clock" else piece


def _clock(sum_of_times: str) -> str:
    """The time that a sum such as `8-half+5` or `8:00-10` comes to."""
    hour, *terms = re.split("(?=[-+])", sum_of_times.replace(":", "+"))
    minutes = 0
    for term in terms:
        size = int(term[1:]) if term[1:].isdigit() else _MINUTES[term[1:]]
        minutes += size if term[0] == "+" else -size
    if hour in ("noon", "midnight"):
        hours, minutes = divmod((720 * (hour == "noon") + minutes) % 1440, 60)
        return f"{hours % 12 or 12}:{minutes:02} {'am' if hours < 12 else 'pm'}"
    hours, minutes = divmod(60 * int(hour) + minutes, 60)
    if hours == 0 and hour == "1":  # Half an hour before one is 12:30, by day or by night.
        hours = 12
    return f"{23 if hours < 0 else hours}:{minutes:02}"
