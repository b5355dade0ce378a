"""Reading xlsx."""

import datetime
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from typing import IO, BinaryIO

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from elecbert.common.errors import ElecbertError, first_line, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns.names import TEXT_WORDS, words_in
from elecbert.data.formats.grid import tables_from_rows
from elecbert.data.formats.header import Header, Row, find_header
from elecbert.data.options import HEADER_SEARCH_ROWS, MAX_EMPTY_CELLS, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Request
from elecbert.data.parsing.strings import name_key

CODEBOOK_SHEET = "codebook"
_NOTES_SHEET_ROWS = 20
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*+(?<!/)>""")
_NEARLY_EMPTY = 0.05


def read_workbook(file: BinaryIO, request: Request, say: Callable[[str | Message], None]) -> Iterator[pa.Table]:
    """Every visible sheet, or the one asked for. With several, `sheet` says where each row is from."""
    try:
        check_size(file, MAX_WORKBOOK_BYTES, MAX_SHEET_CELLS)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = {}
        for name in _chosen(workbook, request.options.get("sheet"), say):
            rows = _rows(workbook, name)
            if opening := list(islice(rows, HEADER_SEARCH_ROWS)):
                sheets[name] = (find_header(opening, request), opening, rows)
    except (zipfile.BadZipFile, CalamineError) as error:
        raise ElecbertError(f"it is not a readable xlsx workbook ({first_line(error)}).") from None

    def is_named(header: Header) -> bool:
        return any(name_key(cell) in request.essential or words_in(cell) & TEXT_WORDS for cell in header.cells)

    headers = [header for header, _, _ in sheets.values() if is_named(header)]
    has_table = any(len(header.cells) > 1 for header, _, _ in sheets.values())
    for name, (header, opening, rows) in list(sheets.items()):
        if not any(header.cells) and (lender := next((one for one in headers if _fits(one, header)), None)):
            cells = [*lender.cells, *header.cells][: len(header.cells)]
            sheets[name] = (replace(header, cells=cells), opening, rows)
        elif (
            (headers or (has_table and len(header.cells) == 1))
            and not is_named(header)
            and len(opening) <= _NOTES_SHEET_ROWS
        ):
            say(f"Passed over the sheet {name!r}: its {len(opening)} rows have no header that names a column to read.")
            del sheets[name]

    for name, (header, opening, rows) in sheets.items():
        data = (row for row in chain(opening[header.end :], rows) if any(map(str.strip, row)))
        for table in tables_from_rows(header, data):
            if len(sheets) > 1 and "sheet" not in table.column_names:
                table = table.append_column("sheet", pa.repeat(name, len(table)))
            about = {b"sheet": name} | ({b"is_unlike_other_sheets": ""} if headers and not is_named(header) else {})
            yield table.replace_schema_metadata((table.schema.metadata or {}) | about)


def _fits(lender: Header, headerless: Header) -> bool:
    """Whether a sheet with no header continues another, column for column."""
    kinds = [[kind for kind in enumerate(header.kinds) if kind[1] != "empty"] for header in (lender, headerless)]
    return kinds[0] == kinds[1] and len(kinds[0]) > 1


def _chosen(workbook: CalamineWorkbook, sheet: str | None, say: Callable[[str | Message], None]) -> list[str]:
    names = workbook.sheet_names
    if sheet is None:
        if hidden := [one.name for one in workbook.sheets_metadata if one.visible != SheetVisibleEnum.Visible]:
            say(
                Message(
                    "Passed over hidden sheets: {}. To read one, name it with {}.", listing(hidden), Option("sheet")
                )
            )
        return [name for name in names if name != CODEBOOK_SHEET and name not in hidden]
    if matches := [name for name in names if name.strip().casefold() == sheet.strip().casefold()]:
        return matches
    raise ElecbertError(f"it has no sheet {sheet!r}. Its sheets are {listing(names)}.")


def check_size(file: BinaryIO, most_bytes: int, most_cells: int) -> None:
    """A sheet is loaded as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > most_bytes:
            raise ElecbertError(f"it unpacks to more than the limit of {most_bytes:,} bytes. Save it as CSV.")
        empty = 0
        for member in {*archive.namelist()} - {"xl/sharedStrings.xml"}:
            with archive.open(member) as part:
                column, row, filled = _extent(part)
            cells = _column_number(column) * row
            empty += cells * (filled < _NEARLY_EMPTY * cells)
            if cells > most_cells or empty > MAX_EMPTY_CELLS:
                limit = f"{most_cells:,} cells" if cells > most_cells else f"{MAX_EMPTY_CELLS:,} empty cells"
                raise ElecbertError(
                    f"a sheet reaches to {column.decode()}{row}, past the limit of {limit}. "
                    "Delete the stray cells, or save it as CSV."
                )
    file.seek(0)


def _extent(sheet: IO[bytes]) -> tuple[bytes, int, int]:
    """The last column and row, and the cells that are filled. The size that a sheet states is often wrong."""
    column, row, filled, rest = b"", 0, 0, b""
    while block := sheet.read(1 << 20):
        whole, _, rest = (rest[-1000:] + block).rpartition(b"<")
        if cells := _FILLED_CELL.findall(whole):
            columns, rows = (set(map(itemgetter(part), cells)) for part in (0, 1))
            column, row = max(column, *columns, key=_column_number), max(row, *map(int, rows))
            filled += len(cells)
    return column, row, filled


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _rows(workbook: CalamineWorkbook, name: str) -> Iterator[Row]:
    return map(_as_texts, cells_of(workbook, name))


def cells_of(workbook: CalamineWorkbook, name: str) -> Sequence[Sequence[object]]:
    return workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)


def places_of_posts(cells: Sequence[Sequence[object]], request: Request) -> tuple[Header, list[int]]:
    """A sheet's header, and the place among `cells` of each row that `read_workbook` gives."""
    header = find_header(list(map(_as_texts, cells[:HEADER_SEARCH_ROWS])), request)
    rows = enumerate(map(_as_texts, cells[header.end :]), header.end)
    return header, [at for at, row in rows if "".join(row).strip() and (len(row) == 1 or row != header.cells)]


def _as_texts(row: Sequence[object]) -> Row:
    return [cell if type(cell) is str else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    # Excel keeps 15 digits. A longer number is written with an exponent, which shows it to be a damaged id.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.15e}"
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
