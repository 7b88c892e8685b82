import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.data.blocks import break_stream, cut_blocks
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, UNK

corpora = st.lists(st.lists(st.integers(4, 99), max_size=25), min_size=1, max_size=8).filter(any)


def texts(lines, blocks):
    found = []
    for row, length in zip(lines.sentences(*blocks).tolist(), blocks.lengths, strict=True):
        assert row == [BOS, *row[1 : length + 1], EOS] + [PAD] * (len(row) - length - 2)
        found.append(row[1 : length + 1])
    return found


@given(corpora, st.integers(1, 12), st.booleans())
def test_blocks_hold_every_token_once(corpus, longest, pack):
    lines = TokenLines.of_lists(corpus)
    blocks = cut_blocks(lines, longest, pack)
    assert [*itertools.chain(*texts(lines, blocks))] == [*itertools.chain(*corpus)]
    assert 1 <= blocks.lengths.min() <= blocks.lengths.max() <= longest
    if pack:
        assert np.ptp(blocks.lengths) <= 1
    else:
        assert set(lines.ends) - {0} <= set(blocks.starts + blocks.lengths)


def test_a_symbol_inside_a_line_is_read_as_unknown_text():
    lines = TokenLines.of_lists([[7, PAD, EOS, BOS, 8]])
    assert texts(lines, cut_blocks(lines, 9, pack=False)) == [[7, UNK, UNK, UNK, 8]]


def test_a_stream_keeps_only_the_symbols_that_end_lines():
    lines = TokenLines.of_lists([[7, PAD, EOS], [], [BOS, 8]])
    rows = lines.stream_spans(*break_stream(lines, 6, "none"))
    assert rows.tolist() == [[BOS, 7, UNK, UNK, EOS, EOS, UNK], [BOS, 8, EOS, *[PAD] * 4]]
