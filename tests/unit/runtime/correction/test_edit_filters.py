import pytest

from fairseq_wlm.runtime.correction.edits import Edit
from fairseq_wlm.runtime.corrector import Corrector


def replacing(old, new, confidence=0.9, **options):
    def propose(lists, threshold):
        start = lists[0][0].index(old)
        edit = Edit(start=start, end=start + len(old), original=old, replacement=new)
        return [[edit | {"confidence": confidence}] if confidence > threshold else []]

    return Corrector(propose, 0.1, **options)


@pytest.mark.parametrize(
    ("old", "new", "is_made"),
    [
        ("75", "50", False),
        ("75 ", "", False),
        ("dollars", "euros", False),
        ("to", "two", False),
        ("75", "seventy five", True),
        ("wire", "send", True),
    ],
)
def test_a_quantity_changes_only_when_that_is_asked_for(old, new, is_made):
    text, corrector = "wire 75 dollars to ann", replacing(old, new)
    assert corrector.correct(text)["corrected"] == (text.replace(old, new) if is_made else text)
    corrector.changes_quantities = True
    assert corrector.correct(text)["corrected"] == text.replace(old, new)


@pytest.mark.parametrize(
    ("new", "confidence", "is_made"),
    [("fare", 0.9, True), ("fare", 0.3, False), ("bus", 0.9, False)],
)
def test_a_cautious_corrector_makes_only_sure_edits_that_sound_alike(
    new, confidence, is_made, caplog
):
    corrector = replacing("fair", new, confidence, is_cautious=True)
    assert corrector.correct("the fair", threshold=0.1)["edits"] and not caplog.text
    assert bool(corrector.correct("the fair")["edits"]) == is_made
    assert "no real recogniser output" in caplog.text
