"""Cells that a spreadsheet would evaluate, escaped with an apostrophe so that they can be read back exactly.

A cell that already has apostrophes before such a start gets one more, which is what makes it reversible.
"""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

# Excel takes @ for the start of a function, so `@SUM(1)` is evaluated and `@name hello` is not.
_FORMULA = r"\s*(?:[=+-]|@\S*[(|]|@\S*\s*[-+*/&^=]\s*[\w.]+[(|])"
_LONG_NUMBER = r"\d{12,}$"
# With `everything`, also what a spreadsheet would only show wrongly.
_ANY_SIGN = r"\s*[=+\-@]|[\t\r]"
_PLAIN_NUMBER = r"^(?:[-+]\d{1,11}(?:[.,]\d+)?(?:[eE][-+]?\d+)?|-)$"


def escaped(table: pa.Table, *, everything: bool) -> pa.Table:
    pattern = rf"^'*(?:{_ANY_SIGN}|{_LONG_NUMBER})" if everything else rf"^(?:'*{_FORMULA}|'+{_LONG_NUMBER})"

    def escape(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pc.any(is_live := pc.match_substring_regex(cells, pattern)).as_py():
            return cells
        is_live = pc.and_not(is_live, pc.match_substring_regex(cells, _PLAIN_NUMBER))
        return pc.if_else(is_live, pc.binary_join_element_wise("'", cells, ""), cells)

    return _with_texts_changed(table, escape)


def unescaped(table: pa.Table, *, everything: bool) -> pa.Table:
    pattern = rf"^'+(?:{_ANY_SIGN if everything else _FORMULA}|{_LONG_NUMBER})"

    def unescape(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pc.any(pc.starts_with(cells, "'")).as_py():
            return cells
        return pc.if_else(pc.match_substring_regex(cells, pattern), pc.utf8_replace_slice(cells, 0, 1, ""), cells)

    return _with_texts_changed(table, unescape)


def _with_texts_changed(table: pa.Table, change: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> pa.Table:
    names = change(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    fields = (field.with_name(name) for field, name in zip(table.schema, names, strict=True))
    columns = [change(column) if column.type == pa.string() else column for column in table.columns]
    return pa.table(columns, schema=pa.schema(fields, table.schema.metadata))
