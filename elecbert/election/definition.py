"""An election: its day, its contestants and regions, the words that name them, and its result."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, field_validator, model_validator

from elecbert.config import Settings, locate, read_yaml, validate
from elecbert.data.parsing.dates import single_time
from elecbert.data.parsing.numbers import parse_number
from elecbert.data.parsing.strings import LINK, name_key
from elecbert.errors import ElecbertError, listing
from elecbert.files import PathLike

# Ranges over the alphabets that space their words. With Unicode's own classes, RE2 is many times slower.
_LETTERS, _SMALL_LETTERS = r"A-Za-z\x{C0}-\x{DFF}\x{1E00}-\x{1FFF}", r"a-z\x{DF}-\x{17F}\x{3AC}-\x{3CE}\x{430}-\x{45F}"
_WORD = f"[0-9_{_LETTERS}]"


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
        if not all(alias.lstrip("@#") for alias in aliases):
            raise ValueError('an alias is empty; a hashtag needs quotes, as in "#maga"')
        return aliases


class Candidate(_Named):
    party: str | None = None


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


class Election(Settings):
    name: str | None = None
    date: datetime.date
    # Where election day is counted.
    timezone: str = "UTC"
    country: str | None = None
    candidates: dict[str, Candidate] = Field(min_length=1)
    regions: dict[str, Region] = Field(default_factory=dict)
    # Votes or percentages as written. Names that are no candidate's count toward the votes cast.
    results: dict[str, str | float] | None = None

    @classmethod
    def load(cls, election: "ElectionLike") -> "Election":
        if isinstance(election, Election):
            return election
        if isinstance(election, Mapping):
            return validate(cls, dict(election), "the election")
        return validate(cls, read_yaml(locate(election, "elections")), str(election))

    @field_validator("date", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        return single_time(value)[:10] if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            return zone if zone == "UTC" else ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{zone!r} is not a time zone such as America/New_York") from None

    @field_validator("regions", mode="before")
    @classmethod
    def _names_alone(cls, value: Any) -> Any:
        is_list_of_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
        return {name: {} for name in value} if is_list_of_names else value

    @model_validator(mode="after")
    def _aliases_are_unshared(self) -> Self:
        for named in (self.aliases, {name: (name, *region.aliases) for name, region in self.regions.items()}):
            owners: dict[str, str] = {}
            for name, aliases in named.items():
                for alias in aliases:
                    if (owner := owners.setdefault(alias.casefold(), name)) != name:
                        raise ValueError(f"{alias!r} is an alias of both {owner} and {name}")
        return self

    @cached_property
    def names(self) -> list[str]:
        return list(self.candidates)

    @cached_property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        return {name: candidate.aliases or (name,) for name, candidate in self.candidates.items()}

    @cached_property
    def _patterns(self) -> list[str]:
        return ["|".join(map(_alias_pattern, aliases)) for aliases in self.aliases.values()]

    def named_in(self, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """A row for each text and a column for each candidate: true where the text names them."""
        words = pc.replace_substring_regex(texts.fill_null(""), LINK, " ")
        return np.column_stack([np.asarray(pc.match_substring_regex(words, p)) for p in self._patterns])

    @cached_property
    def candidate_called(self) -> Callable[[str], str | None]:
        """The candidate that a cell such as `BIDEN` or `Joe Biden` stands for, if exactly one."""
        return lru_cache(maxsize=65_536)(self._candidate_called)

    def _candidate_called(self, spelling: str) -> str | None:
        key = name_key(spelling)
        matches = [name for name in self.names if name_key(name) == key]
        if not matches:
            named = self.named_in(pa.array([spelling]))[0]
            matches = [name for name, is_named in zip(self.names, named, strict=True) if is_named]
        return matches[0] if len(matches) == 1 else None

    def as_called_in(self, text: str, name: str) -> str:
        """The words by which `text` names a candidate, if not by their name."""
        spellings = (name, *(alias.lstrip("@#") for alias in self.aliases.get(name, ())))
        found = next(filter(None, (re.search(re.escape(one), text, re.IGNORECASE) for one in spellings)), None)
        return name if not found or found[0].casefold() == name.casefold() else found[0]

    def missing_from(self, spellings: Iterable[str]) -> list[str]:
        called = set(map(self.candidate_called, spellings))
        return [name for name in self.names if name not in called]

    def require_candidate(self, spelling: str) -> str:
        if name := self.candidate_called(spelling):
            return name
        raise ElecbertError(f"{spelling!r} is not one of the election's candidates: {listing(self.names)}.")


ElectionLike = Election | Mapping[str, Any] | PathLike


def _alias_pattern(alias: str) -> str:
    """RE2 for an alias as whole words, as a whole handle or hashtag, or as a word inside a hashtag."""
    alias = unicodedata.normalize("NFC", alias)
    words = alias.removeprefix("@").removeprefix("#").split()
    # Chinese, Japanese, Korean and Thai put no space after a name.
    if re.search(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]", alias):
        return re.escape(alias)
    start, end = f"(?:^|[^0-9_{_LETTERS}])", f"(?:$|[^0-9_{_LETTERS}])"
    if alias[0] == "@":
        return f"{start}@(?i:{_literal(alias[1:])}){end}"
    joined = "".join(words)
    if alias[0] == "#":
        return _inside_hashtag(joined)
    spaced = r"[\s\x{A0}-]*".join(map(_literal, words))
    end = end if joined[-1].isdigit() else f"[0-9]*{end}"  # Trump2020
    return f"{start}(?i:{spaced}){end}|{_inside_hashtag(joined)}"


def _inside_hashtag(word: str) -> str:
    """#Biden2020, #votebiden and #BidenHarris name Biden; #trumpet does not name Trump."""
    if len(word) < 3:
        return rf"#(?i:{_literal(word)})(?:$|[^{_LETTERS}])"
    first, middle, last = word[0], word[1:-1], word[-1]
    head = rf"#(?:(?:{_WORD}*[0-9_])?(?i:{_literal(first)})|{_WORD}*{_literal(first.upper())})"
    if len(word) > 4:  # a shorter one ends other words by chance
        head = f"#{_WORD}*(?i:{_literal(first)})"
    tail = rf"(?:{_literal(last.lower())}(?:$|[^{_SMALL_LETTERS}]|for)"
    tail += rf"|{_literal(last.upper())}(?:$|[^{_LETTERS}]|[A-Z][{_SMALL_LETTERS}]))"
    return f"{head}(?i:{_literal(middle)}){tail}"


def _literal(text: str) -> str:
    """`text` escaped, matching also without its accents and with either apostrophe."""
    pattern = ""
    for character in text:
        plain = unicodedata.normalize("NFD", character)[0]
        if character in "'’":
            pattern += "['’]?"
        elif plain != character and plain.isascii():
            pattern += f"[{character}{plain}]"
        else:
            pattern += re.escape(character)
    return pattern
