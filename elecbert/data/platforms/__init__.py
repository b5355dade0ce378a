"""What each platform's export looks like. To add a platform, write a module of `Shape`s and list it here."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

from elecbert.data.platforms import (
    bluesky,
    doccano,
    facebook,
    instagram,
    label_studio,
    mastodon,
    prodigy,
    reddit,
    telegram,
    tiktok,
    x,
    youtube,
)
from elecbert.data.platforms.paths import Record, value_at
from elecbert.data.platforms.shape import Post, Shape, top_key

__all__ = ["Post", "Record", "Shape", "platform_posts", "register_platform", "shape_of"]

# The first that fits a record wins.
SHAPES = [
    *label_studio.SHAPES,
    *prodigy.SHAPES,
    *x.SHAPES,
    *youtube.SHAPES,
    *bluesky.SHAPES,
    *reddit.SHAPES,
    *telegram.SHAPES,
    *mastodon.SHAPES,
    *tiktok.SHAPES,
    *instagram.SHAPES,
    *facebook.SHAPES,
    *doccano.SHAPES,
]
_OWN_KEYS = frozenset({"post_id", "text"})


def register_platform(*shapes: Shape) -> None:
    """They are tried before those that come with elecbert."""
    SHAPES[:0] = shapes
    _sign_keys.cache_clear()
    _possible_signs.cache_clear()


@cache
def _sign_keys() -> frozenset[str]:
    return _OWN_KEYS | {top_key(part) for shape in SHAPES for sign in shape.signs for part in sign}


def platform_posts(
    record: Record, skip: Callable[[str], None] = lambda _reason: None, wanted: Mapping[str, str] | None = None
) -> list[Record] | None:
    """The posts in a platform's record, with the standard column names. None if it is no platform's.

    `skip` is told of each thing in it that is no post. `wanted` maps further columns to their paths.
    """
    if not (shape := shape_of(record)):
        return None
    posts: list[Record] = []
    for raw in shape.posts(record) if shape.posts else [record]:
        if reason := shape.why_no_post(raw):
            skip(reason)
            continue
        posts.append(post := shape.flatten(raw))
        for name, path in (wanted or {}).items():
            if name not in post and (value := _wanted_value(path, raw, record)) is not None:
                post[name] = value
    return posts


def shape_of(record: Record) -> Shape | None:
    for shape, tests in _possible_signs(_sign_keys().intersection(record)):
        for test in tests:
            if not test(record):
                break
        else:
            return shape
    return None


@lru_cache(maxsize=1024)
def _possible_signs(keys: frozenset[str]) -> list[tuple[Shape, list[Callable[[Record], bool]]]]:
    """A file has few sets of top-level keys, and each rules out nearly every shape."""
    is_own_output = keys >= _OWN_KEYS
    return [
        (shape, tests)
        for shape in SHAPES
        if shape.is_labeling_tool or not is_own_output
        for tests in shape.tests_for(keys)
    ]


def _wanted_value(path: str, post: Record, record: Record) -> Any:
    """A path may start at the post, or at the record that holds it."""
    if path in post:
        return post[path]
    if (value := value_at(post, path)) is not None or post is record:
        return value
    keys = path.split(".")
    if len(keys) == 1 or keys[0] in post or keys[0] not in record:
        return None if isinstance(value := record.get(path), dict | list) else value
    values = (value_at(post, ".".join(keys[start:])) for start in range(1, len(keys)))
    return next((value for value in values if value is not None), None)
