"""A table of results while it is being understood: its rows, its columns' roles, and the choices made so far."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.filters import Where, column_called, parse_where, rows_where
from elecbert.data.options import ReadOptions, Request
from elecbert.data.parsing.numbers import parse_number
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import sources_of
from elecbert.data.tables import as_text
from elecbert.election.results.headings import CANDIDATE_NAMES, PERCENT_NAMES, REGION_NAMES, VOTES_NAMES
from elecbert.election.results.returns import TableOptions, Unit

# Columns added beside the publisher's, whose headings never start with a space.
CANDIDATE, VALUE = " candidate", " value"


@dataclass
class Table:
    rows: pd.DataFrame
    origin: str
    # What its options' names start with: "results_", "prior_", or nothing for counts of posts.
    prefix: str
    options: TableOptions
    where: Where
    name_column: str = ""
    value_column: str = ""
    area_columns: list[str] = field(default_factory=list)
    # Whether rows go to a candidate by party, so that several people's may.
    is_by_party: bool = False
    unit: Unit = "votes"
    choices: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        """The publisher's columns, but for the names and the votes."""
        return [name for name in self.rows if name not in (CANDIDATE, VALUE, self.name_column, self.value_column)]

    @property
    def own(self) -> pd.DataFrame:
        """The rows of the election's candidates."""
        return self.rows[self.rows[CANDIDATE] != ""]

    def keep(self, rows: pd.Series, choice: str) -> None:
        if not rows.all():
            self.rows = self.rows[rows]
            self.choices.append(choice)

    def stated_column(self, role: str) -> str | None:
        name = getattr(self.options, f"{role}_column")
        return column_called(name, list(self.rows), f"{self.prefix}{role}_column") if name else None

    def is_chosen(self, column: str) -> bool:
        """Whether the user has said which of its values they want."""
        return name_key(column) in {name_key(condition.column) for condition in self.where.conditions}

    def option(self, name: str) -> Option:
        return Option(self.prefix + name)

    def where_option(self, column: str, value: str, sign: str = "=") -> Option:
        return Option(f"{self.prefix}where", f"{column}{sign}{value}")


def read_table(
    source: Any,
    prefix: str,
    options: TableOptions,
    is_candidate: Callable[[str], object],
    value_names: Iterable[str] = (*VOTES_NAMES, *PERCENT_NAMES),
    reading: ReadOptions | None = None,
    header_rows: int | None = None,
) -> Table:
    """Every value as text. Every number matters to the answer, so a broken row is an error unless it is a note."""

    def refuse(place: str, reason: str, content: str) -> None:
        if re.search(r"[,;\t|]\W*\d[\d,.%]*\W*$", content) or is_candidate(re.sub(r"[;|\"]", " ", content)):
            raise ElecbertError(f"{place} cannot be read: {reason}. A number with commas needs quotes in a CSV.")

    reading = reading or ({"encoding": options.encoding} if options.encoding else {})
    if header_rows is not None:
        reading = {**reading, "header_rows": header_rows}
    essential = {*CANDIDATE_NAMES, *value_names}
    request = Request(reading, essential | {*REGION_NAMES, "year"}, essential, refuse, f"{prefix}encoding")
    sources = sources_of(source, reading)
    origin, where = sources[0].name, parse_where(options.where, f"{prefix}where")
    batches = [batch for one in sources for batch in one.tables(request)]
    frames = [pa.table({name.strip(): as_text(one[name]) for name in one.column_names}).to_pandas() for one in batches]
    rows = pd.concat(frames or [pd.DataFrame()], ignore_index=True).fillna("").apply(lambda column: column.str.strip())
    rows = rows[(rows != "").any(axis=1)]
    if rows.empty:
        raise ElecbertError(f"{origin} has no rows.")
    return Table(rows.apply(_one_spelling), origin, prefix, options, where, choices=[str(where)] if where else [])


def _one_spelling(column: pd.Series) -> pd.Series:
    """`General`, `GENERAL` and `general.` as the first of them."""
    keys = column.str.normalize("NFKC").str.lower().str.rstrip(".")
    return column if keys.nunique() == column.nunique() else column.groupby(keys).transform("first")


def apply_where(table: Table) -> None:
    if not table.where:
        return
    chosen = rows_where(pa.Table.from_pandas(table.rows, preserve_index=False), table.where)
    if not len(chosen):
        columns = dict.fromkeys(column_called(one.column, [*table.rows], "") for one in table.where.conditions)
        values = " ".join(f"{column!r} has {listing(table.rows[column].unique(), 12)}." for column in columns)
        raise ElecbertError(
            f"No row of {table.origin} has {table.where}. {values}", Message("Correct {}.", table.option("where"))
        )
    table.rows = chosen.to_pandas()


def each(column: pd.Series, function: Callable[[str], Any]) -> pd.Series:
    """`function` of every value, called once for each distinct one."""
    return column.map({value: function(value) for value in column.unique()})


def numbers(column: pd.Series, *, whole: bool = True) -> pd.Series:
    """NaN where there is no number. A dash is none of the votes."""

    def parse(text: str) -> float:
        try:
            return 0 if text in ("-", "–", "—") else parse_number(re.sub(r"\[\w+\]$", "", text), whole=whole)
        except ValueError:
            return float("nan")

    return each(column, parse).astype(float)


def is_numeric(column: pd.Series) -> bool:
    """Whether most of its first distinct values are numbers."""
    sample = [value for value in column.unique()[:200] if value]
    return 2 * sum(bool(re.fullmatch(r"[-+−–—\d\s.,'’%]+([eE]\+?\d+)?", value)) for value in sample) > len(sample)


def group_ids(rows: pd.DataFrame, columns: Collection[str]) -> pd.Series:
    """Equal for rows that agree in `columns`, and numbered in order of appearance."""
    return rows.groupby(list(columns), sort=False).ngroup() if columns else pd.Series(0, index=rows.index)
