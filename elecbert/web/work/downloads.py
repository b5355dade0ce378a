"""The user's own file again, with the labels in columns to the right of theirs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
from python_calamine import CalamineWorkbook

from elecbert.common.files import whole_file
from elecbert.data.formats.files import format_of
from elecbert.data.formats.workbook import cells_of, places_of_posts
from elecbert.data.options import ReadOptions, refuse_row
from elecbert.data.reader import request_for
from elecbert.data.tables import unused_name
from elecbert.data.writing.writer import Writer
from elecbert.web.work.upload import Upload, extension_of, sheet_of
from elecbert.web.work.workbook import copy_with_columns


def write_downloads(
    upload: Upload, options: ReadOptions, tables: list[pa.Table], labels: pa.Table, folder: Path
) -> tuple[dict[str, str], list[str]]:
    """`labels` has a row for each row of `tables`. Returns the files in `folder`, by their kind, and any notes."""
    extension = extension_of(upload.name).replace(".txt", ".csv")
    extension = re.sub(r"\.js\b", ".json", extension)
    names = {"labelled": f"labelled{extension}"}
    if extension == ".xlsx":
        return names, _write_workbook(upload.path, options, tables, labels, folder / names["labelled"])
    if format_of(extension)[0] in ("csv", "tsv"):  # one that is safe in a spreadsheet cannot be exact too
        names["exact"] = f"exact{extension}"
    labels = _named_apart(labels, {name for table in tables for name in table.column_names})
    for kind, name in names.items():
        with Writer(folder / name, spreadsheet=kind != "exact", escape=kind != "exact") as writer:
            for table, its_labels in _side_by_side(tables, labels):
                for column, values in zip(its_labels.column_names, its_labels.columns, strict=True):
                    table = table.append_column(column, values)
                writer.write(table)
    return names, []


def zip_figures(folder: Path, out: Path | IO[bytes]) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, folder.iterdir())):
            archive.write(path, path.name)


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


def _write_workbook(
    upload: Path, options: ReadOptions, tables: list[pa.Table], labels: pa.Table, out: Path
) -> list[str]:
    by_sheet = defaultdict(list)
    for table, its_labels in _side_by_side(tables, labels):
        by_sheet[sheet_of(table) or ""].append(its_labels)
    theirs, added, notes = CalamineWorkbook.from_path(upload), {}, []
    for sheet, parts in by_sheet.items():
        header, places = places_of_posts(cells_of(theirs, sheet), request_for(options, refuse_row))
        columns = _named_apart(pa.concat_tables(parts), header.cells).to_pydict()
        added[sheet] = dict(zip(places, zip(*columns.values(), strict=True), strict=True))
        if header.end:
            added[sheet][header.end - 1] = tuple(columns)
        else:  # a new first row would move every cell away from the links and formulas that point at it
            notes.append(f"The sheet “{sheet}” has no header. Its new columns are, in order: {', '.join(columns)}")
    with whole_file(out) as draft:
        copy_with_columns(upload, draft, added)
    return notes
