"""The reading of typed values: numbers, money, dates, times, durations and periods.

    words    Send two thousand, uh, five hundred dollars tonight at 9:30
    figures  send 2500 dollars tonight at 9:30
    phrases       [money     ] [date ]    [time]
    values        2500 USD     2026-03-04 21:30:00

1. `tokens` and `figures` write each number as one numeral. `translation` puts other languages
   into English, so that all that follows is written once.
2. `phrases` cuts the figures into the longest runs that one of the `grammars` matches, and `ranges`
   joins them. `clarity` tells which type a phrase plainly has. That is an `analysis`.
3. `leftovers` checks that a phrase is whole, and `schedule` resolves dates and times together.
4. `reader` gives a slot its values.
"""

from .comparison import quantities
from .grammars import AMOUNT_TYPES, CALENDAR_TYPES, TYPES, Value
from .reader import Mention, Reader, parse

__all__ = [
    "AMOUNT_TYPES",
    "CALENDAR_TYPES",
    "TYPES",
    "Mention",
    "Reader",
    "Value",
    "parse",
    "quantities",
]
