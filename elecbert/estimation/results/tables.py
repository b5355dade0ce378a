"""Estimates as tables of text."""

from collections.abc import Mapping

from elecbert.estimation.results.blocks import Table
from elecbert.estimation.results.summary import Estimate

type Columns = Mapping[str, Mapping[str, str]]  # by heading, and then by row


def by_row(estimates: Mapping[str, Estimate], extra: Columns) -> Table:
    return table(list(estimates), {**share_columns(estimates), **extra})


def share_columns(estimates: Mapping[str, Estimate]) -> dict[str, dict[str, str]]:
    return {
        name: {row: f"{one.shares[name]:.1f} ({span(one.intervals[name])})" for row, one in estimates.items()}
        for name in next(iter(estimates.values())).shares
    }


def mae_column(estimates: Mapping[str, Estimate]) -> dict[str, dict[str, str]]:
    errors = {name: f"{one.mae:.2f}" for name, one in estimates.items() if one.mae is not None}
    return {"MAE": errors} if errors else {}


def table(rows: list[str], by_heading: Columns) -> Table:
    return [["", *by_heading], *([row, *(column.get(row, "") for column in by_heading.values())] for row in rows)]


def span(interval: list[float]) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}"
