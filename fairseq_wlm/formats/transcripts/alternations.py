"""sclite's markup in trn and STM: `{ going to / gonna }`, `{ the / @ }` and the optional `(uh)`.

A reference with such markup is a network of words. The path through it that aligns best with the
hypothesis is taken for what was said, as `sclite -D` takes it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fairseq_wlm.errors import LineError
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import comparable

Key = Callable[[str], str]  # The form in which a word will be scored.

MOST_CELLS = 2000**2
_NOTHING = "@"
_OPTIONAL = re.compile(r"\((\S+)\)")
_MARKUP = re.compile(r"[{}]|(?<!\S)\(\S+\)(?!\S)")
# sclite's costs, in its single precision, whose rounding settles some ties.
_NONE, _EMPTY, _OPTIONAL_GAP, _GAP, _SUBSTITUTION = map(np.float32, (0, 0.001, 2, 3, 4))
_Step = tuple[np.float32, int, int]  # The cost so far, and the arc and column that it comes from.


class _Arc(NamedTuple):
    word: str  # Empty for `@`.
    is_optional: bool
    before: tuple[int, ...]  # The arcs that lead to this one.

    @property
    def gap_cost(self) -> np.float32:
        return _OPTIONAL_GAP if self.is_optional else _GAP if self.word else _EMPTY


def first_path(path: Path, transcript: Transcript) -> Transcript:
    """The transcript with the first of each alternation, for where there is no hypothesis."""
    if not _MARKUP.search(transcript.best_hypothesis):
        return transcript
    arcs, (place, *_) = _network(path, transcript.line, transcript.best_hypothesis)
    words = []
    while place:
        words.append(arcs[place].word)
        place = arcs[place].before[0]
    return replace(transcript, hypotheses=(" ".join(filter(None, reversed(words))),))


def best_path(path: Path, pair: Transcript, key: Key) -> Transcript:
    """The pair without markup. Optional words that the other side lacks go, and are counted."""
    if not _MARKUP.search(f"{pair.reference_text} {pair.best_hypothesis}"):
        return pair
    arcs, last = _network(path, pair.line, pair.reference_text)
    heard = list(map(_arc_of, pair.best_hypothesis.split()))
    if len(arcs) * len(heard) > MOST_CELLS:
        problem = "too long for alternations: the limit is 2,000 words a side. Split the utterance."
        raise LineError(path, pair.line, problem)
    table = _cheapest_steps(arcs, heard, key)
    place, column = min(last, key=lambda arc: table[arc][-1][0]), len(heard)
    said_words, heard_words, forgiven = [], [], 0
    while place or column:
        _, from_place, from_column = table[place][column]
        said = arcs[place] if from_place != place else None
        word = heard[column - 1] if from_column != column else None
        if not (said and word) and (only := said or word) and only.is_optional:
            forgiven += 1
        else:
            said_words += [said.word] if said and said.word else []
            heard_words += [word.word] if word else []
        place, column = from_place, from_column
    reference, best = (" ".join(reversed(words)) for words in (said_words, heard_words))
    hypotheses = (
        best if _MARKUP.search(pair.best_hypothesis) else pair.best_hypothesis,
        *pair.hypotheses[1:],
    )
    return replace(pair, hypotheses=hypotheses, reference=reference, forgiven=forgiven)


def _cheapest_steps(arcs: Sequence[_Arc], heard: Sequence[_Arc], key: Key) -> list[list[_Step]]:
    """The cheapest step into each arc, with each number of words heard."""
    keys = [comparable(key(each.word)) for each in heard]
    table = [[(_NONE, 0, 0)]]
    for column, word in enumerate(heard):
        table[0].append((table[0][-1][0] + word.gap_cost, 0, column))
    for place, arc in enumerate(arcs[1:], 1):
        row: list[_Step] = []
        said = comparable(key(arc.word))
        for column in range(len(heard) + 1):
            steps = []  # In sclite's order of preference, since `min` takes the first of equals.
            if column:
                cost = _NONE if said == keys[column - 1] else _SUBSTITUTION
                before = arc.before if arc.word else ()
                steps += [(table[b][column - 1][0] + cost, b, column - 1) for b in before]
                steps.append((row[-1][0] + heard[column - 1].gap_cost, place, column - 1))
            steps += [(table[b][column][0] + arc.gap_cost, b, column) for b in arc.before]
            row.append(min(steps, key=lambda step: step[0]))
        table.append(row)
    return table


def _network(path: Path, line: int, text: str) -> tuple[list[_Arc], tuple[int, ...]]:
    """The arcs, each after those that lead to it, and the last ones. Arc 0 is the start."""
    arcs, last = [_Arc("", False, ())], tuple[int, ...]((0,))
    opened: list[tuple[tuple[int, ...], list[int]]] = []  # The arcs before and ending each.
    tokens = re.findall(r"[{}]|[^\s{}]+", text)[::-1]
    while tokens:
        token = tokens.pop()
        if opened and "/" in token != "/":
            tokens += filter(None, reversed(re.split("(/)", token)))
        elif token == "{":
            opened.append((last, []))
        elif opened and token in ("/", "}"):
            before, ends = opened[-1]
            ends += last
            last = before if token == "/" else tuple(dict.fromkeys(opened.pop()[1]))
        elif token == "}":
            raise LineError(path, line, "a } closes no alternation. Write { one / other }.")
        else:
            is_nothing = opened and token == _NOTHING
            arcs.append(_arc_of("" if is_nothing else token, last))
            last = (len(arcs) - 1,)
    if opened:
        raise LineError(path, line, "an alternation has no }. Write { one / other }.")
    return arcs, last


def _arc_of(token: str, before: tuple[int, ...] = ()) -> _Arc:
    optional = _OPTIONAL.fullmatch(token)
    return _Arc(optional[1] if optional else token, bool(optional), before)
