"""JSON, JSON Lines and Python records as tables."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import Any

import pyarrow as pa

from elecbert.errors import ElecbertError
from elecbert.posts.delimited import Opener, lines_of
from elecbert.posts.options import BATCH_ROWS, MAX_JSON_DEPTH, Request
from elecbert.posts.platforms import Record, platform_posts
from elecbert.spellings import name_key

# Marks a column whose strings are JSON, so that nested values can be written back as they came.
HOLDS_JSON = {b"content": b"json"}

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is how pandas writes "missing"


def read_json(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    """A value on each line, or values that span lines, whatever the extension says."""
    first, *others = [line.strip() for line in islice(filter(str.strip, lines_of(open_text)), 3)] or [""]
    is_left_open = first.startswith(("[", "{")) and not _is_closed(first)
    if is_left_open and not (len(others) == 2 and all(map(_is_closed, others))):
        values = _documents("".join(lines_of(open_text)))
    else:
        values = _lines(lines_of(open_text), request)
    return tables_from_records(record for place, value in values for record in records_in(value, place, request))


def _is_closed(line: str) -> bool:
    return line[0] + line[-1] in ("{}", "[]")


def _lines(lines: Iterable[str], request: Request) -> Iterator[tuple[str, Any]]:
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


def records_in(value: Any, place: str, request: Request) -> Iterator[Record]:
    """The rows in a decoded value: a post, a list of posts, a platform's page, or a wrapper around a list."""
    if isinstance(value, dict):
        if {dict, list}.isdisjoint(map(type, value.values())):
            if value:
                yield value
        elif (posts := platform_posts(value)) is not None:
            yield from posts
        else:
            yield from _unwrapped(value, place, request)
    elif isinstance(value, str):
        yield {"text": value}
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            is_post = item is None or isinstance(item, int | float)
            yield from [{"text": item}] if is_post else records_in(item, f"{place}, item {number}", request)
    else:
        request.reject(place, "it is not an object", json.dumps(value, default=str))


def _unwrapped(record: Record, place: str, request: Request) -> Iterator[Record]:
    essential = [value for key, value in record.items() if name_key(str(key)) in request.essential]
    nested = [value for value in record.values() if isinstance(value, dict | list)]
    lists = [value for value in nested if isinstance(value, list) and value and isinstance(value[0], dict)]
    if any(not isinstance(value, dict | list) for value in essential):
        yield record
    elif len(lists) == 1:
        yield from records_in(lists[0], place, request)
    elif essential and len(nested) == len(record) and len({len(value) for value in nested}) == 1:
        # Whole columns, as pandas writes by default.
        cells = (value.values() if isinstance(value, dict) else value for value in nested)
        yield from (dict(zip(record, row, strict=True)) for row in zip(*cells, strict=True))
    else:
        yield record


def tables_from_records(records: Iterable[Mapping[str, Any]]) -> Iterator[pa.Table]:
    names: dict[str, None] = {}  # grows, so that a batch has every column seen so far
    records = iter(records)
    while batch := list(islice(records, BATCH_ROWS)):
        names.update(dict.fromkeys(chain.from_iterable(batch)))
        columns = [column_of(str(name), [record.get(name) for record in batch]) for name in names]
        yield pa.table([array for _, array in columns], schema=pa.schema(field for field, _ in columns))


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
