"""What was known before the posts: an earlier result, matched to this election by party, or polls."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from elecbert.config import CONFIGS
from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import format_of, sources_of
from elecbert.election.definition import Election
from elecbert.election.regions import Gazetteer
from elecbert.election.results import tables as figures
from elecbert.election.results.result import refuse_misspellings
from elecbert.election.results.tables import RESULT_COLUMNS, Row
from elecbert.errors import ElecbertError, listing
from elecbert.estimation.intervals import normalised

_COLUMNS = RESULT_COLUMNS | {"party": ("party", "partysimplified", "partyname", "partydetailed")}
_MOST_ABSENT = 0.1


@dataclass(frozen=True)
class Prior:
    """Shares are fractions, normalised over this election's candidates."""

    national: np.ndarray
    regions: dict[str, np.ndarray]
    # Each region's weight in the nation, in the order of `regions`, where it is known.
    electorates: np.ndarray | None
    # The names in the prior that stand for each candidate.
    matched: dict[str, list[str]]


def read_prior(election: Election, prior: Any, encoding: str | None = None) -> Prior:
    """`prior` is a table like that of a result, a mapping from names to figures, or an earlier election's file."""
    origin, rows = _rows(election, prior, encoding)
    figures.require_result_columns(rows, origin)
    heirs = {who: _heir(*who, election) for who in set(map(_name_and_party, rows))}
    matched = {name: sorted({who[0] for who, heir in heirs.items() if heir == name}) for name in election.names}
    if missing := [name for name in election.names if not matched[name]]:
        raise ElecbertError(
            f"Nothing in {origin} stands for {listing(missing)}. It names "
            f"{listing(sorted({row['candidate'] for row in rows}), 8)}. Give the candidates a `party` in the election "
            "file and the table a `party` column, or use this election's names; a newcomer needs a row too."
        )
    rows = [row | {"candidate": heirs[_name_and_party(row)] or row["candidate"]} for row in rows]

    national, groups = figures.nation_and_regions(rows, election)
    refuse_misspellings(groups, election, origin)
    totals = {name: _totals(group, election, origin) for name, group in groups.items() if name}
    totals = {name: one for name, one in totals.items() if one.any()}
    regions = {name: normalised(one) for name, one in totals.items()}
    are_votes = figures.votes_or_percentages([row for group in groups.values() for row in group], origin)[1] == "votes"
    electorates = _electorates(election, totals, are_votes)
    if national or not regions:
        whole = _totals(national or rows, election, origin)
    elif len(absent := _absent_regions(election, regions)) > _MOST_ABSENT * (len(regions) + len(absent)):
        raise ElecbertError(
            f"{origin} lacks {listing(absent, 5)}, so its regions do not add up to the nation. "
            "Add national rows, or leave those regions out of the election file."
        )
    elif electorates is None:
        raise ElecbertError(
            f"{origin} gives percentages by region, which cannot be added up. Give votes, add national rows, "
            "or give each region an `electorate` in the election file."
        )
    else:
        whole = electorates @ np.array(list(regions.values()))
    if not whole.any():
        raise ElecbertError(f"In {origin}, the election's candidates have no votes.")
    return Prior(normalised(whole), regions, electorates, matched)


def _absent_regions(election: Election, regions: Mapping[str, Any]) -> list[str]:
    present = set(map(name_key, regions))
    return [name for name in Gazetteer(election).listed if name_key(name) not in present]


def _rows(election: Election, prior: Any, encoding: str | None) -> tuple[str, list[Row]]:
    if isinstance(prior, Mapping):
        return "the prior", figures.mapping_rows(prior)
    name = os.fspath(prior) if isinstance(prior, str | os.PathLike) else ""
    if isinstance(prior, Election) or name in _shipped() or format_of(name)[0] in ("yaml", "yml"):
        earlier = Election.load(prior)
        if earlier.date >= election.date or not earlier.results:
            raise ElecbertError(f"To be a prior, {name or 'an election'} needs `results` and an earlier date.")
        rows = figures.mapping_rows(earlier.results)
        return name or "the prior", [row | {"party": _party_in(earlier, row["candidate"])} for row in rows]
    options: ReadOptions = {"encoding": encoding} if encoding else {}
    sources = sources_of(prior, options)

    def heir(row: Row) -> str | None:
        return _heir(*_name_and_party(row), election)

    tables = (figures.figure_rows(one, _COLUMNS, election, options, "--prior-encoding", heir=heir) for one in sources)
    return sources[0].name, [row for rows in tables for row in rows]


def _name_and_party(row: Row) -> tuple[str, str]:
    return row["candidate"], row.get("party", "")


def _heir(spelling: str, party: str, election: Election) -> str | None:
    """Whom a row stands for: by its party, else by its name, else by that name's party in a shipped election."""
    if heir := _of_party(party, election) or election.candidate_called(spelling) or _of_party(spelling, election):
        return heir
    earlier = (one for one in _shipped().values() if one.date < election.date)
    return next(filter(None, (_of_party(_party_in(one, spelling), election) for one in earlier)), None)


def _of_party(party: str, election: Election) -> str | None:
    members = [name for name, one in election.candidates.items() if _party_key(one.party or name) == _party_key(party)]
    return members[0] if party and len(members) == 1 else None


def _party_key(party: str) -> str:
    """Equal for Democrat, Democrats and the Democratic Party."""
    return re.sub(r"^the|(ic|s)?(party)?$", "", name_key(party))


def _party_in(election: Election, spelling: str) -> str:
    name = election.candidate_called(spelling)
    return (name and election.candidates[name].party) or ""


@cache
def _shipped() -> dict[str, Election]:
    return {path.stem: Election.load(path) for path in sorted((CONFIGS / "elections").glob("*.yaml"))}


def _totals(rows: list[Row], election: Election, origin: str) -> np.ndarray:
    """Votes are added up. Several percentages for a candidate are several polls, and are averaged."""
    values, unit = figures.votes_or_percentages(rows, origin)
    owners = figures.owners_of(rows, election)
    return owners @ values / (1 if unit == "votes" else owners.sum(axis=1).clip(1))


def _electorates(election: Election, totals: dict[str, np.ndarray], are_votes: bool) -> np.ndarray | None:
    """The election file's, else the prior's own votes. Both were known before the vote."""
    stated = {name_key(name): one.electorate for name, one in Gazetteer(election).listed.items() if one.electorate}
    if stated and (missing := [name for name in totals if name_key(name) not in stated]):
        raise ElecbertError(f"The election file gives some regions an `electorate`, but not {listing(missing, 8)}.")
    sizes = [stated[name_key(name)] if stated else votes.sum() for name, votes in totals.items()]
    return normalised(np.array(sizes)) if sizes and (stated or are_votes) else None
