"""Holidays, by the names that people say. Their dates come from the `holidays` library."""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple


class Holiday(NamedTuple):
    name: str  # The library's, or the start of it.
    country: str = "US"  # Whose calendar has it.
    days_later: int = 0
    varies: bool = False  # Whether other countries keep it on another day.


_EASTER = "Easter Sunday"
_SPOKEN = {
    "new year's day,new year's": Holiday("New Year's Day"),
    "new year's eve": Holiday("New Year's Eve"),
    "christmas,christmas day,xmas,xmas day": Holiday("Christmas Day"),
    "christmas eve,xmas eve": Holiday("Christmas Eve"),
    "boxing day": Holiday("Christmas Day", days_later=1),
    "valentine's,valentine's day,st valentine's day": Holiday("Valentine's Day"),
    "st patrick's day,saint patrick's day,st paddy's day": Holiday("Saint Patrick's Day"),
    "halloween,hallowe'en": Holiday("Halloween"),
    "easter,easter sunday,easter day": Holiday(_EASTER),
    "shrove tuesday,fat tuesday,mardi gras": Holiday(_EASTER, days_later=-47),
    "pancake day,pancake tuesday": Holiday(_EASTER, days_later=-47),
    "ash wednesday": Holiday(_EASTER, days_later=-46),
    "palm sunday": Holiday(_EASTER, days_later=-7),
    "mothering sunday": Holiday(_EASTER, days_later=-21),
    "maundy thursday,holy thursday": Holiday(_EASTER, days_later=-3),
    "good friday,holy friday": Holiday(_EASTER, days_later=-2),
    "holy saturday,easter saturday": Holiday(_EASTER, days_later=-1),
    "easter monday": Holiday(_EASTER, days_later=1),
    "ascension day,ascension thursday": Holiday(_EASTER, days_later=39),
    "pentecost,pentecost sunday,whit sunday,whitsun": Holiday(_EASTER, days_later=49),
    "whit monday,pentecost monday": Holiday(_EASTER, days_later=50),
    "trinity sunday": Holiday(_EASTER, days_later=56),
    "martin luther king day,martin luther king jr day,mlk day,mlk jr day": Holiday("Martin"),
    "president's day,presidents' day": Holiday("Washington's Birthday"),
    "groundhog day": Holiday("Groundhog Day"),
    "juneteenth": Holiday("Juneteenth"),
    "columbus day": Holiday("Columbus Day"),
    "veteran's day": Holiday("Veterans Day"),
    "black friday": Holiday("Thanksgiving", days_later=1),
    "cyber monday": Holiday("Thanksgiving", days_later=4),
    "giving tuesday": Holiday("Thanksgiving", days_later=5),
    "thanksgiving,thanksgiving day": Holiday("Thanksgiving", varies=True),
    "independence day": Holiday("Independence Day", varies=True),
    "memorial day": Holiday("Memorial Day", varies=True),
    "labor day,labour day": Holiday("Labor Day", varies=True),
    "mother's day": Holiday("Mother's Day", varies=True),
    "father's day": Holiday("Father's Day", varies=True),
    "canada day": Holiday("Canada Day", "CA"),
    "australia day": Holiday("Australia Day", "AU"),
    "anzac day": Holiday("ANZAC Day", "AU"),
    "chinese new year,chinese new year's,lunar new year": Holiday("Chinese New Year (", "CN"),
    "diwali,deepavali": Holiday("Diwali", "IN"),
    "eid al fitr,eid ul fitr": Holiday("Eid al-Fitr", varies=True),
    "eid al adha,eid ul adha": Holiday("Eid al-Adha", varies=True),
    "rosh hashanah": Holiday("Rosh Hashanah", "IL"),
    "yom kippur": Holiday("Yom Kippur", "IL"),
    "passover": Holiday("Pesach", "IL"),
    "hanukkah,chanukah": Holiday("Hanukkah", "IL"),
}
# A recogniser may leave out the apostrophe.
HOLIDAYS = {
    spelling: holiday
    for names, holiday in _SPOKEN.items()
    for name in names.split(",")
    for spelling in (name.replace("s' ", "s "), name.replace("'", ""))
}
HOLIDAY = "|".join(sorted(HOLIDAYS, key=len, reverse=True))


@lru_cache(maxsize=1 << 8)
def date_of(name: str, year: int, language: str) -> date:
    """The holiday's first day in a year. It raises ValueError if that is not known."""
    import holidays  # Slow to import, and few requests name one.

    holiday = HOLIDAYS[name]
    country = holiday.country
    if holiday.varies and language != "en":
        country = language.rpartition("_")[2]
    try:
        categories = holidays.country_holidays(country).supported_categories
    except NotImplementedError as error:
        raise ValueError(language) from error
    calendar = holidays.country_holidays(
        country, years=year, observed=False, language="en_US", categories=categories
    )
    days = calendar.get_named(holiday.name, lookup="startswith")
    if not days:
        raise ValueError(name)
    return min(days) + timedelta(holiday.days_later)
