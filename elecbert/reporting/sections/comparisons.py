"""The sections on the change at a date, on the groups that were asked for, and on topics."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import nan

from elecbert.estimation.inputs.groupings import PERIODS, WITH_THIN_SHOWN
from elecbert.estimation.results.group_printing import (
    change_notes,
    change_parts,
    change_title,
    difference_notes,
    in_words,
    pair_name,
)
from elecbert.estimation.results.records import change_rows, difference_row, stance_rows
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.results.summary import Difference, Group, Stance
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE
from elecbert.reporting.content import Chart, Drawing, Row, Section
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series
from elecbert.reporting.privacy.disclosure import groups_to_show
from elecbert.reporting.sections.support import MOST_SERIES, estimate_rows, side_by_side

_MOST_ROWS = 20  # of a chart
_THIN = f"worth fewer than {MIN_EFFECTIVE_SIZE} independent voters"


def change_section(evidence: Evidence) -> Section:
    if not ((share := evidence.share) and (comparison := share.comparison)):
        return Section("Change")
    notes = list(change_notes(share))
    if comparison.thin or not share.change:
        return Section("Change", notes=notes)
    periods = {one.value: one for one in (comparison.before, comparison.after)}
    parts = change_parts(share.change)
    caption = "With 95% intervals, clustered by author." + " The two parts add up to the change." * (len(parts) > 1)
    charts = [
        Chart(
            "change-periods",
            f"{evidence.measure.capitalize()} before and after",
            "With 95% intervals. They can overlap even where the change is clear.",
            _rows("period", periods, share),
            side_by_side(periods, evidence, evidence.share_axis),
        ),
        Chart("change", change_title(comparison), caption, change_rows(share), _around_zero(parts, evidence, "change")),
    ]
    return Section("Change", charts, notes)


def group_section(evidence: Evidence) -> Section:
    if not (share := evidence.share):
        return Section("Groups")
    groupings = dict.fromkeys(
        group.by for group in share.groups.values() if group.by not in WITH_THIN_SHOWN and not group.stance
    )
    charts: list[Chart] = []
    notes: list[str] = []
    for number, by in enumerate(groupings, 1):
        every = {name: group for name, group in share.groups.items() if group.by == by}
        shown = groups_to_show(evidence.observations, evidence.rows, by, evidence.regions_shown, evidence.corpus.sample)
        groups = {name: group for name, group in every.items() if group.value in shown}
        if hidden := len(every) - len(groups):
            notes.append(
                f"Groups by {in_words(by)} that are not shown, as they could point to a person: {hidden:,} of "
                f"{len(every):,}."
            )
        charts += _charts(f"groups-{number}", by, groups, share, evidence)
    if pairs := [one for one in share.differences if one.by in groupings]:
        notes += difference_notes(share, by_student=any(one.by_student for one in pairs))
    return Section("Groups", charts, notes)


def topic_section(evidence: Evidence) -> Section:
    if not (share := evidence.share) or evidence.observations.topics is None:
        return Section("Topics")
    if not (topics := {name: group for name, group in share.groups.items() if group.stance}):
        return Section("Topics", notes=["No post that counts has a term of any topic."])
    largest = sorted(topics.values(), key=lambda group: -group.posts)[:_MOST_ROWS]
    stances = {group.value: group.stance or {} for group in largest}
    cut = f" The chart has the {len(largest)} largest of {len(topics)} topics." * (len(largest) < len(topics))
    volume = _by_topic(stances, evidence, "volume", "volume_interval", "% of the posts about the candidate")
    caption = f"With 95% intervals. A post is on each topic whose terms it has.{cut}"
    charts = [
        Chart(
            "topic-volume",
            "Volume by topic",
            caption,
            _topic_rows(share, "volume", "volume_low", "volume_high"),
            volume,
        )
    ]
    if known := {topic: some for topic, some in stances.items() if any(one.interval for one in some.values())}:
        draw = _by_topic(known, evidence, "favourable", "interval", "% favourable", line=50)
        caption = (
            "Of the posts on a topic that take a side on a candidate, those in favour, with 95% intervals. Where "
            f"they are {_THIN}, they are too thin to show.{cut}"
        )
        charts.append(
            Chart("topic-stance", "Stance by topic", caption, _topic_rows(share, "favourable", "low", "high"), draw)
        )
    return Section("Topics", [*charts, *_charts("topics", "topic", topics, share, evidence)])


def _topic_rows(share: VoteShare, *measures: str) -> list[Row]:
    keys = ("topic", "candidate", "posts", *measures)
    return [{key.removeprefix("volume_"): row[key] for key in keys} for row in stance_rows(share)]


def _by_topic(
    stances: Mapping[str, Mapping[str, Stance]],
    evidence: Evidence,
    value: str,
    interval: str,
    axis: str,
    line: float | None = None,
) -> Drawing:
    def series(name: str) -> Series:
        own = [some[name] for some in stances.values()]
        values = [getattr(one, value) if getattr(one, interval) else nan for one in own]
        return Series(name, evidence.colours[name], values, [getattr(one, interval) or (nan, nan) for one in own])

    every = list(map(series, evidence.leaders(MOST_SERIES)))
    return partial(plots.dots, names=list(stances), series=every, axis=axis, line=line)


def _charts(stem: str, by: str, groups: Mapping[str, Group], share: VoteShare, evidence: Evidence) -> Iterator[Chart]:
    if not groups:
        return
    by_value = {group.value: group for group in groups.values()}
    sound = [value for value, group in by_value.items() if not group.thin]
    largest = sound if by in PERIODS else sorted(sound, key=lambda value: -by_value[value].posts)
    drawn = {value: by_value[value] for value in sound if value in largest[:_MOST_ROWS]}
    caption = "With 95% intervals." + " Each group is corrected by its own gold labels." * bool(share.gold)
    if thin := len(groups) - len(sound):
        caption += f" Too thin to show, being {_THIN}: {thin:,} of {len(groups):,}."
    caption += f" The chart has {len(drawn)} of the {len(sound):,} groups." * (len(drawn) < len(sound))
    draw = side_by_side(drawn, evidence, evidence.share_axis) if drawn else None
    yield Chart(
        stem, f"{evidence.measure.capitalize()} by {in_words(by)}", caption, _rows("group", by_value, share), draw
    )

    pairs = {
        pair_name(share, one): one.difference
        for one in share.differences
        if one.group in groups and one.other in groups
    }
    if pairs:
        first = dict(list(pairs.items())[: _MOST_ROWS // 2])
        caption = "With 95% intervals." + " Among many pairs, about 1 in 20 leaves out 0 by chance." * (len(pairs) > 1)
        caption += f" The chart has the first {len(first)} of {len(pairs):,}." * (len(first) < len(pairs))
        rows = [{"groups": pair} | difference_row(*one) for pair, some in pairs.items() for one in some.items()]
        draw = _around_zero(first, evidence, "difference")
        yield Chart(f"{stem}-differences", f"Differences by {in_words(by)}", caption, rows, draw)


def _rows(heading: str, groups: Mapping[str, Group], share: VoteShare) -> list[Row]:
    rows = estimate_rows(heading, groups, "posts", "thin", *["gold_labels"] * bool(share.gold))
    return [row | dict.fromkeys(("share", "low", "high") if row["thin"] else ()) for row in rows]


def _around_zero(rows: Mapping[str, Mapping[str, Difference]], evidence: Evidence, what: str) -> Drawing:
    series = [
        Series(
            name,
            evidence.colours[name],
            [one[name].points for one in rows.values()],
            [one[name].interval for one in rows.values()],
        )
        for name in evidence.leaders(MOST_SERIES)
    ]
    return partial(plots.dots, names=list(rows), series=series, axis=f"{what}, points", line=0)
