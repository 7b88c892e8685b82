import random
import string

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.values_file import read_values_file
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.text.utterance import Utterance
from scripted import scripted_labeler

NAMES = ["Maria Teller", "Katy Parrow", "Evan Oslo", "Tim", "John Smith", "Dan Chen", "Eric Larson"]
MENU = [
    "soy milk",
    "whole milk",
    "twelve ounce",
    {"value": "iced mocha", "synonyms": ["cold mocha"]},
]


def best(declared, text):
    """The value and the match of words that are tagged as the slot, if they give it one."""
    labeler = scripted_labeler(["a [thing](slot)"], {"slot": declared}, [f"a [{text}](slot)"])
    slots = labeler.predict(f"a {text}")["slots"]
    found = [(None if e["match"] == "none" else e["resolved"], e["match"]) for e in slots]
    return found[0] if found else None


@pytest.mark.parametrize(
    ("heard", "meaning"),
    [
        ("Soymilk.", ("soy milk", "exact")),
        ("12-ounce", ("twelve ounce", "exact")),
        ("cold mocha", ("iced mocha", "synonym")),
        ("hole mill", ("whole milk", "sound")),
        ("ice marker", ("iced mocha", "sound")),
        ("ten ounce", None),
        ("twelve hundred ounce", None),
        ("pizza", None),
    ],
)
def test_a_closed_slot_gives_a_listed_value_or_nothing(heard, meaning):
    assert best({"closed": True, "values": MENU}, heard) == meaning


@pytest.mark.parametrize("heard", ["Maria tell her", "katie parrow", "Evan Oslow"])
def test_an_open_slot_takes_a_name_that_sounds_the_same(heard):
    value, match = best(NAMES, heard)
    assert (value[0], match) == (heard[0].upper(), "sound")


@pytest.mark.parametrize(
    "heard",
    [
        *("Mario Teller", "Maria Taylor", "Ivan Oslo", "Tom", "Katy"),
        *("Joan Smith", "Don Chen", "Dan Cheng", "Eric Carson"),
    ],
)
def test_an_open_slot_leaves_a_new_name_alone(heard):
    assert best(NAMES, heard) == (None, "none")


def test_a_closed_slot_with_a_type_gives_only_listed_values():
    count = {"type": "number", "closed": True, "values": [1, "a dozen", 20]}
    assert [best(count, text) for text in ("twelve", "ten")] == [(12, "type"), None]


def test_a_value_is_found_among_many():
    rng = random.Random(0)
    others = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(3000)]
    many = {"closed": True, "values": [*others, *NAMES]}
    assert best(many, "katie barrow") == ("Katy Parrow", "sound")


def test_a_pattern_fits_a_code_that_is_read_out():
    codes = {"pattern": r"[A-Z]{2}\d{3}"}
    assert best(codes, "a b one double two") == best(codes, "ab122") == ("AB122", "pattern")
    assert best(codes, "is 122") is None


def test_the_roles_of_an_entity_share_their_values_and_other_slots_do_not():
    tags = ("B-city.from", "B-city.to", "B-team")
    rows = [("oslo", "rome", "rome"), ("rome", "oslo", "oslo"), ("bonn", "oslo", "ajax")]
    catalogues = Domain.learn([Utterance(row, tags) for row in rows]).catalogues
    assert catalogues["city.to"].seen == {"oslo": 2, "rome": 1, "bonn": 0}
    assert "bonn" not in catalogues["team"].seen


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("drink: [tea]\ndrnk: [milk]\n", 2, "Did you mean 'drink'"),
        ("drink:\n  values: [tea]\n  close: true\n", 3, "unknown key 'close'"),
        ("drink:\n  - tea\n  - {valeu: chai}\n", 3, "unknown key 'valeu'"),
        ("drink:\n  - value: tea\n    synonyms:\n      - chai\n      -\n", 5, "no value"),
        ("drink: [tea]\nsum:\n  type: cash\n", 3, "no type 'cash'"),
        ("drink:\n  pattern: '('\n", 2, "not a regular expression"),
        ("drink:\n  - tea\n  - {value: chai, synonyms: [tea]}\n", 3, "stands for both"),
        ("drink:\n  - tea\n  -\n", 3, "no value"),
        ("drink:\n  - tea\n    - milk\n", 2, "one value on two lines"),
        ("drink: [tea]\ndrink: [milk]\n", 2, "drink"),
        ("drink: [tea]\n\tsum: 1\n", 2, "YAML"),
    ],
)
def test_a_bad_values_file_gets_an_error_with_its_line(tmp_path, text, line, problem):
    (path := tmp_path / "values.yml").write_text(text)
    with pytest.raises(WlmError, match=rf"values\.yml\W+(line )?{line}\b.*{problem}"):
        read_values_file(path, ["drink"])


def test_values_stay_the_text_that_was_typed(tmp_path):
    (path := tmp_path / "values.yml").write_text("code: [no, 007, 1.10, 12:30]\n")
    assert [*read_values_file(path, ["code"])["code"].listed] == ["no", "007", "1.10", "12:30"]


def test_what_a_value_is_known_to_be_heard_as_gives_it_by_sound():
    slot = {"values": MENU, "heard": {"milk out": "cold mocha"}}
    assert best(slot, "Milk-out") == ("iced mocha", "sound")
    assert best(slot, "milk in") == (None, "none")
    assert best(slot, "milk oat") == (None, "none")
    assert best(slot | {"closed": True}, "milk owls") == ("iced mocha", "sound")
    with pytest.raises(WlmError, match="'tea', which its closed slot lacks"):
        best({"closed": True, "values": MENU, "heard": {"tee": "tea"}}, "zork")
