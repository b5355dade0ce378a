"""TikTok: the Research API, Apify's scrapers, and the site's own replies as Zeeschuimer saves them."""

from elecbert.data.platforms.shape import Shape, with_replies

SHAPES = (
    Shape(
        "TikTok Research API",
        signs=(("video_description", "create_time"), ("video_description", "username")),
        fields={
            "id": ("id",),
            "text": ("video_description",),
            "author": ("username",),
            "created_at": ("create_time",),
        },
    ),
    Shape(
        "TikTok Research API",
        signs=(("id", "video_id", "text", "create_time"),),
        fields={"id": ("id",), "text": ("text",), "created_at": ("create_time",)},
    ),
    Shape(
        "Apify, TikTok",
        signs=(("authorMeta.name", "text"), ("cid", "text", "uniqueId"), ("cid", "text", "createTimeISO")),
        fields={
            "id": ("cid", "id"),
            "text": ("text",),
            "author": ("authorMeta.name", "uniqueId", "uid"),
            "author_name": ("authorMeta.nickName",),
            "created_at": ("createTimeISO", "createTime"),
            "lang": ("textLanguage",),
        },
    ),
    Shape(
        "TikTok",
        signs=(("desc", "createTime"), ("desc", "aweme_id")),
        fields={
            "id": ("id", "aweme_id"),
            "text": ("desc",),
            "author": ("author.uniqueId", "author.unique_id", "author"),
            "author_name": ("author.nickname",),
            "created_at": ("createTime", "create_time"),
            "lang": ("textLanguage", "desc_language"),
        },
        redundant=("contents",),
    ),
    Shape(
        "TikTok",
        signs=(("cid", "text", "aweme_id"), ("cid", "text", "user.unique_id")),
        fields={
            "id": ("cid",),
            "text": ("text",),
            "author": ("user.unique_id", "user.uid"),
            "author_name": ("user.nickname",),
            "created_at": ("create_time",),
            "lang": ("comment_language",),
        },
        posts=with_replies("reply_comment"),
    ),
)
