"""JSON, JSON Lines and Python records as tables."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain, islice
from typing import Any

import pyarrow as pa

from elecbert.data.formats.delimited import Opener
from elecbert.data.formats.json_text import values_in
from elecbert.data.formats.wrappers import Position, Unwrapper
from elecbert.data.options import BATCH_ROWS, Request
from elecbert.data.platforms import Post
from elecbert.data.tables import HOLDS_JSON, table_of

_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def read_json(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    values = values_in(open_text, request)
    opening = list(islice(values, 2))
    position: Position = "alone" if len(opening) == 1 else "line"
    records_in = Unwrapper(request).records
    found = (records_in(value, place, position) for place, value in chain(opening, values))
    return tables_from_records(chain.from_iterable(found))


def tables_from_records(records: Iterable[Mapping[str, Any]]) -> Iterator[pa.Table]:
    names: dict[str, None] = {}  # grows, so that a batch has every column seen so far
    for batch in batched(records, BATCH_ROWS, strict=False):
        names.update(dict.fromkeys(chain.from_iterable(batch)))
        table = table_of([column_of(str(name), [record.get(name) for record in batch]) for name in names])
        yield table.replace_schema_metadata(_origin(batch))


def _origin(batch: Sequence[Mapping[str, Any]]) -> dict[bytes, str] | None:
    """The platform of most of these posts, and for each standard name the path that mostly gave it."""
    if Post not in set(map(type, batch)):
        return None
    origins = Counter((post.platform, post.paths) for post in batch if isinstance(post, Post))
    platforms, pairs = Counter[str](), Counter[tuple[str, str]]()
    for (platform, paths), count in origins.items():
        platforms[platform] += count
        pairs.update(dict.fromkeys(paths, count))
    commonest = dict(pair for pair, _ in reversed(pairs.most_common()))
    return {b"platform": platforms.most_common(1)[0][0], b"paths": json.dumps(commonest)}


def column_of(name: str, values: Sequence[Any]) -> tuple[pa.Field, pa.Array]:
    """Values of one type keep it; a mixture becomes text, and nested values become JSON."""
    types = set(map(type, values)) - {type(None)}
    metadata = HOLDS_JSON if types & {dict, list} else None
    if metadata:
        values = [None if value is None else _encode(value) for value in values]
    try:
        array = pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, UnicodeEncodeError:
        # A post cut off in the middle of an emoji holds half a surrogate pair, which UTF-8 cannot.
        texts = [None if value is None or value != value else str(value).encode(errors="replace") for value in values]
        array = pa.array(texts, pa.string())
    return pa.field(name, array.type, metadata=metadata), array
