"""An uploaded file: its own columns as they are, and a first look at them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from elecbert.common.errors import ElecbertError
from elecbert.data.columns.inference import infer_roles
from elecbert.data.formats.files import FORMATS, format_of
from elecbert.data.options import ReadOptions, Request
from elecbert.data.reader import request_for
from elecbert.data.rejects import Rejects
from elecbert.data.sources import REJECTS_SUFFIX, Source, sources_of
from elecbert.data.tables import as_text
from elecbert.web.limits import Limits
from elecbert.web.work.diagnosis import diagnosed

_LONGEST_NAME = 120
_ALREADY_PACKED = ("xlsx", "parquet")
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 200, 240


def shown_name(sent: str) -> str:
    """What a browser called the file, as a name to show. It is never used as a path."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", sent)[-1])).strip()[-_LONGEST_NAME:]
    kind, compression = format_of(name)
    if "." not in name or kind not in FORMATS or compression not in ("", "gz" * (kind not in _ALREADY_PACKED)):
        raise ElecbertError(
            f"The app reads {', '.join(FORMATS)} and gzipped text files. Save or unpack “{name}” as one of those."
        )
    return name


def extension_of(name: str) -> str:
    return "".join(f".{part}" for part in format_of(name) if part)


def sheet_of(table: pa.Table) -> str | None:
    sheet = (table.schema.metadata or {}).get(b"sheet")
    return sheet and sheet.decode()


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    limits: Limits

    def rejects(self) -> Rejects:
        return Rejects(self.path.with_name(f"upload{REJECTS_SUFFIX}"))

    def source(self) -> Source:
        """Under the name that it came with, and refused if it unpacks to too much."""
        (file,) = sources_of(self.path, {})

        def read(request: Request) -> Iterator[pa.Table]:
            size = 0
            with diagnosed(self.path):
                for table in file.read(request):
                    self.limits.check_unpacked(size := size + table.nbytes)
                    yield table

        return replace(file, name=self.name, read=read, is_announced=False)

    def tables(self, options: ReadOptions, rejects: Rejects) -> Iterator[pa.Table]:
        rows = 0
        request = request_for(options, lambda *row: rejects.add(self.name, rows, *row))
        for table in self.source().tables(request):
            rows += len(table)
            if len(table):
                yield table
        rejects.check(self.name, rows)
        if not rows:
            raise ElecbertError(f"There are no posts in {self.name}. Check that it is the right file.")

    def preview(self, options: ReadOptions) -> dict[str, Any]:
        first = next(self.tables(options, self.rejects()))
        text, texts = _likeliest_text(first, options)
        first = first if text in first.column_names else first.append_column(text, texts)
        shown = [name for at, name in enumerate(first.column_names) if at < _PREVIEW_COLUMNS or name == text]
        cells = [as_text(first[name][:_PREVIEW_ROWS]).fill_null("").to_pylist() for name in shown]
        return {
            "columns": shown,
            "rows": [[cell[:_PREVIEW_CHARACTERS] for cell in row] for row in zip(*cells, strict=True)],
            "text_column": text,
            "sheet": sheet_of(first),
            "sheets": self._sheets(),
        }

    def _sheets(self) -> list[str]:
        with suppress(CalamineError):
            return CalamineWorkbook.from_path(self.path).sheet_names if self.path.suffix == ".xlsx" else []
        return []


def _likeliest_text(table: pa.Table, options: ReadOptions) -> tuple[str, pa.ChunkedArray]:
    """The reader's own choice, or else the column with the most words. A person confirms it."""
    with suppress(ElecbertError):
        if text := infer_roles(table, options, labels=False).choices.get("text"):
            return text.name, text.read(table)
    name = max(table.column_names, key=lambda name: pc.sum(pc.count_substring(as_text(table[name]), " ")).as_py() or 0)
    return name, table[name]
