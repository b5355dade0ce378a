"""Rows of cells, from a delimited file or a worksheet, as tables: finding the header and naming the columns."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.options import BATCH_ROWS, Request
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import table_of, unused_name

Row = list[str]

_MOST_FULL_TITLE_ROWS = 10


@dataclass(frozen=True)
class Header:
    cells: list[str]
    end: int  # rows up to the first row of data
    known: int  # cells that are usual column names


def find_header(rows: Sequence[Row], request: Request) -> Header:
    """The row with the most usual column names, else the first full one; titles above it are passed over."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    used = [index for index, cells in enumerate(filled) if cells]
    if not used:
        return Header([], len(rows), 0)
    width = Counter(len(rows[index]) for index in reversed(used)).most_common(1)[0][0]
    if (stated := request.options.get("header_rows")) is not None:
        cells = _merge([[""] * width, *rows[:stated]])
        return Header(cells, stated, _count_known(cells, request.known))

    keys = [[name_key(cell[:80]) for cell in row] for row in rows]
    usual = Counter(filled[index] for index in used).most_common(1)[0][0]
    full = [index for index in used if 2 * filled[index] > usual]
    repeats = Counter(cell for row in keys for cell in enumerate(row))

    def names(index: int) -> list[str]:
        """A value that recurs down a column, such as "comment" in a column of kinds, is data."""
        own = [key for at, key in enumerate(keys[index]) if index == full[0] or repeats[at, key] == 1]
        return [key for key in own if key in request.known]

    def could_be_header(index: int) -> bool:
        """Below rows as full as data, it takes a clear sign: a post may well read "Comment"."""
        above = [row for row in full if row < index and not rows[row][0].rstrip().endswith(":")]
        is_clear = not filled[index - 1] or len(names(index)) > 1 or (names(index) == ["text"] and len(above) < 3)
        return not above or (is_clear and len(above) <= _MOST_FULL_TITLE_ROWS)

    def merit(index: int) -> tuple[bool, int, bool, bool]:
        known = names(index)
        return any(key in request.essential for key in known), len(known), index in full, "text" in known

    start = max(filter(could_be_header, used), key=merit)
    # A second header row shows itself by naming a column that the first leaves blank.
    below = keys[start + 1] if start + 1 < len(rows) else []
    continued = any(not above and key in request.known for above, key in zip(keys[start], below, strict=False))
    end = start + 1 + continued
    cells = _merge(rows[start:end])
    return Header(cells, end, _count_known(cells, request.known))


def _merge(rows: Sequence[Row]) -> list[str]:
    return [next(filter(None, map(str.strip, cells)), "") for cells in zip_longest(*rows, fillvalue="")]


def _count_known(cells: Row, known: Collection[str]) -> int:
    return sum(name_key(cell) in known for cell in cells)


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def table_under(header: Header, columns: Iterable[pa.Array | pa.ChunkedArray]) -> pa.Table:
    """A column with no name goes by its letter, or is dropped if it is empty too."""
    names: list[str] = []
    kept = []
    for index, (cell, values) in enumerate(zip(header.cells, columns, strict=True)):
        names.append(unused_name(cell or column_letter(index), names))
        if cell or pc.any(pc.not_equal(values, "")).as_py():
            kept.append((pa.field(names[-1], pa.string(), metadata={"letter": column_letter(index)}), values))
    return table_of(kept)


def tables_from_rows(header: Header, rows: Iterable[Row]) -> Iterator[pa.Table]:
    """Batches of `rows`, each as wide as the header. There is always one, so that the columns are known."""

    def table(batch: list[Row]) -> pa.Table:
        return table_under(
            header, (pa.array([row[at] for row in batch], pa.string()) for at in range(len(header.cells)))
        )

    # Files that were joined end to end repeat their header.
    rows = iter(rows) if len(header.cells) == 1 else filter(header.cells.__ne__, rows)
    yield table(list(islice(rows, BATCH_ROWS)))
    while batch := list(islice(rows, BATCH_ROWS)):
        yield table(batch)
