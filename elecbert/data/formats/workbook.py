"""Reading xlsx."""

import datetime
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from elecbert.console import note
from elecbert.data.formats.grid import Header, Row, find_header, tables_from_rows
from elecbert.data.options import HEADER_SEARCH_ROWS, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Request
from elecbert.data.parsing.strings import name_key
from elecbert.errors import ElecbertError, first_line, listing

CODEBOOK_SHEET = "codebook"
_NOTES_SHEET_ROWS = 20


def read_workbook(file: BinaryIO, request: Request) -> Iterator[pa.Table]:
    """Every sheet, or the one asked for. With several, `sheet` says where each row is from."""
    try:
        check_size(file, MAX_WORKBOOK_BYTES, MAX_SHEET_CELLS)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = {}
        for name in _chosen(workbook.sheet_names, request.options.get("sheet")):
            rows = _rows(workbook, name)
            if opening := list(islice(rows, HEADER_SEARCH_ROWS)):
                sheets[name] = (find_header(opening, request), opening, rows)
    except (zipfile.BadZipFile, CalamineError) as error:
        raise ElecbertError(f"it is not a readable xlsx workbook ({first_line(error)}).") from None

    wanted = {n for n, (header, _, _) in sheets.items() if set(map(name_key, header.cells)) & {*request.essential}}
    for name, (_, opening, _) in list(sheets.items()):
        if wanted and name not in wanted and len(opening) <= _NOTES_SHEET_ROWS:
            note(f"Passed over the sheet {name!r}: its {len(opening)} rows have no header that names a column to read.")
            del sheets[name]

    for name, (header, opening, rows) in sheets.items():
        data = (row for row in chain(opening[header.end :], rows) if "".join(row).strip())
        for table in tables_from_rows(header, data):
            if len(sheets) > 1 and "sheet" not in table.column_names:
                table = table.append_column("sheet", pa.repeat(name, len(table)))
            yield table.replace_schema_metadata({"sheet": name})


def _chosen(names: list[str], sheet: str | None) -> list[str]:
    if sheet is None:
        return [name for name in names if name != CODEBOOK_SHEET]
    if matches := [name for name in names if name.strip().casefold() == sheet.strip().casefold()]:
        return matches
    raise ElecbertError(f"it has no sheet {sheet!r}. Its sheets are {listing(names)}.")


def check_size(file: BinaryIO, most_bytes: int, most_cells: int) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > most_bytes:
            raise ElecbertError(f"it unpacks to more than the limit of {most_bytes:,} bytes. Save it as CSV.")
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            # A sheet is loaded as a full rectangle, however few of its cells are filled.
            if corner and _column_number(corner[1]) * int(corner[2]) > most_cells:
                raise ElecbertError(
                    f"a sheet reaches to {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{most_cells:,} cells. Delete the stray cells, or save it as CSV."
                )
    file.seek(0)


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
    return [cell if isinstance(cell, str) else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    # Excel keeps 15 digits. A longer number is written with an exponent, which marks it as a damaged id.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.15e}"
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
