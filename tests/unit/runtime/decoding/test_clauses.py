"""What the decoder makes of a speaker's second thoughts, given each word's stance."""

import pytest

from scripted import listening_labeler

EXAMPLES = [
    "order: get a [large](size) [latte](drink) with [milk](extra)",
    "order: get a [small](size) [mocha](drink) with [sugar](extra) and [cream](extra)",
    "order: get a [rum and coke](drink) with [no ice](extra)",
    "order: get a [latte](drink) with [whole milk](extra)",
    "off: turn off the [lamp](device)",
    "off: turn off the [fan](device) in the [nursery](area)",
    "off: turn off all the [lights](device) in the [hall](area)",
    "lock: lock the [back door](door)",
    "lock: lock the [gate](door)",
    "pay: send [fifty dollars](amount) to [sam](payee)",
    "pay: send [fifteen dollars](amount) to [rosa](payee)",
    "remind: don't forget to buy [bread](item)",
]
VALUES = {
    **{name: {"closed": True} for name in ("size", "drink", "extra", "device", "area", "door")},
    "amount": {"type": "money"},
}


@pytest.fixture(scope="module")
def hear():
    return listening_labeler(EXAMPLES, VALUES)


def values(slots):
    return [e["resolved"]["amount"] if e["match"] == "type" else e["resolved"] for e in slots]


def requests(answer):
    return [(each["intent"], *values(each["slots"])) for each in answer["requests"]]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("get a large latte", ("order", "large", "latte")),
        ("get a {filler: um} large {filler: uh} latte", ("order", "large", "latte")),
        ("get a latte a latte", ("order", "latte")),
        ("get a latte {aside: if you don't mind}", ("order", "latte")),
        ("get a large {correction: no wait} small latte", ("order", "small", "latte")),
        ("get a large latte {correction: i mean} small", ("order", "latte", "small")),
        ("get a large {ruled_out: no a small} latte", ("order", "small", "latte")),
        ("get a large latte {correction: no} a mocha", ("order", "large", "mocha")),
        ("get a latte {correction: no} a mocha {correction: sorry} a latte", ("order", "latte")),
        ("send fifty dollars {correction: no} fifteen dollars to sam", ("pay", 15, "sam")),
        ("send fifty dollars to sam {correction: no} send it to rosa", ("pay", 50, "rosa")),
        ("turn off the lamp {correction: no sorry} lock the gate", ("lock", "gate")),
        ("turn off the lamp {ruled_out: not the fan}", ("off", "lamp")),
        ("get a rum {next: and} coke", ("order", "rum and coke")),
        ("get a latte with {ruled_out: no ice}", ("order", "latte", "no ice")),
        ("get a mocha with sugar and cream", ("order", "mocha", "sugar", "cream")),
        ("don't forget to buy bread", ("remind", "bread")),
        ("{negated: don't lock the gate} {next: lock} the back door", ("lock", "back door")),
    ],
)
def test_it_acts_on_what_the_speaker_stands_by(hear, said, meant):
    answer = hear(said)
    assert (answer["decision"], requests(answer)) == ("act", [meant])
    for slot in answer["slots"]:
        assert answer["text"][slot["start"] : slot["end"]] == slot["value"]


@pytest.mark.parametrize("cue", ["{ruled_out: without milk}", "{correction: no} milk"])
def test_an_extra_that_is_ruled_out_is_excluded(hear, cue):
    answer = hear(f"get a latte {cue}")
    assert (answer["decision"], values(answer["slots"])) == ("act", ["latte"])
    assert values(answer["excluded"]) == ["milk"]


def test_an_exception_is_asked_about(hear):
    answer = hear("turn off all the lights {ruled_out: except the nursery}")
    assert (answer["decision"], answer["request_confidence"]) == ("ask", 0)
    assert (values(answer["slots"]), values(answer["excluded"])) == (["lights"], ["nursery"])
    assert [(e["reason"], e["slot"]) for e in answer["doubts"]] == [("exception", "area")]


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("{negated: do not lock the gate}", "negated"),
        ("{question: did you lock the gate}", "question"),
        ("lock the gate {correction: no never mind}", "cancelled"),
    ],
)
def test_what_is_no_command_is_rejected_with_its_reason(hear, said, reason):
    answer = hear(said)
    assert (answer["decision"], answer["reason"], answer["requests"]) == ("reject", reason, [])
    assert answer["out_of_scope"]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("turn off the lamp {next: and} lock the gate", [("off", "lamp"), ("lock", "gate")]),
        ("turn off the lamp then lock the gate", [("off", "lamp"), ("lock", "gate")]),
        ("turn off the lamp and the fan", [("off", "lamp"), ("off", "fan")]),
        (
            "turn off the lamp and the fan in the hall",
            [("off", "lamp", "hall"), ("off", "fan", "hall")],
        ),
        (
            "get a large latte and a mocha with sugar",
            [("order", "large", "latte"), ("order", "mocha", "sugar")],
        ),
    ],
)
def test_each_request_has_its_own_slots_and_the_first_is_the_answer(hear, said, meant):
    answer = hear(said)
    assert (answer["decision"], requests(answer)) == ("act", meant)
    assert (answer["intent"], *values(answer["slots"])) == meant[0]


@pytest.mark.parametrize(
    "said",
    [
        "never lock the gate",
        "lock the gate?",
        "lock the gate {correction: or} the back door",
        "turn off the lamp {correction: sorry lock} the lamp",
        "turn off the lamp and the fan {correction: no just} the lamp",
        "get a latte with sugar {correction: sorry no} sugar",
        "turn off all the lights bar the nursery",
        "turn off the lamp and the gate",
        "send fifty {filler: uh} fifteen dollars to sam",
        "{negated: don't turn off the nursery} {next: but} turn off the lights",
        "{negated: never lock the gate} {next: or} lock the back door",
        "turn off the lamp {next: and} turn off the fan {ruled_out: not the lamp}",
        "turn off the thing in the attic {correction: sorry} in the cellar",
        "turn off the lamp in the hall {next: and} turn off that fan",
        "turn off the lamp lock the gate",
        "{negated: don't buy bread}",
        "get a latte without milk",
        "get a latte actually mocha",
        "send fifty dollars to sam and rosa",
        "{negated: don't lock the gate} {next: and} turn off the lamp",
    ],
)
def test_a_cue_that_the_model_misses_or_that_may_reach_further_is_a_doubt(hear, said):
    answer = hear(said)
    assert answer["decision"] == "ask"
    assert "whole milk" not in values(answer["slots"])


def test_a_hypothesis_that_lost_its_negation_does_not_outvote_those_that_have_it(hear):
    heard = "{negated: do not lock the gate}", "{negated: don't lock the gate}", "lock the gate"
    assert hear(*heard)["decision"] == "reject"


def test_nor_does_one_that_lost_its_exception(hear):
    answer = hear("get a latte {ruled_out: without milk}", "get a latte with whole milk")
    assert answer["decision"] == "ask" or values(answer["excluded"]) == ["milk"]


def test_a_first_no_in_a_reply_turns_down_an_offer_or_an_extra(hear):
    assert requests(hear("{negated: no the nursery}", expect="area")) == [("off", "nursery")]
    answer = hear("{ruled_out: no sugar}", expect="extra")
    assert (answer["slots"], values(answer["excluded"])) == ([], ["sugar"])
