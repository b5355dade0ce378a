"""Tables that JSON gives other than as a list of records, as pandas and spreadsheet APIs write them."""

from collections.abc import Callable
from typing import Any

from elecbert.data.platforms import Record


def rows_of_table(record: Record) -> list[Record] | None:
    """A table given a column at a time, as lists or by row number, or as `columns` and `data`."""
    names, rows = record.get("columns"), record.get("data")
    if _is_row(names) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, record["columns"]), row, strict=False)) for row in rows]
    columns = record.values()
    numbered = all(isinstance(v, dict) and all(str(key).isdigit() for key in v) for v in columns)
    listed = all(isinstance(v, list) and not any(isinstance(item, dict) for item in v) for v in columns)
    if not (numbered or listed) or len(set(map(len, columns))) != 1:
        return None
    if len(record) == 1 and any(isinstance(item, dict | list) for item in _values(*columns)):
        return None  # a wrapper around rows
    return [dict(zip(record, row, strict=True)) for row in zip(*map(_values, columns), strict=True)]


def _values(column: Any) -> Any:
    return column.values() if isinstance(column, dict) else column


def rows_of_lists(items: list[Any], is_text_key: Callable[[str], bool]) -> list[Record] | None:
    """Rows given as lists of values. Without a header, the columns are numbered from 1."""
    if not (items and all(map(_is_row, items)) and len(items[0]) > 1):
        return None
    if len(items) > 1 and all(isinstance(name, str) for name in items[0]) and any(map(is_text_key, items[0])):
        return [dict(zip(items[0], row, strict=False)) for row in items[1:]]
    if len(set(map(len, items))) > 1 or all(" " in str(value) for row in items[:20] for value in row):
        return None  # batches of texts
    return [{str(number): value for number, value in enumerate(row, 1)} for row in items]


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
