"""Typed values in running text: the whole value, or a doubt."""

import random
from datetime import date, datetime, timedelta

import pytest
from num2words import num2words

from fairseq_wlm.runtime.values.types import TYPES, Reader

NOW = datetime(2026, 3, 4, 10)  # A Wednesday.
DOUBT = "?"


def read(kind, text, kinds=(), prefer=None):
    """What an unlabelled slot gets, with a sum as its amount and a period as a pair."""
    found = Reader(text.split(), NOW, kinds={kind, *kinds}).find(kind, prefer)
    values = [each.value if each.is_whole else DOUBT for each in found]
    if kind == "period":
        return [each if each == DOUBT else (each["from"], each["to"]) for each in values]
    return [each["amount"] if isinstance(each, dict) else each for each in values]


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("money", "make a $25 payment to Tom", [25]),
        ("money", "two $50 vouchers", [50]),
        ("money", "two 50 dollar vouchers", [50]),
        ("money", "order 1234 $20", [20]),
        ("money", "send 2 friends twenty five dollars each", [25]),
        ("money", "pay $20 15 times", [20]),
        ("money", "pay 20€ 50 times", [20]),
        ("money", "send $20 10 pm", [20]),
        ("money", "send twelve dollars fifty to Tom", [12.5]),
        ("money", "two thousand uh five hundred dollars", [2500]),
        ("money", "five thousand to hundred dollars", [5200]),
        ("money", "won thousand dollars", [1000]),
        ("money", "a million and a half dollars", [1_500_000]),
        ("money", "two thousand, let me see, five hundred dollars", [2500]),
        ("money", "two grand five hundred", [2500]),
        ("money", "1.2M dollars", [1_200_000]),
        ("money", "ten dollars and for cents", [10.04]),
        ("money", "card ending 4432 50 dollars", [50]),
        ("money", "send $20 to 555-1234", [20]),
        ("money", "is there a dollar store", []),
        ("money", "fifty dollars no fifteen dollars", [DOUBT, 15]),
        ("money", "buy 5 pounds of apples", []),
        ("number", "a table for 4 at 7 pm", [4]),
        ("number", "two 12 ounce lattes", [2, 12]),
        ("number", "set lamp 2 to 50", [2, 50]),
        ("number", "a quarter cup", [0.25]),
        ("number", "i want the blue one", []),
        ("number", "booking AB1234", []),
        ("date", "may i sit in the sun on may third", ["2026-05-03"]),
        ("date", "a table for 2 march 5th", ["2026-03-05"]),
        ("date", "from 26 to 29 may", ["2026-05-26", "2026-05-29"]),
        ("date", "arrive on june 10th and leave on the 15th", ["2026-06-10", "2026-06-15"]),
        ("date", "move it from friday to thursday", ["2026-03-06", "2026-03-05"]),
        ("date", "next week i can do tuesday", ["2026-03-10"]),
        ("date", "next year on june 5th", ["2027-06-05"]),
        ("date", "the 5th and 6th of april", ["2026-04-05", "2026-04-06"]),
        ("date", "a week ago today", ["2026-02-25"]),
        ("date", "give me the first one", []),
        ("time", "a room for one night on friday", []),
        ("time", "tomorrow at 7 call mom", ["07:00:00"]),
        ("time", "tomorrow meet me at 8 main street", []),
        ("money", "change the tip from 50 to 60 dollars", [60]),
        ("period", "from march 1 until now", [("2026-03-01", "2026-03-04")]),
        ("period", "from march 1 to march 10", [("2026-03-01", "2026-03-10")]),
        ("period", "what did i spend in the last week", [("2026-02-26", "2026-03-04")]),
        ("period", "what did i spend 2 months ago", [("2026-01-01", "2026-01-31")]),
        ("period", "what did i spend last year in march", [("2025-03-01", "2025-03-31")]),
        ("period", "last month's bill", [("2026-02-01", "2026-02-28")]),
        ("date", "3 nights from the 12th", ["2026-03-12"]),
        ("time", "a table for four at seven thirty", ["19:30:00"]),
        ("time", "between 10 and 11 pm", ["22:00:00", "23:00:00"]),
        ("time", "from 10 to 11 am", ["10:00:00", "11:00:00"]),
        ("time", "at 10 to 11 am", ["10:50:00"]),
        ("time", "a table for 2 after 7 pm", ["19:00:00"]),
        ("time", "good morning call me at seven", ["19:00:00"]),
        ("time", "at for fifteen pm", ["16:15:00"]),
        ("time", "at oh six hundred", ["06:00:00"]),
        ("time", "3 pm on friday, pacific time", ["15:00:00-08:00"]),
        ("time", "at 3 pm central station", ["15:00:00"]),
        ("time", "which one am I using", []),
        ("time", "keep the thermostat at 20", []),
        ("duration", "for to hours and ten minutes", [7800]),
        ("duration", "set a thirty second timer", [30]),
        ("period", "how much did i spend in may", [("2025-05-01", "2025-05-31")]),
        ("period", "tomorrow from 2 to 4", [("2026-03-05T14:00:00", "2026-03-05T16:00:00")]),
        ("period", "anything before friday", [(None, "2026-03-05")]),
        ("period", "in april from the 5th to the 9th", [("2026-04-05", "2026-04-09")]),
        ("period", "for the rest of the week", [("2026-03-04", "2026-03-08")]),
        ("period", "pay april", []),
        ("period", "turn on the night light", []),
    ],
)
def test_whole_values_are_found(kind, text, values):
    assert read(kind, text) == values


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("money", "a couple hundred dollars|1 250 dollars|one fifty dollars|for hundred dollars"),
        ("money", "twenty fife dollars|five dollers and fifty cents|half of 20 dollars|$20-30"),
        ("money", "two thousand blah five hundred dollars|ten pesos|twenty something dollars"),
        ("money", "two to three hundred dollars|twelve dollars fifty Tom|convert twenty to euros"),
        ("money", "two thousand. Five hundred dollars|5,000 to 100 dollars|$2,000 uh $500"),
        ("money", "fifty dollars i mean sixty|$20 Canadian|2.000 euros"),
        ("number", "one fifty|2 hours and a half|1.2M|a few thousand|1,2|2700K"),
        ("number", "twenty, uh, twenty five degrees|5 or 6 degrees|for 3-4 people"),
        ("time", "at 5 or 6|3 pm on friday eastern"),
        ("date", "february 30th|friday the 7th|every friday|next week|super bowl sunday"),
        ("date", "the weekend after christmas|for a week from friday|on the 5th of jamuary"),
        ("date", "next to last friday in march|friday the week after|any day but friday"),
        ("date", "on mondays|in 3 business days|orthodox easter"),
        ("time", "3 pm UTC-5|3 pm gmt plus one|3 pm p s t|3 pm on friday london time|at 7, 30 pm"),
        ("time", "3 pm london time|15 am|at 25:70|in 36 hours|this evening at 2"),
        ("duration", "5 to 10 minutes|a few minutes|two ours and ten minutes"),
        ("period", "the first half of last month|in early march 2027|mid april|last summer"),
        ("period", "memorial day weekend|the week after easter|the last 3 months of 2025"),
        ("period", "from friday for three nights|two weeks starting monday"),
    ],
)
def test_a_phrase_that_cannot_be_read_whole_is_a_doubt(kind, texts):
    for text in texts.split("|"):
        assert set(read(kind, text)) == {DOUBT}, text


@pytest.mark.parametrize(
    ("text", "day", "clock"),
    [
        ("wake me tomorrow morning at seven", "2026-03-05", "07:00:00"),
        ("at eleven tonight", "2026-03-04", "23:00:00"),
        ("tonight at 1", "2026-03-05", "01:00:00"),
        ("friday at midnight", "2026-03-07", "00:00:00"),
        ("tomorrow at 9", "2026-03-05", "09:00:00"),
        ("tomorrow at 3", "2026-03-05", "15:00:00"),
        ("wake me tomorrow at 6", "2026-03-05", "06:00:00"),
        ("dinner on friday at 8", "2026-03-06", "20:00:00"),
        ("a table on friday at 7:30", "2026-03-06", "19:30:00"),
        ("call me tomorrow at 9 about dinner", "2026-03-05", "09:00:00"),
        ("remind me tomorrow at 9 about the evening class", "2026-03-05", "09:00:00"),
        ("i need to get up at 6 tomorrow", "2026-03-05", "06:00:00"),
        ("set an alarm tonight for 6 am", "2026-03-05", "06:00:00"),
        ("march 5 10 pm", "2026-03-05", "22:00:00"),
        ("july 1st at 3 pm pacific", "2026-07-01", "15:00:00-07:00"),
    ],
)
def test_a_date_and_a_time_are_resolved_together(text, day, clock):
    assert (read("date", text, ["time"]), read("time", text, ["date"])) == ([day], [clock])


@pytest.mark.parametrize(
    ("text", "prefer", "day"),
    [
        ("what did i spend on march 2nd", None, "2026-03-02"),
        ("on monday, how much did i pay", None, "2026-03-02"),
        ("remind me on march 2nd", None, "2027-03-02"),
        ("i booked a table for friday", None, "2026-03-06"),
        ("i was wondering if you have a room on friday", None, "2026-03-06"),
        ("did the payment go through on monday", None, "2026-03-02"),
        ("the transfer failed on monday", None, "2026-03-02"),
        ("i tried to pay on monday", None, "2026-03-02"),
        ("i want to see the payment i made on monday", None, "2026-03-02"),
        ("show my transactions from march 2nd", None, "2026-03-02"),
        ("i need $50 sent on friday", None, "2026-03-06"),
        ("remind me to check my statement on friday", None, "2026-03-06"),
        ("what have i got on friday", None, "2026-03-06"),
        ("play the voicemail from monday", None, "2026-03-02"),
        ("i got a meeting on friday", None, "2026-03-06"),
        ("i missed it, reschedule to friday", None, "2026-03-06"),
        ("i was told it would arrive on friday", None, "2026-03-06"),
        ("a large iced tea on friday", None, "2026-03-06"),
        ("the weather on march 2nd", "past", "2026-03-02"),
        ("what did i say about march 2nd", "future", "2027-03-02"),
        ("my transactions tomorrow", "past", "2026-03-05"),
    ],
)
def test_a_date_follows_the_tense_unless_the_slot_prefers(text, prefer, day):
    assert read("date", text, prefer=prefer) == [day]


def test_a_phrase_goes_to_the_type_that_has_a_slot():
    assert (read("number", "send $20"), read("number", "send $20", ["money"])) == ([20], [])
    assert read("date", "from monday to friday", ["period"]) == []
    assert read("period", "yesterday") == [("2026-03-03", "2026-03-03")]
    assert read("period", "yesterday", ["date"]) == []


def spelled(number, rng, **options):
    words = num2words(number, **options)
    words = words.replace(",", "") if rng.random() < 0.7 else words
    words = words.replace(" and ", " ") if rng.random() < 0.5 else words
    return words.replace("-", " ") if rng.random() < 0.5 else words


def a_number(rng):
    number = rng.randrange(1, 10 ** rng.randint(1, 7))
    return number, rng.choice([str(number), f"{number:,}", spelled(number, rng)])


def a_sum(rng):
    (whole, said), cents = a_number(rng), rng.randrange(1, 100)
    tenths = rng.randrange(11, 100) / 10
    return rng.choice(
        [
            (whole, f"{said} {rng.choice(['dollars', 'bucks', 'euros'])}"),
            (whole, f"${whole:,}".replace(",", rng.choice(", "))),
            (whole + cents / 100, f"${whole}.{cents:02}"),
            (whole + cents / 100, f"{said} dollars and {spelled(cents, rng)} cents"),
            (tenths * 1000, f"{spelled(tenths, rng)} thousand dollars"),
            (tenths * 10**6, f"${tenths} million"),
        ]
    )


def a_duration(rng):
    hours, minutes = rng.randint(1, 23), rng.randint(1, 59)
    say = rng.choice([str, lambda number: spelled(number, rng)])
    return rng.choice(
        [
            (60 * minutes, f"{say(minutes)} minutes"),
            (3600 * hours + 1800, f"{say(hours)} and a half hours"),
            (3600 * hours + 60 * minutes, f"{say(hours)} hours and {say(minutes)} minutes"),
        ]
    )


def a_time(rng):
    hour, minute = rng.randrange(24), rng.randrange(10, 60)
    face, half = hour % 12 or 12, rng.choice(["pm", "p.m."] if hour >= 12 else ["am", "a m"])
    forms = [f"{face}:{minute}", f"{spelled(face, rng)} {spelled(minute, rng)}"]
    forms += [f"{spelled(minute, rng)} minutes past {face}"]
    return f"{hour:02}:{minute}:00", f"{rng.choice(forms)} {half}"


def a_date(rng):
    day = NOW.date() + timedelta(rng.randrange(365))
    month, nth = date.strftime(day, "%B"), spelled(day.day, rng, to="ordinal")
    forms = [f"{month} {nth}", f"the {nth} of {month}", f"{month} {day.day}, {day.year}"]
    return day.isoformat(), rng.choice([*forms, f"{day.day} {month}", day.isoformat()])


MAKERS = {
    "number": a_number,
    "money": a_sum,
    "duration": a_duration,
    "time": a_time,
    "date": a_date,
}


def hesitant(text, rng):
    words = text.split()
    for _ in range(rng.randrange(3)):
        words.insert(rng.randint(0, len(words)), rng.choice(["uh", "um,", "er"]))
    return " ".join(words)


def as_pytest(value):
    return value if isinstance(value, str) else pytest.approx(value)


@pytest.mark.parametrize("kind", MAKERS)
def test_a_value_with_hesitations_in_it_is_read(kind):
    rng = random.Random(kind)
    for _ in range(300):
        value, said = MAKERS[kind](rng)
        text = f"make it {hesitant(said, rng)} please"
        assert read(kind, text) == [as_pytest(value)], text


@pytest.mark.parametrize("kind", sorted(MAKERS.keys() - {"number"}))
def test_a_value_with_numbers_beside_it_is_read_or_doubted_and_never_another(kind):
    rng, right = random.Random(kind), 0
    for _ in range(600):
        value, said = MAKERS[kind](rng)
        # Each is a number that no listener would take for a part of the value.
        before = rng.choice([f"for order {rng.randrange(3000, 99999)}", "for 2 people", "room 40,"])
        after = rng.choice([f"{rng.randrange(2, 100)} times", "for 3", "to account 4417", ""])
        text = hesitant(f"{before} {said} {after}", rng)
        found = read(kind, text)
        assert found and all(each in (as_pytest(value), DOUBT) for each in found), text
        right += DOUBT not in found
    assert right > 300  # Doubting them all would be no reading.


def test_a_sum_with_a_garbled_word_in_it_is_never_a_piece_of_itself():
    rng = random.Random(0)
    for _ in range(300):
        thousands, hundreds = rng.randint(2, 99), rng.randint(1, 999)
        parts = spelled(1000 * thousands, rng), rng.choice(["like", "the", "blah", "in"])
        text = f"send {' '.join(parts)} {spelled(hundreds, rng)} dollars"
        assert read("money", text) == [DOUBT], text


def test_no_jumble_of_the_grammars_words_fails():
    words = "a an the of to for and from between since in at on next last half quarter past point "
    words += "second 0 5 12 31 2026 99999999999 1/0 7:30 3rd twenty hundred million few $ - % pm "
    words += "may friday tonight morning week month hours ago after before easter pacific now, 1,2."
    rng = random.Random(0)
    for _ in range(1500):
        said = rng.choices(words.split(), k=rng.randint(1, 7))
        reader = Reader(said, NOW, kinds=rng.sample(TYPES, 2))
        for kind in TYPES:
            found = [*reader.find(kind), reader.read(kind, 0, len(said))]
            for each in filter(None, found):
                assert 0 <= each.extent[0] <= each.core[0] < each.core[1] <= len(said), said
