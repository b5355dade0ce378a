"""A time axis on which far-apart dates can be read: each long gap is cut to a short break."""

import datetime
from collections.abc import Sequence
from itertools import pairwise

_LONGEST_GAP = 3  # empty periods that are drawn to scale, or a tenth of those with posts if that is more
_TICKS = 12


def places(dates: Sequence[datetime.date], step: int) -> list[datetime.date | None]:
    """What is at each place on the axis: a date, every `step` days, or None in a break."""
    found: list[datetime.date | None] = [dates[0]]
    for before, date in pairwise(dates):
        empty = (date - before).days // step - 1
        if empty > max(_LONGEST_GAP, len(dates) // 10):
            found += [None] * max(len(dates) // 10, 1)
        else:
            found += [before + datetime.timedelta(step * nth) for nth in range(1, empty + 1)]
        found.append(date)
    return found


def ticks(axis: Sequence[datetime.date | None]) -> dict[float, str]:
    """The first date after each break, and then as many others as there is room for."""
    dates = {at: date for at, date in enumerate(axis) if date}
    chosen: list[int] = []
    for at in sorted(dates, key=lambda at: at - 1 in dates):
        if all(abs(at - other) >= len(axis) / _TICKS for other in chosen):
            chosen.append(at)
    return {at: spelled(dates[at]) for at in sorted(chosen)}


def place_of(date: datetime.date, axis: Sequence[datetime.date | None], step: int) -> float | None:
    """In the middle of a break if it falls in one, and None if it is outside the axis."""
    dates = {at: one for at, one in enumerate(axis) if one}
    if (at := max((at for at, one in dates.items() if one <= date), default=None)) is None:
        return None
    if (days := (date - dates[at]).days) < step:
        return at + days / step
    return next(((at + later) / 2 for later in dates if later > at), None)


def spelled(date: datetime.date) -> str:
    return f"{date.day} {date:%b} {date.year}"
