"""A confusion table of warped text: what a model answered, by the operation on each token.

An answer counts under the first of these that it equals: the token's target, its input, and
`<insert>`. Any other is `other`. So a model that repeats a KEEP or an untouched token has given the
target, and so has one that says `<insert>` for an INSERT.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from fairseq_wlm.text.warp import Ints, Operation

UNTOUCHED = "untouched"
ANSWERS = ("target", "input", "insert", "other")
_TARGET, _INPUT, _INSERT, _OTHER = range(len(ANSWERS))


class AnswerShares(TypedDict):
    """One row of the table, in percent of its `tokens`.

    A share is None if its answer is the target throughout the row, as the input is for KEEP.
    """

    tokens: int
    target: float
    input: float | None
    insert: float | None
    other: float


class AnswerCounts:
    """The table's counts, summed over batches."""

    def __init__(self, insert: int) -> None:
        self._insert = insert
        # By operation code: how many tokens got each of ANSWERS, and how many could have.
        self._given: dict[int, Ints] = defaultdict(lambda: np.zeros(len(ANSWERS), np.int64))
        self._possible: dict[int, Ints] = defaultdict(lambda: np.zeros(len(ANSWERS), np.int64))

    def add(self, *, operations: Ints, inputs: Ints, targets: Ints, answers: Ints) -> None:
        """Count some tokens, given as flat arrays. An untouched token's target is its input."""
        matches = [answers == targets, answers == inputs, answers == self._insert]
        columns = np.select(matches, [_TARGET, _INPUT, _INSERT], default=_OTHER)
        always = np.ones(len(answers), bool)
        possible = np.stack([always, inputs != targets, targets != self._insert, always], axis=1)
        for code in np.unique(operations).tolist():
            in_row = operations == code
            self._given[code] += np.bincount(columns[in_row], minlength=len(ANSWERS))
            self._possible[code] += possible[in_row].sum(axis=0)

    def table(self, names: Mapping[int, str]) -> dict[str, AnswerShares]:
        """A row for each operation that occurred, in the order of `names`, then the untouched."""
        rows = {**names, Operation.NONE.value: UNTOUCHED}
        return {name: self._shares(code) for code, name in rows.items() if code in self._given}

    @property
    def insert_recall(self) -> float | None:
        """The percentage of inserted tokens that the model called `<insert>`."""
        insertions = self._given.get(Operation.INSERT.value)
        return None if insertions is None else float(100 * insertions[_TARGET] / insertions.sum())

    @property
    def insert_precision(self) -> float | None:
        """INSERT's right answers, as a percentage of those and of every wrong `<insert>`.

        A right `<insert>` for a plugin's own kind of insertion counts neither way.
        """
        insertions = self._given.get(Operation.INSERT.value)
        if insertions is None:
            return None
        right = insertions[_TARGET]
        wrong = sum(row[_INSERT] for row in self._given.values())
        return float(100 * right / (right + wrong)) if right + wrong else None

    def _shares(self, code: int) -> AnswerShares:
        tokens = int(self._given[code].sum())
        target, input_, insert, other = (100 * self._given[code] / tokens).tolist()
        possible = self._possible[code]
        return AnswerShares(
            tokens=tokens,
            target=target,
            input=input_ if possible[_INPUT] else None,
            insert=insert if possible[_INSERT] else None,
            other=other,
        )
