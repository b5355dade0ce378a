"""Bluesky: posts, feeds and threads from the API, and Jetstream's events."""

from collections.abc import Iterator

from elecbert.data.platforms.paths import Record, objects_at, value_at
from elecbert.data.platforms.shape import Computed, Fields, Shape

_POST = "app.bsky.feed.post"
_OTHER_COLLECTIONS = {"app.bsky.feed.like": "likes", "app.bsky.feed.repost": "reposts that come without their text"}

# A repost belongs to whoever reposted it, and to that moment. The Python SDK writes its keys in snake case.
_FIELDS: Fields = {
    "id": ("reason.uri", "uri"),
    "text": ("record.text",),
    "author": ("reason.by.handle", "reason.by.did", "author.handle", "author.did"),
    "author_name": ("reason.by.displayName", "author.displayName"),
    "created_at": ("reason.indexedAt", "reason.indexed_at", "record.createdAt", "record.created_at"),
    "lang": ("record.langs",),
    "retweet_of": ("reason.subject",),
}


def _posts(view: Record) -> Iterator[Record]:
    yield from objects_at(view, "posts")
    for post in objects_at(view, "post"):
        if isinstance(view.get("reason"), dict) and view["reason"].get("by"):
            reposter = value_at(view, "reason.by.did") or value_at(view, "reason.by.handle")
            repost = {"uri": f"{post.get('uri')}#{reposter}", "subject": post.get("uri")}
            post = post | {"reason": repost | {key: value for key, value in view["reason"].items() if value}}
        yield post
    for inner in objects_at(view, "feed", "thread", "replies"):
        yield from _posts(inner)


def _why_no_post(event: Record) -> str | None:
    if not isinstance(commit := event.get("commit"), dict):
        return "account events"
    if commit.get("operation") == "delete":
        return "deletions"
    collection = str(commit.get("collection") or value_at(commit, "record.$type") or _POST)
    return None if collection == _POST else _OTHER_COLLECTIONS.get(collection, "follows and other records")


SHAPES = (
    Shape("Bluesky", (("uri", "record.createdAt"), ("uri", "record.created_at")), _FIELDS),
    Shape(
        "Bluesky",
        signs=(
            *((f"{post}.record.{time}",) for post in ("posts", "post") for time in ("createdAt", "created_at")),
            ("feed.post.uri",),
            ("thread.post.uri",),
        ),
        fields=_FIELDS,
        posts=_posts,
    ),
    Shape(
        "Bluesky Jetstream",
        signs=(("did", "commit"), ("did", "kind=identity"), ("did", "kind=account")),
        fields={
            "id": (Computed(("did", "commit.rkey"), lambda did, key: key and f"at://{did}/{_POST}/{key}"),),
            "text": ("commit.record.text",),
            "author": ("did",),
            "created_at": ("commit.record.createdAt",),
            "lang": ("commit.record.langs",),
        },
        why_no_post=_why_no_post,
    ),
)
