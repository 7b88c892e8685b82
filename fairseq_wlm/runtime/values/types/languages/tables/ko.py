"""What Korean adds to dateparser's dictionary. It orders its dates as Chinese does."""

from . import cjk, others

PHRASES = """
day after tomorrow: 모레
in the morning: 아침(|에)
_early: 오전, 새벽
in the afternoon: 오후(|에)
in the evening: 저녁(|에)
at night: 밤(|에)
years: 년
_month: 월(|에)
_day: 일(|에)
_oclock: 시(|에)
_minute: 분(|에)
half: 반(|에)
_later: 후(|에), 뒤(|에)
_earlier: 전(|에)
every: 매주
_last: 지난
_next: 다음
korean won: 원
"""

RULES = (
    r"""
_one(?= _month| _day| _minute) -> 1
(<number>) _unit (hour|week|month|second) -> \1 \2s
"""
    + cjk.RULES
    + others.RULES
)
