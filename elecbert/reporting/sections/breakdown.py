"""The sections on time and on regions."""

import datetime
from collections import Counter
from functools import partial
from math import nan

import numpy as np

from elecbert.estimation.counting.groups import first_days, period_name
from elecbert.estimation.inputs.columns import NO_DAY, day_number, day_of
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.results.summary import Group
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE
from elecbert.reporting.content import Chart, Row, Section
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.plotting import plots, timeline
from elecbert.reporting.plotting.plots import Series
from elecbert.reporting.privacy.disclosure import SEVERAL, TEXTS_AN_AUTHOR
from elecbert.reporting.sections.support import MOST_SERIES, by_region, estimate_rows, series_of


def time_section(evidence: Evidence) -> Section:
    if not (by := evidence.period) or not evidence.colours:
        return Section("Over time")
    posts = {name: _posts_by_period(evidence, evidence.among(evidence.mentions, name), by) for name in evidence.colours}
    if not (totals := sum(posts.values(), Counter())):
        return Section("Over time")
    periods = sorted(totals)
    step = 7 if by == "week" else 1
    axis = timeline.places(list(map(day_of, periods)), step)
    events, key = _events(evidence, axis, step)
    days = [day_number(date) if date else None for date in axis]
    breaks = [at for at, day in enumerate(days) if day is None]
    lines = partial(plots.lines, x=range(len(axis)), ticks=timeline.ticks(axis), breaks=breaks, events=events)
    gaps = " Each week is dated by its Monday." * (by == "week")
    gaps += " A grey band is a gap with no posts, cut short." * bool(breaks) + key
    names, charts = evidence.leaders(MOST_SERIES), []

    if share := evidence.share:
        groups = _groups(share, by)
        estimates = [None if day is None else groups.get(period_name(day, by)) for day in days]
        series = [series_of(name, estimates, evidence) for name in names]
        charts.append(
            Chart(
                "support-over-time",
                f"{evidence.measure.capitalize()} by {by}",
                f"With 95% intervals.{_about_groups(share, groups, by)}{gaps}",
                _rows(by, groups, share),
                partial(lines, series=series, axes_labels=("", evidence.share_axis)),
            )
        )
    series = [
        Series(name, evidence.colours[name], [nan if day is None else posts[name][day] for day in days])
        for name in names
    ]
    charts.append(
        Chart(
            "volume-over-time",
            f"Posts by {by}",
            f"Volume follows how the posts were collected as much as the campaign.{gaps}",
            [{by: period_name(day, by), "candidate": n, "posts": posts[n][day]} for day in periods for n in posts],
            partial(lines, series=series, axes_labels=("", "posts"), from_zero=True),
        )
    )
    return Section("Over time", charts)


def _events(evidence: Evidence, axis: list[datetime.date | None], step: int) -> tuple[dict[float, str], str]:
    """A number for each place that has events or the date of the change, and a sentence that says what they are."""
    dated = [(one.date, one.name) for one in evidence.election.events] if evidence.election else []
    if evidence.share and (comparison := evidence.share.comparison) and not comparison.event:
        dated.append((datetime.date.fromisoformat(comparison.date), "the date of the change"))
    names: dict[float, list[str]] = {}
    for date, name in sorted(dated):
        if (place := timeline.place_of(date, axis, step)) is not None:
            names.setdefault(place, []).append(f"{name} ({timeline.spelled(date)})")
    key = "; ".join(f"{number}, {' and '.join(some)}" for number, some in enumerate(names.values(), 1))
    return {place: str(number) for number, place in enumerate(names, 1)}, f" Dashed lines: {key}." * bool(key)


def _posts_by_period(evidence: Evidence, rows: np.ndarray, by: str) -> Counter[int]:
    days = evidence.observations.day[rows]
    periods, counts = np.unique(first_days(days[days != NO_DAY], by), return_counts=True)
    return Counter(dict(zip(periods.tolist(), counts.tolist(), strict=True)))


def region_section(evidence: Evidence) -> Section:
    if not ((share := evidence.share) and (every := _groups(share, "region"))):
        return Section("Regions")
    if evidence.is_sample_only and all(group.thin for group in every.values()):
        return Section("Regions", notes=["Too few posts were read in any region. A full run classifies them all."])
    notes = []
    groups = {name: group for name, group in every.items() if name in evidence.regions_shown}
    if hidden := len(every) - len(groups):
        notes.append(
            f"Regions not shown, as they could point to a person: {hidden:,} of {len(every):,}. A region needs "
            f"{SEVERAL} authors or, if it is free text and authors are unknown, {SEVERAL * TEXTS_AN_AUTHOR} texts."
        )
    if not groups:
        return Section("Regions", notes=notes)
    caption = f"With 95% intervals.{_about_groups(share, groups, 'region', ' (*)')}"
    if errors := share.by_region:
        caption += f" The posts name the winner in {errors.winners_called} of {errors.regions} regions."
    largest = sorted(groups.items(), key=lambda item: -item[1].posts)
    starred = {f"{'* ' * group.thin}{name}": group for name, group in largest}
    draw, cut = by_region(starred, evidence, evidence.share_axis, "with most posts")
    rows = _rows("region", groups, share)
    chart = Chart("regions", f"{evidence.measure.capitalize()} by region", caption + cut, rows, draw)
    return Section("Regions", [chart], notes)


def _rows(by: str, groups: dict[str, Group], share: VoteShare) -> list[Row]:
    return estimate_rows(by, groups, "posts", "thin", *["gold_labels"] * bool(share.gold))


def _groups(share: VoteShare, by: str) -> dict[str, Group]:
    return {name: group for name, group in share.groups.items() if group.by == by}


def _about_groups(share: VoteShare, groups: dict[str, Group], by: str, symbol: str = "") -> str:
    thin = sum(group.thin for group in groups.values())
    shrunk = ", and drawn toward the whole" * (share.estimator.shrinks_thin_groups and not share.gold)
    few = (
        f" Thin {by}s{symbol}, worth fewer than {MIN_EFFECTIVE_SIZE} voters{shrunk}: {thin:,} of {len(groups):,}."
        * bool(thin)
    )
    gold = f" Each {by} is corrected by its own gold labels, and borrows from the whole where those are few."
    return few + gold * bool(share.gold)
