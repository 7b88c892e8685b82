import pytest

from fairseq_wlm.runtime.listening.search import Beam
from fairseq_wlm.runtime.listening.witness import credible, spaced


def beam(text, acoustic):
    return Beam(words=tuple(text.split()), acoustic=acoustic, is_finished=True)


@pytest.mark.parametrize(
    ("witness", "kept"),
    [
        (beam("a light rose coffee", -1), ["a light roast coffee", "a light rose coffee"]),
        (beam("a light roast coffee", -3), ["a light roast coffee"]),
        (beam("a light rose copy", 18), ["a light rose copy"]),
        (beam("not a light rose coffee", -1), ["not a light rose coffee"]),
        (beam("sing me his new tune", -1), ["sing me his new tune"]),
    ],
)
def test_the_guided_texts_stand_only_where_the_witness_bears_them_out(witness, kept):
    texts = {"a light roast coffee": -3, "a dark roast coffee": -6, "a light rose coffee": -1}
    found = credible([beam(*each) for each in texts.items()], witness, 20, "en")
    assert [" ".join(each.words) for each in found] == kept


@pytest.mark.parametrize(
    ("guided", "unguided", "expected"),
    [
        ("dinner at Bistroutalia.", "dinner at Bistro Italia.", "dinner at Bistro Italia."),
        ("a cappuccino", "a cap of chino", "a cappuccino"),
        ("a double-shot-cappuccino", "a double shot cappuccino", "a double shot cappuccino"),
    ],
)
def test_words_are_joined_only_into_one_that_is_known(guided, unguided, expected):
    assert spaced(guided, unguided, {"cappuccino"}.__contains__) == expected
