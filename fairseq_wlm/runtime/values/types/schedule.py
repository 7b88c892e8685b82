"""The values of an utterance's dates, times and periods, which are resolved together.

A time takes its half of the day from the date beside it, a date moves on where its night runs past
midnight, and each end of a range completes the other.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from itertools import product

from . import dates, periods, tense, times
from .analysis import Analysis
from .days import MONTH, MONTHS, WEEKDAY_NAMES, WEEKDAYS, YEAR, Anchor, Days
from .figures import is_english
from .grammars import matches
from .phrases import Phrase
from .ranges import End, Range

Period = dict[str, str | None]

_CHANGING = frozenset(("move", "change", "reschedule", "switch", "push", "shift", "postpone"))
_WAKING = frozenset(("wake", "alarm", "wakeup"))
_RISING = re.compile(r"\b(?:get|be|getting)(?: me| us)? up\b")
_FIRST_ALARM_HOUR = 3
# The first of the twelve hours in which each happens.
_OCCASIONS = {"breakfast": 4, "brunch": 7, "lunch": 7, "table": 11, "restaurant": 11, "movie": 11}
_OCCASIONS |= dict.fromkeys(
    ("dinner", "supper", "drinks", "party", "concert", "bed", "bedtime"), 12
)
_FIRST_WAKING_HOUR = 7  # With nothing else to go by, 7 is in the morning and 6 in the evening.
_LAST_SMALL_HOUR = 5
_BEFORE_ROLLING = ("in the", "within the", "over the", "during the", "for the")
_NEAR = 6  # In figures.
_DAY = timedelta(days=1)
_LONGEST_UNDER_WAY = timedelta(days=93)


class Schedule:
    """A resolver for one utterance at one moment. Its methods raise ValueError for no value."""

    def __init__(self, analysis: Analysis, now: datetime, prefer: str | None) -> None:
        self._analysis, self._sentence = analysis, analysis.sentence
        self._now = now.replace(microsecond=0, tzinfo=None)
        self._today, self._prefer = now.date(), prefer

    def date_of(self, phrase: Phrase, with_time: bool) -> str:
        """`with_time` is whether a slot will take the time that goes with it."""
        is_plural = phrase.said.removesuffix("s") in WEEKDAY_NAMES and phrase.said.endswith("s")
        if is_plural and self._sentence.ends_freely(phrase.end):  # And not `mondays weather`.
            raise ValueError("a day that recurs is no date")
        day = self._days(phrase).first
        for other in _around(phrase, self._analysis.clear("time")) if with_time else ():
            if self.date_with(other) == phrase and other not in self._analysis.range_of:
                return self._moment(other, self._reading(other)).date().isoformat()
        return day.isoformat()

    def time_of(self, phrase: Phrase) -> str:
        found = self._analysis.range_of.get(phrase)
        if found and found.first and found.last and found.first.time and found.last.time:
            first, last = self._times_of(found.first.time, found.last.time)
            reading = first if phrase == found.first.time else last
        else:
            reading = self._reading(phrase)
        return self._with_zone(phrase, reading)

    def period_of(self, phrase: Phrase) -> Period:
        """A named period, or a single day, or a part of one."""
        if seconds := periods.seconds_from_now(phrase.said):
            first, last = sorted((self._now, self._now + timedelta(seconds=seconds)))
            return {"from": first.isoformat(), "to": last.isoformat()}
        part = periods.day_part(phrase.said.rpartition(" ")[2])
        if part is None:
            days = self._whole_period(phrase)
            return {"from": days.first.isoformat(), "to": days.last.isoformat()}
        day = phrase if "date" in phrase.kinds else self.date_with(phrase)
        midnight = datetime.combine(self._days(day).first if day else self._today, time())
        first, last = (midnight + timedelta(hours=each) for each in periods.DAY_PARTS[part])
        shown = (first, last) if day else (first.time(), last.time())
        return {"from": shown[0].isoformat(), "to": shown[1].isoformat()}

    def range_of(self, found: Range) -> Period:
        if found.first and found.last:
            if found.first.time and found.last.time:
                return self._range_of_times(found.first, found.last)
            assert found.first.day and found.last.day
            first, last = self._days_of(found.first.day, found.last.day)
            return {"from": first.first.isoformat(), "to": last.last.isoformat()}
        end = found.first or found.last
        assert end is not None
        if end.time:
            edge = self._shown(end.time, self._reading(end.time))
            now = self._now.isoformat() if "T" in edge else self._now.time().isoformat()
        else:
            assert end.day is not None
            days = self._days(end.day)
            edges = {"after": days.last + _DAY, "before": days.first - _DAY}
            edge = edges.get(found.opener, days.first if found.first else days.last).isoformat()
            now = self._today.isoformat()
        if found.first:
            return {"from": edge, "to": now if found.opener == "since" else None}
        return {"from": None, "to": edge}

    def date_with(self, phrase: Phrase) -> Phrase | None:
        """The date that a time, or a part of the day, goes with: the nearest."""
        found = self._analysis.range_of.get(phrase)
        for end in filter(None, (found.first, found.last) if found else ()):
            if end.time == phrase and end.day and end.day != phrase:
                return end.day
        if "time" in phrase.kinds and (clock := times.clock(phrase.said)) and clock.is_from_now:
            return None
        return _nearest(phrase, self._analysis.clear("date"))

    # Days.

    def _whole_period(self, phrase: Phrase) -> Days:
        """`2 months ago` is all of that month, and `in the last month` ends today."""
        if found := re.fullmatch(r"\S+ (week|month|year)s? ago", phrase.said):
            return periods.calendar_unit(found[1], self._days(phrase).first, step=0)
        before = self._sentence.said(max(phrase.start - 2, 0), phrase.start)
        if re.fullmatch("last (week|month|year)", phrase.said) and before in _BEFORE_ROLLING:
            phrase = phrase._replace(said=phrase.said.replace("last", "past"))
        return self._days(phrase)

    def _anchor(self, phrase: Phrase) -> Anchor:
        found = self._analysis.range_of.get(phrase)
        start = min(each.start for each in found.phrases) if found else phrase.start
        looks_back = tense.looks_back(self._sentence, start, found.end if found else phrase.end)
        if self._prefer and not (found and found.opener == "since"):
            looks_back = self._prefer == "past"
        if found and found.last and found.last.day and found.last.day.said in times.NOW:
            looks_back = True
        return Anchor(self._today, self._today, looks_back, self._sentence.language)

    def _days(self, phrase: Phrase) -> Days:
        found = self._analysis.range_of.get(phrase)
        if found and found.first and found.last and found.first.day and found.last.day:
            first, last = self._days_of(found.first.day, found.last.day)
            return first if phrase == found.first.day else last
        return self._completed(phrase)

    def _completed(self, phrase: Phrase) -> Days:
        """The days of a phrase, where `tuesday` or `the 5th` may go with a week or month."""
        anchor = self._anchor(phrase)
        if phrase.said not in WEEKDAYS and not _is_day_alone(phrase):
            return self._in_year_said_apart(phrase, anchor) or _read(phrase, anchor)
        dates_said = self._analysis.clear("date")
        later = next(
            (each for each in _around(phrase, dates_said) if each.start > phrase.start), None
        )
        if (
            _is_day_alone(phrase)
            and later
            and _has_month(later)
            and self._are_listed(phrase, later)
        ):
            origin = self._completed(later).first  # `the 5th and 6th of april`
            return _read(phrase, anchor._replace(origin=origin, looks_back=True))
        for other in _around(phrase, self._analysis.clear("period")):
            if periods.is_in_hours(other.said) or other in self._analysis.range_of:
                continue
            day = dates.day(f"{phrase.said} of {other.said}", anchor)
            if day and (day <= self._today if anchor.looks_back else day >= self._today):
                return Days(day, day)
        earlier = [each for each in _around(phrase, dates_said) if each.end <= phrase.start]
        if _is_day_alone(phrase) and earlier and _has_month(earlier[-1]):
            return self._following(self._completed(earlier[-1]), phrase)  # `and leave on the 9th`
        return _read(phrase, anchor)

    def _are_listed(self, left: Phrase, right: Phrase) -> bool:
        return self._sentence.said(left.end, right.start).removesuffix(" the") in ("and", "or")

    def _in_year_said_apart(self, phrase: Phrase, anchor: Anchor) -> Days | None:
        """The days of `june 5th` in `next year on june 5th`."""
        for other in _around(phrase, self._analysis.clear("period")):
            if (
                re.fullmatch(rf"{YEAR}|\w+ year", other.said)
                and other not in self._analysis.range_of
            ):
                whole = phrase._replace(said=f"{phrase.said} {other.said}")
                if any(matches(kind, whole.said, anchor.language) for kind in ("date", "period")):
                    return _read(whole, anchor)
        return None

    def _following(self, first: Days, phrase: Phrase) -> Days:
        """The days of a phrase that comes after `first`, or that takes its place."""
        origin = first.first
        if self._sentence.has_any(_CHANGING):
            start = origin.replace(day=1) if _is_day_alone(phrase) else self._today
            origin = max(start, self._today)
        return _read(phrase, self._anchor(phrase)._replace(origin=origin, looks_back=False))

    def _days_of(self, left: Phrase, right: Phrase) -> tuple[Days, Days]:
        """The two ends of a range of days."""
        first = self._completed(left) if _is_day_alone(left) else _read(left, self._anchor(left))
        last = self._following(first, right)
        if self._sentence.has_any(_CHANGING):
            return first, last
        if _has_month(left) and first.first > self._today:
            began = _read(left, self._anchor(left)._replace(looks_back=True))
            ends = self._following(began, right)
            if began.first <= self._today <= ends.last < began.first + _LONGEST_UNDER_WAY:
                return began, ends  # `from march 1 to march 10`, said on the 4th.
        lacks_month = _is_day_alone(left) and _has_month(right)
        lacks_year = re.search(YEAR, right.said) and not re.search(YEAR, left.said)
        if lacks_month or lacks_year or last.last < first.first:
            last = _read(right, self._anchor(right))
            first = _read(left, self._anchor(left)._replace(origin=last.first, looks_back=True))
        if last.last < first.first:
            raise ValueError("the range ends before it begins")
        return first, last

    # Times.

    def _clock(self, phrase: Phrase) -> times.Clock:
        """The time as it was said, in any part of the day that is said elsewhere."""
        clock = times.clock(phrase.said)
        if clock is None:
            raise ValueError(phrase.said)
        if len(clock.hours) > 1 and (part := self._day_part(phrase)):
            clock = clock.within(part)
            if not clock.hours:
                raise ValueError(f"{phrase.said} is not in the {part}")
        return clock

    def _day_part(self, phrase: Phrase) -> str | None:
        day = self.date_with(phrase)
        if day and (part := periods.day_part(day.said.rpartition(" ")[2])):
            return part.removeprefix("over")
        nearest = _nearest(phrase, self._analysis.day_parts)
        if nearest is None:
            return None
        # In `call me at 9 about the evening class`, the evening is not the call's.
        describes_other = nearest.start > phrase.start and not self._sentence.ends_freely(
            nearest.end
        )
        its_time = _nearest(nearest, self._analysis.clear("time"))
        if describes_other or its_time not in self._with(phrase):
            return None
        return (periods.day_part(nearest.said) or "").removeprefix("over")

    def _with(self, phrase: Phrase) -> list[Phrase | None]:
        """The phrase and the others of its range. None stands for there being no plain time."""
        found = self._analysis.range_of.get(phrase)
        return [None, phrase, *(found.phrases if found else ())]

    def _reading(self, phrase: Phrase) -> time:
        return self._likeliest(phrase, self._clock(phrase).readings(self._now))

    def _likeliest(self, phrase: Phrase, readings: Sequence[time]) -> time:
        """The reading that is meant, where nothing says the half of the day."""
        if len(readings) == 1:
            return readings[0]
        readings = sorted(readings)
        nearby = self._sentence.said(max(phrase.start - _NEAR, 0), phrase.end + _NEAR)
        is_alarm = self._sentence.has_any(_WAKING) or bool(_RISING.search(nearby))
        if not is_alarm and (earliest := self._earliest_hour_of_occasion(phrase)):
            return readings[0] if readings[0].hour >= earliest else readings[-1]
        day, hour = self.date_with(phrase), self._clock(phrase).hours[0]
        is_today = day is not None and self._days(day).first == self._today
        if not (is_today or is_english(self._sentence.language)):  # The 24-hour clock is usual.
            return readings[0] if hour > (0 if is_alarm else _LAST_SMALL_HOUR) else readings[-1]
        if day and not is_today:
            earliest = _FIRST_ALARM_HOUR if is_alarm else _FIRST_WAKING_HOUR
            return readings[0] if hour >= earliest else readings[-1]
        now = self._now.time().replace(second=0)
        if self._anchor(phrase).looks_back:
            return max((each for each in readings if each <= now), default=readings[-1])
        return min((each for each in readings if each >= now), default=readings[-bool(day)])

    def _earliest_hour_of_occasion(self, phrase: Phrase) -> int | None:
        """That of what the time is for. In `call me at 9 about dinner`, it is not for dinner."""
        texts, start = self._sentence.texts, max(phrase.start - 3 * _NEAR, 0)
        named = [
            word
            for place, word in enumerate(texts[start : phrase.end + _NEAR], start)
            if word in _OCCASIONS and (place < phrase.start or "for" in texts[place - 2 : place])
        ]
        meals = [word for word in named if word not in ("table", "restaurant")]  # These say less.
        return _OCCASIONS[(meals or named)[-1]] if named else None

    def _times_of(self, left: Phrase, right: Phrase) -> tuple[time, time]:
        """The two ends of a range of times: the nearest together, and by day if they can be."""
        pairs = list(product(self._range_readings(left), self._range_readings(right)))
        days = [self.date_with(each) for each in (left, right)]
        if days[0] != days[1] and None not in days:
            return self._reading(left), self._reading(right)
        is_change = self._sentence.has_any(_CHANGING)

        def length(pair: tuple[time, time]) -> timedelta:
            first, last = (datetime.combine(self._today, each) for each in pair)
            return abs(last - first) if is_change else (last - first) % _DAY or _DAY

        shortest = min(map(length, pairs))
        pairs = [each for each in pairs if length(each) == shortest]
        by_day = [(a, b) for a, b in pairs if a.hour >= _FIRST_WAKING_HOUR and a < b]
        ends = dict(pairs if is_change else by_day or pairs)
        first = self._likeliest(left, [*ends])
        return first, ends[first]

    def _range_readings(self, phrase: Phrase) -> list[time]:
        """An end's readings. It may lie outside the part of the day: `tonight from 10 to 6`."""
        try:
            return self._clock(phrase).readings(self._now)
        except ValueError:
            clock = times.clock(phrase.said)
            if clock is None:
                raise
            return clock.readings(self._now)

    def _moment(self, phrase: Phrase, reading: time) -> datetime:
        """A time on its day. `1 am tonight` and `midnight on friday` are on the next."""
        named = self.date_with(phrase)
        day = self._days(named).first if named else self._today
        is_night = named and re.search("(night|evening)$", named.said)
        is_small_hour = reading.hour <= _LAST_SMALL_HOUR and phrase.said.endswith("night")
        if named and (is_small_hour or (is_night and reading.hour < 12)):
            is_under_way = named.said == "tonight" and self._now.time() < reading
            day += timedelta(days=not is_under_way)
        return datetime.combine(day, reading)

    def _with_zone(self, phrase: Phrase, reading: time) -> str:
        found = self._analysis.range_of.get(phrase)
        sharing = [phrase, *(found.phrases if found else ())]
        clocks = (times.clock(each.said) for each in sharing if "time" in each.kinds)
        zone = next((each.zone for each in clocks if each and each.zone), None)
        if zone is None and (apart := self._analysis.zones_apart):
            if len(apart) > 1 or times.OTHER_ZONE in apart:
                raise ValueError("the zone is not known")
            [zone] = apart
        day = self._moment(phrase, reading).date() if zone else self._today
        return times.in_zone(reading, zone, day)

    def _shown(self, phrase: Phrase, reading: time, days_later: int = 0) -> str:
        """A time in ISO 8601, after its date if the utterance has one."""
        shown = self._with_zone(phrase, reading)
        if self.date_with(phrase) is None:
            return shown
        return f"{self._moment(phrase, reading).date() + timedelta(days_later)}T{shown}"

    def _range_of_times(self, first: End, last: End) -> Period:
        assert first.time and last.time
        start, end = self._times_of(first.time, last.time)
        runs_over = self._moment(last.time, end) <= self._moment(first.time, start)
        return {
            "from": self._shown(first.time, start),
            "to": self._shown(last.time, end, runs_over),
        }


def _read(phrase: Phrase, anchor: Anchor) -> Days:
    """The days of a date, of a period, or of a range's bare day of the month."""
    said = f"{phrase.said}th" if _is_day_alone(phrase) and phrase.is_bare else phrase.said
    if day := dates.day(said, anchor):
        return Days(day, day)
    if days := dates.run_of_days(said, anchor):
        return days
    raise ValueError(said)


def _is_day_alone(phrase: Phrase) -> bool:
    return bool(re.fullmatch(r"\d\d?(?:th)?|(?:20 )?second", phrase.said))


def _has_month(phrase: Phrase) -> bool:
    return phrase.said not in MONTHS and bool(re.search(rf"\b(?:{MONTH}|month)\b", phrase.said))


def _around(phrase: Phrase, others: Sequence[Phrase]) -> list[Phrase]:
    """The last of the other phrases before this one, and the first after it. They are in order."""
    place = bisect_left(others, phrase.start, key=lambda each: each.start)
    after = place + (phrase in others[place : place + 1])
    return [*others[max(place - 1, 0) : place], *others[after : after + 1]]


def _nearest(phrase: Phrase, others: Sequence[Phrase]) -> Phrase | None:
    """The nearest of the other phrases, or the earlier of two."""
    return min(
        _around(phrase, others),
        key=lambda each: max(each.start - phrase.end, phrase.start - each.end),
        default=None,
    )
