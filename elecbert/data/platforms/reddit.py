"""Reddit: submissions and comments, as Pushshift and Arctic Shift dump them and as the API lists them."""

from collections.abc import Iterator
from typing import Any

from elecbert.data.platforms.paths import Record, objects_at
from elecbert.data.platforms.shape import Computed, Fields, Shape, paragraphs

_GONE = {"[deleted]", "[removed]", "[deleted by user]", "[ removed by reddit ]", "[ removed by moderator ]"}


def _is_gone(text: Any) -> bool:
    return isinstance(text, str) and text.startswith("[") and text.strip().lower() in _GONE


def _joined(*texts: Any) -> str:
    return paragraphs(*(text for text in texts if not _is_gone(text)))


def _why_no_post(post: Record) -> str | None:
    if "children" in post and "created_utc" not in post:
        return "links to comments that were not fetched"
    is_gone = _is_gone(post.get("body") or post.get("title")) and not _joined(post.get("selftext"))
    return "deleted or removed" if is_gone else None


def _things(thing: Record) -> Iterator[Record]:
    """Every submission and comment under a listing, in reading order."""
    for data in objects_at(thing, "data"):
        if thing.get("kind") != "Listing":
            yield data
        for child in objects_at(data, "children", "replies"):
            yield from _things(child)


_FIELDS: Fields = {
    "id": ("id",),
    "text": ("body", Computed(("title", "selftext"), _joined)),
    "author": (Computed(("author",), lambda name: None if _is_gone(name) else name),),
    "created_at": ("created_utc",),
}
_REDUNDANT = ("body_html", "selftext_html", "created")

SHAPES = (
    Shape(
        "Reddit",
        signs=(
            ("created_utc", "selftext"),
            ("created_utc", "title", "is_self"),
            # Beside a title, `body` may be a script's name for a submission's text.
            ("created_utc", "body", "!title"),
            ("created_utc", "body", "parent_id"),
        ),
        fields=_FIELDS,
        why_no_post=_why_no_post,
        redundant=_REDUNDANT,
    ),
    Shape(
        "Reddit",
        signs=tuple((f"kind={kind}", "data") for kind in ("Listing", "t1", "t3", "more")),
        fields=_FIELDS,
        posts=_things,
        why_no_post=_why_no_post,
        redundant=(*_REDUNDANT, "replies"),
    ),
)
