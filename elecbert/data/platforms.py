"""What each platform's export looks like, as a table of field paths.

A path is keys joined by dots. It passes through every item of a list, or with `[key=value]` through the
items that match. Of several paths, the first that leads to a value wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Platform:
    # A record is this platform's if it has all the paths of any one of these.
    signs: tuple[tuple[str, ...], ...]
    fields: dict[str, tuple[str, ...]]
    # Where the posts are, if a record holds several.
    posts: tuple[str, ...] = ()
    # Objects that a post gives by id alone: {the id's path: where the record keeps them}. See `_linked`.
    links: dict[str, str] = field(default_factory=dict)

    @cached_property
    def used_keys(self) -> set[str]:
        return {_steps(path)[0][0] for paths in self.fields.values() for path in paths}


def _under(prefixes: tuple[str, ...], *paths: str) -> tuple[str, ...]:
    return tuple(f"{prefix}{path}" for prefix in prefixes for path in paths)


_RETWEETED = "referenced_tweets[type=retweeted]"
_X_V2_FIELDS = {
    "id": ("id",),
    "text": _under((f"{_RETWEETED}.id.", f"{_RETWEETED}.", ""), "note_tweet.text", "text"),
    "author": ("author.username", "author_id.username", "author_id.id", "author_id"),
    "created_at": ("created_at",),
    "lang": ("lang",),
    "location": ("author.location", "author_id.location"),
    "retweet_of": (f"{_RETWEETED}.id.id", f"{_RETWEETED}.id"),
}
_X_WEB = ("data.", "data.tweet.")
_X_WEB_RETWEETED = _under(
    _X_WEB, "legacy.retweeted_status_result.result.", "legacy.retweeted_status_result.result.tweet."
)
_X_WEB_USER = _under(_X_WEB, "core.user_results.result.")
_YOUTUBE_FIELDS = {
    "id": ("id",),
    "text": ("snippet.textOriginal", "snippet.textDisplay"),
    "author": ("snippet.authorChannelId.value", "snippet.authorDisplayName"),
    "created_at": ("snippet.publishedAt",),
    "video": ("snippet.videoId",),
    "reply_to": ("snippet.parentId",),
}
_BLUESKY_FIELDS = {
    "id": ("uri",),
    "text": ("record.text",),
    "author": ("author.handle", "author.did"),
    "created_at": ("record.createdAt",),
    "lang": ("record.langs",),
}

PLATFORMS = {
    "Twitter API v1.1": Platform(
        signs=(("id_str", "user.id_str"), ("id_str", "user.screen_name"), ("id_str", "retweeted_status.id_str")),
        fields={
            "id": ("id_str", "id"),
            "text": _under(("retweeted_status.", ""), "extended_tweet.full_text", "full_text", "text"),
            "author": ("user.screen_name", "user.id_str"),
            "created_at": ("created_at",),
            "lang": ("lang",),
            "location": ("user.location",),
            "retweet_of": ("retweeted_status.id_str",),
        },
    ),
    "X API v2, pages": Platform(
        signs=(("meta.result_count",), ("data.id", "data.text", "includes"), ("data.edit_history_tweet_ids",)),
        posts=("data",),
        links={"author_id": "includes.users", "referenced_tweets.id": "includes.tweets"},
        fields=_X_V2_FIELDS,
    ),
    "X API v2, flattened": Platform(
        signs=(("author_id", "author.id"), ("referenced_tweets.type",), ("note_tweet.text",)), fields=_X_V2_FIELDS
    ),
    "snscrape": Platform(
        signs=(("_type", "user.username", "date"),),
        fields={
            "id": ("id",),
            "text": _under(("retweetedTweet.", ""), "rawContent", "content"),
            "author": ("user.username",),
            "created_at": ("date",),
            "lang": ("lang",),
            "location": ("user.location",),
            "retweet_of": ("retweetedTweet.id",),
        },
    ),
    "Zeeschuimer, X": Platform(
        signs=(("data.legacy.full_text",), ("data.tweet.legacy.full_text",)),
        fields={
            "id": _under(_X_WEB, "rest_id", "legacy.id_str"),
            "text": _under(
                (*_X_WEB_RETWEETED, *_X_WEB), "note_tweet.note_tweet_results.result.text", "legacy.full_text"
            ),
            "author": _under(_X_WEB_USER, "core.screen_name", "legacy.screen_name", "rest_id"),
            "created_at": _under(_X_WEB, "legacy.created_at"),
            "lang": _under(_X_WEB, "legacy.lang"),
            "location": _under(_X_WEB_USER, "location.location", "legacy.location"),
            "retweet_of": _under(_X_WEB_RETWEETED, "rest_id"),
        },
    ),
    "YouTube, pages of comments": Platform(
        signs=(("items.snippet.textDisplay",), ("items.snippet.textOriginal",)),
        posts=("items",),
        fields=_YOUTUBE_FIELDS,
    ),
    "YouTube, pages of threads": Platform(
        signs=(("items.snippet.topLevelComment",), ("kind", "pageInfo.totalResults")),
        posts=("items.snippet.topLevelComment", "items.replies.comments"),
        fields=_YOUTUBE_FIELDS,
    ),
    "YouTube, threads": Platform(
        signs=(("snippet.topLevelComment",),),
        posts=("snippet.topLevelComment", "replies.comments"),
        fields=_YOUTUBE_FIELDS,
    ),
    "YouTube, comments": Platform(signs=(("snippet.textDisplay",), ("snippet.textOriginal",)), fields=_YOUTUBE_FIELDS),
    "Bluesky, posts": Platform(signs=(("uri", "record.createdAt"),), fields=_BLUESKY_FIELDS),
    "Bluesky, pages": Platform(
        signs=(("posts.record.createdAt",), ("feed.post.uri",), ("post.record.createdAt",)),
        posts=("posts", "feed.post", "post"),
        fields=_BLUESKY_FIELDS,
    ),
}


def platform_posts(record: Record) -> list[Record] | None:
    """The posts in a platform's record, with the usual column names. None if it is no platform's."""
    for platform in PLATFORMS.values():
        if any(all(next(_follow(record, path), None) is not None for path in sign) for sign in platform.signs):
            posts = [post for path in platform.posts for post in _follow(record, path)] if platform.posts else [record]
            for path, kept_at in platform.links.items():
                by_id = {other.get("id"): other for other in _follow(record, kept_at)}
                posts = [_linked(post, path.split("."), by_id) for post in posts]
            return [_flatten(post, platform) for post in posts if isinstance(post, dict)]
    return None


def _flatten(post: Record, platform: Platform) -> Record:
    known = {
        name: next((value for path in paths for value in _follow(post, path) if not isinstance(value, dict)), None)
        for name, paths in platform.fields.items()
    }
    return known | {key: value for key, value in post.items() if key not in known and key not in platform.used_keys}


def _linked(value: Any, keys: list[str], by_id: dict[Any, Record]) -> Any:
    """A copy of `value` in which the id at `keys` is replaced by the object that it stands for."""
    if isinstance(value, list):
        return [_linked(item, keys, by_id) for item in value]
    if not keys:
        return by_id.get(value, value) if isinstance(value, str) else value
    if isinstance(value, dict) and keys[0] in value:
        return value | {keys[0]: _linked(value[keys[0]], keys[1:], by_id)}
    return value


@cache
def _steps(path: str) -> list[tuple[str, list[str]]]:
    steps = (step.removesuffix("]").partition("[") for step in path.split("."))
    return [(key, condition.split("=") if condition else []) for key, _, condition in steps]


def _follow(record: Record, path: str) -> Iterator[Any]:
    values: list[Any] = [record]
    for key, condition in _steps(path):
        found = [value[key] for value in values if isinstance(value, dict) and value.get(key) is not None]
        values = [item for value in found for item in (value if isinstance(value, list) else [value])]
        if condition:
            values = [value for value in values if isinstance(value, dict) and value.get(condition[0]) == condition[1]]
        if not values:
            break
    return iter(values)
