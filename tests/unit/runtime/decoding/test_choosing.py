import numpy as np
import pytest

from fairseq_wlm.runtime.decoding.choosing import choose
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.decoding.hypotheses import Hypothesis
from fairseq_wlm.runtime.decoding.lattice import SlotCandidate
from fairseq_wlm.runtime.tagger import Tagged
from fairseq_wlm.runtime.values.resolver import Meaning
from fairseq_wlm.text.iob import Span
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.words import at_spaces


def test_two_values_with_their_roles_swapped_are_another_request():
    for number in range(50):
        text = f"oslo{number} bergen{number}"
        heard = Hypothesis(0, text, at_spaces.with_offsets(text), 0, Normalization.NONE)
        heard.tagged, heard.is_oov = Tagged(None, np.zeros(0), None, (), ()), ()
        candidates = [
            SlotCandidate(Span(role, place, place + 1), Meaning(city, "exact", 0), 0)
            for place, city in enumerate(text.split())
            for role in ("from", "to")
        ]
        choice = choose([heard], [([-100, -100], candidates)], (), Domain())
        assert choice.probability == pytest.approx(1 / 4)
