import random
from datetime import datetime

import pytest
from num2words import num2words

from fairseq_wlm.runtime.values.types import TYPES, find, parse, quantities

NOW = datetime(2026, 3, 4, 9, 30)  # A Wednesday.


def usd(amount):
    return {"amount": amount, "currency": "USD"}


@pytest.mark.parametrize(
    ("kind", "texts", "value"),
    [
        ("number", "25|twenty five|Twenty-Five.|about 25", 25),
        ("number", "2.5|two point five|two and a half", 2.5),
        ("number", "1,250|twelve hundred and fifty|one thousand two hundred fifty", 1250),
        ("ordinal", "25th|twenty fifth|the twenty-fifth", 25),
        (
            "money",
            "$1,250.50|1250.5 dollars|twelve hundred fifty dollars and fifty cents",
            usd(1250.5),
        ),
        ("money", "$5 million|five million bucks", usd(5_000_000)),
        ("money", "£3.20|three pounds twenty", {"amount": 3.2, "currency": "GBP"}),
        ("money", "75|seventy five", {"amount": 75, "currency": None}),
        (
            "date",
            "tomorrow|thursday|March 5th|the fifth of march|3/5/2026|2026-03-05",
            "2026-03-05",
        ),
        ("date", "last friday|five days ago", "2026-02-27"),
        ("date", "january second", "2027-01-02"),
        ("time", "7:30 PM|seven thirty p m|half past seven in the evening|19:30", "19:30:00"),
        ("time", "noon|in two and a half hours", "12:00:00"),
        ("duration", "90 minutes|an hour and a half|1h30m|one hour thirty minutes", 5400),
    ],
)
def test_each_way_to_say_a_value_gives_it(kind, texts, value):
    assert {text: parse(kind, text, NOW) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), value
    )


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("number", "fünfundzwanzig", 25),
        ("money", "1.250,50 €", {"amount": 1250.5, "currency": "EUR"}),
        ("date", "morgen", "2026-03-05"),
        ("date", "5.3.2026", "2026-03-05"),
        ("duration", "zwei Stunden", 7200),
    ],
)
def test_german(kind, text, value):
    assert parse(kind, text, NOW, "de") == value


@pytest.mark.parametrize(("code", "text"), [("es", "mañana"), ("it", "domani"), ("pt", "amanhã")])
def test_tomorrow_in_other_languages(code, text):
    assert parse("date", text, NOW, code) == "2026-03-05"


def test_numbers_that_another_library_spells_are_read_back():
    rng = random.Random(0)
    for number in (rng.randrange(1, 10 ** rng.randint(1, 8)) for _ in range(200)):
        assert parse("number", num2words(number).replace(",", ""), NOW) == number
        assert parse("ordinal", num2words(number, to="ordinal").replace(",", ""), NOW) == number


@pytest.mark.parametrize("kind", TYPES)
def test_other_words_are_of_no_type(kind):
    for text in ("", "blue", "my rent", "five potatoes", "so", "february 30th", "9" * 500):
        assert parse(kind, text, NOW) is None, text


@pytest.mark.parametrize(
    ("kind", "text", "found"),
    [
        ("money", "send 2 friends twenty five dollars each", ["twenty five dollars"]),
        ("money", "send a couple hundred dollars or 1 250 dollars", []),
        ("date", "a week on friday or the friday after next", []),
        ("time", "wake me at half seven pm", []),
        ("time", "tomorrow at 9", ["9"]),
        ("number", "i want the blue one", []),
        ("date", "may i sit in the sun on may third", ["may third"]),
        ("time", "a table for four at seven thirty", ["seven thirty"]),
    ],
)
def test_only_plain_cases_are_found_in_running_text(kind, text, found):
    words = text.split()
    assert [" ".join(words[start:end]) for start, end in find(kind, words, NOW)] == found


def test_quantities_do_not_depend_on_how_they_are_written():
    assert quantities("wire $75 at 7:30") == quantities("wire seventy five dollars at seven thirty")
    assert quantities("wire 75 dollars") != quantities("wire 50 dollars")
