import pytest

from fairseq_wlm.metrics.requests import score_requests
from fairseq_wlm.text.request import Filler, Request


def request(intent, **slots):
    return Request(intent, [Filler(*each) for each in slots.items()])


def test_a_request_is_right_only_with_its_intent_and_every_value_and_no_more():
    gold = [request("pay", to="Ann", sum=5)] * 4
    predicted = [
        request("pay", sum=5.0, to="ann"),
        request("pay", to="Ann", sum=5, day="today"),
        request("pay", to="Ann", sum=6),
        request("ask", to="Ann", sum=5),
    ]
    scores = score_requests(gold, predicted)
    assert (scores["request_accuracy"], scores["lenient_request_accuracy"]) == (25, 50)
    assert scores["value_f1"] == pytest.approx(100 * 2 * 7 / (8 + 9))


def test_slu_f1_gives_part_of_the_credit_for_a_near_value():
    scores = score_requests([request("go", to="new york")], [request("go", to="new fork")])
    # One of two words is wrong, and one of eight characters.
    assert scores["slu_f1"] == pytest.approx(100 * 2 / (2 + 1 / 2 + 1 / 8))


@pytest.mark.parametrize(("match", "accuracy"), [("synonym", 100), ("exact", 0), ("sound", 0)])
def test_a_respelled_value_is_scored_as_it_is_given_unless_it_is_a_synonyms(match, accuracy):
    slot = Filler.of_slot(
        {"name": "at", "value": "six pm", "resolved": "six p. m.", "match": match}
    )
    scores = score_requests([request("wake", at="six pm")], [Request("wake", [slot])])
    assert scores["request_accuracy"] == accuracy
