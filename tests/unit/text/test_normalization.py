import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.number_words import spell_numbers
from fairseq_wlm.text.utterance import Utterance


@pytest.mark.parametrize(
    ("written", "text", "numbers"),
    [
        ("To Boston.", "to boston", "to boston"),
        ('"St. Louis" - it\'s 7:30pm!', "st louis it's 7:30pm", "st louis it's seven thirty pm"),
        ("(1,200), 21st?", "1,200 21st", "one thousand two hundred twenty first"),
        ("I’d pay—$1,025.", "i'd pay $1,025", "i'd pay one thousand twenty five dollars"),
        ("¿Qué? … 3.5%", "qué 3.5%", "qué three point five percent"),
    ],
)
def test_whispers_style_becomes_a_transcripts(written, text, numbers):
    results = [" ".join(each.apply(written.split()).tokens) for each in Normalization]
    assert results == [written, text, numbers]


@given(st.integers(0, 10**9 - 1) | st.integers(0, 2100), st.booleans())
def test_numbers_are_spelled_as_num2words_does(number, is_ordinal):
    written = num2words(number, to="ordinal_num") if is_ordinal else str(number)
    words = re.findall("[a-z]+", num2words(number, ordinal=is_ordinal))
    assert spell_numbers(written) == [word for word in words if word != "and"]


@given(st.text("aB.,-'$0159: ", max_size=12), st.sampled_from(list(Normalization)))
def test_normalizing_twice_changes_nothing_more(text, normalization):
    once = normalization.apply(text.split()).tokens
    assert normalization.apply(once).tokens == once


def test_tags_follow_their_words():
    given = Utterance(("At", "-", "25", "past."), ("O", "O", "B-t", "I-t"), "alarm")
    expected = Utterance(("at", "twenty", "five", "past"), ("O", "B-t", "I-t", "I-t"), "alarm")
    assert Normalization.NUMBERS.of_utterance(given) == expected
