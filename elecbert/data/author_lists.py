"""Lists of accounts: typed by hand, a column of a table, or what `audit` found."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.columns.ids import are_damaged
from elecbert.data.columns.names import ACCOUNT_WORDS, usual_names
from elecbert.data.columns.roles import choose_author
from elecbert.data.columns.sample import columns_of, sample_rows
from elecbert.data.formats.files import format_of
from elecbert.data.options import HEADER_SEARCH_ROWS, ReadOptions, Request, refuse_row
from elecbert.data.parsing.formulas import unescaped
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import Source, sources_of
from elecbert.data.tables import as_text

# Names; a file of them; a table with an author column; or what `audit` returns, prints as JSON or writes.
AuthorsLike = Any

_HEADINGS = usual_names({}, "author") | (ACCOUNT_WORDS - {"from", "by", "did", "nick", "screen"}) | {"name"}
_HEADINGS |= {f"{heading}s" for heading in _HEADINGS}
_YES = "true yes y x 1 wahr vrai verdadero verdadeiro vero waar prawda benar".split()
_NO = ["", *"false no n 0 falsch faux falso onwaar fałsz salah".split()]
_COMMENT = re.compile(r"(?:^|\s)#.*")
_BULLET = re.compile(r"^(?:[-*•–]|\d{1,4}[.)])\s+")
_PROFILE = re.compile(
    r"(?:https?://)?(?:\w+\.)?(?:(?:x|twitter|instagram|tiktok|youtube|reddit)\.com|bsky\.app)"
    r"/(?:user/|u/|channel/|profile/)?([^/?\s]+)/?(?:\?\S*)?"
)


def read_authors(source: AuthorsLike) -> list[str]:
    """Each name once, as it is written. Of a table with a `flagged` column, only the flagged ones."""
    if isinstance(source, str | os.PathLike):
        names = [name for file in sources_of(source, {}) for name in _in_file(file)]
    elif hasattr(source, "flagged_authors"):
        names = source.flagged_authors
    elif isinstance(source, Mapping) and "clusters" in source:
        names = _in_summary(source)
    elif isinstance(source, Mapping | pa.Table) or hasattr(source, "columns"):
        names = _in_table(sources_of(source, {})[0])
    elif isinstance(source, Iterable):
        names = [name for one in source for name in (read_authors(one) if isinstance(one, os.PathLike) else [one])]
    else:
        raise ElecbertError(f"Cannot read accounts from this {type(source).__name__}.", "Give names or a file of them.")
    written = [text for name in names if name is not None and name == name and (text := str(name).strip())]
    column = pa.chunked_array([written], pa.string())
    if damaged := column.filter(are_damaged(column)).to_pylist():
        raise ElecbertError(
            f"A spreadsheet has rounded account ids such as {listing(damaged[:2])}.", "Save the list with ids as text."
        )
    return list(dict.fromkeys(written))


def _in_file(file: Source) -> list[str]:
    if not file.path:
        raise ElecbertError(f"Cannot read accounts from {file.name}.", "Give a file of them.")
    kind = format_of(file.path.name)[0]
    if kind in ("parquet", "xlsx"):
        return _in_table(file)
    (text,) = sources_of(file.path, {"format": "txt"})
    tables = text.tables(Request({}, (), (), refuse_row))
    lines = [line.strip() for table in tables for line in table["text"].to_pylist()]
    if lines and re.match(r'\{|\[\s*(?:[]{"\d]|$)', lines[0]):
        with suppress(ValueError):
            value = json.loads("".join(lines))
            if isinstance(value, dict) and "clusters" in value:
                return _in_summary(value)
            if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
                return value
        return _in_table(sources_of(file.path, {"format": "json"})[0])
    rows = [cells for line in lines if (cells := _cells(line))]
    has_header = any(map(_is_header, rows[:1] + [row for row in rows[1:HEADER_SEARCH_ROWS] if len(row) > 1]))
    is_grid = len(rows) > 1 and len({*map(len, rows)}) == 1 and any(cell[0] != "@" for row in rows for cell in row)
    if max(map(len, rows), default=0) > 1 and (is_grid or (has_header and len(rows) > 1) or "flagged" in rows[0]):
        return _in_table(sources_of(file.path, {"format": "csv"})[0])
    return _in_list(rows)


def _in_summary(summary: Mapping[str, Any]) -> list[str]:
    return [name for cluster in summary["clusters"] for name in cluster["accounts"]] + summary.get("high_volume", [])


def _cells(line: str) -> list[str]:
    line = _BULLET.sub("", _COMMENT.sub("", line))
    if re.fullmatch(r"@[^\s,;]+(?:\s+@[^\s,;]+)+\s*", line):
        return line.split()
    cells = next(csv.reader([re.sub(r"[;\t|\r]", ",", line)], skipinitialspace=True), [])
    return [cell for one in cells if (cell := one.strip().strip("“”"))]


def _is_header(cells: list[str]) -> bool:
    return any(name_key(cell) in _HEADINGS and cell[0] != "@" for cell in cells)


def _in_list(rows: list[list[str]]) -> list[str]:
    """Without a heading, and the title above it."""
    start = next((at + 1 for at, row in enumerate(rows[:5]) if _is_header(row) and len(row) == 1), 0)
    start *= all(" " in row[0] for row in rows[: max(start - 1, 0)])
    names = (cell for row in rows[start:] for cell in row if not cell.endswith(":"))
    return [profile[1] if (profile := _PROFILE.fullmatch(name)) else name for name in names]


def _tables(source: Source, options: ReadOptions) -> list[pa.Table]:
    return list(filter(len, source.tables(Request(options, {*_HEADINGS, "flagged"}, _HEADINGS, refuse_row))))


def _in_table(source: Source) -> list[str]:
    if source.path and format_of(source.path.name)[0] == "xlsx":  # a lone column may have no heading
        sheets = _tables(source, {"header_rows": 0})
        if all(sheet.num_columns == 1 for sheet in sheets):
            return _in_list([[cell] for sheet in sheets for cell in sheet.column(0).to_pylist() if cell.strip()])
    names = []
    for table in _tables(source, {}):
        with source.named_in_errors():
            authors = _author_column(table)
            if flag := next((name for name in table.column_names if name_key(name) == "flagged"), None):
                authors = unescaped(pa.table([authors], ["author"]), everything=False)["author"]
                authors = authors.filter(_are_flagged(table[flag]))
        names += pc.unique(authors).to_pylist()
    return names


def _author_column(table: pa.Table) -> pa.ChunkedArray:
    if "author" in table.column_names:
        return as_text(table["author"])
    if choice := choose_author([one for one in columns_of(sample_rows(table)) if one.key != "flagged"]):
        return choice.read(table)
    if named := [name for name in table.column_names if name_key(name) in _HEADINGS or table.num_columns == 1]:
        return as_text(table[named[0]])
    raise ElecbertError(
        f"none of its columns, {listing(table.column_names)}, names the accounts.",
        "Head that column `author`, or write one account on each line.",
    )


def _are_flagged(column: pa.ChunkedArray) -> pa.ChunkedArray:
    answers = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(column).fill_null("")))
    if unclear := sorted({*pc.unique(answers).to_pylist()} - {*_YES, *_NO}):
        raise ElecbertError(f"the column 'flagged' has {listing(unclear, 3)}.", "Write true or false in it.")
    return pc.is_in(answers, pa.array(_YES))
