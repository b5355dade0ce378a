"""The one writer. An output appears whole or not at all.

Batches are spooled to a work folder beside the output, because inputs may gain columns as they go and most
formats need them all up front. The same folder keeps finished work for a run that is cut short.
"""

import gzip
import json
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from elecbert.common.errors import CutShort, ElecbertError, listing
from elecbert.common.files import PathLike, exclusive, move_into_place, work_folder_of
from elecbert.common.messages import Message, Option
from elecbert.data.formats.files import format_of
from elecbert.data.parsing.formulas import escaped
from elecbert.data.tables import HOLDS_JSON, INPUT_ROW, as_text
from elecbert.data.writing.encoders import ENCODERS, check_fits_excel, flat

_SECONDS_WORTH_KEEPING = 10


class Writer:
    """Use as a context manager. With no path, the batches are joined into `table` instead."""

    def __init__(self, out: PathLike | None, *, spreadsheet: bool = False, escape: bool = True) -> None:
        if spreadsheet and not escape:
            raise ElecbertError(Message("{} cannot go with {}.", Option("spreadsheet", True), Option("escape", False)))
        self.path = None if out is None else Path(out).expanduser()
        self.spreadsheet, self.escape = spreadsheet, escape
        self.rows = 0
        self.table: pa.Table | None = None
        self.work_folder: Path | None = None
        self._lock = ExitStack()
        self._parts: list[pa.Table | Path] = []
        self._input_rows = [np.zeros(0, int)]
        self._fields: dict[str, pa.Field] = {}
        self._format, self._compression = format_of(self.path.name) if self.path else ("", "")
        if self.path:
            if self._format not in ENCODERS or self._compression not in ("", "gz"):
                raise ElecbertError(f"Cannot tell the format of '{out}'. End its name in one of {listing(ENCODERS)}.")
            if self.path.is_dir():
                raise ElecbertError(f"{out} is a folder. Give a file's name.")
            self.work_folder = work_folder_of(self.path)

    def __enter__(self) -> Self:
        if self.path and self.work_folder:
            self._is_resumed, self._started = self.work_folder.exists(), time.monotonic()
            self._lock.enter_context(exclusive(self.work_folder, self.path))
            (self.work_folder / "spool").mkdir(exist_ok=True)
        return self

    def write(self, table: pa.Table) -> None:
        self.rows += len(table)
        if INPUT_ROW in table.schema.names:
            self._input_rows.append(table[INPUT_ROW].to_numpy())
            table = table.drop_columns(INPUT_ROW)
        if self._format == "xlsx":
            check_fits_excel(table, self.rows)
        for field in table.schema:
            self._fields[field.name] = _common_field(self._fields.get(field.name, field), field)
        if not self.work_folder:
            self._parts.append(table)
            return
        self._parts.append(part := self.work_folder / "spool" / f"{len(self._parts)}.arrow")
        with part.open("wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
            stream.write_table(table)

    def input_rows(self) -> np.ndarray:
        return np.concatenate(self._input_rows)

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
                is_cut_short = self._is_resumed or error_type in (KeyboardInterrupt, CutShort)
                if finished or not (is_cut_short or time.monotonic() - self._started > _SECONDS_WORTH_KEEPING):
                    shutil.rmtree(self.work_folder, ignore_errors=True)

    def _finish(self) -> None:
        schema = pa.schema(self._fields.values())
        tables = (_conform(_take_part(part), schema) for part in self._parts)
        if not (self.path and self.work_folder):
            self.table = pa.concat_tables(tables)
            return
        draft = self.work_folder / "spool" / "output"
        with draft.open("wb") as raw:
            file: Any = gzip.GzipFile("", "wb", 3, raw, mtime=0) if self._compression else raw
            with file:
                if self.escape and self._format in ("csv", "tsv"):
                    file.write("\ufeff".encode() * self.spreadsheet)
                    tables = (escaped(flat(table), everything=self.spreadsheet) for table in tables)
                ENCODERS[self._format](file, tables)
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
    if table.schema.equals(schema, check_metadata=True):
        return table
    names = set(table.column_names)

    def column(field: pa.Field) -> pa.Array | pa.ChunkedArray:
        if field.name not in names:
            return pa.nulls(len(table), field.type)
        values = table[field.name]
        if field.metadata == HOLDS_JSON != table.field(field.name).metadata:
            return pa.array(
                [None if v is None else json.dumps(v, default=str) for v in values.to_pylist()], pa.string()
            )
        return as_text(values) if field.type == pa.string() else values.cast(field.type, safe=False)

    return pa.table([column(field) for field in schema], schema=schema)
