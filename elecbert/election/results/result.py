"""The result of an election, from its file or from a table, as each candidate's percentage of all votes cast."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from elecbert.console import note
from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import sources_of
from elecbert.election.definition import Election
from elecbert.election.results import tables as figures
from elecbert.election.results.tables import RESULT_COLUMNS, Row
from elecbert.errors import ElecbertError, listing

_ROUNDING = 1.0  # published percentages may add up to this much over 100


@dataclass(frozen=True)
class Result:
    national: np.ndarray
    regions: dict[str, np.ndarray]


def read_result(election: Election, results: Any = None, encoding: str | None = None) -> Result | None:
    """`results` is a table or a mapping from names to votes; without it, the election file's are used."""
    results = election.results if results is None else results
    if results is None or isinstance(results, Result):
        return results
    if isinstance(results, Mapping):
        origin, rows = "the results", figures.mapping_rows(results)
    else:
        options: ReadOptions = {"encoding": encoding} if encoding else {}
        sources = sources_of(results, options)
        origin, flag = sources[0].name, "--results-encoding"
        rows = [row for one in sources for row in figures.figure_rows(one, RESULT_COLUMNS, election, options, flag)]
    figures.require_result_columns(rows, origin)

    spellings = {row["candidate"] for row in rows}
    if missing := election.missing_from(spellings):
        raise ElecbertError(f"{origin} has no result for {listing(missing)}. It names {listing(sorted(spellings))}.")
    national, regions = figures.nation_and_regions(rows, election)
    refuse_misspellings(regions, election, origin)
    if not national and len(regions) > 1 and figures.votes_or_percentages(rows, origin)[1] != "votes":
        raise ElecbertError(f"{origin} gives percentages by region, which cannot be added up. Give votes.")
    whole, others = _as_cast(national or rows, election, origin)
    if not whole.any():
        raise ElecbertError(f"In {origin}, the election's candidates have no votes.")
    if others := {name for name in others if name_key(name) not in ("other", "others")}:
        note(f"In {origin}, counted as other candidates: {listing(sorted(others), 8)}.")
    regional = {name: _as_cast(group, election, origin)[0] for name, group in regions.items() if name}
    return Result(whole, {name: shares for name, shares in regional.items() if shares.any()})


def refuse_misspellings(regions: dict[str, list[Row]], election: Election, origin: str) -> None:
    """A name that turns up only in the regions where a candidate is missing is probably theirs."""
    found_in: dict[str, set[str]] = {}
    for region, rows in regions.items():
        for row in rows:
            found_in.setdefault(election.candidate_called(row["candidate"]) or row["candidate"], set()).add(region)
    for stranger in sorted(found_in.keys() - {*election.names}):
        for name in election.names:
            if name in found_in and "" not in regions and found_in[stranger].isdisjoint(found_in[name]):
                raise ElecbertError(
                    f"In {origin}, {listing(sorted(found_in[stranger]), 3)} has {stranger!r} but no {name!r}. "
                    f"Correct the name, or add a row with 0 for {name}."
                )


def _as_cast(rows: list[Row], election: Election, origin: str) -> tuple[np.ndarray, set[str]]:
    """The candidates' percentages, and the other names that got votes."""
    votes, unit = figures.votes_or_percentages(rows, origin)
    owners = figures.owners_of(rows, election)
    is_other = ~owners.any(axis=0)
    # A row that is no candidate's and equals the sum of the rest is a total, whatever it is called.
    if len(rows) > len(election.names):
        votes[is_other & np.isclose(2 * votes, votes.sum(), rtol=1e-9)] = 0
    total = votes.sum() or 1
    if unit != "votes":
        if len({row["candidate"] for row in rows}) < len(rows):
            raise ElecbertError(f"{origin} gives percentages by region, which cannot be added up. Give votes.")
        total = 1 if votes.sum() <= 1 + _ROUNDING / 100 and unit != "%" else 100
        if votes.sum() > total * (1 + _ROUNDING / 100):
            raise ElecbertError(f"The figures in {origin} add up to {votes.sum():g}: neither votes nor percentages.")
    return 100 * (owners @ votes) / total, {rows[at]["candidate"] for at in np.flatnonzero(is_other & (votes > 0))}
