"""Differences, the change and the topics as flat rows, for a DataFrame or a CSV file."""

from typing import Any

from elecbert.estimation.results.group_printing import change_parts
from elecbert.estimation.results.summary import Difference, ShareSummary


def difference_rows(result: ShareSummary) -> list[dict[str, Any]]:
    return [
        {"by": pair.by, "group": pair.group, "other": pair.other} | difference_row(name, one)
        for pair in result.differences
        for name, one in pair.difference.items()
    ]


def change_rows(result: ShareSummary) -> list[dict[str, Any]]:
    parts = change_parts(result.change or {})
    return [{"part": what} | difference_row(name, one) for what, some in parts.items() for name, one in some.items()]


def difference_row(candidate: str, one: Difference) -> dict[str, Any]:
    low, high = one.interval
    return {"candidate": candidate, "points": one.points, "low": low, "high": high, "significant": one.significant}


def stance_rows(result: ShareSummary) -> list[dict[str, Any]]:
    return [
        {"topic": group.value, "candidate": name, "posts": one.posts}
        | dict(zip(("volume", "volume_low", "volume_high"), (one.volume, *one.volume_interval), strict=True))
        | dict(zip(("favourable", "low", "high"), (one.favourable, *(one.interval or (None, None))), strict=True))
        for group in result.groups.values()
        for name, one in (group.stance or {}).items()
    ]
