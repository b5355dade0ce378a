"""How one kind of export is described, and how a post is read by that description."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from elecbert.data.platforms.paths import Record, objects_at, steps_of, value_at


class Post(dict[str, Any]):
    """A flat record that remembers its platform, and the (standard name, path) pairs that filled it."""

    __slots__ = ("paths", "platform")
    platform: str
    paths: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Computed:
    """A field made from the values at `paths`, where any of them has one."""

    paths: tuple[str, ...]
    compute: Callable[..., Any]

    def __call__(self, post: Record) -> Any:
        values = [value_at(post, path) for path in self.paths]
        return None if values.count(None) == len(values) else self.compute(*values)


type Fields = dict[str, tuple[str | Computed, ...]]


def paragraphs(*texts: Any) -> str:
    return "\n\n".join(dict.fromkeys(text for text in texts if isinstance(text, str) and text.strip()))


def at(*paths: str) -> Callable[[Record], list[Record]]:
    return lambda record: objects_at(record, *paths)


def with_replies(path: str) -> Callable[[Record], Iterator[Record]]:
    def thread(post: Record) -> Iterator[Record]:
        replies = objects_at(post, path)
        yield post | {steps_of(path)[0][0]: None} if replies else post
        for reply in replies:
            yield from thread(reply)

    return thread


@dataclass(frozen=True, eq=False)
class Shape:
    platform: str
    # A record has this shape if it has all the paths of any one of these.
    # A top-level key counts even if it is null. `!key` asks for its absence, `key=value` for that value, and `key[]`
    # for a list of strings.
    signs: tuple[tuple[str, ...], ...]
    # Of several paths, the first that leads to a value wins.
    fields: Fields
    # The posts in a record, if it is not one itself.
    posts: Callable[[Record], Iterable[Record]] | None = None
    # The reason to leave out something that is no post.
    why_no_post: Callable[[Record], str | None] = lambda _post: None
    # Keys that only repeat a field.
    redundant: tuple[str, ...] = ()
    # Labelling tools hand back whatever they were given, which may be elecbert's own output.
    is_labeling_tool: bool = False

    def tests_for(self, keys: frozenset[str]) -> Iterator[list[Callable[[Record], bool]]]:
        """For each sign that a record with these top-level keys may show, what is left to test."""
        for sign in self.signs:
            if all((top_key(part) in keys) != part.startswith("!") for part in sign):
                yield [_test_of(part) for part in sign if not part.lstrip("!").isidentifier()]

    @cached_property
    def _sources(self) -> list[tuple[str, list[tuple[str | Computed, tuple[str, str]]]]]:
        """Last comes the standard name itself, under which somebody may have added what the export lacks."""
        found = []
        for name, sources in self.fields.items():
            is_read = any(name in _paths_of(source) for source in sources)
            every = sources if is_read else (*sources, name)
            found.append((name, [(source, (name, " + ".join(_paths_of(source)))) for source in every]))
        return found

    @cached_property
    def _used_keys(self) -> set[str]:
        paths = (path for sources in self.fields.values() for source in sources for path in _paths_of(source))
        return {steps_of(path)[0][0] for path in paths} | {*self.fields, *self.redundant}

    def flatten(self, raw: Record) -> Post:
        """The fields under their standard names, and then the keys that none of them came from."""
        post, paths = Post(dict.fromkeys(self.fields)), []
        for name, sources in self._sources:
            for source, origin in sources:
                value = value_at(raw, source) if isinstance(source, str) else source(raw)
                if value is not None and value == value and not isinstance(value, dict):  # pandas' NaN is missing
                    post[name] = value
                    if value != "":
                        paths.append(origin)
                        break
        others = dict(raw)
        for key in self._used_keys:
            others.pop(key, None)
        post.update(others)
        post.platform, post.paths = self.platform, tuple(paths)
        return post


def _paths_of(source: str | Computed) -> tuple[str, ...]:
    return (source,) if isinstance(source, str) else source.paths


@cache
def top_key(part: str) -> str:
    return re.split(r"[.=[]", part.lstrip("!"))[0]


def _test_of(part: str) -> Callable[[Record], bool]:
    key, _, wanted = part.removesuffix("[]").partition("=")
    if part.endswith("[]"):
        return lambda record: isinstance(record[key], list) and all(isinstance(item, str) for item in record[key])
    if wanted:
        return lambda record: record[key] == wanted
    return lambda record: value_at(record, part) is not None
