"""Noisy texts, with what a corrector should do at each of their pieces."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import torch

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset, net_input
from fairseq_wlm.data.blocks import Blocks
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.runtime.correction.labels import (
    Pieces,
    label_errors,
    only_substitutions,
    suggestions,
)
from fairseq_wlm.text.alignment import align
from fairseq_wlm.text.batching import sentences
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.vocabulary import EOS
from fairseq_wlm.text.warp import Ints, Operation
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

# Shares of the training examples.
_ALONE = 0.25  # Without their other hypotheses, so that the model also serves for one.
_REORDERED = 0.4  # With another hypothesis in the place of the best.
_HALF_DONE = 0.15  # As a later round would find them.
_HALF_DONE_IF_SHORT = 0.5  # A gap takes a round for each piece.


@dataclass(frozen=True)
class Example:
    correct: Pieces
    noisy: Pieces
    hypotheses: Sequence[Pieces]  # The first is what `noisy` was before any round.
    transcript: Transcript | None = None  # The text as written, in a dataset of real pairs alone.


class RealPairs:
    def __init__(self, correct: TokenLines, noisy: TokenLines, texts: Sequence[Transcript]) -> None:
        self.texts = texts
        self._correct, self._noisy = correct, noisy
        self._firsts = np.cumsum([0, *(len(pair.hypotheses) for pair in texts)])
        longest = np.maximum.reduceat(noisy.lengths, self._firsts[:-1])
        self.lengths = np.maximum(correct.lengths, longest)
        self.uneven = int((correct.lengths != noisy.lengths[self._firsts[:-1]]).sum())

    def examples(self, indices: Ints, random: RowRandom) -> list[Example]:
        lists = (self._noisy.rows(np.arange(*self._firsts[n : n + 2])) for n in indices)
        return [
            Example(correct, hypotheses[0], hypotheses)
            for correct, hypotheses in zip(self._correct.rows(indices), lists, strict=True)
        ]


class SyntheticPairs:
    def __init__(self, lines: TokenLines, blocks: Blocks, warper: Warper) -> None:
        self._lines, self._blocks, self._warper = lines, blocks, warper
        self.lengths = blocks.lengths + warper.most_insertions(blocks.lengths)

    def examples(self, indices: Ints, random: RowRandom) -> list[Example]:
        lengths = self._blocks.lengths[indices]
        correct = self._lines.spans(self._blocks.starts[indices], lengths)
        warp = self._warper(sentences(correct), lengths + 2, random)
        noisy = (row[1 : n - 1] for row, n in zip(warp.tokens.tolist(), warp.lengths, strict=True))
        return [Example(text, each, [each]) for text, each in zip(correct, noisy, strict=True)]


class CorrectionDataset(BatchDataset):
    """The pairs of several sources, joined. `clean_share` is None outside training."""

    def __init__(
        self,
        sources: Sequence[RealPairs | SyntheticPairs],
        substitutes_only: bool,
        clean_share: float | None,
        seed: int,
    ) -> None:
        super().__init__(np.concatenate([source.lengths for source in sources]) + 2, seed)
        self._sources = sources
        self._starts = np.cumsum([0, *(len(source.lengths) for source in sources)])
        self._substitutes_only = substitutes_only
        self._clean_share = clean_share

    def examples(self, indices: Ints) -> list[Example]:
        found: dict[int, Example] = {}
        for source, start, end in zip(self._sources, self._starts, self._starts[1:], strict=False):
            if len(own := indices[(start <= indices) & (indices < end)]):
                examples = source.examples(own - start, RowRandom(self.seed, self.epoch, own))
                found.update(zip(own, examples, strict=True))
        first, *later = self._sources
        if isinstance(first, RealPairs) and not later:
            found = {n: replace(each, transcript=first.texts[n]) for n, each in found.items()}
        if self._clean_share is None:
            return [found[index] for index in indices]
        generators = RowRandom(self.seed, -self.epoch, indices).generators()
        return [
            self._vary(found[index], self.sizes[index] - 2, rng)
            for index, rng in zip(indices, generators, strict=True)
        ]

    @property
    def batch_format(self) -> object:
        return self._substitutes_only

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        compare = only_substitutions if self._substitutes_only else align
        labels = label_errors([compare(each.correct, each.noisy) for each in examples])
        if self._substitutes_only:
            has_target, evidence = labels.tokens > EOS, {}
        else:
            has_target = np.isin(labels.operations, (Operation.RAND, Operation.DROP))
            suggested = suggestions([e.noisy for e in examples], [e.hypotheses for e in examples])
            evidence = {"suggestions": torch.from_numpy(np.stack(suggested, axis=2))}
        return {
            "id": torch.from_numpy(indices),
            "nsentences": len(examples),
            "ntokens": sum(len(each.noisy) + 2 for each in examples),
            "net_input": {
                **net_input(labels.tokens, has_target),
                **evidence,
                "operations": torch.from_numpy(labels.operations),
                "targets": torch.from_numpy(labels.targets[has_target]),
            },
            # Validation corrects these as `wlm correct` would.
            "gold": [each.transcript or each for each in examples],
        }

    def _vary(self, example: Example, room: int, rng: random.Random) -> Example:
        correct, hypotheses = example.correct, list(example.hypotheses)
        if len(hypotheses) > 1 and rng.random() < _REORDERED:
            hypotheses.insert(0, hypotheses.pop(rng.randrange(1, len(hypotheses))))
        if rng.random() < _ALONE:
            del hypotheses[1:]
        if rng.random() < (self._clean_share or 0):
            hypotheses[0] = correct
        noisy = hypotheses[0]
        chance = _HALF_DONE_IF_SHORT if len(noisy) < len(correct) else _HALF_DONE
        if not self._substitutes_only and rng.random() < chance:
            half_done = _half_done(correct, noisy, rng)
            noisy = half_done if len(half_done) <= room else noisy
        return replace(example, noisy=noisy, hypotheses=hypotheses)


def _half_done(correct: Pieces, noisy: Pieces, rng: random.Random) -> list[int]:
    """A partly corrected text, like those that the later rounds of decoding are given."""
    pieces = []
    for operation, run in groupby(align(correct, noisy).steps(), lambda step: step.operation):
        steps = list(run)
        if operation is Operation.DROP:
            pieces += [step.said for step in steps[rng.randint(0, len(steps)) :]]
        else:
            pieces += [step.said if rng.random() < 0.85 else step.heard for step in steps]
    return [piece for piece in pieces if piece is not None]
