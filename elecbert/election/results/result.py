"""The result of an election, from its file or from a table, as each candidate's percentage of the valid votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.election.definition import Election
from elecbert.election.results.coverage import absent_regions, not_the_nation
from elecbert.election.results.names import Names
from elecbert.election.results.returns import Entry, Returns, TableOptions, by_candidate

_ROUNDING = 1.01  # published percentages may add up to a little over 100


@dataclass(frozen=True)
class Result:
    national: np.ndarray
    regions: dict[str, np.ndarray]


def read_result(election: Election, results: Any = None, encoding: str | None = None, **options: Any) -> Result | None:
    """`results` is a table or a mapping from names to votes; without it, the election file's are used.

    `options` are the other fields of `TableOptions`.
    """
    results = election.results if results is None else results
    if results is None or isinstance(results, Result):
        return results
    if isinstance(results, Mapping):
        returns = _of_mapping(results, election)
    else:
        from elecbert.election.results.tables.reading import read_returns

        returns = read_returns(results, election, TableOptions(encoding, **options))
    if returns.national is None:
        raise ElecbertError(f"{returns.origin} gives percentages by region, which cannot be added up. Give votes.")

    national, choices = _as_cast(returns.national, returns, election), returns.choices
    if returns.is_added_up and (absent := absent_regions(election, returns.regions)):
        if not election.results:
            raise not_the_nation(returns.origin, absent)
        stated = _of_mapping(election.results, election)
        national = _as_cast(stated.national or [], stated, election)
        choices = [*choices[:-1], f"it lacks {listing(absent, 3)}, so the national result is the election file's"]
    if not national.any():
        raise ElecbertError(f"In {returns.origin}, the election's candidates have no votes.")
    if choices:
        shares = ", ".join(f"{name} {share:.2f}%" for name, share in zip(election.names, national, strict=True))
        note(f"Result from {returns.origin} ({'; '.join(choices)}): {shares}.")
    regional = {name: _as_cast(entries, returns, election) for name, entries in returns.regions.items()}
    return Result(national, {name: shares for name, shares in regional.items() if shares.any()})


def _of_mapping(results: Mapping[str, object], election: Election) -> Returns:
    candidates = Names(election).identify(results, "the results")
    if missing := [name for name in election.names if name not in candidates.values()]:
        raise ElecbertError(f"There is no result for {listing(missing)}. The results name {listing(results)}.")
    return Returns.of_mapping(results, "the results", candidates.get)


def _as_cast(entries: list[Entry], returns: Returns, election: Election) -> np.ndarray:
    total = _valid_votes(_without_subtotals(entries))
    if returns.unit != "votes":
        scale = 1 if total <= _ROUNDING and returns.unit != "%" else 100
        if total > scale * _ROUNDING:
            raise ElecbertError(f"The numbers in {returns.origin} add up to {total:g}: neither votes nor percentages.")
        total = scale
    return 100 * by_candidate(entries, election.names) / (total or 1)


def _without_subtotals(entries: list[Entry]) -> list[Entry]:
    """An alliance's row is the sum of its parties' rows, just above or below it. Round numbers add up by chance."""
    values, own = np.array([one.value for one in entries]), np.array([bool(one.candidate) for one in entries])

    def is_subtotal(at: int) -> bool:
        if own[at] or values[at] < 1000 or not values[at] % 100:
            return False
        for run in (np.arange(at + 1, len(values)), np.arange(at)[::-1]):
            ends = np.flatnonzero(values[run].cumsum() == values[at])
            if len(ends) and ends[0] > 0 and own[run[: ends[0] + 1]].sum() < own.sum():
                return True
        return False

    return [entry for at, entry in enumerate(entries) if not is_subtotal(at)]


def _valid_votes(entries: list[Entry]) -> float:
    """A row that is no candidate's and equals the sum of the smaller ones is their total, whatever it is called.

    One of the smaller ones may be the invalid votes. Larger rows, such as the electorate, are then no contestant's.
    """
    own = sum(entry.value for entry in entries if entry.candidate)
    others = sorted(entry.value for entry in entries if not entry.candidate)
    below = own
    for at, value in enumerate(others):
        if value >= own > 0 and np.isclose(value, below - np.array([0, *others[:at]]), rtol=1e-9, atol=0).any():
            return value
        below += value
    return below
