import pytest

from fairseq_wlm.metrics.changes import find_changes
from fairseq_wlm.metrics.diagnosis import Case, diagnose
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request


def case(intent, decision="act", confidence=0.9):
    return Case(Request("a", []), Request(intent, [], decision=decision), confidence, "words", None)


def test_changes_are_sorted_by_kind_and_tested_in_pairs():
    pairs = [("b", "a")] * 7 + [("a", "b")] + [("a", "a")] * 50 + [("b", "c")]
    old, new = ([case(each) for each in side] for side in zip(*pairs, strict=True))
    found = find_changes([*old, case("b", "ask")], [*new, case("b")], exact_intents=False)
    assert [len(found[kind]) for kind in ("fixed", "broken", "now_acted_on_wrongly")] == [7, 1, 1]
    assert found["p"] == pytest.approx(2 * (1 + 8) / 2**8)


@pytest.mark.parametrize(
    ("cases", "recommended"),
    [
        ([case("a")] * 10, (0.65, 10, 0)),
        ([case("a")] * 10 + [case("b", confidence=0.77)], (0.8, 10, 0)),
        ([case("a")] * 20 + [case("a", "ask", 0.3)] * 200, (0.65, 20, 0)),
        ([case("b", confidence=1)], None),
    ],
)
def test_the_lowest_threshold_with_few_wrong_actions_is_recommended(cases, recommended):
    row = diagnose(cases, Normalization.NONE, exact_intents=False)["recommended"]
    assert (row and (row["threshold"], row["acted_on"], row["acted_on_wrongly"])) == recommended
