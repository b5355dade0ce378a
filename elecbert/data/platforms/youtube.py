"""YouTube Data API: comments and comment threads, singly or in pages."""

from elecbert.data.platforms.shape import Fields, Shape, at

_FIELDS: Fields = {
    "id": ("id",),
    "text": ("snippet.textOriginal", "snippet.textDisplay"),
    "author": ("snippet.authorChannelId.value", "snippet.authorDisplayName"),
    "author_name": ("snippet.authorDisplayName",),
    "created_at": ("snippet.publishedAt",),
    "video": ("snippet.videoId",),
    "reply_to": ("snippet.parentId",),
}

SHAPES = (
    Shape("YouTube", (("items.snippet.textDisplay",), ("items.snippet.textOriginal",)), _FIELDS, at("items")),
    Shape(
        "YouTube",
        signs=(("items.snippet.topLevelComment",), ("kind", "pageInfo.totalResults")),
        fields=_FIELDS,
        posts=at("items.snippet.topLevelComment", "items.replies.comments"),
    ),
    Shape("YouTube", (("snippet.topLevelComment",),), _FIELDS, at("snippet.topLevelComment", "replies.comments")),
    Shape("YouTube", (("snippet.textDisplay",), ("snippet.textOriginal",)), _FIELDS),
)
