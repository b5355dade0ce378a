"""Adding columns to a copy of a workbook.

A library that loads and saves a workbook drops what it does not know, such as charts and the values of formulas. So
the new cells are spliced into each sheet's XML, and every other byte is copied.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from elecbert.common.errors import ElecbertError
from elecbert.data.writing.encoders import EXCEL_COLUMNS

# The values to add to each row. Rows and columns are counted from 0.
type Rows = Mapping[int, Sequence[object]]


def _element(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"<(?P<prefix>(?:\w+:)?){name}\b(?P<attributes>[^>]*?)(?:/>|>(?P<content>.*?)</(?P=prefix){name}\s*>)", re.S
    )


_ROW, _CELL = _element("row"), _element("c")
_PLACE = re.compile(r"""\sr\s*=\s*["'](\w+)["']""")
_SPANS = re.compile(r"""\sspans\s*=\s*["'][^"']*["']""")
_MERGED_END = re.compile(r"""<(?:\w+:)?mergeCell\s+ref\s*=\s*["']\w+:(\w+)["']""")
_DIMENSION = re.compile(r"""(<(?:\w+:)?dimension\s+ref\s*=\s*["'])[^"']*""")


def copy_with_columns(workbook: Path, out: Path, added: Mapping[str, Rows]) -> None:
    """`added` has the rows of each sheet that gets columns. They go to the right of all that the sheet holds."""
    with ZipFile(workbook) as theirs, ZipFile(out, "w", ZIP_DEFLATED) as ours:
        parts = {part.lower(): added[name] for name, part in _sheet_parts(theirs) if name in added}
        for member in theirs.namelist():
            content = theirs.read(member)
            rows = parts.get(member.lower())
            ours.writestr(member, _with_columns(content.decode(), rows) if rows else content)


def _sheet_parts(workbook: ZipFile) -> Iterator[tuple[str, str]]:
    links = ElementTree.fromstring(workbook.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for sheet in ElementTree.fromstring(workbook.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
        yield sheet.attrib["name"], posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")


def _with_columns(sheet: str, added: Rows) -> str:
    filled = (column for _, row in _rows(sheet) for column, cell in _cells(row) if cell["content"])
    merged = (xl_cell_to_rowcol(end)[1] for end in _MERGED_END.findall(sheet))
    first = max([max(filled, default=-1), *(column for column in merged if column < EXCEL_COLUMNS - 1)]) + 1
    end = first + max(map(len, added.values()))
    if end > EXCEL_COLUMNS:
        raise ElecbertError(f"A worksheet holds {EXCEL_COLUMNS:,} columns, which leaves no room for the labels.")

    pieces, copied, last = [], 0, 0
    for last, row in _rows(sheet):
        if last in added:
            pieces += [sheet[copied : row.start()], _with_cells(row, last, dict(enumerate(added[last], first)))]
            copied = row.end()
    # Some readers stop at the size that a sheet states.
    return _DIMENSION.sub(rf"\1A1:{xl_rowcol_to_cell(last, end - 1)}", "".join([*pieces, sheet[copied:]]), count=1)


def _with_cells(row: re.Match[str], number: int, values: Mapping[int, object]) -> str:
    """A cell that is there already, with a format and no value, gives way."""
    prefix, cells = row["prefix"], {column: cell[0] for column, cell in _cells(row)}
    for column, value in values.items():
        place = xl_rowcol_to_cell(number, column)
        if isinstance(value, str):
            text = f"<{prefix}is><{prefix}t>{escape(value)}</{prefix}t></{prefix}is>"
            cells[column] = f'<{prefix}c r="{place}" t="inlineStr">{text}</{prefix}c>'
        elif isinstance(value, int | float) and value == value:
            cells[column] = f'<{prefix}c r="{place}"><{prefix}v>{value:.15g}</{prefix}v></{prefix}c>'
    content = "".join(cells[column] for column in sorted(cells))
    return f"<{prefix}row{_SPANS.sub('', row['attributes'])}>{content}</{prefix}row>"


def _rows(sheet: str) -> Iterator[tuple[int, re.Match[str]]]:
    """A row, like a cell, that does not give its place follows the one before it."""
    number = -1
    for row in _ROW.finditer(sheet):
        number = int(place[1]) - 1 if (place := _PLACE.search(row["attributes"])) else number + 1
        yield number, row


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    column = -1
    for cell in _CELL.finditer(row["content"] or ""):
        column = xl_cell_to_rowcol(place[1])[1] if (place := _PLACE.search(cell["attributes"])) else column + 1
        yield column, cell
