"""Rows of cells, from a delimited file or a worksheet, as tables with named columns."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.formats.header import Header, Row
from elecbert.data.options import BATCH_ROWS
from elecbert.data.tables import distinct_names, table_of

_BATCH_CELLS = 4_000_000


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def table_under(header: Header, columns: Iterable[pa.Array | pa.ChunkedArray]) -> pa.Table:
    """A column with no name goes by its letter, or is dropped if it is empty too."""
    letters = list(map(column_letter, range(len(header.cells))))
    names = distinct_names(cell or letter for cell, letter in zip(header.cells, letters, strict=True))
    table = table_of(
        [
            (pa.field(name, pa.string(), metadata={"letter": letter}), values)
            for cell, name, letter, values in zip(header.cells, names, letters, columns, strict=True)
            if cell or pc.any(pc.not_equal(values, "")).as_py()
        ]
    )
    return table if any(header.cells) else table.replace_schema_metadata({"headerless": ""})


def tables_from_rows(header: Header, rows: Iterable[Row]) -> Iterator[pa.Table]:
    """Batches of `rows`, each as wide as the header. There is always one, so that the columns are known."""
    width = len(header.cells)
    size = min(BATCH_ROWS, _BATCH_CELLS // max(width, 1) + 1)

    def table(batch: list[Row]) -> pa.Table:
        return table_under(header, (pa.array([row[at] for row in batch], pa.string()) for at in range(width)))

    # Files that were joined end to end repeat their header.
    rows = iter(rows) if width == 1 else filter(header.cells.__ne__, rows)
    yield table(list(islice(rows, size)))
    while batch := list(islice(rows, size)):
        yield table(batch)
