"""Values inside other values, reached by a path such as `commit.record.text`."""

import ast
import json
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from elecbert.data.parsing.markup import rich_text_to_text
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import HOLDS_JSON, as_text

type Path = tuple[str, ...]  # a column, and then keys

_DEEPEST = 6
_LONGEST_LITERAL = 100_000


def decoded(table: pa.Table, name: str) -> list[Any]:
    """A column's values. A cell may hold an object as JSON, or as Python prints it, which is what pandas saves."""
    column = table[name]
    if pa.types.is_nested(column.type):
        return column.to_pylist()
    if table.field(name).metadata == HOLDS_JSON:
        return [cell and _from_text(json.loads(cell)) for cell in column.to_pylist()]
    return list(map(_from_text, as_text(column).to_pylist()))


def _from_text(cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.startswith(("{", "[", "b'", 'b"'))):
        return cell
    try:
        return json.loads(cell, strict=False)
    except ValueError, RecursionError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell[:_LONGEST_LITERAL])
    except ValueError, TypeError, SyntaxError, RecursionError, MemoryError:
        return cell
    return value.decode(errors="replace") if isinstance(value, bytes) else value if isinstance(value, dict) else cell


def leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and len(path) <= _DEEPEST:
        for key, inner in value.items():
            yield from leaves(inner, (*path, str(key)))
    elif value is not None:
        yield path, value


def follow(value: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        elif isinstance(value, dict):
            alike = (inner for own, inner in value.items() if name_key(str(own)) == name_key(key))
            value = value[key] if key in value else next(alike, None)
        else:
            return None
    return value


def is_rich_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(p, str) or (isinstance(p, dict) and "text" in p) for p in value)


def as_cell(value: Any) -> str | None:
    """A value as text. An object has none of its own: its source must never pass for a post."""
    if isinstance(value, list | dict):
        return rich_text_to_text(value) or None
    return None if value is None else str(value)


def cells_at(table: pa.Table, path: Path) -> pa.ChunkedArray:
    cells = (as_cell(follow(value, path[1:])) for value in decoded(table, path[0]))
    # A post cut off in the middle of an emoji holds half a surrogate pair, which UTF-8 cannot.
    return pa.chunked_array([[cell and cell.encode(errors="replace") for cell in cells]], pa.string())
