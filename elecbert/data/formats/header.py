"""Finding the header among a sheet's or a file's opening rows, or that there is none."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from elecbert.data.columns.names import TEXT_WORDS, words_in
from elecbert.data.options import Request
from elecbert.data.parsing.kinds import DATA_KINDS, Kind, kind_of, usual_kind
from elecbert.data.parsing.strings import name_key

type Row = list[str]

_MOST_FULL_TITLE_ROWS = 10
_COLUMNS_COMPARED, _ROWS_COMPARED = 100, 20


@dataclass(frozen=True)
class Header:
    cells: list[str]  # all empty where there is no header
    end: int  # rows up to the first row of data
    known: int  # cells that are usual column names
    below: Sequence[Row] = field(default=(), repr=False)

    @cached_property
    def kinds(self) -> list[Kind]:
        """Of the values in each of the first columns."""
        return list(map(usual_kind, _columns(self.below, len(self.cells))))


def find_header(rows: Sequence[Row], request: Request) -> Header:
    """The row with the most usual column names, else the first full one if it is unlike the rows below it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    used = [index for index, cells in enumerate(filled) if cells]
    if not used:
        return Header([], len(rows), 0)
    width = Counter(len(rows[index]) for index in reversed(used)).most_common(1)[0][0]
    if (stated := request.options.get("header_rows")) is not None:
        cells = _merge([[""] * width, *rows[:stated]])
        return Header(cells, stated, _count_known(cells, request.known), rows[stated:])

    keys = [[name_key(cell[:80]) for cell in row[: 5 * _COLUMNS_COMPARED]] for row in rows]
    usual = Counter(filled[index] for index in reversed(used)).most_common(1)[0][0]
    full = [index for index in used if 2 * filled[index] > usual]
    repeats = Counter(cell for row in keys for cell in enumerate(row))

    def names(index: int) -> list[str]:
        """A value that recurs down a column, such as "comment" in a column of kinds, is data."""
        own = [key for at, key in enumerate(keys[index]) if index == full[0] or repeats[at, key] == 1]
        return [key for key in own if key in request.known]

    def could_be_header(index: int) -> bool:
        """Below rows as full as data, it takes a clear sign: a post may well read "Comment"."""
        above = [row for row in full if row < index and not rows[row][0].rstrip().endswith(":")]
        if not above:
            return True
        is_clear = not filled[index - 1] or len(names(index)) > 1 or (names(index) == ["text"] and len(above) < 3)
        return is_clear and len(above) <= _MOST_FULL_TITLE_ROWS and not _is_data(rows[index], rows[index + 1 :])

    def merit(index: int) -> tuple[bool, int, bool, bool]:
        known = names(index)
        return any(key in request.essential for key in known), len(known), index in full, "text" in known

    start = max(filter(could_be_header, used), key=merit)
    is_named = len(names(start)) > 1 or merit(start)[0]
    if not is_named and _is_data(rows[start], rows[start + 1 :]):
        # A row of data with some empty cells is not full, and is no title either.
        while start and filled[start - 1] > 1 and _is_data(rows[start - 1], rows[start:]):
            start -= 1
        return Header([""] * width, start, 0, rows[start:])
    # A second header row shows itself by naming a column that the first leaves blank.
    below = keys[start + 1] if start + 1 < len(rows) else []
    continued = any(not above and key in request.known for above, key in zip(keys[start], below, strict=False))
    end = start + 1 + (continued and not _is_data(rows[start + 1], rows[start + 2 :]))
    cells = _merge(rows[start:end])
    return Header(cells, end, _count_known(cells, request.known), rows[end:])


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Each cell votes, by whether it is like the cells below it. Prose is the weakest sign: a name can be long."""
    numbers = [cell for cell in row if cell]
    if len(numbers) > 1 and numbers == list(map(str, range(len(numbers)))):  # as pandas names columns
        return False
    votes = 0
    for cell, column in zip(row, _columns(below, len(row)), strict=False):
        kind, usual = kind_of(cell), usual_kind(column)
        if "empty" in (kind, usual):
            continue
        if usual in DATA_KINDS:
            votes += 2 if kind == usual else -2
        elif cell in column:
            votes += 2
        elif kind == "prose":
            votes += -1 if _reads_as_a_name(cell) else 1
        elif usual == "prose":
            votes -= 1
    return votes > 0


def _reads_as_a_name(cell: str) -> bool:
    return len(cell.split()) <= 4 and not words_in(cell).isdisjoint(TEXT_WORDS) and cell[-1] not in ".!?"


def _columns(rows: Sequence[Row], width: int) -> list[list[str]]:
    rows = [row for row in rows if any(row)][:_ROWS_COMPARED]
    return [[row[at] for row in rows if at < len(row)] for at in range(min(width, _COLUMNS_COMPARED))]


def _merge(rows: Sequence[Row]) -> list[str]:
    return [next(filter(None, map(str.strip, cells)), "") for cells in zip_longest(*rows, fillvalue="")]


def _count_known(cells: Row, known: Collection[str]) -> int:
    return sum(name_key(cell[:80]) in known for cell in cells)
