"""The search and the sum over readings, against enumeration and under what must not matter."""

import itertools
import math
import random
from collections import Counter

import pytest

from fairseq_wlm.runtime.decoding.choosing import choose
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.decoding.hypotheses import Hypothesis
from fairseq_wlm.runtime.decoding.lattice import Lattice, SlotCandidate
from fairseq_wlm.runtime.decoding.readings import best_readings
from fairseq_wlm.runtime.decoding.weights import (
    OF_CONFIDENCE,
    OF_READING,
    Weights,
    default_weights,
)
from fairseq_wlm.runtime.tagger import Tagged
from fairseq_wlm.runtime.values.meaning import Meaning
from fairseq_wlm.text.iob import Span
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.words import at_spaces
from scripted import marked, scripted_labeler

BY_TAGS = Weights(reading=Counter(tags=1), confidence={})
EXAMPLES = [
    "order: a [small](size) [latte](drink) for [Ann](name)",
    "order: a [large](size) [mocha](drink)",
    "pay: pay [Ann](name)",
]
HEARD = [
    "order: a [large](size) [mocker](drink) for [Tim](name)",
    "order: a [large](size) [marker](drink) for [Tom](name)",
    "order: a [small](size) [mocha](drink) for [Tim](name)",
    "pay: pay [Tim Lee](name) now",
]
TEXTS = [marked(each).text for each in HEARD]
MENU = {"drink": {"closed": True, "values": ["latte", "mocha"]}, "size": {"closed": True}}


def lattice_of(text, arcs):
    heard = Hypothesis(0, text, at_spaces.with_offsets(text), {}, Normalization.NONE)
    heard.tagged = Tagged(None, None, None, (), ())
    candidates = [
        SlotCandidate(span, Meaning(value, "exact", {}), {"tags": score})
        for span, value, score in arcs
    ]
    return Lattice(heard, {}, candidates)


def test_two_values_with_their_roles_swapped_are_another_request():
    for number in range(50):
        cities = f"oslo{number}", f"bergen{number}"
        arcs = [
            (Span(role, place, place + 1), city, 100)
            for place, city in enumerate(cities)
            for role in ("from", "to")
        ]
        choice = choose([lattice_of(" ".join(cities), arcs)], (), Domain(weights=BY_TAGS))
        assert choice.probability == pytest.approx(1 / 4)


def test_the_search_finds_the_best_of_all_sets_of_spans():
    rng = random.Random(0)
    for _ in range(200):
        edges = (sorted(rng.sample(range(7), 2)) for _ in range(7))
        arcs = [(Span("slot", *each), n, rng.uniform(-3, 5)) for n, each in enumerate(edges)]
        best = max(
            sum(score for _, _, score in chosen)
            for count in range(len(arcs) + 1)
            for chosen in itertools.combinations(arcs, count)
            if all(
                a.end <= b.start or b.end <= a.start
                for (a, *_), (b, *_) in itertools.combinations(chosen, 2)
            )
        )
        found = best_readings(lattice_of("a b c d e f", arcs), BY_TAGS)
        assert found[0].score == pytest.approx(best)


@pytest.fixture
def model():
    return scripted_labeler(EXAMPLES, MENU, HEARD)


def without_places(answer):
    slots = [{**each, "hypothesis": None} for each in answer["slots"]]
    requests = list(map(without_places, answer.get("requests", ())))
    return {**answer, "slots": slots, "hypothesis": None, "requests": requests}


@pytest.mark.parametrize("texts", [TEXTS[:1], TEXTS[3:], TEXTS[:3]])
def test_repeating_a_hypothesis_changes_nothing(model, texts):
    once = without_places(model.predict({"hypotheses": texts}))
    for repeated in (
        [*texts, texts[-1]],
        [texts[0], *texts],
        texts * 3,
        [*texts, f"{texts[-1].upper()}. "],
    ):
        assert without_places(model.predict({"hypotheses": repeated})) == once


def test_the_scale_and_the_sign_of_scores_change_nothing(model):
    def answer(scores):
        return model.predict({"hypotheses": TEXTS[:3], "scores": scores})

    logs = answer([-1, -1.25, -3])
    assert answer([-400, -500, -1200]) == logs  # Sums, as Vosk has.
    assert answer([20, 21, 28]) == logs  # Costs, as Kaldi has.
    assert answer([-1, -2.75, -3]) != logs
    for unset in ([0.9, 0.0, 0.0], [0.9, None, None], [0.0, 0.0, 0.0], [None] * 3):
        assert answer(unset) == answer(None)


@pytest.mark.parametrize("declared", [{}, MENU])
@pytest.mark.parametrize("heard", [*TEXTS, {"hypotheses": TEXTS[:3]}])
def test_declaring_an_unrelated_slot_changes_nothing(declared, heard):
    model = scripted_labeler(EXAMPLES, declared, HEARD)
    assert model.predict(heard, values={"day": {"type": "date"}}) == model.predict(heard)


def test_hypotheses_that_mishear_one_value_in_two_ways_agree(model):
    alone, both = model.predict([TEXTS[:1], [TEXTS[0], TEXTS[2]]])
    shares = [
        next(slot["confidence"] for slot in each["slots"] if slot["resolved"] == "mocha")
        for each in (alone, both)
    ]
    assert shares[0] < shares[1]


def test_an_explanation_adds_up_to_the_scores_and_the_confidence(model):
    answer = model.predict({"hypotheses": TEXTS[:3]}, explain=True, reject_below=0)
    readings, confidence = answer["explanation"].values()
    assert [each["words"] for each in readings[0]["slots"]] == [e["value"] for e in answer["slots"]]
    for each in readings:
        assert sum(each["features"].values()) == pytest.approx(each["score"], abs=0.02)
    expected = 1 / (1 + math.exp(-sum(confidence.values())))
    assert answer["request_confidence"] == pytest.approx(expected, abs=0.01)


def test_every_feature_has_a_description_and_a_weight():
    weights = default_weights()
    assert weights.reading.keys() == OF_READING.keys()
    assert weights.confidence.keys() == OF_CONFIDENCE.keys()


def test_a_model_keeps_its_own_weights():
    own = Weights({**default_weights().reading, "rank": -9}, default_weights().confidence)
    assert Domain.from_state(Domain(weights=own).state()).weights == own
