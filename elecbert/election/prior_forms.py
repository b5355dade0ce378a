"""The forms that `prior` takes in an election file. `results.prior` reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elecbert.common.config import CONFIGS, Settings
from elecbert.common.errors import listing
from elecbert.data.parsing.numbers import parse_number


class PriorFile(Settings):
    """A table or an earlier election's file. The rest is as in `TableOptions`."""

    file: str
    encoding: str | None = None
    where: str | list[str] | None = None
    candidate_column: str | None = None
    votes_column: str | None = None
    region_column: str | None = None

    def within(self, folder: Path) -> PriorFile:
        """With an absolute path, which holds in any working folder. It may have been typed on Windows."""
        path = folder / Path(self.file.replace("\\", "/")).expanduser()
        return self.model_copy(update={"file": str(path.resolve())})


# A string is a shipped election's name. A mapping is from names or parties to votes or percentages.
type PriorForm = PriorFile | dict[str, str | float] | str


def prior_form(value: Any) -> PriorForm | None:
    if value is None or isinstance(value, PriorFile):
        return value
    if isinstance(value, str | Path):
        name = str(value).strip()
        return name.lower() if name.lower() in shipped_names() else PriorFile(file=name)
    if not isinstance(value, Mapping) or not value:
        raise ValueError(f"give a file, names or parties with their votes, or one of {listing(shipped_names())}")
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
