"""The result of an election, from its file or from a table, as each candidate's percentage of all votes cast."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from elecbert.console import note
from elecbert.election import Election
from elecbert.errors import ElecbertError, listing
from elecbert.estimation.figures import CANDIDATE_NAMES, REGION_NAMES, Row, figure, figure_rows, is_total
from elecbert.posts.options import ReadOptions
from elecbert.posts.sources import sources_of
from elecbert.spellings import name_key

_COLUMNS = {
    "candidate": CANDIDATE_NAMES,
    "region": REGION_NAMES,
    "votes": ("votes", "candidatevotes", "votecount", "popularvote", "vote", "totalvotes", "count", "result"),
    "percent": ("percent", "percentage", "pct", "share", "voteshare", "votepercent"),
}
_ROUNDING = 1.0  # published percentages may add up to this much over 100


def shares_as_cast(election: Election, results: Any = None, encoding: str | None = None) -> np.ndarray | None:
    """`results` is a table or a mapping from names to votes; without it, the election file's are used."""
    results = election.results if results is None else results
    if results is None:
        return None
    if isinstance(results, Mapping):
        origin = "the results"
        rows = [{"candidate": name, "votes": str(votes)} for name, votes in results.items() if not is_total(name)]
    else:
        options: ReadOptions = {"encoding": encoding} if encoding else {}
        sources = sources_of(results, options)
        origin = sources[0].name
        try:
            rows = [row for source in sources for row in figure_rows(source, _COLUMNS, election, options)]
        except ElecbertError as error:
            both = "--results-encoding, or --encoding if the posts share it"
            raise ElecbertError(str(error).replace("with --encoding", f"with {both}")) from None
    if not rows or not {"votes", "percent"} & rows[0].keys():
        raise ElecbertError(f"{origin} needs rows with a `candidate` and a `votes` or `percent` column.")

    spellings = {row["candidate"] for row in rows}
    if missing := election.missing_from(spellings):
        raise ElecbertError(f"{origin} has no result for {listing(missing)}. It names {listing(sorted(spellings))}.")
    owners = np.array([election.candidate_called(row["candidate"]) or "" for row in rows])
    _refuse_misspellings(rows, election, origin)
    figures, total = _figures(rows, owners, origin)
    others = {row["candidate"] for row, owner, votes in zip(rows, owners, figures, strict=True) if votes and not owner}
    if others := {name for name in others if name_key(name) not in ("other", "others")}:
        note(f"In {origin}, counted as other candidates: {listing(sorted(others), 8)}.")
    cast = np.array([figures[owners == name].sum() for name in election.names])
    if not cast.sum():
        raise ElecbertError(f"In {origin}, the election's candidates have no votes.")
    return 100 * cast / total


def _refuse_misspellings(rows: list[Row], election: Election, origin: str) -> None:
    """A name that turns up only in the regions where a candidate is missing is probably theirs."""
    regions: dict[str, set[str]] = {}
    for row in rows:
        if not row.get("region"):
            return
        regions.setdefault(election.candidate_called(row["candidate"]) or row["candidate"], set()).add(row["region"])
    for stranger in sorted(regions.keys() - {*election.names}):
        for name in election.names:
            if regions[stranger].isdisjoint(regions[name]):
                raise ElecbertError(
                    f"In {origin}, {listing(sorted(regions[stranger]), 3)} has {stranger!r} but no {name!r}. "
                    f"Correct the name, or add a row with 0 for {name}."
                )


def _figures(rows: list[Row], owners: np.ndarray, origin: str) -> tuple[np.ndarray, float]:
    """Each row's figure, and the figure that stands for all votes cast."""
    column = "votes" if any(row.get("votes") for row in rows) else "percent"
    cells = [(row.get(column, ""), row["candidate"]) for row in rows]
    has_sign = any("%" in text for text, _ in cells)
    figures = np.array([figure(text, name, origin, whole=column == "votes" and not has_sign) for text, name in cells])
    # A row that is no candidate's and equals the sum of the rest is a total, whatever it is called.
    figures[(owners == "") & np.isclose(2 * figures, figures.sum(), rtol=1e-9)] = 0
    is_whole = bool((figures % 1 == 0).all())
    if column == "votes" and not has_sign and is_whole:
        return figures, figures.sum()
    if len({row["candidate"] for row in rows}) < len(rows) or len({row.get("region") for row in rows} - {""}) > 1:
        raise ElecbertError(f"{origin} gives percentages by region, which cannot be added up. Give votes.")
    whole = 1 if figures.sum() <= 1 + _ROUNDING / 100 and not has_sign else 100
    if figures.sum() > whole * (1 + _ROUNDING / 100):
        raise ElecbertError(f"The figures in {origin} add up to {figures.sum():g}: neither votes nor percentages.")
    return figures, whole
