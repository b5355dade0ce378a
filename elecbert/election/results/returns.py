"""The votes of one contest, nationally and by region: what a result and a prior are both made from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.filters import WhereLike
from elecbert.data.parsing.numbers import parse_number
from elecbert.election.results.headings import names_no_contestant

# "shares" are of 1 or of 100; "%" are known to be of 100.
Unit = Literal["votes", "shares", "%"]


@dataclass(frozen=True)
class TableOptions:
    """What a user can say about a table of results or a prior. Each is an option, such as `results_where`."""

    encoding: str | None = None
    where: WhereLike = None
    candidate_column: str | None = None
    votes_column: str | None = None
    region_column: str | None = None


class Entry(NamedTuple):
    name: str  # as the table spells it
    candidate: str  # "" for any other contestant
    value: float


@dataclass(frozen=True)
class Returns:
    origin: str
    unit: Unit
    # The table's own rows for the nation, or else its votes added up. None for percentages by region.
    national: list[Entry] | None
    regions: dict[str, list[Entry]] = field(default_factory=dict)
    is_added_up: bool = False
    # What was read and chosen, in a few words each.
    choices: list[str] = field(default_factory=list)

    @classmethod
    def of_mapping(cls, votes: Mapping[str, object], origin: str, candidate: Callable[[str], str | None]) -> Returns:
        texts = {name: str(value) for name, value in votes.items() if candidate(name) or not names_no_contestant(name)}
        has_sign = any("%" in text for text in texts.values())
        entries = [
            Entry(name, candidate(name) or "", number(text, name, origin, whole=not has_sign))
            for name, text in texts.items()
        ]
        return cls(origin, "%" if has_sign else "shares" if any(one.value % 1 for one in entries) else "votes", entries)


def by_candidate(entries: list[Entry], names: list[str]) -> np.ndarray:
    return np.array([sum(entry.value for entry in entries if entry.candidate == name) for name in names], float)


def number(text: str, name: str, origin: str, *, whole: bool) -> float:
    if not text:
        raise ElecbertError(f"In {origin}, the number for {name!r} is empty. Write 0 if it is none.")
    try:
        return parse_number(text, whole=whole)
    except ValueError as error:
        raise ElecbertError(f"In {origin}, for {name!r}: {error}.") from None


def unmatched(missing: list[str], spellings: list[str], origin: str) -> ElecbertError:
    return ElecbertError(
        f"Nothing in {origin} stands for {listing(missing)}. It names {listing(spellings, 8)}. Give the candidates a "
        "`party` in the election file and the table a `party` column, or use this election's names; a newcomer "
        "needs a row too."
    )
