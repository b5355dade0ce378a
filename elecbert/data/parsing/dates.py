"""Dates and times, as people write them.

The libraries parse; a file has few distinct days, so they are asked about each day once, and the clock is added.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, Literal

from dateutil import parser

DateOrder = Literal["dmy", "mdy", "ymd"]

# Two small numbers and then a year, in either order of day and month.
DAY_AND_MONTH = r"(?:^|\s)(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(?:\d{4}|\d{2})(?:$|[\s,T])"
_DAY_AND_MONTH = re.compile(DAY_AND_MONTH)
_SHORT_DATE = re.compile(r"\s*(\d\d)[/.-](\d\d?)[/.-](\d\d)(?!\d)")
_CLOCK = re.compile(
    r"(?:\b(?P<before>[ap])m )?(?<![\d+-])(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r"(?:\s*(?P<after>[ap])\.? ?m\b\.?)?",
    re.IGNORECASE,
)
# 14.30.00 or 14h30, which is a clock only after a date.
_DOTTED_CLOCK = re.compile(r"(\d{4}(?:\D.*)?[ T]|[./-]\d\d,? )(\d{1,2})[.h](\d\d)(?:\.(\d\d))?(?![\d.])")
_UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_EXCEL_DAY = re.compile(r"[3-5]\d{4}([.,]\d+)?")
_EXCEL_EPOCH = datetime(1899, 12, 30)
# Several zones share each of these.
_SHARED_ABBREVIATIONS = {"CST": -6, "CDT": -5, "PST": -8, "IST": 5.5}
_LONGEST = 100


def orders_shown(values: Iterable[str]) -> dict[DateOrder | None, str]:
    """A value for each order of day and month that some value needs, and under None one that allows both."""
    shown: dict[DateOrder | None, str] = {}
    for value in values:
        if match := _DAY_AND_MONTH.search(value):
            first, second = int(match[1]), int(match[2])
            if first != second and min(first, second) <= 12:
                shown.setdefault("dmy" if first > 12 else "mdy" if second > 12 else None, value)
    return shown


def date_order(values: Iterable[str]) -> DateOrder:
    """The order of day and month in `values`. Raises ValueError where they do not show it."""
    shown = orders_shown(values)
    if "dmy" in shown and "mdy" in shown:
        raise ValueError(f"{shown['dmy']!r} has the day first and {shown['mdy']!r} has the month first")
    if list(shown) == [None]:
        raise ValueError(f"{shown[None]!r} could have the day or the month first")
    return "mdy" if "mdy" in shown else "dmy"


def has_year_first(values: Iterable[str]) -> bool:
    """Whether dates such as 20/10/13 and 20/10/14 are days of one year, and not one day of several years."""
    parts = [match.groups() for match in map(_SHORT_DATE.match, values) if match]
    firsts, lasts = {first for first, _, _ in parts}, {last for _, _, last in parts}
    are_dates = all(0 < int(month) <= 12 and 0 < int(last) <= 31 for _, month, last in parts)
    return are_dates and len(lasts) > len(firsts)


def iso_time(value: str, order: DateOrder) -> str | None:
    """`value` in ISO 8601: a date, a local time, or UTC where it has a zone. None if it is no date."""
    value = value.strip()
    if len(value) > _LONGEST:
        return None
    if unix := _UNIX_TIME.fullmatch(value):
        return f"{datetime.fromtimestamp(int(unix[1]), UTC):%Y-%m-%dT%H:%M:%SZ}"
    if _EXCEL_DAY.fullmatch(value):
        moment = _EXCEL_EPOCH + timedelta(seconds=round(float(value.replace(",", ".")) * 86400))
        return moment.isoformat().removesuffix("T00:00:00")
    if ":" not in value:
        value = _DOTTED_CLOCK.sub(lambda dotted: f"{dotted[1]}{dotted[2]}:{dotted[3]}:{dotted[4] or '00'}", value)
    clock = _CLOCK.search(value)
    day = _parse_day(f"{value[: clock.start()]}00:00:00{value[clock.end() :]}" if clock else value, order)
    if day is None:
        return None
    if clock:
        half, hour = clock["before"] or clock["after"], int(clock["hour"])
        hour = hour % 12 + 12 * (half in "pP") if half else hour
        day += timedelta(hours=hour, minutes=int(clock["minute"]), seconds=int(clock["second"] or 0))
    elif day.time() == datetime.min.time():
        return day.date().isoformat()
    return f"{day.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if day.tzinfo else day.isoformat()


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
    is_ambiguous = bool(_DAY_AND_MONTH.search(value))
    day_first, year_first = order == "dmy" and is_ambiguous, order == "ymd" and is_ambiguous
    # dateutil reads GMT+1 as an hour behind. A zone that is named in full is the poster's own, and so is the day.
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|(?: \(?[A-Z][\w.]*)+ (?:Standard|Daylight|Summer) Time\)?$", "", value)
    try:
        one, other = (
            parser.parse(value, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_zone_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except ValueError, OverflowError:
        has_words = re.search(r"[^\W\d_]", value) and re.search(r"(?:19|20)\d\d|\d:\d\d", value)
        return _multilingual_parser(day_first).get_date_data(value).date_obj if has_words else None
    # They differ when the year, month or day is missing.
    return one if one == other and 1800 < one.year < 2200 else None  # or it is of another calendar


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if name is None or offset is not None:
        return offset
    if name in _SHARED_ABBREVIATIONS:
        return round(_SHARED_ABBREVIATIONS[name] * 3600)
    raise ValueError(f"dateutil does not know the zone {name}")


@cache
def _multilingual_parser(day_first: bool) -> Any:
    """It knows the months of 200 languages and the zones' abbreviations, but takes a fifth of a second to start."""
    from dateparser.date import DateDataParser

    order = {"DATE_ORDER": "DMY"} if day_first else {}
    return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"], **order})
