"""The kinds of chart. Each draws on the figure that it is given, and knows nothing of elections."""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from elecbert.reporting.palette import FAINT, INK, MUTED

type Numbers = Sequence[float] | np.ndarray

_MARKERS = "os^vP*Xph"
_LEGEND_CHARACTERS = 62
_TICK_CHARACTERS = 40
_MANY_ROWS = 15
_MOST_MARKED_POINTS = 40
_TALLEST = 8.6  # inches, to print on one page


@dataclass(frozen=True)
class Series:
    """NaN is a gap. `intervals` has a low and a high for each value, and `actual` what each should have been.

    Bars may have a colour each.
    """

    name: str
    colour: Any
    values: Numbers
    intervals: Sequence[Sequence[float]] | None = None
    actual: Numbers | None = None


def shares(figure: Figure, *, names: Sequence[str], series: Series, axis: str) -> None:
    """A bar in its own colour for each name."""
    axes, places = _rows(figure, names, 0.5, axis), np.arange(len(names))
    axes.barh(places, series.values, 0.56, color=series.colour)
    low, high = np.transpose(series.intervals or [])
    whiskers = axes.errorbar((low + high) / 2, places, xerr=(high - low) / 2, fmt="none", color=INK, capsize=4)
    key: dict[str, Any] = {"95% interval": whiskers}
    if series.actual is not None:
        (key["result"],) = axes.plot(series.actual, places, "D", color="white", markeredgecolor=INK, zorder=3)
    for place, value in enumerate(series.values):
        beside = axes.get_yaxis_transform()
        axes.text(1.02, place, f"{value:.1f}%", transform=beside, va="center", weight="bold", size=11)
    axes.set_xlim(left=0)
    _legend(figure, key)


def dots(
    figure: Figure, *, names: Sequence[str], series: Sequence[Series], axis: str, line: float | None = None
) -> None:
    """A row for each name, and in it a dot with its interval for each series."""
    axes = _rows(figure, names, max(0.1 * len(series) + 0.08, 0.18) + 0.12 * (len(names) < _MANY_ROWS), axis)
    key: dict[str, Any] = {}
    for one, places, marker in zip(series, _dodged(names, series, 0.6), cycle(_MARKERS)):
        if one.intervals:
            axes.hlines(places, *np.transpose(one.intervals), color=one.colour, linewidth=1.3)
        (key[one.name],) = axes.plot(one.values, places, marker, color=one.colour, markersize=5)
        if one.actual is not None and not np.isnan(one.actual).all():
            axes.plot(one.actual, places, "D", color="white", markeredgecolor=one.colour, markersize=4.5, zorder=1.9)
            key["result"] = key.pop("result", None) or axes.plot([], "D", color="white", markeredgecolor=INK)[0]
    if line is not None:
        axes.axvline(line, color=MUTED, linewidth=0.8, zorder=1)
    axes.tick_params(labeltop=len(names) >= _MANY_ROWS)
    for row in range(1, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f6f7f9", linewidth=0, zorder=0)
    _legend(figure, key)


def bars(figure: Figure, *, names: Sequence[str], series: Sequence[Series], axis: str, form: str = ",.0f") -> None:
    """A row for each name, and in it a bar with its value for each series."""
    axes, key = _rows(figure, names, 0.16 * len(series) + 0.16, axis), {}
    for one, places in zip(series, _dodged(names, series, 0.76), strict=True):
        key[one.name] = axes.barh(places, one.values, 0.7 / len(series), color=one.colour)
        axes.bar_label(key[one.name], [f"{value:{form}}" for value in one.values], padding=3, size=8)
    axes.margins(x=0.18)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=form.endswith(".0f"), steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    _legend(figure, key if len(series) > 1 else {})


def stacks(figure: Figure, *, names: Sequence[str], series: Sequence[Series], axis: str, rough: bool = False) -> None:
    """A bar of 100 percent for each name, divided among the series. A `rough` one has no numbers on it."""
    axes, key = _rows(figure, names, 0.46, axis), {}
    left = np.zeros(len(names))
    for one in series:
        key[one.name] = axes.barh(range(len(names)), one.values, 0.66, left, color=one.colour, edgecolor="white")
        labels = [f"{value:.0f}%" * bool(value >= 9 and not rough) for value in one.values]
        axes.bar_label(key[one.name], labels, label_type="center", color="white", weight="bold", size=8)
        left = left + one.values
    axes.set_xlim(0, 100)
    _legend(figure, key)


def lines(
    figure: Figure,
    *,
    x: Numbers,
    series: Sequence[Series],
    axes_labels: tuple[str, str],
    ticks: Mapping[float, str] | None = None,
    from_zero: bool = False,
    diagonal: bool = False,
    breaks: Sequence[int] = (),
    events: Mapping[float, str] | None = None,
) -> None:
    """`breaks` are the places where the axis skips, and `events` those that get a line with a short label."""
    axes, key = figure.subplots(), {}
    colours = [one.colour for one in series]
    for at, (one, marker) in enumerate(zip(series, cycle(_MARKERS))):
        dashes = ("-", "--", ":", "-.")[colours[:at].count(one.colour) % 4]
        is_known = np.pad(~np.isnan(one.values), 1)
        is_alone = is_known[1:-1] & ~is_known[:-2] & ~is_known[2:]  # no line reaches it
        marked = (is_alone | (len(x) <= _MOST_MARKED_POINTS)).tolist()
        points: dict[str, Any] = {} if diagonal else {"marker": marker, "markersize": 3.5, "markevery": marked}
        (key[one.name],) = axes.plot(x, one.values, color=one.colour, linestyle=dashes, **points)
        if one.intervals:
            low, high = np.transpose(one.intervals)
            axes.vlines(np.compress(marked, x), low[marked], high[marked], color=one.colour, alpha=0.3, linewidth=2)
            if len(x) > _MOST_MARKED_POINTS:
                axes.fill_between(x, low, high, color=one.colour, alpha=0.15, linewidth=0)
    for place in breaks:
        axes.axvspan(place - 0.5, place + 0.5, color=FAINT, alpha=0.6, linewidth=0, zorder=0)
    for moment, label in (events or {}).items():
        axes.axvline(moment, color=MUTED, linewidth=0.8, linestyle="--", zorder=1)
        axes.text(moment, 1.01, label, transform=axes.get_xaxis_transform(), ha="center", va="bottom", size=8)
    if diagonal:
        axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6, zorder=1)
        figure.set_figheight(3.6)
    if ticks:
        is_crowded = len(ticks) * max(map(len, ticks.values())) > _TICK_CHARACTERS
        slant: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axes.set_xticks(list(ticks), list(ticks.values()), **slant)
        figure.set_figheight(figure.get_figheight() + 0.5 * is_crowded)
    if from_zero:
        axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.set(xlabel=axes_labels[0], ylabel=axes_labels[1])
    axes.grid(axis="y")
    _legend(figure, key)


def matrix(figure: Figure, *, names: Sequence[str], answers: Sequence[str], counts: np.ndarray) -> None:
    """Shaded by each cell's part of its row."""
    axes = _rows(figure, names, 0.6, "the model's answer")
    parts = counts / counts.sum(axis=1, keepdims=True).clip(1)
    shades = LinearSegmentedColormap.from_list("", ["#f6f7f9", "#334155"])
    edges = (np.arange(len(one) + 1) - 0.5 for one in (answers, names))
    axes.pcolormesh(*edges, parts, cmap=shades, vmin=0, vmax=1, edgecolor="white")
    for (row, column), part in np.ndenumerate(parts):
        cell = f"{counts[row, column]:,}\n{part:.0%}"
        axes.text(column, row, cell, ha="center", va="center", color="white" if part > 0.6 else INK)
    axes.set_xticks(range(len(answers)), answers)
    axes.set_ylabel("the label")
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def printable(name: str, width: int = 24, rows: int = 2) -> str:
    """Short enough for an axis, and without the control characters that SVG cannot hold."""
    name = "".join(" " if unicodedata.category(one) in ("Cc", "Cs", "Cn") else one for one in name)
    if rows == 1:
        return name if len(name) <= width else f"{name[: width - 1]}…"
    wrapped = textwrap.wrap(name, width)
    return "\n".join(wrapped[:rows]) + "…" * (len(wrapped) > rows)


def name_rows(axes: Axes, names: Sequence[str], rows: int = 1) -> None:
    axes.set_yticks(range(len(names)), [printable(name, rows=rows) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _rows(figure: Figure, names: Sequence[str], inches_each: float, axis: str) -> Axes:
    figure.set_figheight(min(0.7 + inches_each * len(names), _TALLEST))
    axes = figure.subplots()
    name_rows(axes, names, 2 if inches_each > 0.29 else 1)
    axes.set_xlabel(axis)
    return axes


def _dodged(names: Sequence[str], series: Sequence[Series], spread: float) -> np.ndarray:
    """Where each series goes in each row."""
    offsets = ((np.arange(len(series)) + 0.5) / len(series) - 0.5) * spread
    return offsets[:, None] + np.arange(len(names))


def _legend(figure: Figure, key: Mapping[str, Any]) -> None:
    if not key:
        return
    labels = [printable(name, 26, 1) for name in key]
    columns = max(_LEGEND_CHARACTERS // (max(map(len, labels)) + 7), 1)
    figure.legend(list(key.values()), labels, loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.2 * -(-len(labels) // columns))
