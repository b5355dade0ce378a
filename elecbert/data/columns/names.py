"""What a column's name says about its role."""

import re
from collections.abc import Mapping
from typing import cast

from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key

# Best first. Names in one group are equally good.
_USUAL_NAMES = {
    "text": (
        "text",
        "fulltext",
        "textoriginal",
        "tweet tweettext tweetcontent tweetbody content rawcontent textdisplay comment commenttext commentbody body "
        "message post posttext postcontent caption sentence selftext komentar teks",
        "tweets comments posts",
    ),
    "label": ("label", "sentiment stance sentimen sentimentlabel class", "labels"),
    "target": ("target", "candidate"),
    "id": ("id", "idstr", "tweetid", "commentid", "statusid"),
    "author": (
        *("author", "authorchannelid", "userscreenname", "screenname", "handle", "username", "user"),
        *("authorid", "userid", "authorname", "authordisplayname"),
    ),
    "created_at": ("createdat", "publishedat", "datetime", "timestamp", "date", "created", "postedat"),
    "lang": ("lang", "language", "tweetlanguage"),
    "location": ("userlocation", "authorlocation", "location", "place"),
    "region": ("region", "state", "province"),
    "prediction": ("prediction",),
    "label_source": ("labelsource",),
    "post_id": ("postid",),
}
ROLES = tuple(_USUAL_NAMES)
_RANKS = {
    role: {key: rank for rank, group in enumerate(groups) for key in group.split()}
    for role, groups in _USUAL_NAMES.items()
}
# Such a column holds the posts, or just as often how many there are.
MAY_BE_COUNTS = frozenset(_USUAL_NAMES["text"][-1].split())


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEXT_WORDS = words(
    "text txt tweet tweets content contents body message msg comment post caption sentence selftext status review "
    "texto texte testo tekst teks komentar comentario commentaire kommentar commento contenido conteudo contenu "
    "inhalt isi mensaje mensagem nachricht tresc yorum"
)
ACCOUNT_WORDS = words(
    "author user account screen handle username screenname from poster commenter creator sender influencer nickname "
    "nick by did autor auteur autore usuario utilisateur utente nutzer benutzer verfasser pengguna akun penulis cuenta"
)
# A column with one of these is about another post, or about somebody that this one names.
OTHER_POST_WORDS = words(
    "reply replied replyto parent quote quoted retweet retweeted rt reposted reblog forwarded referenced mention "
    "mentions mentioned to thread conversation root media entities attachment attachments sponsor tagged"
)
COMMENT_WORDS = words(
    "comment comments commenter comentario comentarios commentaire kommentar komentar commento komentarz yorum"
)
# In a table of comments, a column with one of these is about what they are under.
ABOVE_A_COMMENT = words("post video vid article submission thread channel page")


def words_in(name: str) -> frozenset[str]:
    """`authorMeta.nick_name` has author, meta, nick and name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name[:200])
    return frozenset(filter(None, map(name_key, re.split(r"[\W\d_]+", spaced))))


def usual_rank(role: str, key: str) -> int | None:
    """0 for the role's standard name, more for a less usual one, and None for any other."""
    return _RANKS[role].get(key)


def chosen_names(options: ReadOptions) -> dict[str, str]:
    """The user's choice for each role that has one. An empty name says that there is no such column."""
    given = cast(Mapping[str, str], options)
    return {role: given[f"{role}_column"] for role in ROLES if f"{role}_column" in given}


def usual_names(options: ReadOptions, *roles: str) -> set[str]:
    """The `name_key`s under which `roles`, or all roles, may appear."""
    chosen = chosen_names(options)
    return {key for role in roles or ROLES for key in (*_RANKS[role], name_key(chosen.get(role, ""))) if key}
