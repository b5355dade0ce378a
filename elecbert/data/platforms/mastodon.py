"""Mastodon's statuses, which Truth Social and Gab share, and the outbox of an account's archive."""

from elecbert.data.parsing.markup import html_to_text
from elecbert.data.platforms.shape import Computed, Shape


def _html(path: str) -> Computed:
    return Computed((path,), lambda content: html_to_text(str(content)))


SHAPES = (
    Shape(
        "Mastodon or Truth Social",
        signs=(("content", "account.acct"), ("content", "account.username"), ("reblog.content", "account")),
        fields={
            "id": ("id",),
            "text": (_html("reblog.content"), _html("content")),
            "author": ("account.acct", "account.username"),
            "author_name": ("account.display_name",),
            "created_at": ("created_at",),
            "lang": ("reblog.language", "language"),
            "location": ("account.location",),
            "retweet_of": ("reblog.id",),
        },
    ),
    Shape(
        "Mastodon archive",
        signs=(("actor", "published", "type=Create"), ("actor", "published", "type=Announce")),
        fields={
            "id": ("object.id",),
            "text": (_html("object.content"),),
            "author": ("actor",),
            "created_at": ("published",),
        },
        why_no_post=lambda activity: None if activity["type"] == "Create" else "reposts that come without their text",
    ),
)
