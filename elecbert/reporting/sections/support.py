"""The sections on shares: support among posters, its errors, and the forecast."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import nan

from elecbert.estimation.results.printing import ERROR_HEADINGS, assumptions, format_winner, gold_notes, with_baselines
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.results.summary import Estimate, Forecast
from elecbert.reporting.content import Chart, Drawing, Row, Section
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.palette import MUTED
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series

MOST_SERIES = 5
_MOST_BARS = 20
_MOST_REGION_DOTS = 60


def support_section(evidence: Evidence) -> Section:
    if not (share := evidence.share):
        return Section("Support")
    notes = list(gold_notes(share.gold)) if share.gold else []
    if len(share.shares) > MOST_SERIES:
        notes.append(f"Of the {len(share.shares)} candidates, charts show the leaders. The numbers have them all.")
    return Section("Support", list(_support(evidence, share)), notes)


def _support(evidence: Evidence, share: VoteShare) -> Iterator[Chart]:
    caption = f"Counted by {share.estimator.title}. The intervals cover {share.interval_covers}."
    title = "Support among the people who posted" if share.estimator.uses_classes else "Share of the mentions"
    yield _shares("shares", title, caption, share, evidence, evidence.share_axis)
    if share.result:
        yield _errors(share)
    if gold := share.gold:
        caption = f"People labelled {gold.labels:,} of the posts, which shows how the classifier errs."
        if gold.models:
            caption = f"{gold.labels:,} of the posts have {gold.called}, which are taken as right."
        ways = {"corrected": share, "classifier alone": gold.uncorrected, "gold labels alone": gold.labels_alone}
        rows = estimate_rows("estimate", ways)
        yield Chart("gold", f"The correction by {gold.called}", caption, rows, side_by_side(ways, evidence))
    caption = "The same posts, counted in other ways" + ", and corrected by the gold labels" * bool(share.gold) + "."
    rows = estimate_rows("choice", share.sensitivity, "posts")
    yield Chart("choices", "Support under other choices", caption, rows, side_by_side(share.sensitivity, evidence))
    yield _baselines(evidence, share)


def forecast_section(evidence: Evidence) -> Section:
    if not (evidence.share and (forecast := evidence.share.forecast)):
        return Section("Forecast")
    caption = f"The prior, moved by the posts with weight {forecast.post_weight:.2g}."
    weights = {f"weight {one.post_weight:.2g}": one for one in forecast.across_weights}
    charts = [
        _shares("forecast", "Forecast of the vote", caption, forecast, evidence, "share of the vote, %"),
        Chart(
            "forecast-weights",
            "Forecast at other weights",
            "At 0 it is the prior, and at 1 it takes posters for voters.",
            estimate_rows("weight", weights),
            side_by_side(weights, evidence, "share of the vote, %"),
        ),
    ]
    if forecast.seats:
        rows = [{"candidate": name, **vars(seats)} for name, seats in forecast.seats.items()]
        caption = (
            "Seats in the regions where each candidate leads, where that lead is clear, and where they could still win."
        )
        charts.append(Chart("forecast-seats", "Seats", caption, rows))
    if forecast.regions:
        caption = "Each region moves by its own posts or, as far as those are few, by the nation's."
        closest = dict(sorted(forecast.regions.items(), key=lambda item: item[1].lead))
        draw, cut = by_region(closest, evidence, "share of the vote, %", "that are closest")
        rows = estimate_rows("region", forecast.regions)
        charts.append(Chart("forecast-regions", "Forecast by region", caption + cut, rows, draw))
    return Section("Forecast", charts, [_prior(forecast, evidence), assumptions(forecast)])


def _prior(forecast: Forecast, evidence: Evidence) -> str:
    shares = "; ".join(f"{name} {forecast.prior[name]:.1f}%" for name in evidence.leaders(MOST_SERIES))
    heirs = [f"{' + '.join(was)} stands for {name}" for name, was in forecast.prior_names.items() if was != [name]]
    origin = f"comes from {evidence.prior_origin}" if evidence.prior_origin else "was given as numbers, with no source"
    return f"The prior {origin}: {shares}." + f" In it, {'; '.join(heirs)}." * bool(heirs)


def by_region(regions: Mapping[str, Estimate], evidence: Evidence, axis: str, which: str) -> tuple[Drawing, str]:
    """As many of the first `regions` as fit, and a sentence that says so if those are not all."""
    # Of two candidates, one's share says the other's.
    names = evidence.leaders(MOST_SERIES) if len(evidence.colours) > 2 else list(evidence.colours)[:1]
    first = list(regions)[: _MOST_REGION_DOTS // min(len(names), 3)]
    shown = sorted(first, key=lambda name: -regions[name].shares[names[0]])
    series = [series_of(name, [regions[region] for region in shown], evidence, results=True) for name in names]
    draw = partial(plots.dots, names=shown, series=series, axis=axis, line=50 if len(names) == 1 else None)
    return draw, f" The chart has the {len(shown)} regions {which}, of {len(regions):,}." * (len(shown) < len(regions))


def _shares(name: str, title: str, caption: str, estimate: Estimate, evidence: Evidence, axis: str) -> Chart:
    names, result = evidence.leaders(_MOST_BARS), estimate.result
    series = Series(
        title,
        [evidence.colours[one] for one in names],
        [estimate.shares[one] for one in names],
        [estimate.intervals[one] for one in names],
        [result[one] for one in names] if result else None,
    )
    draw = partial(plots.shares, names=names, series=series, axis=axis)
    caption += " The result is scaled to 100 over these candidates." * bool(result)
    return Chart(name, title, caption, _rows(estimate, with_result=bool(result)), draw)


def _errors(share: VoteShare) -> Chart:
    methods = with_baselines(share)
    rows = []
    for name, one in methods.items():
        row = {"method": name, **{heading: getattr(one, key) for key, heading in ERROR_HEADINGS.items()}}
        row["winner"] = format_winner(one).strip("-") or "none named"
        if share.by_region:
            keys = {"region MAE": "mae", "regions called": "winners_called", "regions": "regions"}
            row |= {heading: getattr(one.by_region, key, None) for heading, key in keys.items()}
        rows.append(row)
    series = [Series("MAE", MUTED, [row["MAE"] for row in rows])]
    draw = partial(plots.bars, names=list(methods), series=series, axis="mean absolute error, points", form=".2f")
    caption = (
        "Shorter is better. The posts add something only if they beat the baselines, and one election can be luck."
    )
    return Chart("errors", "Errors against the result", caption, rows, draw, decimals=2)


def _baselines(evidence: Evidence, share: VoteShare) -> Chart:
    methods = {name: one.shares for name, one in with_baselines(share).items()}
    methods |= {"the result": share.result} if share.result else {}
    rows = [{"method": how, "candidate": n, "share": v} for how, shares in methods.items() for n, v in shares.items()]
    series = [
        Series(name, evidence.colours[name], [shares[name] for shares in methods.values()])
        for name in evidence.leaders(MOST_SERIES)
    ]
    draw = partial(plots.bars, names=list(methods), series=series, axis="share, %", form=".1f")
    return Chart("baselines", "Beside the baselines", "A baseline classifies no post.", rows, draw)


def estimate_rows(heading: str, estimates: Mapping[str, Estimate], *fields: str) -> list[Row]:
    """A row for each estimate and candidate, with those `fields` of the estimate."""
    with_result = any(one.result for one in estimates.values())
    return [
        {heading: name} | row | {field.replace("_", " "): getattr(one, field) for field in fields}
        for name, one in estimates.items()
        for row in _rows(one, with_result=with_result)
    ]


def _rows(estimate: Estimate, *, with_result: bool) -> list[Row]:
    return [
        {"candidate": name, "share": share, "low": estimate.intervals[name][0], "high": estimate.intervals[name][1]}
        | ({"result": (estimate.result or {}).get(name)} if with_result else {})
        for name, share in estimate.shares.items()
    ]


def series_of(name: str, estimates: Sequence[Estimate | None], evidence: Evidence, *, results: bool = False) -> Series:
    return Series(
        name,
        evidence.colours[name],
        [one.shares[name] if one else nan for one in estimates],
        [one.intervals[name] if one else (nan, nan) for one in estimates],
        [one.result[name] if one and one.result else nan for one in estimates] if results else None,
    )


def side_by_side(estimates: Mapping[str, Estimate], evidence: Evidence, axis: str = "share of support, %") -> Drawing:
    series = [series_of(name, list(estimates.values()), evidence) for name in evidence.leaders(MOST_SERIES)]
    return partial(plots.dots, names=list(estimates), series=series, axis=axis)
