"""Whether a request is acted on, asked about or rejected, for a model whose tags are scripted."""

from datetime import datetime

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.limits import LIMITS
from scripted import marked, scripted_labeler

EXAMPLES = [
    "pay: send [$5](amount) to [Rosa Diaz](payee)",
    "pay: pay [c. n. n.](payee)",
    "pay: my code is [B2 6RL](code)",
    "open: unlock the [back door](device)",
    "open: turn on the [bedroom](area) [lamp](device)",
    "out_of_scope: tell me a joke",
]
PEOPLE = ["Maria Teller", "Jon Smith", "John Smyth", "Katie Marshall"]
VALUES = {
    "amount": {"type": "money"},
    "device": {"closed": True, "values": ["back door", "front door", "lamp"]},
    "area": {"closed": True},
    "code": {"closed": True, "values": ["B2 6RL", "KT33 7GU", "DH80 0RZ", "WR4 1PQ", "TQ6R 4FL"]},
}
CLOSED = {"payee": {"closed": True, "values": PEOPLE}}


def decided(text, language="en", **options):
    """The decision, the slots and the doubts, for a model that tags `text` as it is marked."""
    model = scripted_labeler(EXAMPLES, VALUES, heard=[text], language=language)
    answer = model.predict(marked(text).text, now=datetime(2026, 3, 4), **options)
    assert (answer["decision"] == "ask") == bool(answer["doubts"])
    assert (answer["decision"] == "reject") == answer["out_of_scope"]
    assert (answer["decision"] == "act") == (answer["request_confidence"] >= LIMITS.act_from)
    slots = {each["name"]: each["resolved"] for each in answer["slots"]}
    return answer["decision"], slots, [tuple(each.values()) for each in answer["doubts"]]


def test_a_plain_request_is_acted_on_and_another_is_rejected():
    assert decided("open: unlock the [front door](device)") == ("act", {"device": "front door"}, [])
    assert decided("out_of_scope: tell me a joke") == ("reject", {}, [])


def test_a_misheard_value_is_mended_and_an_unlisted_one_is_not():
    assert decided("open: unlock the [bag door](device)") == ("act", {"device": "back door"}, [])
    decision, slots, [doubt] = decided("open: unlock the [shed door](device)")
    assert (decision, slots, doubt[:3]) == ("ask", {}, ("unlisted", "device", "shed door"))


def test_a_near_miss_with_a_rival_is_ambiguous():
    decision, slots, [(reason, *_, options)] = decided(
        "pay: pay [John Smith](payee)", values=CLOSED
    )
    assert (decision, slots, reason) == ("ask", {}, "ambiguous")
    assert {*options[:2]} == {"Jon Smith", "John Smyth"}
    assert decided("pay: pay [Jon Smith](payee)", values=CLOSED)[:2] == (
        "act",
        {"payee": "Jon Smith"},
    )


@pytest.mark.parametrize("half", ["Maria", "teller", "m a r i a"])
def test_half_of_a_name_gives_options(half):
    _, slots, [(reason, _, words, options)] = decided(f"pay: pay [{half}](payee)", values=CLOSED)
    assert (slots, reason, words, options[0]) == ({}, "ambiguous", half, "Maria Teller")


def test_an_open_list_takes_what_sounds_the_same_and_offers_what_is_near():
    own = {"payee": PEOPLE}
    assert decided("pay: pay [maria](payee) tell her", values=own)[:2] == (
        "act",
        {"payee": "Maria Teller"},
    )
    assert decided("pay: pay [Mario](payee) Teller", values=own) == (
        "ask",
        {"payee": "Mario Teller"},
        [("ambiguous", "payee", "Mario Teller", ["Maria Teller"])],
    )


@pytest.mark.parametrize("name", ["Rosa", "Rosa Diaz", "Rosa Dias"])
def test_a_closed_list_is_the_whole_list(name):
    assert decided(f"pay: pay [{name}](payee)", values=CLOSED) == (
        "ask",
        {},
        [("unlisted", "payee", name, [])],
    )


def test_an_empty_closed_list_has_no_value():
    nobody = {"payee": {"closed": True, "values": []}}
    doubts = [("unlisted", "payee", "Rosa Diaz", [])]
    assert decided("pay: pay [Rosa Diaz](payee)", values=nobody) == ("ask", {}, doubts)


def test_two_names_of_an_open_list_that_sound_alike_are_both_offered():
    _, slots, [doubt] = decided("pay: pay [John Smith](payee)", values={"payee": PEOPLE})
    assert (slots, doubt[0], doubt[3]) == ({}, "ambiguous", ["Jon Smith", "John Smyth"])


@pytest.mark.parametrize("name", ["[Maria Taylor](payee)", "[Maria Teller](payee) Junior"])
def test_another_name_is_never_acted_on_as_a_listed_one(name):
    decision, _, [doubt] = decided(f"pay: pay {name}", values=CLOSED)
    assert (decision, doubt[3][0]) == ("ask", "Maria Teller")


@pytest.mark.parametrize("room", ["room 102A", "room 101B"])
def test_a_short_code_is_never_mended_into_another(room):
    rooms = {"area": {"closed": True, "values": ["room 101A", "gate B12"]}}
    assert decided(f"open: turn on the [{room}](area)", values=rooms)[:2] == ("ask", {})


def test_a_number_that_may_be_the_sum_is_a_doubt():
    assert decided("pay: pay [Ann](payee) twenty")[2] == [("unread", "amount", "twenty", [])]


def test_two_sums_in_one_list_are_ambiguous():
    heard = ["pay: send [$15](amount) to [Ann](payee)", "pay: send [$50](amount) to [Ann](payee)"]
    [answer] = scripted_labeler(EXAMPLES, VALUES, heard).predict([[marked(e).text for e in heard]])
    [doubt] = answer["doubts"]
    assert (doubt["reason"], [each["amount"] for each in doubt["options"]]) == (
        "ambiguous",
        [15, 50],
    )


def test_no_callers_list_reaches_another():
    text = "pay: pay [Maria Teller](payee)"
    model = scripted_labeler(EXAMPLES, VALUES, heard=[text])
    model.add_values(CLOSED)
    other = {"payee": {"closed": True, "values": ["Evan Oslo"]}}
    assert "Maria" not in str(
        model.predict("pay Maria Teller", values=other)["doubts"][0]["options"]
    )
    assert model.predict("pay Maria Teller")["slots"][0]["resolved"] == "Maria Teller"
    assert "Evan" not in str(model.predict("pay Evan", expect="payee")["doubts"][0]["options"])


@pytest.mark.parametrize("text", ["[bedroom](area) [lamp](device)", "[bedroom](area) lamp"])
def test_a_value_from_the_call_beats_shorter_ones_from_training(text):
    _, slots, _ = decided(f"open: turn on the {text}", values={"device": ["Bedroom Lamp"]})
    assert slots == {"device": "Bedroom Lamp"}


@pytest.mark.parametrize("name", ["cnn", "c. n. n.", "rosa diaz", "Rosa Dias"])
def test_a_slot_with_no_list_gives_the_words_that_were_heard(name):
    assert decided(f"pay: pay [{name}](payee)")[1] == {"payee": name}


@pytest.mark.parametrize("required", [True, "pay", ["pay"]])
def test_a_required_slot_is_asked_for(required):
    values = {"amount": {"required": required}}
    missing = [("missing", "amount", "", [])]
    assert decided("pay: pay [Ann](payee)", values=values) == ("ask", {"payee": "Ann"}, missing)
    assert decided("open: unlock the [back door](device)", values=values)[0] == "act"
    assert decided("Ann", values=values, expect="payee")[0] == "act"


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("out_of_scope: Katie Marshall", "payee", "Katie Marshall"),
        ("open: um it's [Olga](device) please", "payee", "Olga"),
        ("open: fifty", "amount", {"amount": 50, "currency": None}),
        ("open: k t three three 7 g you", "code", "KT33 7GU"),
        ("open: d h eight double oh are said", "code", "DH80 0RZ"),
        ("open: whiskey romeo for one papa quebec", "code", "WR4 1PQ"),
        ("open: t for tommy q for queen 6 r 4 f as in freddy l", "code", "TQ6R 4FL"),
        ("open: my code is d 2 6 r l", "code", "B2 6RL"),
    ],
)
def test_a_bare_reply_is_the_slot_that_was_asked_for(text, slot, value):
    model = scripted_labeler(EXAMPLES, VALUES, heard=[text])
    answer = model.predict({"text": marked(text).text, "expect": [slot]})
    assert (answer["decision"], answer["intent"]) == ("act", "pay")
    assert [(each["name"], each["resolved"]) for each in answer["slots"]] == [(slot, value)]


def test_a_reply_may_be_something_else():
    assert decided("out_of_scope: never mind", expect="payee") == ("reject", {}, [])
    request = "open: unlock the [back door](device)"
    assert decided(request, expect="payee") == decided(request)
    assert decided("pay: my code is", expect="code")[2] == [("missing", "code", "", [])]


@pytest.mark.parametrize("text", ["15th of the 5th 1938", "15 05 1938", "1505 1938", "15051938"])
def test_a_birthday_is_read_as_people_say_it(text):
    values = {"born": {"type": "date"}}
    assert decided(text, "en_GB", values=values, expect="born")[1] == {"born": "1938-05-15"}


def test_a_slot_whose_examples_all_have_years_guesses_none():
    examples = [f"born [May {day} 19{day}0](born)" for day in range(1, 7)]
    model = scripted_labeler(examples, {"born": {"type": "date"}})
    answer = model.predict("28th May", expect="born")
    assert (answer["slots"], answer["doubts"][0]["reason"]) == ([], "unread")


def test_one_option_moves_the_threshold():
    text = "open: unlock the [bag door](device)"
    model = scripted_labeler(EXAMPLES, VALUES, heard=[text])
    confidence = model.predict("unlock the bag door")["request_confidence"]
    under, over = (model.predict("unlock the bag door", confidence + e) for e in (-1e-3, 1e-3))
    assert (under["decision"], over["decision"]) == ("act", "ask")
    assert over["doubts"] == [
        {
            "reason": "unsure",
            "slot": "device",
            "words": "bag door",
            "options": ["back door", "front door"],
        }
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expect": "payer"}, "expect names 'payer'"),
        ({"expect": [3]}, "is not text"),
        ({"values": {"amount": {"required": ["py"]}}}, "Did you mean 'pay'"),
        ({"values": {"amount": {"required": {"pay": 1}}}}, "not a list of intents"),
    ],
)
def test_a_slot_or_an_intent_that_does_not_exist_is_refused(options, message):
    with pytest.raises(WlmError, match=message):
        decided("pay: pay [Ann](payee)", **options)
