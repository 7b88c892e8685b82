"""The reader of numbers in Han characters, or in a mix of them and digits such as `3万5千`."""

from collections.abc import Sequence
from decimal import Decimal

from .....text.numbers.language import MOST_DIGITS
from ..numerals import UNKNOWN, is_numeral
from .notation import ONE, Numeral

_DIGITS = {each: n for n, each in enumerate("零一二三四五六七八九")}
_DIGITS |= {"\u3007": 0, "两": 2, "俩": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000}
_MYRIADS = {"万": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}
_VALUES = _DIGITS | _SCALES | _MYRIADS


def read_number(texts: Sequence[str], start: int, drops_last_scale: bool) -> Numeral | None:
    """The number at a place. If it `drops_last_scale`, as Chinese does, `一百五` is 150."""
    if texts[start] not in _VALUES and not texts[start][0].isdigit():
        return None
    end = start
    while end < len(texts) and _goes_on(texts[end], texts[end - 1] if end > start else ""):
        end += 1
    run = texts[start:end]
    if not run or (len(run) == 1 and is_numeral(run[0])) or run[0] in _MYRIADS:
        return None
    if len(run) > 2 * MOST_DIGITS:
        return Numeral(UNKNOWN, end)
    if all(each in _DIGITS for each in run):
        digits = "".join(str(_DIGITS[each]) for each in run)
        is_rough = len(run) == 2 and "0" not in digits  # `三四` is three or four.
        figure = _unread(run) if is_rough or len(run) > MOST_DIGITS else digits
        return Numeral(ONE if figure == "1" else figure, end)
    value = _value(run, drops_last_scale)
    is_read = value is not None and value < 10**MOST_DIGITS
    return Numeral(f"{value.normalize():f}" if value and is_read else _unread(run), end)


def _unread(run: Sequence[str]) -> str:
    return f"{UNKNOWN} ({','.join(str(_VALUES.get(e, e)) for e in run)})"


def _goes_on(text: str, before: str) -> bool:
    if text in _SCALES or text in _MYRIADS:
        return True
    if text in _DIGITS:
        return not is_numeral(before)
    is_count = is_numeral(text) and text[0].isdigit()
    return is_count and (not before or before in _SCALES or before in _MYRIADS)


def _value(run: Sequence[str], drops_last_scale: bool) -> Decimal | None:
    """The sum of the run's terms, or None unless each is under the scale of the last."""
    total = section = Decimal(0)
    count: Decimal | None = None
    last_scale = last_myriad = 10**MOST_DIGITS
    for text in run:
        if text in _SCALES:
            if _SCALES[text] >= last_scale:
                return None
            section += (count or 1) * _SCALES[text]
            count, last_scale = None, _SCALES[text]
        elif text in _MYRIADS:
            if _MYRIADS[text] >= last_myriad:
                return None
            total += (section + (count or 0)) * _MYRIADS[text]
            section, count = Decimal(0), None
            last_scale = last_myriad = _MYRIADS[text]
        elif count:
            return None
        else:
            count = Decimal(_DIGITS.get(text, text))
    if count and drops_last_scale and count < 10 and run[-2] not in _DIGITS:
        count *= last_scale // 10
    return None if count and count >= last_scale else total + section + (count or 0)
