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
    texts = [post["body"]] if "body" in post else [post.get("title"), post.get("selftext")]
    return "deleted or removed" if any(map(_is_gone, texts)) and not _joined(*texts) else None


def _things(thing: Record) -> Iterator[Record]:
    """Every submission and comment under a listing, in reading order."""
    for data in objects_at(thing, "data"):
        if thing.get("kind") != "Listing":
            yield data
        for child in objects_at(data, "children", "replies"):
            yield from _things(child)


def _fields(*text: str | Computed) -> Fields:
    return {
        "id": ("id",),
        "text": text,
        "author": (Computed(("author",), lambda name: None if _is_gone(name) else name),),
        "created_at": ("created_utc",),
    }


_SUBMISSION = Computed(("title", "selftext"), _joined)
_REDUNDANT = ("body_html", "selftext_html", "created")

SHAPES = (
    Shape(
        "Reddit",
        signs=(("created_utc", "title", "selftext"), ("created_utc", "title", "is_self")),
        fields=_fields(_SUBMISSION),
        why_no_post=_why_no_post,
        redundant=_REDUNDANT,
    ),
    Shape("Reddit", (("created_utc", "body"),), _fields("body"), why_no_post=_why_no_post, redundant=_REDUNDANT),
    Shape(
        "Reddit",
        signs=tuple((f"kind={kind}", "data") for kind in ("Listing", "t1", "t3", "more")),
        fields=_fields("body", _SUBMISSION),
        posts=_things,
        why_no_post=_why_no_post,
        redundant=(*_REDUNDANT, "replies"),
    ),
)
