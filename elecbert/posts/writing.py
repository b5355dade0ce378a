"""The one writer. An output appears whole or not at all.

Batches are spooled to a work folder beside the output, because inputs may gain columns as they go and most
formats need them all up front. The same folder keeps finished work for a run that is cut short.
"""

import gzip
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from elecbert.errors import ElecbertError, listing
from elecbert.files import PathLike, exclusive, move_into_place
from elecbert.posts.columns import as_text
from elecbert.posts.records import HOLDS_JSON, column_of
from elecbert.posts.sources import format_of

EXCEL_ROWS = 1_048_575
EXCEL_COLUMNS = 16_384
EXCEL_CELL_CHARACTERS = 32_767

Tables = Iterable[pa.Table]


class Writer:
    """Use as a context manager. With no path, the batches are joined into `table` instead."""

    def __init__(self, out: PathLike | None, *, spreadsheet: bool = False) -> None:
        self.path = None if out is None else Path(out).expanduser()
        self.spreadsheet = spreadsheet
        self.rows = 0
        self.table: pa.Table | None = None
        self.work_folder: Path | None = None
        self._lock = ExitStack()
        self._parts: list[pa.Table | Path] = []
        self._fields: dict[str, pa.Field] = {}
        self._format, self._gzipped = format_of(self.path.name) if self.path else ("", False)
        if self.path:
            if self._format not in _WRITERS:
                raise ElecbertError(f"Cannot tell the format of '{out}'. End its name in one of {listing(_WRITERS)}.")
            if self.path.is_dir():
                raise ElecbertError(f"{out} is a folder. Give a file's name.")
            self.work_folder = self.path.with_name(f".{self.path.name}.partial")

    def __enter__(self) -> Self:
        if self.path and self.work_folder:
            self._lock.enter_context(exclusive(self.work_folder, self.path))
            (self.work_folder / "spool").mkdir(exist_ok=True)
        return self

    def write(self, table: pa.Table) -> None:
        self.rows += len(table)
        if self._format == "xlsx":
            _check_fits_excel(table, self.rows)
        for field in table.schema:
            self._fields[field.name] = _common_field(self._fields.get(field.name, field), field)
        if not self.work_folder:
            self._parts.append(table)
            return
        self._parts.append(part := self.work_folder / "spool" / f"{len(self._parts)}.arrow")
        with part.open("wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
            stream.write_table(table)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        finished = False
        try:
            if error_type is None:
                self._finish()
                finished = True
        finally:
            if self.work_folder:
                shutil.rmtree(self.work_folder / "spool", ignore_errors=True)
                self._lock.close()
                if finished or not any(self.work_folder.glob("*/*")):
                    shutil.rmtree(self.work_folder, ignore_errors=True)

    def _finish(self) -> None:
        schema = pa.schema(self._fields.values())
        tables = (_conform(_take_part(part), schema) for part in self._parts)
        if not (self.path and self.work_folder):
            self.table = pa.concat_tables(tables)
            return
        draft = self.work_folder / "spool" / "output"
        with draft.open("wb") as raw:
            file: Any = gzip.GzipFile("", "wb", 3, raw, mtime=0) if self._gzipped else raw
            with file:
                if self.spreadsheet and self._format in ("csv", "tsv"):
                    file.write("\ufeff".encode())
                    schema = _defused(schema.empty_table()).schema
                    tables = (_defused(table) for table in tables)
                _WRITERS[self._format](file, schema, tables)
        move_into_place(draft, self.path)


def _take_part(part: pa.Table | Path) -> pa.Table:
    if isinstance(part, pa.Table):
        return part
    table = pa.ipc.open_stream(part.read_bytes()).read_all()
    part.unlink()
    return table


def _common_field(one: pa.Field, other: pa.Field) -> pa.Field:
    holds_json = HOLDS_JSON in (one.metadata, other.metadata)
    if one.type == other.type or pa.types.is_null(other.type):
        kind = one.type
    else:
        kind = other.type if pa.types.is_null(one.type) else pa.string()
        if {one.type, other.type} == {pa.int64(), pa.float64()} and not one.name.lower().endswith("id"):
            kind = pa.float64()
    return pa.field(one.name, kind, metadata=HOLDS_JSON if holds_json else None)


def _conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> pa.Array | pa.ChunkedArray:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        values = table[field.name]
        if field.metadata == HOLDS_JSON != table.field(field.name).metadata:
            return pa.array(
                [None if v is None else json.dumps(v, default=str) for v in values.to_pylist()], pa.string()
            )
        return as_text(values) if field.type == pa.string() else values.cast(field.type, safe=False)

    return pa.table([column(field) for field in schema], schema=schema)


def _flat(table: pa.Table) -> pa.Table:
    """For formats whose cells hold only text and numbers."""

    def column(values: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        if pa.types.is_nested(values.type):
            return column_of("", values.to_pylist())[1].cast(pa.string())
        is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
        return values if is_number or pa.types.is_boolean(values.type) else values.cast(pa.string())

    return pa.table([column(values) for values in table.columns], names=table.column_names)


def _defused(table: pa.Table) -> pa.Table:
    """An apostrophe before each cell that a spreadsheet would run as a formula or round as a number."""

    def defuse(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        if values.type != pa.string():
            return values
        marked = pc.replace_substring_regex(values, r"^(\s*[=+\-@]|[\t\r]|\d{12,}$)", r"'\1")
        return pc.if_else(pc.match_substring_regex(values, r"^-\d{1,11}(\.\d+)?$"), values, marked)

    names = defuse(pa.array(table.column_names, pa.string())).to_pylist()
    return pa.table([defuse(values) for values in _flat(table).columns], names=names)


def _delimited(separator: str) -> Callable[[IO[bytes], pa.Schema, Tables], None]:
    def write(file: IO[bytes], schema: pa.Schema, tables: Tables) -> None:
        options = pyarrow.csv.WriteOptions(delimiter=separator)
        with pyarrow.csv.CSVWriter(file, _flat(schema.empty_table()).schema, write_options=options) as writer:
            for table in tables:
                writer.write_table(_flat(table))

    return write


def _json_objects(table: pa.Table) -> Iterator[str]:
    def values(field: pa.Field) -> list[Any]:
        column = table[field.name]
        if field.metadata == HOLDS_JSON:
            return [value and json.loads(value) for value in column.to_pylist()]
        if pa.types.is_floating(field.type):
            column = pc.if_else(pc.is_finite(column), column, None)
        return (column.cast(pa.string()) if pa.types.is_temporal(field.type) else column).to_pylist()

    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    names = table.column_names
    for row in zip(*map(values, table.schema), strict=True):
        line = encode(dict(zip(names, row, strict=True)))
        # Readers that use str.splitlines would end the line at these.
        yield line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")


def _write_json_lines(file: IO[bytes], _: pa.Schema, tables: Tables) -> None:
    for table in tables:
        file.write("".join(line + "\n" for line in _json_objects(table)).encode())


def _write_json(file: IO[bytes], _: pa.Schema, tables: Tables) -> None:
    file.write(b"[")
    for index, line in enumerate(line for table in tables for line in _json_objects(table)):
        file.write(f"{',' if index else ''}\n{line}".encode())
    file.write(b"\n]\n")


def _write_parquet(file: IO[bytes], schema: pa.Schema, tables: Tables) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


def _check_fits_excel(table: pa.Table, rows: int) -> None:
    if rows > EXCEL_ROWS or table.num_columns > EXCEL_COLUMNS:
        raise ElecbertError(
            f"A worksheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and the output has more. "
            "Write .csv or .parquet instead."
        )
    for name, values in zip(table.column_names, _flat(table).columns, strict=True):
        if values.type == pa.string() and (pc.max(pc.utf8_length(values)).as_py() or 0) > EXCEL_CELL_CHARACTERS:
            raise ElecbertError(
                f"A cell in {name!r} is longer than Excel's {EXCEL_CELL_CHARACTERS:,} characters. "
                "Write .csv or .parquet instead."
            )


def _write_workbook(file: IO[bytes], schema: pa.Schema, tables: Tables) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("posts")
        sheet.freeze_panes(1, 0)
        rows = (row for table in tables for row in zip(*_flat(table).to_pydict().values(), strict=True))
        for column, name in enumerate(schema.names):
            _write_text(sheet, 0, column, name)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
                    _write_text(sheet, number, column, str(value))
                elif value is not None:
                    with suppress(TypeError):  # NaN is left blank
                        sheet.write(number, column, value)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this through as markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


_WRITERS = {
    "csv": _delimited(","),
    "tsv": _delimited("\t"),
    "jsonl": _write_json_lines,
    "ndjson": _write_json_lines,
    "json": _write_json,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
