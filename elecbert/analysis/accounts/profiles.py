"""Each account's followers and creation date, where the file has them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.analysis.accounts.activity import DAY, NO_TIME, milliseconds
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message
from elecbert.data.columns.names import ACCOUNT_WORDS, OTHER_POST_WORDS, words
from elecbert.data.columns.sample import Column, columns_of, sample_rows
from elecbert.data.parsing.date_column import DateReader
from elecbert.data.parsing.dates import DateOrder
from elecbert.estimation.inputs.quantities import as_number

_FOLLOWERS = words("followers follower subscribers subscriber fans seguidores abonnes pengikut")
_CREATED = words("created creation registered registration since")
_JOINED = words("join joined signup")


class ProfileReader:
    """Keeps the cells as they are written, so that only one is parsed for each account."""

    def __init__(self, date_order: DateOrder | None) -> None:
        self._date_order = date_order
        self._layout: list[str] = []
        self._columns: dict[str, Column | None] = {}
        self._cells: dict[str, list[pa.Array]] = {"followers": [], "created": []}
        self._created_name = ""
        self._other_dates: list[str] = []

    def add(self, table: pa.Table) -> None:
        if table.column_names != self._layout:
            self._layout = table.column_names
            self._choose(table.drop_columns("text"))
        for name, column in self._columns.items():
            self._cells[name] += column.read(table).chunks if column else [pa.nulls(len(table), pa.string())]

    def _choose(self, table: pa.Table) -> None:
        own = [one for one in columns_of(sample_rows(table)) if one.values and not one.words & OTHER_POST_WORDS]
        followers = [one for one in own if one.words & _FOLLOWERS and any(one[0].isdigit() for one in one.values)]
        created = [one for one in own if one.words & _JOINED or (one.words & _CREATED and one.words & ACCOUNT_WORDS)]
        self._columns = {
            name: min(found, key=lambda one: len(one.name), default=None)
            for name, found in (("followers", followers), ("created", created))
        }
        if column := self._columns["created"]:
            self._created_name = column.name
            self._other_dates += [value for one in own if one.share("date") > 0.5 for value in one.values]

    def _latest(self, name: str, rows: np.ndarray) -> pa.ChunkedArray | None:
        cells = pa.chunked_array(self._cells[name], pa.string())
        return cells.take(rows) if cells.null_count < len(cells) else None

    def columns(self, rows: np.ndarray, time: np.ndarray) -> dict[str, pa.Array]:
        """`rows` and `time` are those of each account's last post."""
        found = {}
        if (created := self._latest("created", rows)) is not None and (born := self._parsed(created)) is not None:
            found["account_age_days"] = pa.array((time - born) // DAY, mask=(born == NO_TIME) | (time == NO_TIME))
        if (followers := self._latest("followers", rows)) is not None:
            written = pc.unique(followers.drop_null())
            found["followers"] = pa.array(map(_count, written.to_pylist()), pa.int64()).take(
                pc.index_in(followers, written)
            )
        return found

    def _parsed(self, dates: pa.ChunkedArray) -> np.ndarray | None:
        """Where these leave the order of day and month open, the file's other dates may settle it."""
        others = [pa.chunked_array([self._other_dates], pa.string())]
        try:
            return milliseconds(DateReader(self._created_name, self._date_order, lambda: others).read(dates)[0])[0]
        except ElecbertError as doubt:
            note(Message("The accounts' ages are left out: {} {}", doubt.problem, *doubt.fixes))
            return None


def _count(written: str) -> int | None:
    count = as_number(written, whole=True)
    return round(count) if 0 <= count < 1e12 else None
