import copy
import pickle
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import carry_tags
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.numbers.language import language_of
from fairseq_wlm.text.numbers.reading import Number, read_number
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import comparable

# Each line is one thing, and differs from all others of its language. The first form is the result.
THINGS = {
    "en": """
        one hundred five | 105 | a hundred and five | One Hundred and Five | hundred and five
        twenty one | 21 | twenty-one | ２１
        twelve hundred | 1,200 | 1200 | one thousand two hundred | a thousand two hundred
        one million | 1,000,000 | a million | 1 million
        one million five hundred thousand | 1.5 million | one point five million | 15,00,000
        two trillion | 2,000,000,000,000 | 2 trillion
        one dollar | $1 | a dollar | $1.00 | 1 dollar | $ 1
        one dollar fifty | $1.50 | a dollar fifty | one dollar and fifty cents | 1.50 dollars
        two dollars fifty | $2.50. | two dollars and fifty cents | 2 dollars 50 cents
        two dollars five | $2.05 | two dollars and five cents | two dollars oh five
        two point five dollars | $2.5
        fifty cents | $0.50 | $.50 | 50 cents | 50¢
        five million dollars | $5 million | $5,000,000 | $5M | 5 million dollars
        two billion five hundred million dollars | $2.5 billion | two point five billion dollars
        one hundred dollars | $100 | a hundred dollars | hundred dollars
        nineteen oh one dollars | $1,901 | one thousand nine hundred and one dollars
        a five dollars bill | a $5 bill | a five-dollar bill
        three euros twenty | €3.20 | 3.20 € | three euros and twenty cents
        three pounds twenty | £3.20 | three pounds and twenty pence
        minus five dollars | -$5 | $-5
        three point one four | 3.14 | three point fourteen
        three point zero four | 3.04 | three point oh four
        three point four | 3.4
        point five | 0.5 | .5 | zero point five | oh point five | nought point five
        point zero five | 0.05 | .05 | point oh five | zero point zero five
        five zero point five | 5 0.5
        five point five | 5.5
        minus five | -5 | −5 | negative five
        five percent | 5% | 5 % | five per cent
        one hundred percent | 100% | a hundred percent
        seven oh five | 7:05 | 07:05 | seven o five | seven zero five
        seven fifty | 7:50
        seven hundred five | 705
        seven | seven o'clock | 7:00 | 7 o’clock | seven o clock | 7:00 o'clock
        five pm | 5pm | five p.m. | 5 PM | 5:00 p.m. | five p m | five P. M.
        five am | 5am | five a.m. | five a m
        one pm | 1pm | one p.m.
        seven thirty pm | 7:30pm | 7.30 pm | 730pm | seven-thirty p.m.
        eighteen ninety two | 1892 | one thousand eight hundred ninety two | 1,892
        nineteen oh five | 1905 | nineteen hundred and five
        twenty oh five | 2005 | two thousand and five
        twenty twenty four | 2024 | two thousand twenty-four
        two thousand | 2000
        nineteen nineties | 1990s | 1990's
        may twenty eighteen ninety two | May 20, 1892
        twenty first | 21st | twenty-first
        one hundred first | 101st | one hundred and first | a hundred and first
        one hundred and two hundred | 100 and 200 | a hundred and two hundred
        nineteen hundred and nineteen fifty | 1900 and 1950
        five dollars and ten dollars | $5 and $10
        five year old | 5-year-old | five-year-old
        oh oh seven | 007 | zero zero seven
        twenty four seven | 24/7
        one point two point three | 1.2.3
        eleven dollars | 11 USD | 11$
        point two five | 0.25 | point twenty five
        hundreds of a few hundred at one point a second
    """,
    "de": """
        einundzwanzig | 21
        dreissig | 30 | dreißig | DREISSIG
        einhundert | 100 | hundert
        eintausendzweihundert | 1.200 | 1 200 | zwölfhundert
        eins komma zwei null null | 1,200
        eintausendachthundertzweiundneunzig | 1892 | achtzehnhundertzweiundneunzig
        drei komma eins vier | 3,14 | 3.14 | drei Komma vierzehn
        ein euro | 1 € | 1 Euro | einen Euro
        zwei euro fünfzig | 2,50 € | 2,50 Euro | zwei Euro und fünfzig Cent
        fünf millionen dollar | 5 Millionen $ | $5.000.000
        drei millionen euro | 3 Mio. € | drei Millionen EUR
        01.05.2020
        eine million | 1.000.000 | 1 Million
        fünf prozent | 5 %
        sieben uhr fünf | 7:05 | 7:05 Uhr | 7.05 Uhr
        ein uhr | 1:00 Uhr | 1 Uhr
        am dritte mai | am 3. Mai | am dritten Mai
        es sind drei danke | Es sind 3. Danke
        fünf und zwanzig | 5 und 20
        fünfundzwanzig | 25
        ein haus und eine tür
    """,
    "fr": """
        quatre vingt dix sept | 97 | quatre-vingt-dix-sept | nonante-sept
        vingt et un | 21 | vingt-et-un | vingt et une
        dix mille | 10 000 | 10\u202f000
        deux euros cinquante | 2,50 € | deux euros et cinquante centimes
        cinq millions euros | 5 000 000 € | cinq millions d'euros
        sept heures cinq | 7h05 | 7 h 05 | 7:05
        sept heures | 7h | 7:00
        un heure | 1h | une heure
        cinq pour cent | 5 %
        premier | 1er
        vingt et unième | 21e | vingt-et-unième
        une maison et des millions
    """,
    "es": """
        treinta y uno | 31
        veintiuno euros | 21 € | veintiún euros
        dos euros cincuenta | 2,50 € | dos euros con cincuenta
        cinco por ciento | 5%
        tercera | 3.ª
    """,
    "es-MX": "mil doscientos | 1,200",
    "tr": "yüzde yirmi beş | %25 | YÜZDE YİRMİ BEŞ \n kırk altı | 46 | KIRK ALTI",
    "pl": "dwa przecinek pięć | 2,5",
    "zh": "一百零五 | 105",
}


def normalized(text, language="en", numbers=True):
    return " ".join(Normalization.of_flags(True, numbers, language).apply(text.split()).tokens)


@pytest.mark.parametrize("language", THINGS)
def test_the_same_thing_has_one_form_and_others_have_others(language):
    things = [line.strip().split(" | ") for line in THINGS[language].strip().splitlines()]
    wanted = {form: forms[0] for forms in things for form in forms}
    found = {form: normalized(form, language) for form in wanted}
    assert {form: got for form, got in found.items() if got != wanted[form]} == {}
    assert len({forms[0] for forms in things}) == len(things)


def some_numbers():
    rng = random.Random(0)
    return sorted({*range(130), *(rng.randrange(10 ** rng.randint(3, 9)) for _ in range(250))})


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "it", "nl", "pt"])
def test_digits_equal_num2words_and_no_other_number(language):
    numbers = some_numbers()
    if language == "it":  # num2words misspells 118, and text2num cannot read every long compound.
        numbers = [number for number in numbers if number < 10**6 and number != 118]
    forms = {number: normalized(str(number), language) for number in numbers}
    assert len({*forms.values()}) == len(forms)
    spelled = {number: num2words(number, lang=language) for number in forms}
    assert [s for number, s in spelled.items() if normalized(s, language) != forms[number]] == []


def test_english_years_ordinals_and_money_equal_num2words():
    for year in range(1100, 2100):
        assert normalized(str(year)) == normalized(num2words(year, to="year"))
    for number in some_numbers()[1:]:
        ordinals = (num2words(number, to=kind) for kind in ("ordinal", "ordinal_num"))
        assert len(set(map(normalized, ordinals))) == 1
        said = num2words(number, to="currency", currency="USD")
        assert normalized(f"${number // 100:,}.{number % 100:02}") == normalized(said)


def test_words_are_read_as_numbers():
    words = ["pay", "two", "million", "and", "five", "point", "one", "or", "the", "third"]
    found = [read_number(words, start, language_of("en")) for start in (0, 1, 9)]
    assert found == [None, Number(2_000_005, 7, "1"), Number(3, 10, is_ordinal=True)]


PIECES = [*"0125.,:-$%/ ", "00", " a ", " and ", " hundred ", " million ", " oh ", " point ", "pm"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from(["en", "de", "fr", "tr"]))
def test_any_text_is_aligned_in_order(pieces, language):
    words = "".join(pieces).split()
    alignment = Normalization(f"numbers:{language}").apply(words)
    assert all(token.split() == [token] for token in alignment.tokens)
    assert list(alignment.origins) == sorted(alignment.origins)
    assert {*alignment.origins} <= {*range(len(words))}
    assert len(alignment.reversed().origins) == len(words)


@pytest.mark.parametrize(
    ("language", "value"),
    [
        ("en", "$5 million"),
        ("en", "$ 5"),
        ("en", "two dollars and fifty cents"),
        ("en", "one thousand eight hundred and ninety two"),
        ("en", "zero point five"),
        ("en", "five p. m."),
        ("de", "achtzehnhundert zweiundneunzig"),
        ("de", "7:05 Uhr"),
        ("fr", "1 000 000 €"),
    ],
)
def test_a_slot_keeps_all_its_words_there_and_back(language, value):
    def tagged(text):
        return ("O", "B-x", *["I-x"] * (len(text.split()) - 1), "B-y")

    normalization = Normalization(f"numbers:{language}")
    said = Utterance(("so", *value.split(), "then"), tagged(value))
    tags = normalization.of_utterance(said).tags
    assert tags == tagged(normalized(value, language))
    assert carry_tags(tags, normalization.apply(said.words).reversed().origins) == said.tags


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Straße", "STRASSE"),
        ("el", "ΟΔΟΣ", "οδοσ"),
        ("en", "İstanbul", "istanbul"),
        ("en", "ﬁn ᏣᎳᎩ", "FIN ꮳꮃꭹ"),
        ("tr", "ISPARTA İLİ", "ısparta ili"),
    ],
)
def test_case_is_ignored_in_any_script(language, one, other):
    assert comparable(one, language) == comparable(other, language)
    assert normalized(one, language, False) == normalized(other, language, False)


def test_turkish_keeps_its_two_letters_apart():
    assert normalized("SIK", "tr", False) != normalized("SİK", "tr", False)


def test_aligned_words_keep_their_spelling():
    alignment = align_words(["Straße", "weiß"], ["STRASSE", "Maß"])
    assert list(alignment.errors()) == [(("weiß",), ("maß",))]


@pytest.mark.parametrize(("code", "message"), [("klingon", "not a language"), ("yo", "Yoruba")])
def test_an_unknown_language_is_refused(code, message):
    with pytest.raises(WlmError, match=message):
        Normalization.of_flags(False, True, code)


def test_stored_values_keep_their_meaning():
    words = ["Straße", "$1", "3.14"]
    assert Normalization("text").apply(words).tokens == ["straße", "$1", "3.14"]
    old = Normalization("numbers").apply(words).tokens
    assert " ".join(old) == "straße one dollars three point fourteen"
    new = Normalization.of_flags(False, True, "pt-br")
    assert new.value == "numbers:pt_BR"
    assert pickle.loads(pickle.dumps(new)) is copy.deepcopy(new) is Normalization(new.value)
    with pytest.raises(WlmError, match="Upgrade"):
        Normalization("dates:en")


@pytest.mark.parametrize("value", ["numbers:en", "text:tr"])
def test_exported_rules_do_what_they_claim(value):
    from tokenizers import Tokenizer, models

    from fairseq_wlm.conversion.portable_tokenizer import PortableTokenizer

    normalization = Normalization(value)
    portable = PortableTokenizer(Tokenizer(models.BPE()), [], None)
    portable.normalize_first(normalization)
    assert bool(portable.notes) == normalization.spells_numbers
    for text in (
        *("Straße ΟΔΟΣ. İLIK ﬁn", "$1", "$25", "$2.50", "$2.05", "$3.00", "3.14159", "12.5%"),
        *("7:05", "7:00", "7:00 pm", "7:30pm", "1892", "1,200", "1905", "2000", "21st", "123456"),
        *("five o'clock", "5 p.m.", "24/7", "1.2.3", "230 pm", "２０", "007", "2024-06-01"),
    ):
        wanted = " ".join(normalization.apply(text.split()).tokens)
        assert portable.tokenizer.normalizer.normalize_str(text) == wanted
        assert portable.tokenizer.normalizer.normalize_str(wanted) == wanted
        for pattern, replacement in normalization.capital_rules:
            text = re.sub(pattern, replacement, text)
        for pattern, replacement in normalization.rules:
            text = re.sub(pattern, replacement, text.lower())
        assert text.split() == wanted.split()
