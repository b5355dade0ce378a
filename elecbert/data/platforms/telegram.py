"""Telegram Desktop's export, of one chat or of a whole account."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from elecbert.data.parsing.markup import rich_text_to_text
from elecbert.data.platforms.paths import Record, objects_at
from elecbert.data.platforms.shape import Shape


def _messages(export: Record) -> Iterator[Record]:
    chats = objects_at(export, "chats.list", "left_chats.list") or [export]
    messages = [(chat, message) for chat in chats for message in objects_at(chat, "messages")]
    senders = {(str(message.get("from")), str(message.get("from_id"))) for _, message in messages}
    bearers = Counter(name for name, _ in senders)
    for chat, message in messages:
        post = _plain(message) | {"chat": chat.get("name"), "chat_type": chat.get("type")}
        if "id" in message:  # each chat numbers its messages from 1
            post["id"] = f"{chat.get('id', chat.get('name'))}/{message['id']}"
        if message.get("from") and bearers[str(message["from"])] > 1:  # a display name is not an account
            post["from"] = f"{message['from']} ({message.get('from_id')})"
        yield post


def _plain(message: Record) -> Record:
    post = message | {"text": rich_text_to_text(message.get("text"))}
    if "forwarded_from" in message:  # null where that account is gone
        post["forwarded_from"] = message["forwarded_from"] or "a deleted account"
    return post


def _shape(*signs: tuple[str, ...], posts: Callable[[Record], Iterable[Record]]) -> Shape:
    return Shape(
        "Telegram",
        signs,
        fields={
            "id": ("id",),
            "text": ("text",),
            "author": ("from", "from_id"),
            "created_at": ("date_unixtime", "date"),
            "retweet_of": ("forwarded_from",),
        },
        posts=posts,
        why_no_post=lambda message: "service messages" if message.get("type") == "service" else None,
        redundant=("text_entities",),
    )


SHAPES = (
    _shape(
        ("messages.type", "messages.date", "messages.from_id"),
        ("messages.type", "messages.date", "name", "type"),
        ("messages.date_unixtime",),
        ("chats.about", "chats.list"),
        ("chats.list.messages",),
        ("left_chats.list.messages",),
        posts=_messages,
    ),
    _shape(("type", "date_unixtime"), posts=lambda message: [_plain(message)]),
)
