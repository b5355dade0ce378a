"""Finding the records in a decoded value, under whatever wraps them."""

import json
from collections.abc import Iterator, Mapping
from copy import copy
from functools import lru_cache
from typing import Any, Literal, cast

from elecbert.data.filters import parse_where
from elecbert.data.formats.json_text import decode, is_encoded
from elecbert.data.formats.layouts import rows_of_lists, rows_of_table
from elecbert.data.options import Request
from elecbert.data.parsing.strings import name_key
from elecbert.data.platforms import Record, label_studio, platform_posts, shape_of
from elecbert.data.platforms.paths import value_at

# Whether a value is all that its file holds, one of several at the top, or inside another.
Position = Literal["alone", "line", "item"]
# {a column that the user named: its path from the value at hand}
_Wanted = dict[str, str]

_WRAPPERS = {
    *"data items results records rows hits edges node source value payload body ordereditems".split(),
    *"tweet tweets statuses post posts comment comments message messages videos".split(),
}
# Beside one of these, `message` is the server's and no post.
_STATUS = {"status", "statuscode", "code", "success", "ok", "error"}
_NESTED = {dict, list}


@lru_cache(maxsize=4096)
def _key(name: Any) -> str:
    return name_key(str(name))


class Unwrapper:
    def __init__(self, request: Request) -> None:
        self._request = request
        options = cast(Mapping[str, Any], request.options)
        names = [name for option, name in options.items() if option.endswith("_column") and name]
        names += [condition.column for condition in parse_where(options.get("where")).conditions]
        self._wanted = {name: name for name in names}
        self._text_column = options.get("text_column", "")

    def records(self, value: Any, place: str, position: Position = "line") -> Iterator[Record]:
        """The rows in a post, a list of posts, a platform's page, or a wrapper around any of them."""
        return self._records(value, place, position, self._wanted)

    def _records(self, value: Any, place: str, position: Position, wanted: _Wanted) -> Iterator[Record]:
        if isinstance(value, dict):
            if (posts := platform_posts(value, self._request.skip, wanted)) is not None:
                yield from posts
            elif not _is_flat(value) and (parts := self._parts(value, position, wanted)):
                for path, part in parts:
                    yield from self._records_in_part(value, path, part, place, wanted)
            elif value:
                yield value if wanted is self._wanted else _with_wanted(value, wanted)
        elif isinstance(value, list):
            yield from self._items(value, place, position, wanted)
        elif is_encoded(value):
            try:
                decoded = decode(value, place)
            except ValueError as error:
                self._request.reject(place, f"it is not JSON ({getattr(error, 'msg', error)})", value)
            else:
                yield from self._records(decoded, place, position, wanted)
        elif isinstance(value, str):
            yield {"text": value}
        else:
            self._request.reject(place, "it is not an object", json.dumps(value, default=str))

    def _items(self, items: list[Any], place: str, position: Position, wanted: _Wanted) -> Iterator[Record]:
        if label_studio.are_minimal(items):
            items = label_studio.as_tasks(items)
        elif rows := rows_of_lists([items] if position == "line" else items, self._is_text_key):
            items = rows
        are_texts = not all(map(is_encoded, items))  # one post that quotes JSON is still a post
        for number, item in enumerate(items, 1):
            if isinstance(item, dict) and item and not wanted and _is_flat(item) and not shape_of(item):
                yield item  # the usual case, kept quick
            elif item is None or isinstance(item, int | float) or (are_texts and isinstance(item, str)):
                yield {"text": item}
            else:
                yield from self._records(item, f"{place}, item {number}", "item", wanted)

    def _records_in_part(self, outer: Record, path: str, part: Any, place: str, wanted: _Wanted) -> Iterator[Record]:
        """What is beside a single post is that post's. So is a column that the user named beside a list."""
        inside = {name: whole.removeprefix(f"{path}.") for name, whole in wanted.items()}
        records = list(self._records(part, place, "item", inside or wanted))
        named = {name: value_at(outer, whole) for name, whole in wanted.items() if path and inside[name] == whole}
        beside = {name: value for name, value in named.items() if value is not None and type(value) not in _NESTED}
        if len(records) == 1 and isinstance(outer.get(path), dict):
            beside |= {key: value for key, value in outer.items() if key != path}
        for record in records:
            if added := {name: value for name, value in beside.items() if name not in record}:
                record = copy(record)
                record.update(added)
            yield record

    def _parts(self, record: Record, position: Position, wanted: _Wanted) -> list[tuple[str, Any]]:
        """The paths and values that hold the posts in `record`. Empty if it is a post itself."""
        if "source_platform" in record and "item_id" in record and isinstance(record.get("data"), dict):
            return [("data", record["data"])]  # Zeeschuimer's envelope
        if self._has_text(record) or {"post_id", "text"} <= record.keys():
            return []
        if position != "item" and (rows := rows_of_table(record)) is not None:
            return [("", rows)]
        parts = self._lists(record, position, wanted.get(self._text_column, "")) or self._single(record)
        return parts or (self._keyed(record) if position == "alone" else [])

    def _single(self, record: Record) -> list[tuple[str, Any]]:
        """A post alone in an envelope."""
        found = [
            (key, value)
            for key, value in record.items()
            if isinstance(value, dict) and _key(key) in _WRAPPERS and self._is_post(value)
        ]
        return found if len(found) == 1 else []

    def _keyed(self, record: Record, path: str = "") -> list[tuple[str, Any]]:
        """Posts in an object that has their ids or row numbers as keys."""
        inner = {key: value for key, value in record.items() if isinstance(value, dict) and value}
        if len(inner) == len(record) > 1 and all(map(self._is_post, inner.values())):
            return [(path, list(inner.values()))]
        found = (self._keyed(value, f"{path}.{key}".lstrip(".")) for key, value in inner.items())
        return [] if self._is_post(record) else next(filter(None, found), [])

    def _lists(self, record: Record, position: Position, text_path: str) -> list[tuple[str, Any]]:
        """The lists of posts nearest to the top. A post's own lists, of tags or links, are not among them."""
        level: list[tuple[str, Any]] = [(str(key), value) for key, value in record.items()]
        # Among many records, one with an id is somebody's post unless a list in it says otherwise by its name.
        is_wrapper = position == "alone" or (position == "line" and "id" not in map(_key, record))
        while level:
            lists = [(path, value) for path, value in level if isinstance(value, list)]
            if chosen := [(path, items) for path, items in lists if text_path.startswith(f"{path}.")]:
                return chosen if _key(chosen[0][0]) in _WRAPPERS or is_wrapper else []
            if any(self._is_text_in_pieces(path, items) for path, items in lists):
                return []
            named = [(path, items) for path, items in lists if _key(path.rpartition(".")[2]) in _WRAPPERS]
            if found := [(path, items) for path, items in named if self._are_posts(items)]:
                return found
            objects = [(path, value) for path, value in level if isinstance(value, dict)]
            exports = [(path, value) for path, value in objects if shape_of(value)]
            if exports and (position == "alone" or len(record) == 1):
                return exports
            if position != "alone" and any(self._is_post(value) for _, value in objects):
                return []
            if position == "alone" and (found := [pair for pair in lists if self._are_posts(pair[1])]):
                return found
            if is_wrapper and (found := _likeliest(named, record) or _likeliest(lists, record)):
                return found
            if named and not any(items for _, items in named) and not _words(record):
                return named  # an empty page
            level = [(f"{path}.{key}", inner) for path, value in objects for key, inner in value.items()]
        return []

    def _is_text_key(self, key: Any) -> bool:
        return _key(key) in self._request.essential

    def _has_text(self, record: Record) -> bool:
        keys = [key for key, value in record.items() if isinstance(value, str) and self._is_text_key(key)]
        is_status = [*map(_key, keys)] == ["message"] and not _STATUS.isdisjoint(map(_key, record))
        return bool(keys) and not (is_status and "id" not in record)

    def _is_post(self, value: Any) -> bool:
        return isinstance(value, dict) and (self._has_text(value) or shape_of(value) is not None)

    def _are_posts(self, items: list[Any]) -> bool:
        return any(
            is_encoded(item) or self._is_post(item) or (isinstance(item, dict) and self._single(item))
            for item in items[:20]
        )

    def _is_text_in_pieces(self, path: str, items: list[Any]) -> bool:
        key = path.rpartition(".")[2]
        return bool(items) and (key == "runs" or (self._is_text_key(key) and _key(key) not in _WRAPPERS))


def _is_flat(record: Record) -> bool:
    return _NESTED.isdisjoint(map(type, record.values()))


def _likeliest(lists: list[tuple[str, Any]], record: Record) -> list[tuple[str, Any]]:
    """The list that holds most of the record's words, if one does."""
    for path, items in lists:
        is_named = _key(path.rpartition(".")[2]) in _WRAPPERS
        if items and (is_named or isinstance(items[0], dict | list)):
            inside, in_all = _words(items), _words(record)
            if 2 * inside > in_all or (not in_all and (is_named or len(lists) == 1)):
                return [(path, items)]
    return []


def _words(value: Any) -> int:
    """Words beyond the first of each string, so that ids, links and codes count for nothing."""
    if isinstance(value, dict | list):
        return sum(map(_words, value.values() if isinstance(value, dict) else value))
    return value.count(" ") if isinstance(value, str) else 0


def _with_wanted(record: Record, wanted: _Wanted) -> Record:
    values = {name: value_at(record, path) for name, path in wanted.items() if name != path}
    return record | {name: value for name, value in values.items() if value is not None}
