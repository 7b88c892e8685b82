"""Rescore n-best lists by the recogniser's score, a language model's, and their length."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.transcripts import announced, read_transcripts
from fairseq_wlm.inference.scoring import Scorer
from fairseq_wlm.metrics.word_errors import word_errors
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.text.words import scored_words, tidy

logger = logging.getLogger(__name__)

# Recognisers' scores come on any scale, so the model's weight is sought over a wide range.
_MODEL_WEIGHTS = 10 ** np.linspace(-4, 3, 43)
_MANY_UNKNOWN = 0.2
_NATS_PER_WORD = sorted(np.linspace(-4, 8, 25), key=abs)


class Weights(NamedTuple):
    """The weights of the model's log-probability and of each word. The recogniser's is 1."""

    model: float
    length: float


@dataclass(frozen=True)
class ScoredLists:
    records: Sequence[Transcript]
    features: NDArray[
        np.float64
    ]  # [lists, hypotheses, 3]. Where a list is short, the recogniser's is -inf.
    errors: Ints | None  # [lists, hypotheses], if there are references.
    has_scores: bool

    @classmethod
    def read(cls, path: Path, scorer: Scorer, read_as: ReadAs = AS_DETECTED) -> "ScoredLists":
        records = announced(read_transcripts(path, read_as=read_as)).transcripts
        if not records:
            raise WlmError(f"{path} has no n-best lists. Check that it is the right file.")
        given = scores = _recogniser_scores(path, records)
        if scores is None:
            logger.warning("%s has no scores, so each hypothesis has minus its rank.", path)
            scores = [[-rank for rank in range(len(each.hypotheses))] for each in records]
        texts = list(dict.fromkeys(tidy(text) for each in records for text in each.hypotheses))
        scored = scorer.score(texts)
        if sum(each.unknown for each in scored) > _MANY_UNKNOWN * sum(e.tokens for e in scored):
            logger.warning("the model lacks many words of %s. Check its case and marks.", path)
        nats = {text: each.nats for text, each in zip(texts, scored, strict=True)}
        shape = len(records), max(map(len, scores))
        features, errors = np.full((*shape, 3), [-np.inf, 0, 0]), np.zeros(shape, np.int64)
        for row, record in enumerate(records):
            for rank, text in enumerate(record.hypotheses):
                features[row, rank] = scores[row][rank], -nats[tidy(text)], len(scored_words(text))
                errors[row, rank] = word_errors(record.reference or "", text)
        lacking = [n for n, record in enumerate(records, 1) if record.reference is None]
        if 0 < len(lacking) < len(records):
            raise WlmError(
                f"{path}, record {lacking[0]}: no reference. Give all or none of them one."
            )
        return cls(records, features, None if lacking else errors, given is not None)

    def choose(self, weights: Weights) -> Ints:
        """The rank of each list's best hypothesis. A tie goes to the earlier."""
        return (self.features[..., 0] + self.features[..., 1:] @ weights).argmax(axis=1)

    def wer(self, chosen: Ints) -> float | None:
        words = sum(len(scored_words(record.reference or "")) for record in self.records)
        return 100 * self._errors_of(chosen) / words if words else None

    def best(self) -> Ints:
        assert self.errors is not None
        return np.where(np.isfinite(self.features[..., 0]), self.errors, np.inf).argmin(axis=1)

    def tune(self) -> Weights:
        """The weights with the fewest errors. A tie goes to the smaller."""
        if self.errors is None:
            raise WlmError('the lists to tune on have no references. Give each a "reference".')
        grid = (Weights(float(w), float(w * n)) for w, n in product(_MODEL_WEIGHTS, _NATS_PER_WORD))
        return min((Weights(0, 0), *grid), key=lambda each: self._errors_of(self.choose(each)))

    def _errors_of(self, chosen: Ints) -> int:
        assert self.errors is not None
        return int(np.take_along_axis(self.errors, chosen[:, None], 1).sum())


def _recogniser_scores(path: Path, records: Sequence[Transcript]) -> list[list[float]] | None:
    """The recogniser's score for each hypothesis of each list; None if the file has no scores."""
    listed = [each.scores if isinstance(each.scores, list) else [each.scores] for each in records]
    if all(score is None for scores in listed for score in scores):
        return None
    for number, (record, scores) in enumerate(zip(records, listed, strict=True), 1):
        are_numbers = all(isinstance(each, int | float) and math.isfinite(each) for each in scores)
        if record.hypotheses == ("",) and not scores:
            scores.append(0)
        elif not are_numbers or len(scores) != len(record.hypotheses):
            problem = f"record {number} lacks a score for some hypothesis. Give each a number."
            raise LineError(path, record.line, problem)
    return listed
