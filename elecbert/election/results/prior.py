"""What was known before the posts: an earlier result, matched to this election by party, or polls."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.formats.files import format_of
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.prior_forms import PriorFile, shipped_names
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.election.results.coverage import absent_regions, not_the_nation
from elecbert.election.results.names import Names
from elecbert.election.results.parties import Successors, party_in, shipped_elections
from elecbert.election.results.returns import Returns, TableOptions, by_candidate, unmatched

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
    origin: str | None = None


def read_prior(election: Election, prior: Any, encoding: str | None = None, **options: Any) -> Prior:
    """`prior` is a table like that of a result, a mapping from names to numbers, or an earlier election's file.

    `options` are the other fields of `TableOptions`.
    """
    if isinstance(prior, Prior):
        return prior
    returns = _returns(election, prior, TableOptions(encoding, **options))
    entries = list(chain(returns.national or [], *returns.regions.values()))
    matched = {name: sorted({one.name for one in entries if one.candidate == name}) for name in election.names}
    if missing := [name for name in election.names if not matched[name]]:
        raise unmatched(missing, sorted({one.name for one in entries}), returns.origin)

    totals = {name: by_candidate(group, election.names) for name, group in returns.regions.items()}
    totals = {name: one for name, one in totals.items() if one.any()}
    regions = {name: one / one.sum() for name, one in totals.items()}
    electorates = _electorates(election, totals, returns.unit == "votes")
    if returns.national and not (returns.is_added_up and regions):
        national = by_candidate(returns.national, election.names)
    else:
        national = _weighted(election, regions, electorates, returns.origin)
    if not national.any():
        raise ElecbertError(f"In {returns.origin}, the election's candidates have no votes.")
    national = national / national.sum()
    if returns.choices:
        shares = ", ".join(f"{name} {share:.2%}" for name, share in zip(election.names, national, strict=True))
        note(f"Prior from {returns.origin} ({'; '.join(returns.choices)}): {shares}.")
    return Prior(national, regions, electorates, matched, _origin(prior))


def own_prior(election: Election) -> Prior | None:
    """The prior that the election file names, if any."""
    own = election.prior
    if own is None:
        return None
    if isinstance(own, PriorFile) and not Path(own.file).is_file():
        raise ElecbertError(
            f"The election's `prior` is neither a shipped election ({listing(shipped_names())}) nor a file: "
            f"there is no {own.file}.",
            Message("Correct the election file, or give {}.", Option("prior")),
        )
    try:
        if isinstance(own, PriorFile):
            return read_prior(election, Path(own.file), **own.model_dump(exclude={"file"}))
        if isinstance(own, str):
            return replace(read_prior(election, shipped_elections()[own]), origin=own)
        return replace(read_prior(election, own), origin="the election file")
    except ElecbertError as error:
        raise ElecbertError(f"The election's `prior` cannot be used. {error.worded(_as_key)}") from None


def _as_key(option: Option) -> str:
    """What a flag says about a table, the election file says beside `file`."""
    if not option.name.startswith("prior_"):
        return f"`{option.name}`"
    value = option.value if isinstance(option.value, str) else "..."
    return f"`prior: {{file: ..., {option.name.removeprefix('prior_')}: {value}}}`"


def _returns(election: Election, prior: Any, options: TableOptions) -> Returns:
    successors = Successors(election)
    if isinstance(prior, Mapping):
        return Returns.of_mapping(prior, "the prior", successors.by_name)
    name = os.fspath(prior) if isinstance(prior, str | os.PathLike) else ""
    if isinstance(prior, Election) or name in shipped_elections() or format_of(name)[0] in ("yaml", "yml"):
        earlier = Election.load(prior)
        if earlier.date >= election.date or not earlier.results:
            raise ElecbertError(
                f"To be a prior, {name or earlier.name or 'an election'} needs `results` and an earlier date."
            )
        names = Names(earlier)

        def successor(spelling: str) -> str:
            return successors.by_party(party_in(earlier, names.candidate(spelling))) or successors.by_name(spelling)

        return Returns.of_mapping(earlier.results, name or "the prior", successor)

    from elecbert.election.results.tables.reading import read_prior_returns

    return read_prior_returns(prior, election, options)


def _weighted(
    election: Election, regions: dict[str, np.ndarray], electorates: np.ndarray | None, origin: str
) -> np.ndarray:
    absent = absent_regions(election, regions)
    if len(absent) > _MOST_ABSENT * (len(regions) + len(absent)):
        raise not_the_nation(origin, absent)
    if electorates is None:
        raise ElecbertError(
            f"{origin} gives percentages by region, which cannot be added up.",
            "Give votes, add national rows, or give each region an `electorate` in the election file.",
            Message("Or choose the area that is the whole electorate with {}.", Option("prior_where")),
        )
    return electorates @ np.array(list(regions.values()))


def _electorates(election: Election, totals: dict[str, np.ndarray], are_votes: bool) -> np.ndarray | None:
    """The election file's, else the prior's own votes. Both were known before the vote."""
    stated = {name_key(name): one.electorate for name, one in Gazetteer(election).listed.items() if one.electorate}
    if stated and (missing := [name for name in totals if name_key(name) not in stated]):
        raise ElecbertError(f"The election file gives some regions an `electorate`, but not {listing(missing, 8)}.")
    sizes = np.array([stated[name_key(name)] if stated else votes.sum() for name, votes in totals.items()])
    return sizes / sizes.sum() if totals and (stated or are_votes) else None


def _origin(prior: Any) -> str | None:
    """Without the folders, which are nobody's business."""
    if isinstance(prior, Election):
        return prior.name or f"the election of {prior.date}"
    paths = prior if isinstance(prior, list | tuple) else [prior]
    return ", ".join(Path(one).name for one in paths if isinstance(one, str | os.PathLike)) or None
