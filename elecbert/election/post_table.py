"""Posts as a stage returns them, and as the next one takes them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING

import pyarrow as pa

from elecbert.data.reader import PostReader
from elecbert.data.row_counts import RowCounts, columns_line
from elecbert.data.sources import Source, sources_of
from elecbert.data.tables import HOLDS_JSON
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election

if TYPE_CHECKING:
    import pandas as pd

_IN_MEMORY_ONLY = {"is_summary": False}
_ROWS_SHOWN = 5


@dataclass(kw_only=True)
class PostTable(RowCounts):
    """The rows are in `table`, or else in the file `out`. Any stage takes it, and its election with it."""

    rows: int
    out: str | None = None
    table: pa.Table | None = field(default=None, repr=False, metadata=_IN_MEMORY_ONLY)
    election: Election | None = field(default=None, repr=False, metadata=_IN_MEMORY_ONLY)
    # For each row, its label in the DataFrame that it came from.
    index: pd.Index | None = field(default=None, repr=False, compare=False, metadata=_IN_MEMORY_ONLY)

    def __len__(self) -> int:
        return self.rows

    def as_source(self) -> Source:
        (source,) = sources_of(self.out if self.table is None else self.table, {})
        return replace(source, columns=self.columns, index=self.index, is_announced=False)

    def to_arrow(self) -> pa.Table:
        if self.table is not None:
            return self.table
        return pa.concat_tables(PostReader(self.as_source(), {}, every_row=True), promote_options="default")

    def to_frame(self) -> pd.DataFrame:
        """A DataFrame's index is kept. A post that has a row for each of several candidates repeats its label."""
        import pandas as pd

        table = self.to_arrow()
        frame = table.to_pandas()
        for column, values in zip(table.schema, table.columns, strict=True):
            if column.metadata == HOLDS_JSON:
                frame[column.name] = pd.Series([cell and json.loads(cell) for cell in values.to_pylist()], dtype=object)
            elif pa.types.is_integer(column.type) and values.null_count:  # as floats, long ids would be rounded
                frame[column.name] = pd.array(
                    values.to_pylist(), dtype="UInt64" if column.type == pa.uint64() else "Int64"
                )
        return frame if self.index is None else frame.set_axis(self.index)

    def __str__(self) -> str:
        return "\n".join([f"{self.rows:,} posts", columns_line(self.columns), *self.lines()])

    def _repr_html_(self) -> str:
        summary = f"<pre>{escape(str(self))}</pre>"
        if self.table is None:
            return summary
        index = None if self.index is None else self.index[:_ROWS_SHOWN]
        return summary + replace(self, table=self.table[:_ROWS_SHOWN], index=index).to_frame()._repr_html_()


def index_of(posts: PostReader, writer: Writer) -> pd.Index | None:
    """The input's index, for the rows that `writer` was given."""
    return None if posts.index is None else posts.index[writer.input_rows()]
