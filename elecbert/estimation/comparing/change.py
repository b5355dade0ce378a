"""How the shares changed at a date, and whether the same authors changed or different ones posted."""

import datetime

import numpy as np

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.parsing.dates import single_time
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.estimation.comparing.groups import summarised
from elecbert.estimation.comparing.parts import Part, by_candidate, contrast
from elecbert.estimation.counting.groups import GroupShares, nothing_to_group
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.inputs.columns import NO_DAY, day_number, day_of
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.results.summary import Change, Comparison, Difference
from elecbert.estimation.stats.contrasts import Contrast
from elecbert.estimation.stats.intervals import normalised


def date_to_compare(written: str, election: Election) -> datetime.date:
    """A date, or the name of one of the election's events."""
    if event := next((one for one in election.events if name_key(one.name) == name_key(written)), None):
        return event.date
    try:
        moment = datetime.datetime.fromisoformat(single_time(written))
    except ValueError as problem:
        events = [f"Or name an event: {listing([one.name for one in election.events])}."] * bool(election.events)
        raise ElecbertError(Message("{}: {}.", Option("compare"), problem), *events) from None
    if moment.time() != datetime.time():
        raise ElecbertError(
            Message("{} takes a day, with no time.", Option("compare")), "Give the first whole day after the event."
        )
    return moment.date()


def change_at(
    date: datetime.date, votes: Votes, gold: GoldSample | None, election: Election
) -> tuple[dict[str, Change] | None, Comparison]:
    """From `date` on, less before it. None if nothing takes a side in one of those periods.

    An author has one vote in each, and posts with no date are in neither.
    """
    periods, names = _periods(date, votes), votes.observations.names
    parts = [Part.of(one, gold) for one in periods]
    if by_student := not gold and votes.has_student and any(one.shares.is_thin for one in parts):
        parts = [Part.of(one, None, by_student=True) for one in periods]
    returning = np.intersect1d(_known_authors(periods[0]), _known_authors(periods[1]))
    before, after = (
        summarised("period", label, GroupShares(one.shares, one.votes, one.labels), one.shares, Scorer(names, None, []))
        for label, one in zip((f"before {date}", f"from {date}"), parts, strict=True)
    )
    comparison = Comparison(
        date=str(date),
        event=next((one.name for one in election.events if one.date == date), None),
        before=before,
        after=after,
        authors_in_both=len(returning),
        thin=before.thin or after.thin,
        by_student=by_student,
    )
    if not all(one.shares.size for one in parts):
        return None, comparison
    whole = contrast([-1, 1], parts)
    same: dict[str, Difference] = {}
    different: dict[str, Difference] = {}
    if before.authors and after.authors:
        panel = [Part.of(one, gold, by_student=by_student) for one in _panel(periods, returning, votes)]
        same, different = (by_candidate(one, names, thin=comparison.thin) for one in _split(whole, parts, panel))
    return {
        name: Change(**vars(total), same_authors=same.get(name), different_authors=different.get(name))
        for name, total in by_candidate(whole, names, thin=comparison.thin).items()
    }, comparison


def _periods(date: datetime.date, votes: Votes) -> list[Votes]:
    days = votes.observations.day[votes.rows]
    if not len(dated := days[days != NO_DAY]):
        raise nothing_to_group("day")
    if not dated.min() < day_number(date) <= dated.max():
        raise ElecbertError(
            f"The posts that count are from {day_of(dated.min())} to {day_of(dated.max())}, so they are not on both "
            f"sides of {date}.",
            Message("Give another date as {}, or change {} or {}.", *map(Option, ("compare", "since", "until"))),
        )
    is_after = days >= day_number(date)
    return [votes.part(votes.rows[within]) for within in (~is_after & (days != NO_DAY), is_after)]


def _known_authors(votes: Votes) -> np.ndarray:
    return votes.observations.author[votes.rows[votes.observations.has_author[votes.rows]]]


def _panel(periods: list[Votes], returning: np.ndarray, whole: Votes) -> list[Votes]:
    """The posts of those who posted in both periods. Each weighs the same in both, so posting more is no change."""
    if not len(returning):
        return []
    rows, weights, authors, totals = [], [], [], []
    for period in periods:
        author = whole.observations.author[period.rows]
        is_theirs = np.isin(author, returning)
        rows.append(period.rows[is_theirs])
        weights.append(normalised(period.weight)[is_theirs])
        authors.append(np.searchsorted(returning, author[is_theirs]))
        totals.append(np.bincount(authors[-1], weights[-1]))
    mean = np.mean(totals, axis=0)
    return [
        whole.part(theirs, weight * (mean / total)[author])
        for theirs, weight, author, total in zip(rows, weights, authors, totals, strict=True)
    ]


def _split(whole: Contrast, parts: list[Part], panel: list[Part]) -> tuple[Contrast, Contrast]:
    """The returning authors' own change times their part of the support, and the rest (Kitagawa, 1955)."""
    if not panel or not all(one.shares.size for one in panel):
        # Nothing shows how they changed, so only their weight bounds what that could add.
        bound = min(panel[0].votes.weight.sum(), 1) if panel else 0.0
        same = Contrast(0 * whole.values, np.tile([-bound, bound], (len(whole.values), 1)))
        ends = (whole.sampling_intervals + same.sampling_intervals).clip(-1, 1)
        return same, Contrast(whole.values, ends, whole.margins, whole.stretch)
    takes_side = np.mean([one.support / one.votes.weight.sum() for one in parts])
    theirs = min(float(np.mean([one.support for one in panel]) / takes_side), 1)
    return contrast([-theirs, theirs], panel), contrast([-1, 1, theirs, -theirs], [*parts, *panel])
