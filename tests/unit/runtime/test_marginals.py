from itertools import pairwise, product

import numpy as np

from fairseq_wlm.runtime.crf import Chain


def test_marginals_are_the_sums_over_every_path():
    rng = np.random.default_rng(0)
    emissions, lengths = rng.normal(size=(3, 4, 3)), np.array([4, 2, 1])
    start, steps, end = rng.normal(size=3), rng.normal(size=(3, 3)), rng.normal(size=3)
    found = Chain(start, steps, end).marginals(emissions, lengths)
    for row, length in enumerate(lengths):
        sums, words = np.zeros((length, 3)), np.arange(length)
        for path in product(range(3), repeat=length):
            score = start[path[0]] + end[path[-1]] + emissions[row, words, path].sum()
            sums[words, path] += np.exp(score + sum(steps[step] for step in pairwise(path)))
        np.testing.assert_allclose(found[row, :length], sums / sums.sum(axis=1, keepdims=True))


def test_marginals_of_a_long_text_with_steep_transitions_do_not_underflow():
    rng = np.random.default_rng(0)
    chain = Chain(np.zeros(2), np.array([[0.0, -40], [-40, 0]]), np.zeros(2))
    tags = np.arange(3000) % 2
    emissions = 200 * np.eye(2)[tags] + rng.normal(size=(1, 3000, 2))
    found = chain.marginals(emissions, np.array([3000]))
    np.testing.assert_allclose(found[0], np.eye(2)[tags], atol=1e-9)


def test_decoding_gives_viterbis_tags_whether_or_not_it_is_sure():
    rng = np.random.default_rng(0)
    chain = Chain(rng.normal(size=4), rng.normal(size=(4, 4)), rng.normal(size=4))
    emissions = rng.normal(size=(400, 6, 4)) * rng.uniform(0, 12, (400, 1, 1))
    lengths = rng.integers(7, size=400)
    is_word = np.arange(6) < lengths[:, None]
    best, marginals = chain.decode(emissions, lengths)
    expected = chain.viterbi(emissions, lengths)[is_word]
    assert (best[is_word] == expected).all()
    assert (marginals.argmax(axis=2)[is_word] != expected).any()
