"""X (Twitter): both APIs, the account archive, snscrape, and the site's own replies as Zeeschuimer saves them."""

from typing import Any

from elecbert.data.platforms.paths import Record, objects_at, under
from elecbert.data.platforms.shape import Fields, Shape

_V1_FIELDS: Fields = {
    "id": ("id_str", "id"),
    "text": under(("retweeted_status.", ""), "extended_tweet.full_text", "full_text", "text"),
    "author": ("user.screen_name", "user.id_str"),
    "author_name": ("user.name",),
    "created_at": ("created_at",),
    "lang": ("lang",),
    "location": ("user.location",),
    "retweet_of": ("retweeted_status.id_str",),
    "author_followers": ("user.followers_count",),
    "author_joined": ("user.created_at",),
    "author_verified": ("user.verified",),
}
# The API now says "post" where it said "tweet".
_RETWEETED = (
    "referenced_tweets[type=retweeted].",
    "referenced_posts[type=retweeted].",
    "referenced_posts[type=reposted].",
)
_V2_FIELDS: Fields = {
    "id": ("id",),
    "text": under((*under(_RETWEETED, "id."), *_RETWEETED, ""), "note_tweet.text", "note_post.text", "text"),
    "author": ("author.username", "author_id.username", "author_id.id", "author_id"),
    "author_name": ("author.name", "author_id.name"),
    "created_at": ("created_at",),
    "lang": ("lang",),
    "location": ("author.location", "author_id.location"),
    "retweet_of": under(_RETWEETED, "id.id", "id"),
    "author_followers": under(("author.", "author_id."), "public_metrics.followers_count"),
    "author_joined": ("author.created_at", "author_id.created_at"),
    "author_verified": ("author.verified", "author_id.verified"),
}
_LINKS = (
    (["author_id"], "includes.users"),
    (["referenced_tweets", "id"], "includes.tweets"),
    (["referenced_posts", "id"], "includes.posts"),
)


def _page_posts(page: Record) -> list[Record]:
    """A post gives its author and what it retweets by id alone; the page keeps them under `includes`."""
    posts = objects_at(page, "data")
    for keys, kept_at in _LINKS:
        by_id = {other["id"]: other for other in objects_at(page, kept_at) if isinstance(other.get("id"), str)}
        posts = [_linked(post, keys, by_id) for post in posts]
    return posts


def _linked(value: Any, keys: list[str], by_id: dict[str, Record]) -> Any:
    """A copy of `value` in which the id at `keys` is replaced by the object that it stands for."""
    if isinstance(value, list):
        return [_linked(item, keys, by_id) for item in value]
    if not keys:
        return by_id.get(value, value) if isinstance(value, str) else value
    if isinstance(value, dict) and keys[0] in value:
        return value | {keys[0]: _linked(value[keys[0]], keys[1:], by_id)}
    return value


def _archived(entry: Record) -> list[Record]:
    added = {key: value for key, value in entry.items() if key != "tweet"}
    return [added | tweet for tweet in objects_at(entry, "tweet")]


def _web_shape(*tweet: str) -> Shape:
    retweeted = under(tweet, "legacy.retweeted_status_result.result.", "legacy.retweeted_status_result.result.tweet.")
    user = under(tweet, "core.user_results.result.")
    return Shape(
        "Zeeschuimer, X",
        signs=tuple((path,) for path in under(tweet, "legacy.full_text")),
        fields={
            "id": under(tweet, "rest_id", "legacy.id_str"),
            "text": under((*retweeted, *tweet), "note_tweet.note_tweet_results.result.text", "legacy.full_text"),
            "author": under(user, "core.screen_name", "legacy.screen_name", "rest_id"),
            "author_name": under(user, "core.name", "legacy.name"),
            "created_at": under(tweet, "legacy.created_at"),
            "lang": under(tweet, "legacy.lang"),
            "location": under(user, "location.location", "legacy.location"),
            "retweet_of": under(retweeted, "rest_id"),
            "author_followers": under(user, "legacy.followers_count"),
            "author_joined": under(user, "core.created_at", "legacy.created_at"),
            "author_verified": under(user, "verification.verified", "legacy.verified"),
        },
    )


SHAPES = (
    Shape(
        "Twitter API v1.1",
        signs=(("id_str", "user.id_str"), ("id_str", "user.screen_name"), ("id_str", "retweeted_status.id_str")),
        fields=_V1_FIELDS,
    ),
    Shape(
        "Twitter API v1.1",
        signs=(("delete.status.id_str",), ("limit.track",), ("scrub_geo.user_id",), ("status_withheld.id",)),
        fields={},
        why_no_post=lambda notice: "deletions" if "delete" in notice else "stream notices",
    ),
    Shape("X archive", signs=(("tweet.id_str", "tweet.full_text"),), fields=_V1_FIELDS, posts=_archived),
    Shape(
        "X API v2",
        signs=(
            ("meta.result_count",),
            ("data.id", "data.text", "includes"),
            ("data.edit_history_tweet_ids",),
            ("data.edit_history_post_ids",),
        ),
        fields=_V2_FIELDS,
        posts=_page_posts,
    ),
    Shape(
        "X API v2",
        signs=(
            ("author_id", "author.id"),
            ("referenced_tweets.type",),
            ("note_tweet.text",),
            ("referenced_posts.type",),
            ("note_post.text",),
        ),
        fields=_V2_FIELDS,
    ),
    Shape(
        "snscrape",
        signs=(("_type", "user.username", "date"),),
        fields={
            "id": ("id",),
            "text": under(("retweetedTweet.", ""), "rawContent", "content"),
            "author": ("user.username",),
            "author_name": ("user.displayname",),
            "created_at": ("date",),
            "lang": ("lang",),
            "location": ("user.location",),
            "retweet_of": ("retweetedTweet.id",),
            "author_followers": ("user.followersCount",),
            "author_joined": ("user.created",),
            "author_verified": ("user.verified",),
        },
    ),
    _web_shape("data.", "data.tweet."),
    _web_shape("", "tweet."),  # as 4CAT passes them on
)
