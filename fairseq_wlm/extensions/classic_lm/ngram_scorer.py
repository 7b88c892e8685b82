"""Score text with an n-gram model, which `fairseq_wlm.load` reads from an ARPA file."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairseq_wlm.extensions.classic_lm.arpa import is_arpa, read_arpa
from fairseq_wlm.inference.loading import register_file_loader
from fairseq_wlm.inference.scoring import LineScore, Scorer
from fairseq_wlm.text.ngram import START, SYMBOLS, UNKNOWN, NgramModel, as_stream


class NgramScorer(Scorer):
    def __init__(self, model: NgramModel) -> None:
        self.model = model

    def score(self, lines: Sequence[str]) -> list[LineScore]:
        sentences = [line.split() for line in lines]
        encoded = list(map(self.model.encode, sentences))
        stream = as_stream(encoded)
        starts = np.flatnonzero(stream == START)
        totals = np.add.reduceat(self.model.log_probabilities(stream), starts)
        return [
            LineScore(
                -math.log(10) * float(total),
                len(ids) + 1,
                ids.count(UNKNOWN) - words.count(SYMBOLS[UNKNOWN]),
            )
            for total, ids, words in zip(totals, encoded, sentences, strict=True)
        ]


@register_file_loader
def load_arpa(path: Path) -> NgramScorer | None:
    return NgramScorer(read_arpa(path)) if is_arpa(path) else None
