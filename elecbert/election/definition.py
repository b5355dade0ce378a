"""An election: its day, its contestants and regions, the words that name them, its result and its prior."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field, field_validator, model_validator

from elecbert.common.config import Settings, locate, read_yaml, validate
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.data.parsing.dates import single_time
from elecbert.data.parsing.numbers import parse_number
from elecbert.data.parsing.strings import name_key
from elecbert.election.names.aliases import Alias, Contestant, aliases_of
from elecbert.election.names.folding import fold
from elecbert.election.names.mentions import Matcher
from elecbert.election.prior_forms import PriorFile, PriorForm, prior_form

_SHORTEST_STEM = 3


class _Named(Settings):
    aliases: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _aliases_alone(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"aliases": value}

    @field_validator("aliases", mode="before")
    @classmethod
    def _comma_separated(cls, value: Any) -> Any:
        return value.split(",") if isinstance(value, str) else value

    @field_validator("aliases")
    @classmethod
    def _not_empty(cls, aliases: tuple[str, ...]) -> tuple[str, ...]:
        if not all(fold(alias).strip("@# ") for alias in aliases):
            raise ValueError('an alias is empty; a hashtag needs quotes, as in "#maga"')
        return aliases


class Candidate(_Named):
    party: str | None = None
    # Only the aliases as they are written, and no surname taken from a full name.
    exact: bool = False

    @field_validator("aliases")
    @classmethod
    def _stems_are_long_enough(cls, aliases: tuple[str, ...]) -> tuple[str, ...]:
        for alias in aliases:
            if "*" in alias and len(alias.strip("@#* ")) < _SHORTEST_STEM:
                raise ValueError(f"{alias!r} would match too many words; give {_SHORTEST_STEM} letters or more")
        return aliases


class Region(_Named):
    # Known before the vote, such as registered voters.
    electorate: float | None = Field(default=None, gt=0)
    # All go to whoever leads in the region.
    seats: int | None = Field(default=None, ge=0)

    @field_validator("electorate", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        return parse_number(value, whole=True) if isinstance(value, str) else value

    @field_validator("aliases")
    @classmethod
    def _not_numbers(cls, aliases: tuple[str, ...]) -> tuple[str, ...]:
        if aliases and all(alias.isdigit() for alias in aliases):
            raise ValueError("say what the number is, as in {seats: 9} or {electorate: 3500000}")
        return aliases


def _iso_date(value: Any) -> Any:
    return single_time(value)[:10] if isinstance(value, str) else value


class Event(Settings):
    name: str
    date: Annotated[datetime.date, BeforeValidator(_iso_date)]


# Stands for an election day that was not given, as the web app allows. Then posts from every date count.
NO_ELECTION_DAY = datetime.date(2099, 12, 31)


class Election(Settings):
    name: str | None = None
    date: Annotated[datetime.date, BeforeValidator(_iso_date)]
    # Where election day is counted.
    timezone: str = "UTC"
    country: str | None = None
    candidates: dict[str, Candidate] = Field(min_length=1)
    regions: dict[str, Region] = Field(default_factory=dict)
    # Votes or percentages as written. Names that are no candidate's count toward the votes cast.
    results: dict[str, str | float] | None = None
    # What was known before the posts.
    prior: PriorForm | None = None
    # Debates and the like, which charts mark.
    events: tuple[Event, ...] = ()

    @classmethod
    def load(cls, election: ElectionLike) -> Election:
        if isinstance(election, Election):
            return election
        if isinstance(election, Mapping):
            folder, contest = Path(), validate(cls, dict(election), "the election")
        else:
            path = locate(election, "elections")
            folder, contest = path.parent, validate(cls, read_yaml(path), str(election))
        if isinstance(contest.prior, PriorFile):
            return contest.model_copy(update={"prior": contest.prior.within(folder)})
        return contest

    @field_validator("events", mode="before")
    @classmethod
    def _names_and_dates(cls, value: Any) -> Any:
        """A list of names with dates, or a mapping from either to the other."""
        events: list[Any] = []
        for entry in value if isinstance(value, list | tuple) else [value]:
            if not isinstance(entry, dict) or {"name", "date"} & {str(key).lower() for key in entry}:
                events.append(entry)
                continue
            for pair in entry.items():
                name, date = sorted(map(str, pair), key=lambda text: sum(map(str.isdigit, text)) / (len(text) or 1))
                events.append({"name": name, "date": date})
        return events

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            return zone if zone == "UTC" else ZoneInfo(zone).key
        except KeyError, ValueError, OSError:
            raise ValueError(f"{zone!r} is not a time zone such as America/New_York") from None

    @field_validator("prior", mode="before")
    @classmethod
    def _known_form(cls, value: Any) -> PriorForm | None:
        return prior_form(value)

    @field_validator("regions", mode="before")
    @classmethod
    def _names_alone(cls, value: Any) -> Any:
        is_list_of_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
        return {name: {} for name in value} if is_list_of_names else value

    @model_validator(mode="after")
    def _aliases_are_unshared(self) -> Self:
        if not all(fold(name).strip("@#* ") for name in self.candidates):
            raise ValueError("a candidate has no name")
        for named in (self.written_aliases, {name: (name, *region.aliases) for name, region in self.regions.items()}):
            owners: dict[str, str] = {}
            for name, aliases in named.items():
                for alias in aliases:
                    if (owner := owners.setdefault(fold(alias).casefold(), name)) != name:
                        raise ValueError(f"{alias!r} is an alias of both {owner} and {name}")
        return self

    @cached_property
    def names(self) -> list[str]:
        return list(self.candidates)

    @cached_property
    def country_code(self) -> str | None:
        """The ISO code of `country`, which may be a name."""
        if not self.country or len(self.country) == 2:
            return self.country and self.country.upper()
        import pycountry

        try:
            return pycountry.countries.lookup(self.country.replace(".", "")).alpha_2
        except LookupError:
            return self.country

    @cached_property
    def written_aliases(self) -> dict[str, tuple[str, ...]]:
        return {name: candidate.aliases or (name,) for name, candidate in self.candidates.items()}

    @cached_property
    def alias_rules(self) -> dict[str, tuple[Alias, ...]]:
        contestants = {name: Contestant(one.aliases, one.party, one.exact) for name, one in self.candidates.items()}
        return aliases_of(contestants, self.country_code)

    @cached_property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """Those that are written, and those that follow from a full name."""
        return {name: tuple(alias.text for alias in rules) for name, rules in self.alias_rules.items()}

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.alias_rules.values())

    def named_in(self, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """A row for each text and a column for each candidate: true where the text names them."""
        return self._matcher(texts)

    @cached_property
    def candidate_called(self) -> Callable[[str], str | None]:
        """The candidate that a cell such as `BIDEN` or `Joe Biden` stands for, if exactly one."""
        return lru_cache(maxsize=65_536)(self._candidate_called)

    def __getstate__(self) -> dict[Any, Any]:
        """Without what is cached, which holds functions."""
        return super().__getstate__() | {"__dict__": {name: getattr(self, name) for name in type(self).model_fields}}

    def _candidate_called(self, spelling: str) -> str | None:
        key = name_key(spelling)
        matches = [name for name in self.names if name_key(name) == key]
        if key and not matches:  # in a cell, an acronym needs no capitals
            matches = [name for name, aliases in self.aliases.items() if key in map(name_key, aliases)]
        if not matches:
            named = self.named_in(pa.array([spelling]))[0]
            matches = [name for name, is_named in zip(self.names, named, strict=True) if is_named]
        if not matches:  # VARNELL, Ina M., where another candidate is a Varnell too
            words = set(map(name_key, spelling.split()))
            matches = [name for name in self.names if " " in name and words.issuperset(map(name_key, name.split()))]
        return matches[0] if len(matches) == 1 else None

    def as_called_in(self, text: str, name: str) -> str:
        """The words by which `text` names a candidate, if not by their name."""
        spellings = (name, *(alias.strip("@#*") for alias in self.aliases.get(name, ())))
        found = next(filter(None, (re.search(re.escape(one), text, re.IGNORECASE) for one in spellings)), None)
        return name if not found or found[0].casefold() in (name.casefold(), *name.casefold().split()) else found[0]

    def missing_from(self, spellings: Iterable[str]) -> list[str]:
        called = set(map(self.candidate_called, spellings))
        return [name for name in self.names if name not in called]

    def require_candidate(self, spelling: str) -> str:
        if name := self.candidate_called(spelling):
            return name
        raise ElecbertError(f"{spelling!r} is not one of the election's candidates: {listing(self.names)}.")


type ElectionLike = Election | Mapping[str, Any] | PathLike
