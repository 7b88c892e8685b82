"""Draw legal warps at the configured rates, a whole batch at a time.

Drawing an operation per token and discarding the illegal ones would lower the rates. Instead, each
sentence first gets a count of each operation, rounded up or down at random so that the mean is
exact at any length. The operations are then placed where they are legal: drops, never side by
side; MASK, KEEP and RAND, on what is neither dropped nor just after a drop; and insertions, in
any gap but the one that a drop left. A plugin's rewrites are placed right after the drops, and its
insertions last.
"""

from dataclasses import dataclass

import numpy as np

from fairseq_wlm.text.warp import NO_ORIGIN, Ints, Mask, Operation, Warp
from fairseq_wlm.warping.extra import new_tokens, place_runs
from fairseq_wlm.warping.operations import Insertion, Rewrite, registered_operation
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.symbols import Symbols

_NEVER = np.iinfo(np.int64).max
NONE, MASK, KEEP, RAND, INSERT, DROP = (operation.value for operation in Operation)


@dataclass(frozen=True)
class _Counts:
    """How many operations each sentence gets."""

    drops: Ints  # [batch, 1]
    in_place: Ints  # [batch, 3]: MASK; MASK and KEEP; MASK, KEEP and RAND
    insertions: Ints  # [batch, 1]
    extra_insertions: Ints  # [batch, a column for each of the plugins' insertions]
    rewrites: Ints  # [batch, a column for each of the plugins' rewrites]


@dataclass(frozen=True)
class _Inserted:
    """The tokens that one operation inserts."""

    at: tuple[Ints, ...]  # The rows and columns of the original tokens that they go before.
    tokens: Ints
    operation: int


class Warper:
    """Warps pieces, or with `whole_words` whole words, in which case the rates count words.

    One position holds one label, so only a word of one piece can be dropped or rewritten whole.
    """

    def __init__(self, vocabulary: Symbols, rates: WarpRates, whole_words: bool = False) -> None:
        self.rates = rates
        self._pad, self._mask = vocabulary.pad, vocabulary.mask
        self._unwarped = vocabulary.unwarped_ids
        self._begins_word = vocabulary.word_beginnings() if whole_words else None
        self._replacements = self._insertions = vocabulary.ordinary_ids
        if self._begins_word is not None:
            self._insertions = self._insertions[self._begins_word[self._insertions]]

        extra = {registered_operation(name): each for name, each in rates.extra_shares.items()}
        used = {operation: share for operation, share in extra.items() if share}
        self._extra_insertions = {e: share for e, share in used.items() if isinstance(e, Insertion)}
        self._rewrites = {e: share for e, share in used.items() if isinstance(e, Rewrite)}
        self._widths = np.array([each.width for each in self._rewrites], np.int64)
        inserting = rates.insert_share + sum(self._extra_insertions.values())
        self._insertion_rate = rates.warp_rate * inserting
        rates.require_room(sum(each.width * share for each, share in self._rewrites.items()))

    def __call__(self, original: Ints, lengths: Ints, random: RowRandom) -> Warp:
        """Warp padded rows of `<s> ... </s>`; `lengths` counts those two symbols."""
        columns = np.arange(original.shape[1])
        is_text, starts, boundaries = self._units(original, lengths)
        is_one_piece = starts & np.roll(boundaries, -1, 1)
        units = starts.sum(axis=1, keepdims=True)
        counts = self._count(units, random)
        # If every token is needed, the last drop must put its label on </s>.
        needed = (
            counts.in_place[:, -1:] + 2 * counts.drops + counts.rewrites @ self._widths[:, None]
        )
        dropped = _place_drops(is_one_piece, counts.drops, needed > units, random)
        after_drop = np.roll(dropped, 1, 1)
        free, gaps = starts & ~dropped & ~after_drop, boundaries & ~after_drop

        rewritten = []
        for operation, count in zip(self._rewrites, counts.rewrites.T, strict=True):
            rows, run = place_runs(free & is_one_piece, operation.width, count, random)
            free[rows[:, None], run] = gaps[rows[:, None], run[:, 1:]] = False
            rewritten.append((operation, rows, run))

        operations = _place_in_place(free, counts.in_place, random)
        if self._begins_word is not None:
            word_start = np.maximum.accumulate(starts * columns, axis=1)
            operations = np.take_along_axis(operations, word_start, 1) * is_text
        operations[after_drop] = DROP
        (inserted,) = _choose(gaps, counts.insertions, random)

        changed = np.where(operations == MASK, self._mask, original)
        at = np.nonzero(operations == RAND)
        changed[at] = other_than(original[at], self._replacements, random.integers_at(*at))
        for operation, rows, run in rewritten:
            at, draws = (rows[:, None], run), random.integers_at(rows, run[:, 0])
            changed[at] = new_tokens(operation, original[at], draws, self._replacements)
            operations[at] = operation.value

        at = np.nonzero(inserted)
        drawn = self._insertions[random.integers_at(*at) % len(self._insertions)]
        insertions = [_Inserted(at=at, tokens=drawn, operation=INSERT)]
        for insertion, count in zip(self._extra_insertions, counts.extra_insertions.T, strict=True):
            # After an untouched token alone, since a copy of any other would give away a target.
            follows_untouched = np.roll(is_text & ~dropped & (operations == NONE), 1, 1)
            (chosen,) = _choose(gaps & ~inserted & follows_untouched, count[:, None], random)
            inserted |= chosen
            at = np.nonzero(chosen)
            previous, draws = original[at[0], at[1] - 1], random.integers_at(*at)
            drawn = new_tokens(insertion, previous, draws, self._insertions)
            insertions.append(_Inserted(at=at, tokens=drawn, operation=insertion.value))

        kept = (columns < lengths[:, None]) & ~dropped
        return self._lay_out(original, changed, operations, kept, inserted, insertions)

    def other_views(self, warp: Warp) -> dict[str, Warp]:
        """The same warp in other units, for a model that reads a text in more than one way.

        A subclass supplies them. The model gets each as a batch, in the argument of that name.
        """
        return {}

    def most_insertions(self, length: Ints) -> Ints:
        """An upper bound on the insertions in a warp of `length` tokens."""
        return np.ceil(length * self._insertion_rate).astype(np.int64)

    def longest_text(self, limit: int) -> int:
        """The most tokens that fit in `limit` positions with `<s>`, `</s>` and insertions."""
        lengths = np.arange(1, limit)
        return int((lengths + 2 + self.most_insertions(lengths) <= limit).sum())

    def reachable_drops(self, original: Ints, lengths: Ints) -> float:
        """The share of the configured drops that fit. It is below 1 only for whole words."""
        _, starts, boundaries = self._units(original, lengths)
        room = ((starts & np.roll(boundaries, -1, 1)).sum(axis=1) + 1) // 2
        wanted = starts.sum(axis=1) * self.rates.warp_rate * self.rates.drop_share
        return np.minimum(wanted, room).sum() / wanted.sum() if wanted.any() else 1.0

    def _units(self, original: Ints, lengths: Ints) -> tuple[Mask, Mask, Mask]:
        """Masks of the text, of each piece's or word's start, and of those starts plus `</s>`."""
        columns = np.arange(original.shape[1])
        is_text = (columns > 0) & (columns < lengths[:, None] - 1)
        for id_ in self._unwarped:  # Each ends a stretch of text, as `</s>` ends the row.
            is_text &= original != id_
        follows_text = np.roll(is_text, 1, 1)
        ends = follows_text & ~is_text & (original != self._pad)
        starts = is_text
        if self._begins_word is not None:
            starts = is_text & (self._begins_word[original] | ~follows_text)
        return is_text, starts, starts | ends

    def _count(self, units: Ints, random: RowRandom) -> _Counts:
        """Operation counts. Cumulative rates are rounded with one offset, so the total fits."""
        shares = [self.rates.shares[name] for name in ("drop", "mask", "keep", "rand", "insert")]
        shares += [*self._extra_insertions.values(), *self._rewrites.values()]
        running = np.cumsum(shares) * self.rates.warp_rate
        totals = (units * running + random.uniform()).astype(np.int64)
        drops, last_insertion = totals[:, :1], 4 + len(self._extra_insertions)
        most = np.ceil(units * self._insertion_rate).astype(np.int64)
        insertions = np.minimum(totals[:, 4 : last_insertion + 1] - totals[:, 3:4], most)
        return _Counts(
            drops=drops,
            in_place=totals[:, 1:4] - drops,
            insertions=insertions[:, :1],
            extra_insertions=np.diff(insertions),
            rewrites=np.diff(totals[:, last_insertion:]),
        )

    def _lay_out(
        self,
        original: Ints,
        changed: Ints,
        operations: Ints,
        kept: Mask,
        inserted: Mask,
        insertions: list[_Inserted],
    ) -> Warp:
        """Lay out the kept tokens, with a new token before each one marked `inserted`."""
        ends = np.cumsum(kept.view(np.int8) + inserted.view(np.int8), axis=1, dtype=np.int64)
        lengths = ends[:, -1]
        shape = (len(original), lengths.max())
        warp = Warp(
            original,
            tokens=np.full(shape, self._pad, np.int64),
            operations=np.full(shape, NONE, np.int64),
            origins=np.full(shape, NO_ORIGIN, np.int64),
            lengths=lengths,
        )

        rows, columns = np.nonzero(kept)
        new = (rows, ends[kept] - 1)
        warp.tokens[new] = changed[kept]
        warp.operations[new] = operations[kept]
        warp.origins[new] = columns

        for each in insertions:
            new = (each.at[0], ends[each.at] - 1 - kept[each.at])
            warp.tokens[new] = each.tokens
            warp.operations[new] = each.operation
        return warp


def _choose(candidates: Mask, counts: Ints, random: RowRandom, first: Mask | None = None) -> Mask:
    """Shuffle each row's candidates and mark the leading `counts[row, k]`: [k, batch, length]."""
    keys = random.integers(candidates.shape[1])
    keys[~candidates] = _NEVER
    if first is not None:
        keys[first] = -1
    ranked = np.sort(keys, axis=1)
    # <s> is never a candidate, so each row ends in _NEVER: too large a count takes all the others.
    limits = np.take_along_axis(ranked, np.minimum(counts, ranked.shape[1] - 1), axis=1)
    return keys < limits.T[:, :, None]


def _place_drops(droppable: Mask, drops: Ints, use_last: Mask, random: RowRandom) -> Mask:
    """Choose d of n candidates, no two adjacent: take d of n - d + 1 and shift the k-th by k."""
    available = droppable.sum(axis=1, keepdims=True)
    drops = np.minimum(drops, (available + 1) // 2)
    columns = np.arange(droppable.shape[1])
    last = available - drops
    first = use_last & (columns == last) & (drops > 0)
    (chosen,) = _choose((columns <= last) & (drops > 0), drops, random, first)

    rows, slots = np.nonzero(chosen)
    shifts = np.arange(len(rows)) - (np.cumsum(drops) - drops[:, 0])[rows]
    earlier_rows = (np.cumsum(available) - available[:, 0])[rows]
    dropped = np.zeros(droppable.shape, bool)
    dropped.flat[np.flatnonzero(droppable)[earlier_rows + slots + shifts]] = True
    return dropped


def _place_in_place(free: Mask, counts: Ints, random: RowRandom) -> Ints:
    operations = np.full(free.shape, NONE, np.int64)
    masked, masked_or_kept, selected = _choose(free, counts, random)
    operations[selected] = RAND
    operations[masked_or_kept] = KEEP
    operations[masked] = MASK
    return operations


def other_than(tokens: Ints, pool: Ints, draws: Ints) -> Ints:
    """Draw from `pool` a different token for each of `tokens`, so that a RAND is never a KEEP."""
    drawn = pool[draws % max(len(pool) - 1, 1)]
    return np.where(drawn == tokens, pool[-1], drawn)
