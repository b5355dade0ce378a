"""The forms that `prior` takes in an election file. `results.prior` reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elecbert.common.config import CONFIGS, Settings
from elecbert.common.errors import listing
from elecbert.data.parsing.numbers import parse_number


class PriorFile(Settings):
    """A table or an earlier election's file, relative to the election file. The rest is as in `TableOptions`."""

    file: str
    encoding: str | None = None
    where: str | list[str] | None = None
    candidate_column: str | None = None
    votes_column: str | None = None
    region_column: str | None = None


class LoadedPrior(Settings):
    """What a `PriorFile` held when the election was loaded, so that a stored election needs no other file."""

    national: dict[str, float]
    regions: dict[str, dict[str, float]]
    electorates: dict[str, float] | None
    matched: dict[str, list[str]]
    origin: str | None
    remark: str | None


# A string is a shipped election's name. A mapping is from names or parties to votes or percentages.
PriorForm = LoadedPrior | PriorFile | dict[str, str | float] | str


def prior_form(value: Any) -> PriorForm | None:
    if value is None or isinstance(value, LoadedPrior | PriorFile):
        return value
    if isinstance(value, str | Path):
        name = str(value).strip()
        return name.lower() if name.lower() in shipped_names() else PriorFile(file=name)
    if not isinstance(value, Mapping) or not value:
        raise ValueError(f"give a file, names or parties with their votes, or one of {listing(shipped_names())}")
    if isinstance(value.get("matched"), Mapping):
        return LoadedPrior.model_validate(value)
    if "file" in (str(key).lower() for key in value):
        return PriorFile.model_validate(dict(value))
    for name, votes in value.items():
        try:
            parse_number(str(votes), whole="%" not in str(votes))
        except ValueError:
            raise ValueError(f"{name!r} needs its votes or percentage, not {votes!r}") from None
    return dict(value)


def shipped_names() -> list[str]:
    return sorted(path.stem for path in (CONFIGS / "elections").glob("*.yaml"))
