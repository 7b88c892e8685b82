from itertools import pairwise, product

import numpy as np

from fairseq_wlm.runtime.crf import marginals


def test_marginals_are_the_sums_over_every_path():
    rng = np.random.default_rng(0)
    emissions, lengths = rng.normal(size=(3, 4, 3)), np.array([4, 2, 1])
    start, steps, end = rng.normal(size=3), rng.normal(size=(3, 3)), rng.normal(size=3)
    found = marginals(emissions, lengths, start, steps, end)
    for row, length in enumerate(lengths):
        sums, words = np.zeros((length, 3)), np.arange(length)
        for path in product(range(3), repeat=length):
            score = start[path[0]] + end[path[-1]] + emissions[row, words, path].sum()
            sums[words, path] += np.exp(score + sum(steps[step] for step in pairwise(path)))
        np.testing.assert_allclose(found[row, :length], sums / sums.sum(axis=1, keepdims=True))
