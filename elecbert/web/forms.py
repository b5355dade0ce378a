"""What a request may say. Nothing in it names a file or a model beyond those on offer."""

import datetime
from functools import cache
from typing import Annotated, Literal, cast

from pydantic import ConfigDict, Field, StringConstraints

from elecbert import synthetic
from elecbert.common.config import CONFIGS, Settings
from elecbert.common.errors import ElecbertError, listing
from elecbert.data.options import HEADER_SEARCH_ROWS, ReadOptions
from elecbert.data.parsing.dates import DateOrder
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.web.limits import MAX_CANDIDATES, MAX_TEXT_CHARACTERS, MAX_TEXTS

SAMPLE = "sample"

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]


@cache
def shipped_elections() -> dict[str, Election]:
    paths = {path.stem: path for path in sorted((CONFIGS / "elections").glob("*.yaml"))}
    return {name: Election.load(path) for name, path in (paths | {SAMPLE: synthetic.ELECTION}).items()}


class Form(Settings):
    """Posts, and the names of columns and sheets, are taken exactly as they are."""

    model_config = ConfigDict(str_strip_whitespace=False)


class Texts(Form):
    texts: list[Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]] = Field(max_length=MAX_TEXTS)
    model: str | None = None
    target: Name | None = None


class Reading(Form):
    text_column: str | None = None
    sheet: str | None = None
    header_rows: int | None = Field(default=None, ge=0, lt=HEADER_SEARCH_ROWS)
    encoding: Literal["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman"] | None = None
    date_order: DateOrder | None = None

    def options(self) -> ReadOptions:
        return cast(ReadOptions, self.model_dump(include={*Reading.model_fields}, exclude_none=True))


class Order(Reading):
    """The candidates are those of a shipped `election`, or else are named, each with other words for them."""

    model: str | None = None
    election: str | None = None
    candidates: list[tuple[Name, Annotated[list[Name], Field(max_length=50)]]] = Field([], max_length=MAX_CANDIDATES)
    date: datetime.date | None = None

    def contest(self) -> Election | None:
        if self.election:
            if self.election not in shipped_elections():
                raise ElecbertError(f"The elections here are {listing(shipped_elections())}.")
            return shipped_elections()[self.election]
        if not self.candidates:
            return None
        keys = {name_key(name) for name, _ in self.candidates}
        if "" in keys or len(keys) < len(self.candidates):
            raise ElecbertError("Each candidate needs a name of their own.")
        candidates = {name: [name, *filter(name_key, aliases)] for name, aliases in self.candidates}
        return Election.load({"date": self.date or datetime.date.max, "candidates": candidates})
