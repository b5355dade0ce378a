"""Batches with one schema, as the bytes of each output format."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from elecbert.common.errors import ElecbertError
from elecbert.data.formats.records import column_of
from elecbert.data.tables import HOLDS_JSON, as_text

EXCEL_ROWS = 1_048_575
EXCEL_COLUMNS = 16_384
EXCEL_CELL_CHARACTERS = 32_767

Tables = Iterator[pa.Table]


def flat(table: pa.Table) -> pa.Table:
    """For formats whose cells hold only text and numbers."""

    def column(values: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        if pa.types.is_nested(values.type):
            return column_of("", values.to_pylist())[1].cast(pa.string())
        is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
        return values if is_number or pa.types.is_boolean(values.type) else as_text(values)

    return pa.table([column(values) for values in table.columns], names=table.column_names)


def _delimited(separator: str) -> Callable[[IO[bytes], Tables], None]:
    def write(file: IO[bytes], tables: Tables) -> None:
        for index, table in enumerate(tables):
            options = pyarrow.csv.WriteOptions(include_header=index == 0, delimiter=separator)
            pyarrow.csv.write_csv(flat(table), file, options)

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


def write_json_lines(file: IO[bytes], tables: Tables) -> None:
    for table in tables:
        file.write("".join(line + "\n" for line in _json_objects(table)).encode())


def _write_json(file: IO[bytes], tables: Tables) -> None:
    file.write(b"[")
    for index, line in enumerate(line for table in tables for line in _json_objects(table)):
        file.write(f"{',' if index else ''}\n{line}".encode())
    file.write(b"\n]\n")


def _write_parquet(file: IO[bytes], tables: Tables) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def check_fits_excel(table: pa.Table, rows: int) -> None:
    if rows > EXCEL_ROWS or table.num_columns > EXCEL_COLUMNS:
        raise ElecbertError(
            f"A worksheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and the output has more. "
            "Write .csv or .parquet instead."
        )
    for name, values in zip(table.column_names, flat(table).columns, strict=True):
        if values.type == pa.string() and (pc.max(pc.utf8_length(values)).as_py() or 0) > EXCEL_CELL_CHARACTERS:
            raise ElecbertError(
                f"A cell in {name!r} is longer than Excel's {EXCEL_CELL_CHARACTERS:,} characters. "
                "Write .csv or .parquet instead."
            )


def _write_workbook(file: IO[bytes], tables: Tables) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("posts")
        sheet.freeze_panes(1, 0)
        first = next(tables)
        rows = (row for table in chain([first], tables) for row in zip(*flat(table).to_pydict().values(), strict=True))
        for column, name in enumerate(first.column_names):
            write_text(sheet, 0, column, name)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
                    write_text(sheet, number, column, str(value))
                elif value is not None:
                    with suppress(TypeError):  # NaN is left blank
                        sheet.write(number, column, value)


def write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this through as markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


ENCODERS: dict[str, Callable[[IO[bytes], Tables], None]] = {
    "csv": _delimited(","),
    "tsv": _delimited("\t"),
    "jsonl": write_json_lines,
    "ndjson": write_json_lines,
    "json": _write_json,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
