"""The everyday words around numbers. CLDR has only the formal ones, such as `US dollars`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Noun = tuple[str, str]  # Singular and plural.


@dataclass(frozen=True)
class Currency:
    unit: Noun
    cent: Noun


@dataclass(frozen=True)
class Wording:
    """One language's words around numbers, all case-folded."""

    currencies: Mapping[str, Currency] = field(default_factory=dict)  # By sign.
    articles: tuple[str, ...] = ()  # They mean one before a unit. The first is the one written.
    joiners: tuple[str, ...] = ()  # Between a sum and its cents. The first also joins numbers.
    joins_tens: bool = False  # As `treinta y uno` does. Otherwise it follows hundreds only.
    of: str = ""  # Between millions and a currency.
    hour: Noun | None = None  # Between the hour and the minutes.
    ordinals: Mapping[str, str] = field(default_factory=dict)  # Suffix to CLDR's set of rules.
    before_ordinal: tuple[str, ...] = ()  # After these, the dot of `3.` marks an ordinal.
    points: tuple[str, ...] = ()  # Other words for the decimal point.
    scales: Mapping[str, int] = field(default_factory=dict)  # Short forms, as the m of `$5m`.
    variants: Mapping[str, str] = field(default_factory=dict)  # To a word that text2num knows.


def _currencies(dollar: str, euro: str, pound: str, cent: str, penny: str) -> dict[str, Currency]:
    def noun(forms: str) -> Noun:
        return forms.split()[0], forms.split()[-1]

    names = {"$": (dollar, cent), "€": (euro, cent), "£": (pound, penny)}
    return {sign: Currency(noun(unit), noun(part)) for sign, (unit, part) in names.items()}


CURRENCY_CODES = {"usd": "$", "eur": "€", "gbp": "£"}

_PLAIN, _MASCULINE, _FEMININE = (f"spellout-ordinal{s}" for s in ("", "-masculine", "-feminine"))
_ROMANCE = {"º": _MASCULINE, ".º": _MASCULINE, "ª": _FEMININE, ".ª": _FEMININE}

# Stored models depend on these words: a change needs a new name for the normalization.
WORDINGS = {
    "en": Wording(
        _currencies("dollar dollars", "euro euros", "pound pounds", "cent cents", "penny pence")
        | {"¥": Currency(("yen", "yen"), ("sen", "sen"))}
        | {"₹": Currency(("rupee", "rupees"), ("paisa", "paise"))},
        articles=("one", "a"),
        joiners=("and",),
        ordinals=dict.fromkeys(("st", "nd", "rd", "th"), _PLAIN),
        scales={"thousand": 10**3, "k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9},
    ),
    "de": Wording(
        _currencies("dollar", "euro", "pfund", "cent", "penny pence"),
        articles=("ein", "eine", "einen", "einem", "einer"),
        joiners=("und",),
        hour=("uhr", "uhr"),
        ordinals=dict.fromkeys((".", "te", "ten", "ter", "ste", "sten", "ster"), _PLAIN),
        before_ordinal=(
            *("am", "im", "vom", "zum", "zur", "beim", "der", "die", "das", "den", "dem", "des"),
            *("jeden", "mein", "meinem", "meinen", "sein", "seinem", "seinen", "ihrem", "ihren"),
        ),
        scales={"mio": 10**6, "mio.": 10**6, "mrd": 10**9, "mrd.": 10**9},
    ),
    "es": Wording(
        _currencies(
            "dólar dólares", "euro euros", "libra libras", "céntimo céntimos", "penique peniques"
        )
        | {"$": Currency(("dólar", "dólares"), ("centavo", "centavos"))},
        articles=("un", "una"),
        joiners=("y", "con"),
        joins_tens=True,
        of="de",
        ordinals=_ROMANCE | dict.fromkeys(("er", ".er"), f"{_MASCULINE}-adjective"),
        points=("punto",),
        variants={"veintiún": "veintiuno"},
    ),
    "fr": Wording(
        _currencies(
            "dollar dollars", "euro euros", "livre livres", "centime centimes", "penny pence"
        ),
        articles=("un", "une"),
        joiners=("et",),
        joins_tens=True,
        of="de",
        hour=("heure", "heures"),
        ordinals=dict.fromkeys(("er", "e", "ème", "eme"), _MASCULINE)
        | dict.fromkeys(("re", "ère"), _FEMININE),
    ),
    "it": Wording(
        _currencies("dollaro dollari", "euro", "sterlina sterline", "centesimo centesimi", "penny"),
        articles=("un", "una"),
        joiners=("e",),
        of="di",
        ordinals=_ROMANCE,
    ),
    "nl": Wording(
        _currencies("dollar", "euro", "pond", "cent", "penny pence"),
        articles=("een", "één"),
        joiners=("en",),
        hour=("uur", "uur"),
        ordinals=dict.fromkeys(("e", "de", "ste"), _PLAIN),
    ),
    "pt": Wording(
        _currencies("dólar dólares", "euro euros", "libra libras", "centavo centavos", "pence")
        | {"r$": Currency(("real", "reais"), ("centavo", "centavos"))},
        articles=("um", "uma"),
        joiners=("e",),
        joins_tens=True,
        of="de",
        ordinals=_ROMANCE,
    ),
}
