"""JSON, JSON Lines and Python records as tables."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import Any

import pyarrow as pa

from elecbert.data.formats.delimited import Opener, lines_of
from elecbert.data.options import BATCH_ROWS, MAX_JSON_DEPTH, Request
from elecbert.data.parsing.strings import name_key
from elecbert.data.platforms import Record, platform_posts
from elecbert.data.tables import HOLDS_JSON, table_of
from elecbert.errors import ElecbertError

_WRAPPERS = {"data", "items", "results", "tweet", "tweets", "post", "posts", "comments", "messages"}
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is how pandas writes "missing"


def read_json(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    """A value on each line, or values that span lines, whatever the extension says."""
    first, *others = [line.strip() for line in islice(filter(str.strip, lines_of(open_text)), 3)] or [""]
    is_left_open = first.startswith(("[", "{")) and not _is_closed(first)
    if is_left_open and not (len(others) == 2 and all(map(_is_closed, others))):
        values = _documents("".join(lines_of(open_text)))
    else:
        values = values_in_lines(lines_of(open_text), request)
    return tables_from_records(record for place, value in values for record in records_in(value, place, request))


def _is_closed(line: str) -> bool:
    return line[0] + line[-1] in ("{}", "[]")


def values_in_lines(lines: Iterable[str], request: Request) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line := line.strip():
            _check_depth(line, f"line {number}")
            try:
                yield f"line {number}", _DECODER.decode(line.removesuffix(","))
            except ValueError as error:
                request.reject(f"line {number}", f"it is not JSON ({getattr(error, 'msg', error)})", line)


def _documents(text: str) -> Iterator[tuple[str, Any]]:
    _check_depth(text, "it")
    position = 0
    while start := re.compile(r"\S").search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except ValueError as error:
            raise ElecbertError(f"it is not valid JSON: {error}.") from None
        yield "the document", value


def _check_depth(text: str, place: str) -> None:
    if len(text) > MAX_JSON_DEPTH and text.count("[") + text.count("{") > MAX_JSON_DEPTH:
        brackets = re.findall(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([][{}])', text)
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets if bracket)
        if any(depth > MAX_JSON_DEPTH for depth in depths):
            raise ElecbertError(f"{place} is nested deeper than the limit of {MAX_JSON_DEPTH} levels.")


def records_in(value: Any, place: str, request: Request, *, is_item: bool = False) -> Iterator[Record]:
    """The rows in a decoded value: a post, a list of posts, a platform's page, or a wrapper around them."""
    if isinstance(value, dict):
        if {dict, list}.isdisjoint(map(type, value.values())):
            if value:
                yield value
        elif (posts := platform_posts(value)) is not None:
            yield from posts
        elif (inner := _wrapped(value, request, is_item=is_item)) is not None:
            yield from records_in(inner, place, request, is_item=True)
        else:
            yield value
    elif isinstance(value, str):
        yield {"text": value}
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            is_post = item is None or isinstance(item, int | float)
            yield from (
                [{"text": item}] if is_post else records_in(item, f"{place}, item {number}", request, is_item=True)
            )
    else:
        request.reject(place, "it is not an object", json.dumps(value, default=str))


def _wrapped(record: Record, request: Request, *, is_item: bool) -> Any:
    """The post or posts inside `record`, or None if it is a post itself."""

    def has_text(value: Any) -> bool:
        fields = value.items() if isinstance(value, dict) else ()
        return any(name_key(str(key)) in request.essential and isinstance(inner, str) for key, inner in fields)

    keys = {name_key(str(key)): value for key, value in record.items()}
    if has_text(record):
        return None
    if not is_item and (columns := _whole_columns(record)):
        return [dict(zip(record, row, strict=True)) for row in zip(*columns, strict=True)]
    inner = {key: value for key, value in keys.items() if isinstance(value, dict | list) and value}
    if any(key in request.essential and key not in _WRAPPERS and isinstance(v, list) for key, v in inner.items()):
        return None  # a text that comes in pieces
    named = [value for key, value in inner.items() if key in _WRAPPERS and (isinstance(value, list) or has_text(value))]
    lists = [value for value in inner.values() if isinstance(value, list) and isinstance(value[0], dict)]
    found = [value for value in named if isinstance(value, dict)] if is_item else named or lists * ("id" not in keys)
    return found[0] if len(found) == 1 else None


def _whole_columns(record: Record) -> list[Any] | None:
    """A table given a column at a time: as lists, or by row number as pandas writes it."""
    numbered = all(isinstance(v, dict) and all(str(key).isdigit() for key in v) for v in record.values())
    listed = all(isinstance(v, list) and not any(isinstance(cell, dict) for cell in v) for v in record.values())
    if (numbered or listed) and len(set(map(len, record.values()))) == 1:
        return [column.values() if numbered else column for column in record.values()]
    return None


def tables_from_records(records: Iterable[Mapping[str, Any]]) -> Iterator[pa.Table]:
    names: dict[str, None] = {}  # grows, so that a batch has every column seen so far
    records = iter(records)
    while batch := list(islice(records, BATCH_ROWS)):
        names.update(dict.fromkeys(chain.from_iterable(batch)))
        yield table_of([column_of(str(name), [record.get(name) for record in batch]) for name in names])


def column_of(name: str, values: Sequence[Any]) -> tuple[pa.Field, pa.Array]:
    """Values of one type keep it; a mixture becomes text, and nested values become JSON."""
    types = set(map(type, values)) - {type(None)}
    metadata = HOLDS_JSON if types & {dict, list} else None
    if metadata:
        values = [None if value is None else json.dumps(value, ensure_ascii=False, default=str) for value in values]
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        # A post cut off in the middle of an emoji holds half a surrogate pair, which UTF-8 cannot.
        texts = [None if value is None or value != value else str(value).encode(errors="replace") for value in values]
        array = pa.array(texts, pa.string())
    return pa.field(name, array.type, metadata=metadata), array
