"""What a request may say. Nothing in it names a file or a model beyond those on offer."""

import datetime
import json
from functools import cache
from typing import Annotated, Any, Literal, Self, cast

from flask import request
from pydantic import ConfigDict, Field, StringConstraints, model_validator

from elecbert import synthetic
from elecbert.common.config import CONFIGS, Settings, validate
from elecbert.common.errors import ElecbertError, listing
from elecbert.data.options import HEADER_SEARCH_ROWS, ReadOptions
from elecbert.data.parsing.dates import DateOrder
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import NO_ELECTION_DAY, Election
from elecbert.study.coding import Action
from elecbert.web.limits import MAX_CANDIDATES, MAX_JSON_BYTES, MAX_TEXT_CHARACTERS, MAX_TEXTS

SAMPLE, OWN = "sample", "own"

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]
Candidates = Annotated[
    list[tuple[Name, Annotated[list[Name], Field(max_length=200)]]], Field(max_length=MAX_CANDIDATES)
]
Role = Literal["text", "author", "created_at", "id", "lang", "location", "region", "target", "label"]
Table = Literal["results", "prior"]


def form[AnySettings: Settings](kind: type[AnySettings]) -> AnySettings:
    request.max_content_length = MAX_JSON_BYTES
    try:
        sent = json.loads(request.get_data() or b"{}")
    except ValueError, RecursionError:
        raise ElecbertError("The request is not valid JSON.") from None
    if not isinstance(sent, dict):
        raise ElecbertError("The request must be a JSON object.")
    return validate(kind, sent, "the request")


@cache
def shipped_elections() -> dict[str, Election]:
    paths = {path.stem: path for path in sorted((CONFIGS / "elections").glob("*.yaml"))}
    return {name: Election.load(path) for name, path in (paths | {SAMPLE: synthetic.ELECTION}).items()}


def shipped_election(name: str) -> Election:
    if name not in shipped_elections():
        raise ElecbertError(f"The elections here are {listing(shipped_elections())}.")
    return shipped_elections()[name]


class Form(Settings):
    """Posts, and the names of columns and sheets, are taken exactly as they are."""

    model_config = ConfigDict(str_strip_whitespace=False)


class Texts(Form):
    texts: list[Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]] = Field(max_length=MAX_TEXTS)
    model: str | None = None
    target: Name | None = None


class Layout(Form):
    sheet: str | None = None
    header_rows: int | None = Field(default=None, ge=0, lt=HEADER_SEARCH_ROWS)
    encoding: Literal["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman"] | None = None
    date_order: DateOrder | None = None

    def layout(self) -> dict[str, Any]:
        return self.model_dump(include={*Layout.model_fields}, exclude_none=True)


class StudySettings(Layout):
    """The page's choices for a study. They need not yet make a valid election."""

    # An empty name says that no column has the role.
    columns: dict[Role, str] = Field(default_factory=dict)
    # A shipped election, or the study's own, which gives all that the next two leave open.
    election: str | None = None
    candidates: Candidates = Field(default_factory=list)
    date: datetime.date | None = None
    results_where: str | None = None
    prior_where: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_the_elections_own(cls, given: Any) -> Any:
        """Naming a shipped election is enough."""
        key = given.get("election") if isinstance(given, dict) and "candidates" not in given else None
        if not isinstance(key, str) or key in ("", OWN):
            return given
        return cls.of(key, shipped_election(key)).model_dump(include={"candidates", "date"}) | given

    @classmethod
    def of(cls, key: str, election: Election | None) -> Self:
        if not election:
            return cls()
        named = [(name, list(aliases)) for name, aliases in election.written_aliases.items()]
        return cls(election=key, candidates=named, date=None if election.date == NO_ELECTION_DAY else election.date)

    def options(self) -> ReadOptions:
        return cast(ReadOptions, self.layout() | {f"{role}_column": name for role, name in self.columns.items()})

    def contest(self, own: Election | None = None) -> Election | None:
        if not self.candidates:
            return None
        keys = {name_key(name) for name, _ in self.candidates}
        if "" in keys or len(keys) < len(self.candidates):
            raise ElecbertError("Each candidate needs a name of their own.")
        base = own if self.election == OWN else shipped_election(self.election) if self.election else None
        stated = base.model_dump(mode="json", exclude_defaults=True) if base else {"candidates": {}}
        candidates = {
            name: stated["candidates"].get(name, {}) | {"aliases": list(filter(name_key, aliases))}
            for name, aliases in self.candidates
        }
        if candidates.keys() != stated["candidates"].keys():  # these were about other people
            stated |= {"results": None, "prior": None}
        return Election.load(stated | {"candidates": candidates, "date": self.date or NO_ELECTION_DAY})


class Reading(Layout):
    text_column: str | None = None

    def options(self) -> ReadOptions:
        return cast(ReadOptions, self.model_dump(include={*Reading.model_fields}, exclude_none=True))


class Order(Reading):
    """The candidates are those of a shipped `election`, or else are named, each with other words for them."""

    model: str | None = None
    election: str | None = None
    candidates: Candidates = Field(default_factory=list)
    date: datetime.date | None = None

    def as_settings(self) -> StudySettings:
        settings = StudySettings(candidates=[(name, [name, *more]) for name, more in self.candidates], date=self.date)
        if self.election:
            settings = StudySettings.of(self.election, shipped_election(self.election))
        columns = {"text": self.text_column} if self.text_column else {}
        return settings.model_copy(update=self.layout() | {"columns": columns})


class Changes(Form):
    name: Name | None = None
    settings: StudySettings | None = None


class Estimate(Form):
    """With no `model`, the zero-shot teacher. Unless it is `quick`, the run then trains a student."""

    model: str | None = None
    quick: bool = True


class ModelChoice(Form):
    model: str | None = None


class ReportOptions(Form):
    by: list[Name] = Field(default_factory=list, max_length=5)
    compare: datetime.date | None = None
    # The shipped dictionary, or the terms of each topic.
    topics: Literal["english"] | dict[Name, Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]] | None = None
    quotes: bool = False


class Plan(Form):
    overlap: float | None = Field(default=None, ge=0, le=1)
    wanted_width: float | None = Field(default=None, gt=0, le=100)


class Coder(Form):
    coder: Name


class Answer(Coder):
    item: int = Field(ge=0, lt=1 << 62)
    action: Action = "label"
    label: str | None = None
    # Any text that is this answer's alone. Sent again, as after a lost reply, it changes nothing.
    request: Name | None = None


class Batch(Coder):
    count: int = Field(default=100, ge=1, le=2000)
