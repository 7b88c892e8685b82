import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.values import recent
from fairseq_wlm.runtime.values.key_table import KeyTable
from fairseq_wlm.runtime.values.postings import Postings, trigram_codes
from fairseq_wlm.runtime.values.sounds import key_of, spoken_variants
from fairseq_wlm.text.normalization import Normalization
from scripted import scripted_labeler

WORDS = "Ann Hannah H. hh St. dr TV O'Clock won't x-ray Zoë 北京 a hundred and five 21 $5 p m - (a)"
WORDINGS = st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=4).map(" ".join))


def names(count, seed=0):
    rng = random.Random(seed)
    syllables = [first + vowel for first in "bdfgklmprstv" for vowel in "aeiou"]
    words = ("".join(rng.choices(syllables, k=4)).title() for _ in range(2 * count))
    return [f"{first} {last}" for first, last in zip(words, words, strict=True)]


def paying(listed):
    return scripted_labeler(["pay [Tom](payee)"], {"payee": {"closed": True, "values": listed}})


def payee(labeler, name, **options):
    slots = labeler.predict(f"pay {name}", **options)["slots"]
    return slots[0]["resolved"] if slots else None


@pytest.fixture
def indexed(monkeypatch):
    """The wordings whose keys are worked out."""
    found, of_wordings = [], KeyTable.of_wordings

    def counted(wordings, normalization):
        found.extend(wordings)
        return of_wordings(wordings, normalization)

    monkeypatch.setattr(KeyTable, "of_wordings", counted)
    return found


@pytest.mark.parametrize("language", ["en", "de"])
@given(first=WORDINGS, second=WORDINGS)
def test_a_table_has_the_keys_that_each_wording_has_alone(language, first, second):
    spelling, wordings = Normalization.of_values(language), first + second
    variants = [
        (row, variant)
        for row, wording in enumerate(wordings)
        for variant in (spoken_variants(wording) if language == "en" else ())
    ]
    expected = [key_of(each, spelling) for each in (*wordings, *(text for _, text in variants))]
    table = KeyTable.of_wordings(first, spelling)
    table = table.followed_by(KeyTable.of_wordings(second, spelling))
    assert list(map(table.key, range(len(table)))) == expected
    assert table.variant_of == [row for row, _ in variants]


@given(st.lists(st.text("ab北", max_size=5)), st.text("ab北", max_size=5))
def test_postings_give_the_texts_that_have_each_trigram(texts, asked):
    found = Postings(*trigram_codes(texts)).find(trigram_codes([asked])[0])
    trigrams = [f" {asked} "[start : start + 3] for start in range(len(asked))]
    assert [each.tolist() for each in found] == [
        [place for place, text in enumerate(texts) if trigram in f" {text} "]
        for trigram in trigrams
    ]


def test_keys_from_another_release_are_not_used():
    table = KeyTable.of_wordings(["Ann Lee"], Normalization.of_values("en"))
    assert KeyTable.from_state(table.state()) == table
    assert KeyTable.from_state(table.state() | {"release": "0.0.1"}) is None


def test_a_long_list_grows_without_being_indexed_again(indexed):
    labeler, listed, later = paying(["Tom"]), names(2000), names(30, seed=1)
    labeler.add_values({"payee": listed})
    assert payee(labeler, listed[7]) == listed[7]
    indexed.clear()
    for each in later:
        labeler.add_values({"payee": [each]})
        assert payee(labeler, each) == each
    assert indexed == later
    assert [payee(labeler, each) for each in (listed[9], later[0])] == [listed[9], later[0]]
    labeler.add_values({"payee": {"closed": True, "values": [later[1]]}})
    found = [payee(labeler, each) for each in (listed[9], later[0], later[1])]
    assert found == [None, None, later[1]]


def test_a_list_answers_alike_whether_it_came_at_once_or_in_parts():
    first = {
        "values": [*names(600), "St. Clair", {"value": "Rob Tables", "synonyms": ["Bobby Tables"]}]
    }
    second = {"values": [*names(40, seed=1), {"value": "Zeb Quark", "synonyms": ["Bobby Tables"]}]}
    in_parts, at_once = paying(["Tom"]), paying(["Tom"])
    for each in (first, second):
        in_parts.add_values({"payee": each})
        in_parts.predict("pay Tom")
    at_once.add_values({"payee": [*first["values"][:-1], "Rob Tables", *second["values"]]})
    said = [*names(5), *names(5, seed=1), "Saint Clair", "Bobby Tables"]
    heard = [f"pay {each[:cut]}" for each in said for cut in (-1, None)]
    assert in_parts.predict(heard, explain=True) == at_once.predict(heard, explain=True)
    assert payee(in_parts, "Bobby Tables") == "Zeb Quark"


def test_an_added_value_beats_a_shorter_one_though_the_call_has_values_too():
    labeler = scripted_labeler(
        ["light [Bedroom](area) Lamp", "dim [TV](name)"], {"area": ["Bedroom"]}
    )
    labeler.add_values({"name": ["Bedroom Lamp"]})
    answer = labeler.predict("light Bedroom Lamp", values={"name": ["Fan"]})
    assert [each["resolved"] for each in answer["slots"]] == ["Bedroom Lamp"]


def test_what_a_caller_said_is_not_kept_with_their_list():
    labeler, values = paying(["Tom"]), {"payee": ["Rosa Diaz"]}
    assert payee(labeler, "Rosa Diaz", values=values) == "Rosa Diaz"
    assert not labeler._recent.get(values, make=None).resolvers["payee"]._meanings


def test_a_callers_list_is_indexed_once_and_reaches_no_other_caller(indexed):
    labeler, contacts = paying(["Tom"]), ["Rosa Diaz"]
    for _ in range(2):
        assert payee(labeler, "Rosa Diaz", values={"payee": [*contacts]}) == "Rosa Diaz"
    assert indexed.count("Rosa Diaz") == 1
    assert payee(labeler, "Rosa Diaz") is None
    assert payee(labeler, "Rosa Diaz", values={"payee": ["Ann Lee"]}) is None
    for same_object in ({"payee": contacts}, {"payee": np.array(contacts, dtype=object)}):
        assert payee(labeler, "Rosa Diaz", values=same_object) == "Rosa Diaz"
        same_object["payee"][0] = "Ann Lee"
        assert payee(labeler, "Rosa Diaz", values=same_object) is None
    labeler.add_values({"payee": ["Evan Oslo"]})
    assert payee(labeler, "Evan Oslo", values={"payee": ["Rosa Diaz"]}) == "Evan Oslo"
    for _ in range(2):
        with pytest.raises(WlmError, match="no example has a slot 'payer'"):
            labeler.predict("pay Tom", values={"payer": ["Ann"]})


@pytest.mark.parametrize("limit", [{"MOST_LISTS": 2}, {"MOST_BYTES": 30}])
def test_the_list_that_was_used_longest_ago_is_forgotten(limit, monkeypatch):
    for name, value in limit.items():
        monkeypatch.setattr(recent, name, value)
    cache, made = recent.RecentValues(), []
    for each in "abacab":
        cache.get({"x": [each]}, lambda each=each: made.append(each) or each)
    assert made == list("abcb")
