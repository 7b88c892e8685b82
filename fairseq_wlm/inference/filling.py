"""Predict masked pieces and detect inserted words, for `wlm fill`."""

import re
from dataclasses import dataclass
from typing import TypedDict

from torch import Tensor

from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import composed

# BERT's users know the symbol as [MASK].
_PART = re.compile(r"(?P<mask><mask>|\[MASK\])|(?:(?!<mask>|\[MASK\])\S)+")


class Candidate(TypedDict):
    piece: str
    probability: float


class FilledMask(TypedDict):
    start: int
    end: int
    candidates: list[Candidate]


class Insertion(TypedDict):
    word: str
    start: int
    end: int
    probability: float


class Filling(TypedDict):
    text: str
    masks: list[FilledMask]
    insertions: list[Insertion]


@dataclass(frozen=True)
class MaskOrWord:
    """A mask, or text up to the next mask or space."""

    match: re.Match[str]
    ids: list[int]


def cut_around_masks(text: str, vocabulary: Vocabulary) -> list[MaskOrWord]:
    vocabulary.require_pieces(text)
    parts: list[MaskOrWord] = []
    for match in _PART.finditer(text):
        if match["mask"]:
            ids = [vocabulary.mask]
        elif parts and parts[-1].match.end() == match.start():
            ids = vocabulary.encode_word(composed(match[0]), "joined")
        else:
            ids = vocabulary.encode_word(composed(match[0]), "later" if parts else "first")
        parts.append(MaskOrWord(match, ids))
    return parts


def describe_filling(
    text: str, parts: list[MaskOrWord], probabilities: Tensor, vocabulary: Vocabulary, top: int
) -> Filling:
    """The result, from `probabilities` [pieces, symbols]. An insertion needs P(<insert>) > 0.5."""
    filling = Filling(text=text, masks=[], insertions=[])
    ordinary = vocabulary.ordinary_ids
    for part, rows in zip(
        parts, probabilities.split([len(part.ids) for part in parts]), strict=True
    ):
        start, end = part.match.span()
        if part.match["mask"]:
            best = rows[0, ordinary].topk(min(top, len(ordinary)))
            candidates = [
                Candidate(piece=vocabulary.readable(ordinary[index]), probability=probability)
                for probability, index in zip(
                    best.values.tolist(), best.indices.tolist(), strict=True
                )
            ]
            filling["masks"].append(FilledMask(start=start, end=end, candidates=candidates))
        elif (inserted := rows[:, vocabulary.insert].mean().item()) > 0.5:
            word = Insertion(word=part.match[0], start=start, end=end, probability=inserted)
            filling["insertions"].append(word)
    return filling
