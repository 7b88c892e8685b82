import random
from datetime import datetime, timedelta

import pytest
from dateutil.easter import easter
from num2words import num2words

from fairseq_wlm.runtime.values.types import TYPES, parse, quantities
from fairseq_wlm.runtime.values.types.named_days import HOLIDAYS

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
        ("number", "50%|fifty percent|50 per cent|50°|50ml|half a hundred", 50),
        ("number", "1½|1 1/2|one and a half|one point five", 1.5),
        ("money", "$1 500|$1.5k|one point five thousand dollars|fifteen hundred bucks", usd(1500)),
        ("money", "half a million dollars|$0.5m|5 lakh dollars", usd(500_000)),
        (
            "money",
            "twenty for dollars|twenty, uh, four dollars|24$|USD24|two dozen dollars",
            usd(24),
        ),
        ("money", "20 mexican pesos|MXN 20|mx$20", {"amount": 20, "currency": "MXN"}),
        ("date", "friday after next|a week from friday|a week on friday|friday week", "2026-03-13"),
        ("date", "in april on the fifth|easter|the first sunday in april", "2026-04-05"),
        ("date", "Good Friday|two days before easter|the 3rd of next month", "2026-04-03"),
        ("time", "half seven pm|7:30p|19h30|30 minutes before 8 pm", "19:30:00"),
        ("time", "3 pm pacific time|3pm PST", "15:00:00-08:00"),
        ("duration", "three quarters of an hour|3/4 h|.75 hours", 2700),
        ("period", "last month|february 2026", {"from": "2026-02-01", "to": "2026-02-28"}),
        ("period", "this weekend|march 7-8", {"from": "2026-03-07", "to": "2026-03-08"}),
        ("period", "since monday|the last 3 days", {"from": "2026-03-02", "to": "2026-03-04"}),
        ("period", "between 10 and 11 pm|10-11pm", {"from": "22:00:00", "to": "23:00:00"}),
    ],
)
def test_each_way_to_say_a_value_gives_it(kind, texts, value):
    assert {text: parse(kind, text, NOW) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), value
    )


def test_numbers_that_another_library_spells_are_read_back():
    rng = random.Random(0)
    for number in (rng.randrange(1, 10 ** rng.randint(1, 8)) for _ in range(200)):
        assert parse("number", num2words(number).replace(",", ""), NOW) == number
        assert parse("ordinal", num2words(number, to="ordinal").replace(",", ""), NOW) == number


@pytest.mark.parametrize("kind", TYPES)
def test_other_words_are_of_no_type(kind):
    for text in ("", "blue", "my rent", "five potatoes", "so", "february 30th", "9" * 500):
        assert parse(kind, text, NOW) is None, text


def test_quantities_do_not_depend_on_how_they_are_written():
    assert quantities("wire $75 at 7:30") == quantities("wire seventy five dollars at seven thirty")
    assert quantities("wire 75 dollars") != quantities("wire 50 dollars")


@pytest.mark.parametrize(("name", "days_after_easter"), [("good friday", -2), ("whit monday", 50)])
def test_movable_feasts_agree_with_dateutils_easter(name, days_after_easter):
    for year in range(2020, 2035):
        expected = easter(year) + timedelta(days_after_easter)
        assert parse("date", f"{name} {year}", NOW) == expected.isoformat()


def test_every_holiday_has_a_date_in_some_country():
    for name in HOLIDAYS:
        assert any(parse("date", name, NOW, code) for code in ("en", "en_GB", "en_IN")), name


def test_a_holiday_that_countries_keep_on_different_days_follows_the_language():
    dates = [parse("date", "thanksgiving", NOW, code) for code in ("en", "en_CA", "en_GB")]
    assert dates == ["2026-11-26", "2026-10-12", None]
