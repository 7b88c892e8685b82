"""Parsers of typed slot values: numbers, money, dates, times and durations.

    given    At Seven-Thirty P.M.    the twenty first of May    $1,250.50
    figures  at 7 30 pm              the 21th of may            $ 1250.5
    value    19:30:00                2027-05-21                 1250.5 USD

`figures` writes every number in digits. Each type then has a grammar that must match the whole
span. The grammars of dates, times and durations are English, so `translation` first translates
other languages.
"""

from .comparison import quantities
from .finding import find
from .parsing import TYPES, parse

__all__ = ["TYPES", "find", "parse", "quantities"]
