"""The user's own file again, with the labels in columns to the right of theirs."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import xlsxwriter
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from elecbert.common.errors import ElecbertError
from elecbert.common.files import whole_file
from elecbert.data.formats.files import format_of
from elecbert.data.formats.workbook import cells_of, places_of_posts
from elecbert.data.options import ReadOptions, refuse_row
from elecbert.data.reader import request_for
from elecbert.data.tables import unused_name
from elecbert.data.writing.encoders import EXCEL_COLUMNS, write_text
from elecbert.data.writing.writer import Writer
from elecbert.web.upload import Upload, extension_of, sheet_of

Cells = Sequence[Sequence[object]]

_COLUMN_WIDTH = 19  # a narrower one shows a date and time as ####
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_downloads(
    upload: Upload, options: ReadOptions, tables: list[pa.Table], labels: pa.Table, folder: Path
) -> dict[str, str]:
    """`labels` has a row for each row of `tables`. Returns the names of the files in `folder`, by their kind."""
    extension = extension_of(upload.name).replace(".txt", ".csv")
    extension = re.sub(r"\.js\b", ".json", extension)
    names = {"labelled": f"labelled{extension}"}
    if extension == ".xlsx":
        _write_workbook(upload.path, options, tables, labels, folder / names["labelled"])
        return names
    if format_of(extension)[0] in ("csv", "tsv"):  # one that is safe in a spreadsheet cannot be exact too
        names["exact"] = f"exact{extension}"
    labels = _named_apart(labels, {name for table in tables for name in table.column_names})
    for kind, name in names.items():
        with Writer(folder / name, spreadsheet=kind != "exact", escape=kind != "exact") as writer:
            for table, its_labels in _side_by_side(tables, labels):
                for column, values in zip(its_labels.column_names, its_labels.columns, strict=True):
                    table = table.append_column(column, values)
                writer.write(table)
    return names


def _side_by_side(tables: list[pa.Table], labels: pa.Table) -> Iterator[tuple[pa.Table, pa.Table]]:
    for table in tables:
        yield table, labels[: len(table)]
        labels = labels[len(table) :]


def _named_apart(labels: pa.Table, theirs: Collection[str]) -> pa.Table:
    taken, names = {*theirs}, []
    for name in labels.column_names:
        names.append(unused_name(name, taken))
        taken.add(names[-1])
    return labels.rename_columns(names)


def _write_workbook(upload: Path, options: ReadOptions, tables: list[pa.Table], labels: pa.Table, out: Path) -> None:
    """Every sheet, with each cell in its place and of its type. The table that was read has only their text."""
    by_sheet = defaultdict(list)
    for table, its_labels in _side_by_side(tables, labels):
        by_sheet[sheet_of(table)].append(its_labels)
    theirs = CalamineWorkbook.from_path(upload)
    settings = {"constant_memory": True, "use_zip64": True, "tmpdir": out.parent}
    with whole_file(out) as draft, xlsxwriter.Workbook(draft, settings) as workbook:
        formats = {kind: workbook.add_format({"num_format": shown}) for kind, shown in _TIME_FORMATS.items()}
        for about in theirs.sheets_metadata:
            cells = cells_of(theirs, about.name)
            rows = _labelled(cells, pa.concat_tables(by_sheet[about.name]), options) if by_sheet[about.name] else cells
            sheet = workbook.add_worksheet(about.name[:31])
            sheet.set_column(0, EXCEL_COLUMNS - 1, _COLUMN_WIDTH)
            if about.visible != SheetVisibleEnum.Visible:
                sheet.hide()
            for at, row in enumerate(rows):
                _write_row(sheet, at, row, formats)
        next((sheet for sheet in workbook.worksheets() if not sheet.hidden), sheet).activate()


def _labelled(cells: Cells, labels: pa.Table, options: ReadOptions) -> Iterator[Sequence[object]]:
    header, places = places_of_posts(cells, request_for(options, refuse_row))
    names = _named_apart(labels, header.cells).column_names
    if len(cells[0]) + len(names) > EXCEL_COLUMNS:
        raise ElecbertError(f"A worksheet holds {EXCEL_COLUMNS:,} columns, which leaves no room for the labels.")
    added: dict[int, Sequence[object]] = dict(zip(places, zip(*labels.to_pydict().values(), strict=True), strict=True))
    if header.end:
        added[header.end - 1] = names
    else:
        yield [*[""] * len(cells[0]), *names]
    yield from ([*row, *added.get(at, ())] for at, row in enumerate(cells))


def _write_row(sheet: Any, at: int, row: Sequence[object], formats: dict[type, Any]) -> None:
    for column, cell in enumerate(row):
        if isinstance(cell, str):
            write_text(sheet, at, column, cell)
        elif cell is not None:
            sheet.write(at, column, cell, formats.get(type(cell)))
