import itertools

from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.runtime.windows import windows


@given(st.lists(st.integers(1, 30), max_size=40), st.integers(3, 40))
def test_each_word_is_tagged_once_at_its_first_piece(piece_counts, max_positions):
    ids = itertools.count(4)
    words = [[next(ids) for _ in range(count)] for count in piece_counts]
    cut = list(windows(words, max_positions))
    tagged = [window.tokens[position] for window in cut for position in window.word_positions]
    assert tagged == [word[0] for word in words]
    assert {id_ for window in cut for id_ in window.tokens[1:-1]} == {*itertools.chain(*words)}
    assert max(len(window.tokens) for window in cut) <= max_positions
    assert (len(cut) == 1) == (sum(piece_counts) + 2 <= max_positions)
