"""Typed values in languages other than English."""

import random
import subprocess
import sys
from datetime import date, datetime, time, timedelta

import pytest
from babel.dates import format_date, format_time, format_timedelta
from babel.numbers import format_currency
from num2words import num2words

from fairseq_wlm.runtime.values.types import TYPES, Reader, parse, quantities
from fairseq_wlm.runtime.values.types.figures import read_figures
from fairseq_wlm.text.words import scored_words

NOW = datetime(2026, 3, 4, 10)  # A Wednesday.
WITH_TABLES = ["de", "es", "fr", "it", "nl", "pt", "zh", "ja"]


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def between(first, last):
    return {"from": first, "to": last}


def found(kind, text, language):
    """The values in running text, with None for a doubt."""
    mentions = Reader(scored_words(text), NOW, language, [kind]).find(kind)
    return [each.value if each.is_whole else None for each in mentions]


@pytest.mark.parametrize(
    ("language", "kind", "text", "value"),
    [
        ("de", "number", "fünfundzwanzig", 25),
        ("de", "money", "1.250,50 €", euros(1250.5)),
        ("de", "money", "zweitausend äh fünfhundert Euro", euros(2500)),
        ("de", "date", "morgen", "2026-03-05"),
        ("de", "date", "5.3.2026", "2026-03-05"),
        ("de", "date", "am 24.12.", "2026-12-24"),
        ("de", "date", "übernächsten Freitag", "2026-03-13"),
        ("de", "date", "Karfreitag", "2026-04-03"),
        ("de", "time", "halb acht", "07:30:00"),
        ("de", "time", "fünf vor halb acht", "07:25:00"),
        ("de", "time", "abends um 7 Uhr", "19:00:00"),
        ("de", "time", "mittags um halb eins", "12:30:00"),
        ("de", "duration", "zwei Stunden", 7200),
        ("de", "duration", "anderthalb Stunden", 5400),
        ("de", "period", "zwischen 10 und 11 Uhr", between("10:00:00", "11:00:00")),
        ("de", "period", "vom 3. bis 6. Mai", between("2026-05-03", "2026-05-06")),
        ("es", "date", "mañana", "2026-03-05"),
        ("es", "date", "pasado mañana", "2026-03-06"),
        ("es", "time", "las ocho menos cuarto", "07:45:00"),
        ("es", "time", "a las ocho y media de la tarde", "20:30:00"),
        ("es", "time", "las doce de la mañana", "12:00:00"),
        ("es", "money", "veinte euros con cincuenta", euros(20.5)),
        ("es", "money", "un millón y medio de euros", euros(1500000)),
        ("es", "duration", "treinta segundos", 30),
        ("es", "period", "el mes pasado", between("2026-02-01", "2026-02-28")),
        ("fr", "time", "huit heures et demie", "08:30:00"),
        ("fr", "duration", "huit heures et demie", 30600),
        ("fr", "time", "midi moins le quart", "11:45:00"),
        ("fr", "date", "vendredi prochain", "2026-03-06"),
        ("fr", "money", "1 500 €", euros(1500)),
        ("fr", "money", "20€50", euros(20.5)),
        ("fr", "number", "sept", 7),
        ("fr", "number", "une", 1),
        ("fr", "period", "de 10h à 11h30", between("10:00:00", "11:30:00")),
        ("it", "date", "domani", "2026-03-05"),
        ("it", "time", "alle otto e mezza di sera", "20:30:00"),
        ("it", "time", "tra mezz'ora", "10:30:00"),
        ("nl", "time", "half acht", "07:30:00"),
        ("nl", "time", "tien over half acht 's avonds", "19:40:00"),
        ("pt", "date", "amanhã", "2026-03-05"),
        ("pt", "date", "segunda-feira", "2026-03-09"),
        ("pt", "time", "quinze para as oito", "07:45:00"),
        ("pt-BR", "money", "R$ 1.250,50", {"amount": 1250.5, "currency": "BRL"}),
        ("zh", "number", "一百五", 150),
        ("zh", "number", "一千零五", 1005),
        ("zh", "date", "下周三", "2026-03-11"),
        ("zh", "time", "下午两点一刻", "14:15:00"),
        ("zh", "duration", "一个半小时", 5400),
        ("zh", "money", "三块五", {"amount": 3.5, "currency": "CNY"}),
        ("zh-TW", "date", "後天", "2026-03-06"),
        ("zh-TW", "money", "兩百塊", {"amount": 200, "currency": "TWD"}),
        ("ja", "number", "百五", 105),
        ("ja", "date", "来週の金曜日", "2026-03-13"),
        ("ja", "time", "午後三時半", "15:30:00"),
        ("ja", "money", "3万5千円", {"amount": 35000, "currency": "JPY"}),
        ("no", "date", "i morgen", "2026-03-05"),
        ("nb", "time", "klokka halv åtte", "07:30:00"),
        ("nb", "duration", "to og en halv time", 9000),
        ("ru", "time", "в 7 часов вечера", "19:00:00"),
        ("ru", "number", "двадцати пяти", 25),
        ("th", "time", "สองทุ่มครึ่ง", "20:30:00"),
        ("ko", "date", "3월 5일", "2026-03-05"),
        ("und", "money", "20,50 €", euros(20.5)),
        ("und", "date", "2026-03-05", "2026-03-05"),
    ],
)
def test_a_whole_phrase_is_read(language, kind, text, value):
    assert parse(kind, text, NOW, language) == value


@pytest.mark.parametrize(
    ("language", "kind", "text", "values"),
    [
        ("de", "date", "was läuft am Morgen", []),
        ("de", "date", "guten Morgen", []),
        ("de", "date", "was habe ich am zweiten März ausgegeben", ["2026-03-02"]),
        ("de", "time", "weck mich morgen Abend um acht", ["20:00:00"]),
        ("de", "time", "treffen wir uns um viertel nach drei", ["15:15:00"]),
        ("de", "time", "weck mich um viertel nach drei", ["03:15:00"]),
        ("de", "time", "erinnere mich heute um sieben", ["19:00:00"]),
        ("de", "time", "um 15 uhr pazifischer zeit", [None]),
        ("zh", "time", "北京时间下午三点", [None]),
        ("fr", "date", "le lendemain de noël", ["2026-12-26"]),
        ("ru", "number", "2 тысячи 500", [2500]),
        ("sv", "number", "2 tusen 500", [2500]),
        ("ko", "date", "지난 금요일", [None]),
        ("de", "time", "um 19 Uhr 4 Personen", ["19:00:00"]),
        ("de", "time", "weck mich kurz nach acht", [None]),
        ("de", "date", "jeden Freitag", [None]),
        ("de", "money", "überweise ein paar hundert Euro", [None]),
        ("de", "money", "10 bis 20 Euro", [None]),
        ("de", "number", "stell einen Wecker", []),
        ("es", "date", "llámame por la mañana", []),
        ("es", "time", "a las ocho y pico", [None]),
        ("es", "time", "quiero las dos opciones", []),
        ("pt", "ordinal", "na segunda-feira", []),
        ("pt", "ordinal", "toca a segunda música", [2]),
        ("zh", "time", "声音大一点", []),
        ("zh", "money", "转一百多块", [None]),
        ("zh", "period", "这周天气怎么样", [between("2026-03-02", "2026-03-08")]),
        ("ja", "time", "会議の一時間前に", []),
        ("nb", "date", "for tre dager", []),
        ("nb", "date", "forrige fredag", [None]),
        ("ru", "date", "в прошлую пятницу", [None]),
        ("hi", "date", "कल", [None]),
        ("und", "date", "tomorrow", []),
        ("und", "date", "5/3/2026", []),
    ],
)
def test_running_text_gives_the_value_or_none(language, kind, text, values):
    assert found(kind, text, language) == values


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("language", ["de", "zh", "ru", "und"])
def test_english_words_mean_nothing(kind, language):
    for text in ("", "noon", "next friday", "a couple", "twenty bucks", "9" * 100, "十" * 100):
        assert parse(kind, text, NOW, language) is None, text


def test_an_article_is_a_number_where_the_tags_say_so():
    assert Reader(["quiero", "una", "pizza"], NOW, "es").read("number", 1, 2).value == 1


def test_figures_keep_their_words():
    figures = read_figures(["vendredi", "prochain", "à", "huit", "heures", "dix"], "fr")
    assert [each[:3] for each in figures] == [
        ("next", 1, 2),
        ("friday", 0, 1),
        ("at", 2, 3),
        ("8:10", 3, 6),
    ]


@pytest.mark.parametrize("language", ["de", "es", "fr", "nl", "pt", "ja", "ru", "pl", "th"])
def test_numbers_that_another_library_spells_are_read_back(language):
    rng = random.Random(0)
    for number in (rng.randrange(10 ** rng.randint(1, 7)) for _ in range(40)):
        assert parse("number", num2words(number, lang=language), NOW, language) == number


@pytest.mark.parametrize("language", [*WITH_TABLES, "zh_TW", "nb"])
def test_what_cldr_writes_is_read_back(language):
    rng = random.Random(0)
    for _ in range(10):
        days = timedelta(rng.randint(3, 6))
        day = date(2027, 1, 1) + timedelta(rng.randrange(365))
        moment = time(rng.randint(13, 23), rng.randrange(60))
        written = [
            ("date", format_date(day, "long", language), day),
            ("date", format_date(NOW + days, "EEEE", language), NOW.date() + days),
            ("time", format_time(moment, "short", locale=language), moment),
            (
                "date",
                format_timedelta(-days, "day", 99, add_direction=True, locale=language),
                NOW.date() - days,
            ),
        ]
        for kind, text, value in written:
            assert parse(kind, text, NOW, language) == value.isoformat(), text
        amount = rng.randrange(10**6) / 100
        text = format_currency(amount, "EUR", locale=language)
        assert parse("money", text, NOW, language) == euros(amount), text


# Each has a request, and ways to say some minutes from an hour in the evening.
_CLOCKS = {
    "de": (
        "weck mich um {} abends",
        {"halb {}": -30, "viertel vor {}": -15, "zehn nach {}": 10, "{} uhr zwanzig": 20},
    ),
    "es": ("llama a las {} de la noche", {"{} y media": 30, "{} menos cuarto": -15, "{}": 0}),
    "fr": ("viens à {} du soir", {"{} heures et quart": 15, "{} heures moins dix": -10}),
    "it": ("chiama alle {} di sera", {"{} e mezza": 30, "{} meno un quarto": -15}),
    "nl": ("bel om {} 's avonds", {"half {}": -30, "vijf voor half {}": -35, "{} uur": 0}),
    "pt": ("liga às {} da noite", {"{} e meia": 30, "{} e vinte": 20, "{} horas": 0}),
}


@pytest.mark.parametrize("language", _CLOCKS)
def test_a_random_request_gives_its_values_or_a_doubt(language):
    rng = random.Random(1)
    request, forms = _CLOCKS[language]
    read = 0
    for _ in range(40):
        hour, amount, form = rng.randint(7, 11), rng.randint(2, 9999), rng.choice([*forms])
        said = [rng.choice((str(n), num2words(n, lang=language))) for n in (hour, amount)]
        parts = [request.format(form.format(said[0])), f"{said[1]} euro"]
        rng.shuffle(parts)
        words = " ".join(parts).split()
        words.insert(rng.randrange(len(words)), "ehm")
        moment = NOW.replace(hour=hour + 12) + timedelta(minutes=forms[form])
        for kind, value in (("time", moment.time().isoformat()), ("money", euros(amount))):
            values = found(kind, " ".join(words), language)
            assert values in ([value], [None]), words
            read += values == [value]
    assert read >= 70


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("de", "um halb acht", "um halb neun"),
        ("es", "una pizza", "dos pizzas"),
        ("zh", "三个", "四个"),
        ("zh", "三四个", "五六个"),
        ("ru", "пять", "шесть"),
        ("und", "1,250", "1,350"),
        ("zh", "三月", "四月"),
        ("zh", "周三", "周四"),
        ("und", "三", "四"),
    ],
)
def test_quantities_tell_numbers_apart(language, first, second):
    assert quantities(first, language) != quantities(second, language)


def test_quantities_do_not_depend_on_spelling():
    assert quantities("fünfundzwanzig Euro", "de") == quantities("25 €", "de")
    assert quantities("二十五个", "zh") == quantities("25个", "zh")


def test_english_loads_no_other_language():
    script = (
        "import sys, datetime\n"
        "from fairseq_wlm.runtime.values.types import parse\n"
        "assert parse('date', 'tomorrow', datetime.datetime.now())\n"
        "assert not [m for m in sys.modules if 'types.languages' in m or m == 'dateparser']"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
