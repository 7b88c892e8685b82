"""A typed slot takes a whole phrase or nothing, whatever span the tags propose."""

from datetime import datetime

import pytest

from fairseq_wlm.errors import WlmError
from scripted import marked, scripted_labeler

NOW = datetime(2026, 3, 4, 10)  # A Wednesday.
TYPES = {"amount": "money", "day": "date", "clock": "time", "stay": "duration", "span": "period"}
TYPES |= dict.fromkeys(("level", "hours", "minutes"), "number")


def answer_for(text, also=(), **declared):
    """The slots and doubts, for a model that tags `text` as it is marked."""
    names = {tag[2:] for each in (text, *also) for tag in marked(each).tags}
    values = {name: {"type": TYPES[name]} for name in names & TYPES.keys()} | declared
    answer = scripted_labeler([text, *also], values).predict(marked(text).text, now=NOW)
    assert (answer["request_confidence"] == 0) == bool(answer["doubts"])
    slots = [
        (each["name"], value["amount"] if each["name"] == "amount" else value)
        for each in answer["slots"]
        for value in [each["resolved"]]
    ]
    return slots, [(each["reason"], each["slot"], each["words"]) for each in answer["doubts"]]


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("send two thousand uh [five hundred dollars](amount)", [("amount", 2500)]),
        ("send one point [five thousand dollars](amount)", [("amount", 1500)]),
        ("send [3 dollars](amount) 50 cents", [("amount", 3.5)]),
        ("make [a $25](amount) payment", [("amount", 25)]),
        ("send [20](amount) to Tom", [("amount", 20)]),
        ("send [20](amount) [euros](currency)", [("amount", 20), ("currency", "euros")]),
        ("book the [friday](day) after next", [("day", "2026-03-13")]),
        ("call me for [a week from friday](day)", [("day", "2026-03-13")]),
        ("book [a week](stay) from [friday](day)", [("stay", 604800), ("day", "2026-03-06")]),
        ("wait [1](hours) hour [20](minutes) minutes", [("hours", 1), ("minutes", 20)]),
        ("wake me at [seven](clock) in the morning", [("clock", "07:00:00")]),
        ("flight [seven forty seven](level)", [("level", 747)]),
        ("pay [Studio 54](payee) [20 dollars](amount)", [("payee", "Studio 54"), ("amount", 20)]),
    ],
)
def test_the_value_is_the_whole_phrases(text, slots):
    assert answer_for(text) == (slots, [])


@pytest.mark.parametrize(
    ("text", "slot", "words"),
    [
        ("send a couple [hundred dollars](amount)", "amount", "a couple hundred dollars"),
        ("send one [fifty dollars](amount) now", "amount", "one fifty dollars"),
        ("send [my whole rent](amount)", "amount", "my whole rent"),
        ("wait [2](hours) hours and a half", "hours", "2 hours and a half"),
        ("book [february 30th](day)", "day", "february 30th"),
        ("call at [3 pm](clock) london time", "clock", "3 pm london time"),
    ],
)
def test_a_piece_is_a_doubt_with_all_its_words(text, slot, words):
    assert answer_for(text) == ([], [("unread", slot, words)])


def test_a_date_and_a_time_share_a_word():
    slots, _ = answer_for("call at [eleven tonight](clock)", also=["call [friday](day)"])
    assert slots == [("clock", "23:00:00"), ("day", "2026-03-04")]


def test_two_times_in_one_word_are_both_given():
    slots, _ = answer_for("open 9am-5pm", clock={"type": "time"})
    assert slots == [("clock", "09:00:00"), ("clock", "17:00:00")]


def test_a_sum_that_the_tags_missed_goes_to_the_money_slot():
    assert answer_for("send a buck", also=["send [$5](amount)"]) == ([("amount", 1)], [])


def test_a_sum_that_another_slot_claims_stays_there():
    slots, _ = answer_for("play [50 cent](artist)", also=["send [$5](amount)"])
    assert slots == [("artist", "50 cent")]


def test_a_value_outside_its_range_is_a_doubt():
    level = {"type": "number", "min": 0, "max": 100}
    assert answer_for("dim to [100](level)", level=level) == ([("level", 100)], [])
    assert answer_for("dim to [250](level)", level=level) == (
        [],
        [("out_of_range", "level", "250")],
    )
    amount = {"type": "money", "min": 0.01}
    assert answer_for("send -$5", amount=amount) == ([], [("out_of_range", "amount", "-$5")])


def test_a_slot_may_prefer_the_past():
    day = {"type": "date", "prefer": "past"}
    assert answer_for("show [march 2nd](day)", day=day) == ([("day", "2026-03-02")], [])


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"type": "number", "prefer": "past"}, "prefer goes with one of the types"),
        ({"type": "date", "prefer": "soon"}, "neither past nor future"),
        ({"type": "date", "max": 3}, "max goes with one of the types"),
        ({"type": "number", "min": 5, "max": 3}, "over max"),
        ({"type": "number", "min": "low"}, "min is not a number"),
    ],
)
def test_an_option_that_does_not_suit_is_refused(declared, message):
    with pytest.raises(WlmError, match=message):
        answer_for("dim to [5](level)", level=declared)
