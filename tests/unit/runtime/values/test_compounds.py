import pytest

from fairseq_wlm.runtime.schema.values import parse_values
from fairseq_wlm.runtime.values.compounds import CompoundSplitter
from fairseq_wlm.runtime.values.resolver import resolvers_for
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.words import at_spaces

VALUES = {
    "size": {"closed": True, "values": ["medium", "12 ounce", "eight ounce", "brown sugar"]},
    "name": ["Anna"],
}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a Mediumized, mocha", "a Medium ized, mocha"),
        ("(medium-tripple)", "(medium tripple)"),
        ("big--medium", "big medium"),
        ("mediums mediumship", "mediums mediumship"),  # An ending, and a word that training had.
        ("eighteen Browning", "eighteen Browning"),  # The dictionary has them.
        ("Annabel 2026-12-01 wi-fi -", "Annabel 2026-12-01 wi-fi -"),
    ],
)
def test_only_an_unknown_word_with_part_of_a_closed_value_is_cut(text, words):
    resolvers = resolvers_for(parse_values(VALUES, VALUES), Normalization.of_values("en"))
    found = CompoundSplitter(resolvers, {"mediumship"}, "en")(at_spaces.with_offsets(text))
    assert [text[each.start : each.end] for each in found] == words.split()
    assert [each.text for each in found] == words.split()
