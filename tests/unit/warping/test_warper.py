import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, Vocabulary
from fairseq_wlm.text.warp import NO_ORIGIN, Operation, Warp, shift_labels
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

WORDS, ENDINGS = range(4, 34), range(34, 44)
VOCABULARY = Vocabulary([*(f"▁w{n}" for n in WORDS), *(f"s{n}" for n in ENDINGS), "madeupword0000"])
NONE, MASK, KEEP, RAND, INSERT, DROP = Operation


def warp(sentences, rates, whole_words=False, seed=1, epoch=1, indices=None):
    lengths = np.array([len(sentence) + 2 for sentence in sentences])
    original = np.full((len(sentences), lengths.max()), PAD)
    for row, sentence in zip(original, sentences, strict=True):
        row[: len(sentence) + 2] = [BOS, *sentence, EOS]
    random = RowRandom(seed, epoch, np.array(indices or range(len(sentences))))
    return Warper(VOCABULARY, rates, whole_words)(original, lengths, random)


def as_the_model_sees_it(warped):
    """For each sentence, (token, operation, target) at each position."""
    mask, operations, origins = warped.labelled()
    targets = np.full(mask.shape, -1)
    targets[mask] = shift_labels(warped.original, operations, origins, VOCABULARY.insert)
    cells = np.stack([warped.tokens, warped.operations, targets], axis=2).tolist()
    return [row[:length] for row, length in zip(cells, warped.lengths, strict=True)]


def undo(cells):
    """Uses the labels alone. Any illegal warp loses a token, so it cannot be undone."""
    restored = []
    for token, operation, target in cells:
        restored += {NONE: [token], INSERT: [], DROP: [target, token]}.get(operation, [target])
    return restored


@st.composite
def legal_rates(draw):
    weights = draw(st.lists(st.integers(0, 4), min_size=5, max_size=5))
    assume(sum(weights))
    shares = [weight / sum(weights) for weight in weights]
    highest = 1 / max(1, 1 - shares[3] + shares[4])
    return WarpRates(highest * draw(st.sampled_from([0.15, 0.6, 1.0])), *shares)


sentences = st.lists(st.lists(st.integers(4, 43), max_size=30), min_size=1, max_size=12)


@given(sentences, legal_rates(), st.booleans(), st.integers(0, 99))
def test_a_warp_is_legal_and_can_be_undone(batch, rates, whole_words, seed):
    warped = warp(batch, rates, whole_words, seed)
    for sentence, cells in zip(batch, as_the_model_sees_it(warped), strict=True):
        assert undo(cells) == [BOS, *sentence, EOS]
        assert cells[0] == [BOS, NONE, -1]
        assert cells[-1][:2] in ([EOS, NONE], [EOS, DROP])
        assert len(cells) <= len(sentence) + 2 + Warper(VOCABULARY, rates).most_insertions(
            np.array(len(sentence))
        )
        for token, operation, target in cells:
            assert (token == VOCABULARY.mask) == (operation == MASK)
            assert (target == VOCABULARY.insert) == (operation == INSERT)
            if operation in (KEEP, RAND):
                assert (token == target) == (operation == KEEP)
            if operation in (RAND, INSERT):
                assert token in WORDS or token in ENDINGS


@given(sentences, legal_rates(), st.booleans())
def test_a_warp_does_not_depend_on_its_batch(batch, rates, whole_words):
    together = as_the_model_sees_it(warp(batch, rates, whole_words))
    for index, sentence in enumerate(batch):
        alone = warp([sentence], rates, whole_words, indices=[index])
        assert as_the_model_sees_it(alone) == [together[index]]


@pytest.mark.parametrize("length", [1, 2, 3, 7, 40])
@pytest.mark.parametrize(
    "rates",
    [
        WarpRates(),
        WarpRates(0.15, 0.8, 0.1, 0.1, 0, 0),
        WarpRates(0.5, 0, 0, 0, 0, 1),
        WarpRates(0.8, 0.5, 0, 0.25, 0, 0.25),
        WarpRates(1, 0.2, 0.1, 0.1, 0.3, 0.3),
    ],
)
def test_realised_rates_are_the_configured_ones(rates, length):
    count = 200_000 // length
    seen = np.bincount(warp([[5] * length] * count, rates).operations.ravel(), minlength=6)
    for operation in (MASK, KEEP, RAND, INSERT, DROP):
        share = getattr(rates, f"{operation.name.lower()}_share")
        expected = count * length * rates.warp_rate * share
        # Each sentence's count is rounded one way or the other, which bounds its variance.
        assert abs(seen[operation] - expected) <= 4 * min(count / 4, expected) ** 0.5


def test_every_position_is_warped_about_as_often():
    warped = warp([list(range(4, 14))] * 60_000, WarpRates())
    for operation, first, places in ((MASK, 1, 10), (DROP, 2, 10)):
        origins = Counter(warped.origins[warped.operations == operation].tolist())
        assert sorted(origins) == list(range(first, first + places))
        assert max(origins.values()) < 1.2 * min(origins.values())


def test_whole_words_share_one_operation_at_rates_that_count_words():
    words = [[4], [5, 34, 35], [6], [7, 36], [8], [9]]
    pieces = list(itertools.chain(*words))
    seen = Counter()
    for cells in as_the_model_sees_it(warp([pieces] * 20_000, WarpRates(0.5), whole_words=True)):
        for (_, before, _), (token, operation, target) in itertools.pairwise(cells):
            piece = target if operation in (MASK, KEEP, RAND) else token
            if piece in ENDINGS:
                assert operation == before or (operation, before) == (NONE, DROP)
            else:
                seen[operation] += 1
            if operation == DROP:
                assert [target] in words
    rates = [seen[operation] / (20_000 * len(words)) for operation in (MASK, INSERT, DROP)]
    assert rates == pytest.approx([0.3, 0.05, 0.05], abs=0.003)


def test_a_shortage_of_one_piece_words_is_known_beforehand():
    batch, rates = [[4, 34], [5]] * 20_000, WarpRates(0.5)
    warped = warp(batch, rates, whole_words=True)
    lengths = np.array([len(sentence) + 2 for sentence in batch])
    assert Warper(VOCABULARY, rates, True).reachable_drops(
        warped.original, lengths
    ) == pytest.approx(0.5)
    assert (warped.operations == DROP).sum() == pytest.approx(0.5 * 0.05 * len(batch), rel=0.1)


def test_warps_differ_by_seed_epoch_and_index():
    batch = [list(range(4, 44))] * 3000
    draws = [warp(batch, WarpRates(), seed=seed, epoch=epoch) for seed, epoch in ((1, 2), (2, 1))]
    assert len({tuple(row) for each in draws for row in each.tokens[:, :40].tolist()}) > 5990


def test_the_labels_of_the_papers_figure():
    i, was, saying, that, like, apples, tablet = range(4, 11)
    record = Warp(
        original=np.array([[BOS, i, was, saying, that, i, like, apples, EOS]]),
        tokens=np.array([[BOS, i, saying, that, tablet, i, VOCABULARY.mask, apples, EOS]]),
        operations=np.array([[NONE, NONE, DROP, NONE, INSERT, NONE, MASK, NONE, NONE]]),
        origins=np.array([[0, 1, 3, 4, NO_ORIGIN, 5, 6, 7, 8]]),
        lengths=np.array([9]),
    )
    (cells,) = as_the_model_sees_it(record)
    assert [target for *_, target in cells if target >= 0] == [was, VOCABULARY.insert, like]


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        ((0.51, 0, 0, 0, 0, 1), "cannot be placed legally"),
        ((1, 0.9, 0, 0, 0, 0.1), "cannot be placed legally"),
        ((0.15, 0.8), "add up to 1.2"),
        ((15,), "warp_rate is 15"),
        ((float("nan"),), "warp_rate is nan"),
    ],
)
def test_impossible_rates_are_refused(rates, message):
    with pytest.raises(WlmError, match=message):
        WarpRates(*rates)


@given(legal_rates(), st.integers(4, 600))
def test_longest_text_is_the_longest_that_fits(rates, limit):
    longest = Warper(VOCABULARY, rates).longest_text(limit)
    fits, too_long = (
        n + 2 + Warper(VOCABULARY, rates).most_insertions(np.array(n))
        for n in (longest, longest + 1)
    )
    assert fits <= limit < too_long
