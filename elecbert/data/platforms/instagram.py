"""Instagram: Apify's scrapers, and the site's own replies as Zeeschuimer and Instaloader save them."""

from typing import Any

from elecbert.data.platforms.paths import Record
from elecbert.data.platforms.shape import Computed, Shape, with_replies

_ID_EPOCH = 1_314_220_021


def _time_in_id(key: Any) -> int | None:
    """A post captured from a grid has no date, but its id begins with the milliseconds since Instagram's epoch."""
    return _ID_EPOCH + (int(key) >> 23) // 1000 if str(key).isdecimal() and 15 <= len(str(key)) <= 20 else None


def _why_no_post(post: Record) -> str | None:
    return "advertisements" if post.get("product_type") == "ad" else None


SHAPES = (
    Shape(
        "Apify, Instagram",
        signs=(("ownerUsername", "shortCode"), ("ownerUsername", "caption"), ("ownerUsername", "text")),
        fields={
            "id": ("id", "shortCode"),
            "text": ("text", "caption"),
            "author": ("ownerUsername",),
            "created_at": ("timestamp",),
        },
        posts=with_replies("replies"),
    ),
    Shape(
        "Instagram",
        signs=(("code", "taken_at"), ("code", "pk"), ("pk", "caption.text"), ("shortcode", "edge_media_to_caption")),
        fields={
            "id": ("code", "shortcode", "pk"),
            "text": ("caption.text", "edge_media_to_caption.edges.node.text", "caption_text", "caption"),
            "author": ("user.username", "owner.username", "user.pk", "owner.id"),
            "author_name": ("user.full_name", "owner.full_name"),
            "created_at": ("taken_at", "taken_at_timestamp", Computed(("pk",), _time_in_id)),
            "location": ("location.name",),
        },
        why_no_post=_why_no_post,
    ),
    Shape(
        "Instagram",
        signs=(("pk", "text", "user.username"),),
        fields={
            "id": ("pk",),
            "text": ("text",),
            "author": ("user.username",),
            "author_name": ("user.full_name",),
            "created_at": ("created_at_utc", "created_at"),
        },
    ),
)
