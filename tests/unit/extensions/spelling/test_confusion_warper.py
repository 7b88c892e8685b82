import numpy as np
import pytest

from fairseq_wlm.extensions.spelling.confusion import ConfusionWarper
from fairseq_wlm.text.batching import sentences
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.warping.row_random import RowRandom


def test_15_percent_are_replaced_and_four_fifths_of_those_from_the_set():
    words = [f"w{number}" for number in range(500)]
    vocabulary = Vocabulary([*words, ","])
    warper = ConfusionWarper(vocabulary, 0.15, {word: ["w1", "w0", "unknown"] for word in words})
    original = sentences(vocabulary.encode_lines(["w0 " * 20 + ", " * 5] * 2000))
    warp = warper(original, np.full(2000, 27), RowRandom(1, 1, np.arange(2000)))
    changed = warp.tokens != original
    assert np.array_equal(changed, warp.operations != 0)
    assert not changed[:, 21:].any()
    assert changed[:, 1:21].mean() == pytest.approx(0.15, abs=0.005)
    written = [vocabulary.symbols[id_] for id_ in warp.tokens[changed]]
    assert written.count("w1") / len(written) == pytest.approx(0.8, abs=0.02)
    assert "," not in written
