"""Plugins' operations. The oracle undoes a warp from its labels alone."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, Vocabulary
from fairseq_wlm.text.warp import shift_labels
from fairseq_wlm.warping import operations
from fairseq_wlm.warping.operations import Insertion, Rewrite, all_operations, register_operation
from fairseq_wlm.warping.rates import WarpRates, parse_extra_shares
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

VOCABULARY = Vocabulary([*(f"▁w{n}" for n in range(4, 34)), *(f"s{n}" for n in range(34, 44))])
SHARES = {"swap": 0.2, "repeat": 0.1, "rotate": 0.05}


@pytest.fixture(autouse=True, scope="module")
def plugin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "_registered", {})

        @register_operation("swap")
        class Swap(Rewrite):
            width = 2

            def apply(self, tokens, draws, ordinary_ids):
                return tokens[:, ::-1]

        @register_operation("rotate")
        class Rotate(Rewrite):
            width = 3

            def apply(self, tokens, draws, ordinary_ids):
                return np.roll(tokens, 1, axis=1)

        @register_operation("repeat")
        class Repeat(Insertion):
            def apply(self, tokens, draws, ordinary_ids):
                return tokens

        @register_operation("broken")
        class Broken(Rewrite):
            width = 2

            def apply(self, tokens, draws, ordinary_ids):
                return tokens[:, :1]

        yield


def warp(sentences, rates, whole_words=False, seed=1, indices=None):
    """For each sentence, (token, operation's name, target) at each position."""
    lengths = np.array([len(sentence) + 2 for sentence in sentences])
    original = np.full((len(sentences), lengths.max()), PAD)
    for row, sentence in zip(original, sentences, strict=True):
        row[: len(sentence) + 2] = [BOS, *sentence, EOS]
    warper = Warper(VOCABULARY, rates, whole_words)
    warped = warper(original, lengths, RowRandom(seed, 1, np.array(indices or range(len(lengths)))))
    assert (warped.lengths <= lengths + warper.most_insertions(lengths - 2)).all()
    mask, codes, origins = warped.labelled()
    targets = np.full(mask.shape, -1)
    targets[mask] = shift_labels(original, codes, origins, VOCABULARY.insert)
    names = {each.value: each.name for each in all_operations()}
    cells = np.stack([warped.tokens, warped.operations, targets], axis=2).tolist()
    return [
        [(token, names.get(code), target) for token, code, target in row[:length]]
        for row, length in zip(cells, warped.lengths, strict=True)
    ]


def undo(cells):
    restored = []
    for token, name, target in cells:
        if target != VOCABULARY.insert:
            restored += {None: [token], "DROP": [target, token]}.get(name, [target])
    return restored


sentences = st.lists(st.lists(st.integers(4, 43), max_size=30), min_size=1, max_size=8)


@given(sentences, st.sampled_from([0.15, 0.7]), st.booleans(), st.integers(0, 99))
def test_each_does_what_it_says_beside_the_papers_five(batch, warp_rate, whole_words, seed):
    rates = WarpRates(warp_rate, extra_shares=SHARES)
    for index, cells in enumerate(warp(batch, rates, whole_words, seed)):
        assert undo(cells) == [BOS, *batch[index], EOS]
        assert [cells] == warp([batch[index]], rates, whole_words, seed, [index])
        place = 0
        while place < len(cells):
            token, name, target = cells[place]
            width = {"SWAP": 2, "ROTATE": 3}.get(name, 1)
            tokens, names, targets = map(list, zip(*cells[place : place + width], strict=True))
            assert names == [name] * width
            if width > 1:
                assert tokens == [targets[-1], *targets[:-1]]
            if name == "REPEAT":
                assert cells[place - 1] == (token, None, -1) and token != BOS
                assert target == VOCABULARY.insert
            place += width


@pytest.mark.parametrize("length", [8, 40])
def test_they_come_at_their_rates_and_mask_takes_the_rest(length):
    rows = 200_000 // length
    warped = warp([list(range(4, 4 + length))] * rows, WarpRates(extra_shares=SHARES))
    counts = Counter(name for cells in warped for _, name, _ in cells)
    counts["SWAP"] /= 2
    counts["ROTATE"] /= 3
    expected = {"mask": 0.25, "keep": 0.1, "rand": 0.1, "insert": 0.1, "drop": 0.1, **SHARES}
    for name, share in expected.items():
        assert counts[name.upper()] / (0.15 * rows * length) == pytest.approx(share, abs=0.008)


@given(sentences, st.booleans(), st.integers(0, 99))
def test_a_separator_within_a_row_is_never_warped(batch, whole_words, seed):
    pairs = [[*each, EOS, EOS, *each] for each in batch]
    rates = WarpRates(0.7, extra_shares=SHARES)
    for pair, cells in zip(pairs, warp(pairs, rates, whole_words, seed), strict=True):
        assert undo(cells) == [BOS, *pair, EOS]
        ends = [place for place, (token, _, _) in enumerate(cells) if token == EOS]
        assert len(ends) == 3 and ends[1] == ends[0] + 1
        assert {cells[place][1] for place in ends} <= {None, "DROP"}


def test_mask_takes_just_the_share_that_a_user_would_write():
    assert [WarpRates(drop_share=each).mask_share for each in (0.1, 0.2, 0.7)] == [0.6, 0.5, 0]
    assert parse_extra_shares("swap:0.1+Repeat:.05") == {"swap": 0.1, "repeat": 0.05}
    rates = WarpRates(extra_shares={"swap": 1e-5, "repeat": 0.2})
    assert WarpRates.of_options(SimpleNamespace(**rates.options())) == rates


@pytest.mark.parametrize(
    ("shares", "warp_rate", "message"),
    [
        ("swop:0.1", 0.15, "no operation 'swop'. It has swap, "),
        ("swap", 0.15, "as in swap:0.1"),
        ("swap:0.1+swap:0.2", 0.15, "each operation once"),
        ("drop:0.1", 0.15, "Use drop_share"),
        ("swap:0.7", 0.15, "add up to 1.1"),
        ("rotate:0.6", 0.5, "cannot be placed legally"),
        ("broken:0.5", 0.5, r"Broken.apply gave int64 of the shape \(\d+, 1\)"),
    ],
)
def test_a_bad_share_or_operation_is_told_the_cause(shares, warp_rate, message):
    with pytest.raises(WlmError, match=message):
        warp([list(range(4, 30))], WarpRates(warp_rate, extra_shares=parse_extra_shares(shares)))


@pytest.mark.parametrize("name", ["swap", "drop", "Two words"])
def test_a_name_is_new_and_fit_for_a_metric(name):
    with pytest.raises(ValueError, match=name):
        register_operation(name)
