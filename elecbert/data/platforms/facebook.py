"""Facebook: CrowdTangle and Meta Content Library (both also for Instagram), the Graph API, Apify and Zeeschuimer."""

import re
from typing import Any

from elecbert.data.platforms.shape import Computed, Shape, paragraphs, with_replies

_STORY = "comet_sections.content.story"


def _as_utc(time: Any) -> Any:
    return re.sub(r"^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)$", r"\1T\2Z", str(time))


SHAPES = (
    Shape(
        "CrowdTangle",
        signs=(
            ("platformId", "platform", "date"),
            *(("platform=Facebook", "date", "type", key) for key in ("title", "description", "postUrl")),
            ("platform=Instagram", "date", "type", "postUrl"),
        ),
        fields={
            "id": ("platformId", "id"),
            # `caption` is a link's domain. Instagram's text is under `description`.
            "text": ("message", "text", Computed(("title", "description"), paragraphs), "imageText"),
            "author": ("account.handle", "account.platformId", "account.name"),
            "author_name": ("account.name",),
            "created_at": (Computed(("date",), _as_utc),),
            "lang": ("languageCode",),
        },
    ),
    Shape(
        "Meta Content Library",
        signs=(("creation_time", "post_owner.id"), ("creation_time", "owner.id")),
        fields={
            "id": ("id",),
            "text": ("text",),
            "author": ("post_owner.username", "post_owner.id", "owner.username", "owner.id"),
            "author_name": ("post_owner.name", "owner.name"),
            "created_at": ("creation_time",),
            "lang": ("lang",),
        },
    ),
    Shape(
        "Facebook Graph API",
        signs=(("id", "created_time", "message"), ("id", "created_time", "story")),
        fields={
            "id": ("id",),
            "text": ("message",),
            "author": ("from.id", "from.name", "from"),
            "author_name": ("from.name",),
            "created_at": ("created_time",),
        },
        posts=with_replies("comments.data"),
    ),
    Shape(
        "Apify, Facebook",
        signs=(("threadingDepth", "date"), ("commentUrl", "profileName")),
        fields={
            "id": ("id", "commentId"),  # a reply's `commentId` may be its parent's
            "text": ("text",),
            "author": ("profileId", "profileName"),
            "author_name": ("profileName",),
            "created_at": ("date",),
        },
        posts=with_replies("comments"),
    ),
    Shape(
        "Apify, Facebook",
        signs=(("topLevelUrl",), ("facebookUrl", "time")),
        fields={
            "id": ("postId", "postFacebookId", "legacyId", "id"),
            "text": ("text", "sharedPost.text"),
            "author": ("user.id", "pageName", "user.name"),
            "author_name": ("user.name",),
            "created_at": ("timestamp", "time"),
        },
    ),
    Shape(
        "Zeeschuimer, Facebook",
        signs=((_STORY,),),
        fields={
            "id": (f"{_STORY}.post_id", "post_id"),
            "text": (f"{_STORY}.message.text", f"{_STORY}.attached_story.message.text"),
            "author": (f"{_STORY}.actors.id", f"{_STORY}.actors.url", f"{_STORY}.actors.name"),
            "author_name": (f"{_STORY}.actors.name",),
            "created_at": (
                "comet_sections.context_layout.story.comet_sections.metadata.story.creation_time",
                "comet_sections.timestamp.story.creation_time",
            ),
        },
    ),
)
