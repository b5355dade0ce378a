"""The sections on time and on regions."""

from collections import Counter
from functools import partial

import numpy as np

from elecbert.estimation.columns import NO_DAY, day_of
from elecbert.estimation.groups import ENOUGH, first_days, period_name
from elecbert.estimation.summary import Group, VoteShare
from elecbert.reporting.content import Chart, Section
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series
from elecbert.reporting.sections.support import MOST_SERIES, estimate_rows, series_of

_DAYS_AROUND = 3 * 365  # the median post; a stray 1970 would flatten the chart
_MOST_REGION_DOTS = 60
_TICKS = 4


def time_section(evidence: Evidence) -> Section:
    if not (by := evidence.period) or not evidence.colours:
        return Section("Over time")
    posts = {name: _posts_by_period(evidence, evidence.rows_about(name), by) for name in evidence.colours}
    if not (totals := sum(posts.values(), Counter())):
        return Section("Over time")
    periods = sorted(totals)
    middle = periods[np.searchsorted(np.cumsum([totals[day] for day in periods]), totals.total() / 2)]
    near = [day for day in periods if abs(day - middle) <= _DAYS_AROUND]
    days = range(near[0], near[-1] + 1, 7 if by == "week" else 1)
    ticks = {float(day): f"{day_of(day).day} {day_of(day):%b %Y}" for day in days[:: max(-(-len(days) // _TICKS), 1)]}
    lines = partial(plots.lines, x=days, ticks=ticks)
    strays = " The chart leaves out dates that are years from the rest." * (len(near) < len(periods))
    names, charts = evidence.leaders(MOST_SERIES), []

    if share := evidence.share:
        groups = _groups(share, by)
        series = [series_of(name, [groups.get(period_name(day, by)) for day in days], evidence) for name in names]
        charts.append(
            Chart(
                "support-over-time",
                f"{evidence.measure.capitalize()} by {by}",
                f"With 95% intervals.{_about_groups(share, groups, by)}{strays}",
                estimate_rows(by, groups, "posts", "thin"),
                partial(lines, series=series, axes_labels=("", evidence.share_axis)),
            )
        )
    series = [Series(name, evidence.colours[name], [posts[name][day] for day in days]) for name in names]
    charts.append(
        Chart(
            "volume-over-time",
            f"Posts by {by}",
            f"Volume follows how the posts were collected as much as the campaign.{strays}",
            [{by: period_name(day, by), "candidate": n, "posts": posts[n][day]} for day in periods for n in posts],
            partial(lines, series=series, axes_labels=("", "posts"), from_zero=True),
        )
    )
    return Section("Over time", charts)


def _posts_by_period(evidence: Evidence, rows: np.ndarray, by: str) -> Counter[int]:
    days = evidence.judgements.day[rows]
    periods, counts = np.unique(first_days(days[days != NO_DAY], by), return_counts=True)
    return Counter(dict(zip(periods.tolist(), counts.tolist(), strict=True)))


def region_section(evidence: Evidence) -> Section:
    if not ((share := evidence.share) and (groups := _groups(share, "region"))):
        return Section("Regions")
    # Of two candidates, one's share says the other's.
    names = evidence.leaders(MOST_SERIES) if len(share.shares) > 2 else list(share.shares)[:1]
    largest = sorted(groups, key=lambda name: -groups[name].posts)[: _MOST_REGION_DOTS // min(len(names), 3)]
    shown = sorted(largest, key=lambda name: -groups[name].shares[names[0]])
    series = [series_of(name, [groups[region] for region in shown], evidence, results=True) for name in names]
    labels = [f"{'* ' * groups[region].thin}{region}" for region in shown]
    caption = f"With 95% intervals.{_about_groups(share, groups, 'region', ' (*)')}"
    if len(shown) < len(groups):
        caption += f" The chart has the {len(shown)} regions with most posts, of {len(groups):,}."
    if errors := share.by_region:
        caption += f" The posts name the winner in {errors.winners_called} of {errors.regions} regions."
    draw = partial(
        plots.dots, names=labels, series=series, axis=evidence.share_axis, line=50 if len(names) == 1 else None
    )
    rows = estimate_rows("region", groups, "posts", "thin")
    return Section("Regions", [Chart("regions", f"{evidence.measure.capitalize()} by region", caption, rows, draw)])


def _groups(share: VoteShare, by: str) -> dict[str, Group]:
    return {name: group for name, group in share.groups.items() if group.by == by}


def _about_groups(share: VoteShare, groups: dict[str, Group], by: str, mark: str = "") -> str:
    thin = sum(group.thin for group in groups.values())
    shrunk = ", and drawn toward the whole" * (share.method == "authors")
    few = f" Thin {by}s{mark}, worth fewer than {ENOUGH} voters{shrunk}: {thin:,} of {len(groups):,}." * bool(thin)
    return few + f" Each {by} is given the gold labels' correction of the whole." * bool(share.gold)
