"""Warp plain words with the training code, for `wlm warp`."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from fairseq_wlm.text.vocabulary import BOS, EOS, LEADING_SYMBOLS, Vocabulary
from fairseq_wlm.text.warp import shift_labels
from fairseq_wlm.text.words import is_unspaced
from fairseq_wlm.warping.operations import all_operations
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

# With no model there is no vocabulary, so random words come from these and from the line itself.
# A line in a script without spaces draws on its own characters alone.
_RANDOM_WORDS = (
    *("tablet", "place", "river", "seven", "green", "window", "under", "music", "often", "carry"),
    *("garden", "early", "paper", "north", "listen", "because", "silver", "train", "warm", "with"),
)


class WordWarp(TypedDict):
    """A warped sentence, `<s>` to `</s>`. `</s>` has a target if the last word is dropped."""

    input: list[str]
    operations: list[str | None]
    targets: list[str | None]


def warp_words(words: Sequence[str], rates: WarpRates, seed: int, index: int) -> WordWarp:
    others = () if is_unspaced(words) and len({*words}) > 1 else _RANDOM_WORDS
    vocabulary = Vocabulary(list(dict.fromkeys([*words, *others])))
    original = np.array([[BOS, *(ids[0] for ids in vocabulary.encode_words(words)), EOS]])
    random = RowRandom(seed, epoch=1, indices=np.array([index]))
    warp = Warper(vocabulary, rates)(original, np.array([len(words) + 2]), random)

    _, operations, origins = warp.labelled()
    targets = iter(shift_labels(original, operations, origins, vocabulary.insert))
    operation_names = {each.value: each.name for each in all_operations()}
    names = [*LEADING_SYMBOLS, *vocabulary.entries, *vocabulary.symbols[vocabulary.mask :]]
    return WordWarp(
        input=[names[token] for token in warp.tokens[0]],
        operations=[operation_names.get(each) for each in warp.operations[0]],
        targets=[names[next(targets)] if each else None for each in warp.operations[0]],
    )
