"""Dates and times, as people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal

from dateutil import parser

DateOrder = Literal["dmy", "mdy"]


# Two small numbers and then a year, in either order of day and month.
DAY_AND_MONTH = r"(?:^|\s)(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(?:\d{4}|\d{2})(?:$|[\s,T])"
_DAY_AND_MONTH = re.compile(DAY_AND_MONTH)
_CLOCK = re.compile(r"(?<![\d+-])(\d{1,2}):([0-5]\d)(?::([0-5]\d))?(?:\s*([ap])\.?m\b\.?)?", re.IGNORECASE)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_US_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def date_order(values: Iterable[str]) -> DateOrder:
    """The order of day and month in `values`. Raises ValueError where they do not show it."""
    shown: dict[DateOrder, str] = {}
    doubtful = None
    for value in values:
        if match := _DAY_AND_MONTH.search(value):
            first, second = int(match[1]), int(match[2])
            if first > 12 >= second:
                shown.setdefault("dmy", value)
            elif second > 12 >= first:
                shown.setdefault("mdy", value)
            elif first != second:
                doubtful = doubtful or value
    if len(shown) == 2:
        raise ValueError(f"{shown['dmy']!r} has the day first and {shown['mdy']!r} has the month first")
    if doubtful and not shown:
        raise ValueError(f"{doubtful!r} could have the day or the month first")
    return next(iter(shown), "dmy")


def iso_time(value: str, order: DateOrder) -> str | None:
    """`value` in ISO 8601: a date, a local time, or UTC where it has a zone. None if it is no date."""
    value = value.strip()
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}(\.0)?", value):
        seconds = float(value) / (1000 if float(value) >= 1e11 else 1)
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
    if re.fullmatch(r"[3-5]\d{4}([.,]\d+)?", value):  # a spreadsheet's day number
        moment = _EXCEL_EPOCH + timedelta(seconds=round(float(value.replace(",", ".")) * 86400))
        return moment.isoformat().removesuffix("T00:00:00")
    clock = _CLOCK.search(value)
    if not clock:
        day = _parse_day(value, order)
        return day.date().isoformat() if day else None
    # Parsing is slow, and a file has few distinct days: parse midnight once and add the clock.
    day = _parse_day(f"{value[: clock.start()]}00:00:00{value[clock.end() :]}", order)
    if day is None:
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    moment = day + timedelta(hours=hour, minutes=int(clock[2]), seconds=int(clock[3] or 0))
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment.tzinfo else moment.isoformat()


def single_time(value: str) -> str:
    """`iso_time` for a date that stands alone. Raises ValueError if it is none, or ambiguous."""
    try:
        if written := iso_time(value, date_order([value])):
            return written
        raise ValueError(f"{value!r} is not a date")
    except ValueError as problem:
        raise ValueError(f"{problem}; write it as YYYY-MM-DD") from None


@lru_cache(maxsize=8192)
def _parse_day(value: str, order: DateOrder) -> datetime | None:
    day_first = order == "dmy" and bool(_DAY_AND_MONTH.search(value))
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", value)  # dateutil reads GMT+1 as an hour behind
    try:
        one, other = (
            parser.parse(value, default=default, dayfirst=day_first, tzinfos=_zone_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    # They differ when the year, month or day is missing.
    return one if one == other and 1000 < one.year < 9000 else None


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    return _US_ZONES[name] * 3600 if offset is None and name in _US_ZONES else offset
