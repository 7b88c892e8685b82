from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.extensions.ambert.phrases import Segmenter, mine_phrases
from fairseq_wlm.extensions.ambert.warper import GrainedWarper
from fairseq_wlm.text.batching import sentences
from fairseq_wlm.text.vocabulary import PAD, Vocabulary
from fairseq_wlm.text.warp import Operation, shift_labels
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom

A, B, C, D, COMMA = range(4, 9)
VOCABULARY = Vocabulary(list("abcd,"), phrases=[(A, B), (A, B, C, D), (C, C)])
PIECES = dict(enumerate(VOCABULARY.phrases, len(VOCABULARY)))
LINES = st.lists(st.lists(st.integers(A, COMMA), max_size=30), min_size=1, max_size=8)


@given(LINES)
def test_mining_finds_what_counting_every_run_does(lines):
    runs = (
        line[n : n + size]
        for line in lines
        for size in range(1, 5)
        for n in range(len(line) - size + 1)
    )
    counts = Counter(tuple(run) for run in runs if COMMA not in run)
    kept = [
        run for run, n in counts.items() if len(run) > 1 and n >= max(3, 0.1 * counts[run[:-1]])
    ]
    assert mine_phrases(lines, VOCABULARY, 5) == sorted(kept, key=lambda r: (-counts[r], r))[:5]


def test_the_longest_phrase_wins_and_the_rest_keep_their_pieces():
    grains = Segmenter(VOCABULARY)(sentences([[A, B, C, D, A, B, C], [D]]))
    assert grains.tokens.tolist() == [[0, 12, 11, C, 2], [0, D, 2, PAD, PAD]]
    assert grains.covering[0].tolist() == [0, 1, 1, 1, 1, 2, 2, 3, 4]


@given(LINES, st.integers(0, 99))
def test_both_grains_get_the_same_warp(lines, seed):
    original, lengths = sentences(lines), np.array([len(line) + 2 for line in lines])
    warper = GrainedWarper(VOCABULARY, WarpRates(0.5, 0.2, 0.2, 0.2, 0.2, 0.2))
    warp = warper(original, lengths, RowRandom(seed, 1, np.arange(len(lines))))
    assert (warp.lengths <= lengths + warper.most_insertions(lengths - 2)).all()

    def labelled(grain):
        mask, operations, origins = grain.labelled()
        targets = grain.tokens.copy()
        targets[mask] = shift_labels(grain.original, operations, origins, VOCABULARY.insert)
        rows = np.stack([grain.tokens, grain.operations, targets], axis=2)[grain.tokens != PAD]
        return rows.tolist()

    expected = []
    for token, operation, target in labelled(warp.coarse):
        shown, wanted = (PIECES.get(id_, (id_,)) for id_ in (token, target))
        if operation == Operation.DROP:
            expected += [(operation, wanted[-1]), *((Operation.NONE, id_) for id_ in shown[1:])]
        else:
            expected += [(operation, id_) for id_ in wanted]
    fine = labelled(warp)
    assert [(operation, target) for _, operation, target in fine] == expected
    for token, operation, target in fine:
        assert (token == VOCABULARY.mask) == (operation == Operation.MASK)
        assert token != target or operation != Operation.RAND
