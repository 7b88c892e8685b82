import json

import pytest

from fairseq_wlm.preprocess.heard import learn_from_heard
from fairseq_wlm.preprocess.misheard_slots import find_slots
from fairseq_wlm.recogniser.noise_profile import GENERIC
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import at_spaces

SPELLING = Normalization.of_values("en")


def labelled(text, intent="order"):
    """`light_roast/roast` is a slot of two words."""
    words, tags = [], []
    for part in text.split():
        value, _, slot = part.partition("/")
        for place, word in enumerate(value.split("_")):
            words.append(word)
            tags.append(f"{'I' if place else 'B'}-{slot}" if slot else "O")
    return Utterance(tuple(words), tuple(tags), intent)


@pytest.mark.parametrize(
    ("said", "heard", "values"),
    [
        ("a light_roast/roast mocha/drink", "a light rose mo car", ["light rose", "mo car"]),
        ("a double_shot/shots latte/drink", "a double-shot latte", ["double-shot", "latte"]),
        ("email christopher/person now", "email an now", [None]),
        ("call maria/person", "call maria thank you thank you", ["maria"]),
        ("with milk/a and milk/b", "with milk", [None, "milk"]),
        ("email anna/person now", "email an now", [None]),
        ("call ian/person today", "call in today", [None]),
    ],
)
def test_a_slot_goes_only_to_words_that_sound_like_it(said, heard, values):
    said, heard = labelled(said), heard.split()
    found = find_slots(align_words(said.words, heard), said.tags, SPELLING)
    assert [each.said for each in found] == spans(said.tags)
    texts = [each.heard and " ".join(heard[each.heard.start : each.heard.end]) for each in found]
    assert texts == values


def learned(folder, train, valid, rows):
    """A row is a record, or a reference with its hypotheses."""
    records = [r if isinstance(r, dict) else {"reference": r[0], "hypotheses": r[1]} for r in rows]
    (file := folder / "heard.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    domain = Domain.learn(train + valid)
    domain = domain.with_values({name: Catalogue(closed=True) for name in domain.catalogues})
    domain = domain.with_values({"drink": Catalogue({"cortado": "cortado"})})
    splits = {"train": train, "valid": valid}
    return learn_from_heard(file, splits, train + valid, SPELLING, at_spaces, domain)


def test_what_is_learned_comes_from_training_and_from_no_loop(tmp_path):
    train = [labelled(f"get me a {each}/drink now") for each in ("mocha", "latte", "matcha")]
    valid = [labelled("make one latte/drink")]
    rows = [
        *[("get me a mocha now", ["Get me a marker now."])] * 2,
        ("get me a mocha now", ["Get me a" + " a bit of" * 20]),
        ("get me a latte now", ["Get me a thing now.", "Get me a later now."]),
        ("make one latte", ["Make one lottie."]),
    ]
    heard = learned(tmp_path, train, valid, rows)
    assert heard.train == [labelled(f"get me a {each}/drink now") for each in ("marker", "later")]
    assert heard.values == {"drink": {"marker": "mocha"}}  # A real word needs two recordings.
    assert {each.best_hypothesis for each in heard.pairs} == {
        "Get me a marker now.",
        "Get me a thing now.",
    }
    assert [(each.best_hypothesis, each.labels) for each in heard.valid] == [
        ("Make one lottie.", valid[0])
    ]
    assert heard.profile.deletion_rate == GENERIC.deletion_rate and heard.profile.confusions


@pytest.mark.parametrize(
    ("second", "is_learned"),
    [
        ("turn on a kitchen lights", True),
        ("turn off the kitchen lights", False),
        ("turn on the dim kitchen lights", False),
        ("turn on the kitchen lights lights lights lights", False),
        ("turn on the kitchen lights thanks for watching", False),
    ],
)
def test_a_hypothesis_that_would_teach_something_false_is_left_out(tmp_path, second, is_learned):
    said = "turn on the kitchen lights"
    train = [labelled("turn on the kitchen/room lights", "on")]
    train += [labelled("turn off the dim/kind lights", "off")]
    heard = learned(tmp_path, train, [labelled("lights on", "on")], [(said, [said, second])])
    assert [each.text for each in heard.train] == [second] * is_learned


def test_a_value_in_a_held_out_example_gives_only_that_value(tmp_path):
    rows = [
        {"reference": f"{frame} cortado", "hypotheses": [heard], "intent": "order"}
        | {"words": [*frame.split(), "cortado"], "tags": ["O", "O", "B-drink"]}
        for frame, heard in (("make one", "wake one quartardo"), ("get a", "get a kortardo"))
    ]
    train, valid = [labelled("get a mocha/drink")], [labelled("make one latte/drink")]
    heard = learned(tmp_path, train, valid, rows)
    assert heard.values == {"drink": {"quartardo": "cortado", "kortardo": "cortado"}}
    assert [each.best_hypothesis for each in heard.pairs] == ["get a kortardo"]
    assert heard.train == [labelled("get a kortardo/drink")]
