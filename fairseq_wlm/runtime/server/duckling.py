"""Typed values in the shape of Duckling's, which Rasa's actions read under `additional_info`."""

from datetime import date, datetime, time, timedelta
from typing import Any

from ..values.types import durations

Info = dict[str, Any]

_SIGNS = {"USD": "$", "GBP": "£", None: "unknown"}  # Duckling gives any other its code.
_UNITS = {"week": durations.WEEK, "day": durations.DAY, "hour": durations.HOUR, "minute": 60}
_GRAINS = {
    "day": timedelta(days=1),
    "hour": timedelta(hours=1),
    "minute": timedelta(minutes=1),
    "second": timedelta(seconds=1),
}


def info_for(kind: str, value: Any, day: date | None, now: datetime) -> Info:
    """`day` is the date that the sentence names. Without one, a time is the next such."""
    if kind == "money":
        unit = _SIGNS.get(value["currency"], value["currency"])
        return {"type": "value", "value": value["amount"], "unit": unit}
    if kind == "duration":
        unit = next((name for name, size in _UNITS.items() if value and not value % size), "second")
        count = value // _UNITS[unit] if unit in _UNITS else value
        normalized = {"value": value, "unit": "second"}
        return {
            "type": "value",
            "value": count,
            "unit": unit,
            unit: count,
            "normalized": normalized,
        }
    if kind in ("date", "time"):
        return _with_values({"type": "value", **_point(*_moment(value, day, now))})
    if kind == "period":
        return _with_values(_period(value["from"], value["to"], day, now))
    return {"type": "value", "value": value}


def value_in(info: Info) -> Any:
    """What Rasa takes from it as the entity's value."""
    if info["type"] == "interval":
        return {edge: info.get(edge, {}).get("value") for edge in ("to", "from")}
    return info["value"]


def _period(first: str | None, last: str | None, day: date | None, now: datetime) -> Info:
    """Duckling's intervals leave out their end, and a whole month is one value of that grain."""
    start = _moment(first, day, now) if first else None
    end = _moment(last, day or (start[0].date() if start else None), now) if last else None
    if start and end:
        grain = min(start[1], end[1], key=_GRAINS.__getitem__)
        after = end[0] + _GRAINS[end[1] if end[1] == "day" else grain]
        if after <= start[0]:  # From ten at night to two.
            after += _GRAINS["day"]
        if grain == "day" and (whole := _whole_unit(start[0], after)):
            return {"type": "value", **_point(start[0], whole)}
        return {"type": "interval", "from": _point(start[0], grain), "to": _point(after, grain)}
    if end and end[1] == "day":
        end = end[0] + _GRAINS["day"], "day"
    edges = {"from": start, "to": end}
    return {"type": "interval", **{name: _point(*each) for name, each in edges.items() if each}}


def _whole_unit(start: datetime, after: datetime) -> str | None:
    if start.weekday() == 0 and (after - start).days == 7:
        return "week"
    months = 12 * (after.year - start.year) + after.month - start.month
    if start.day == after.day == 1 and (months == 1 or (months, start.month) == (12, 1)):
        return "month" if months == 1 else "year"
    return None


def _moment(value: str, day: date | None, now: datetime) -> tuple[datetime, str]:
    """A date, a time or both, with its grain."""
    if ":" not in value:
        return datetime.fromisoformat(value), "day"
    if "T" in value:
        moment = datetime.fromisoformat(value)
    else:
        moment = datetime.combine(day or now.date(), time.fromisoformat(value))
        if day is None and moment.astimezone() < now.astimezone() - _GRAINS["minute"]:
            moment += _GRAINS["day"]
    return moment, "second" if moment.second else "minute" if moment.minute else "hour"


def _point(moment: datetime, grain: str) -> Info:
    zoned = moment if moment.tzinfo else moment.astimezone()
    return {"value": zoned.isoformat(timespec="milliseconds"), "grain": grain}


def _with_values(info: Info) -> Info:
    """Duckling lists further candidates. We have chosen one."""
    return {**info, "values": [info]}
