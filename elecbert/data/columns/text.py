"""Which columns hold the post: the whole of it, as it was written."""

import re
from dataclasses import replace

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns.choice import BY_BOTH, BY_VALUES, Choice
from elecbert.data.columns.names import (
    ABOVE_A_COMMENT,
    ACCOUNT_WORDS,
    COMMENT_WORDS,
    MAY_BE_COUNTS,
    OTHER_POST_WORDS,
    TEXT_WORDS,
    words,
)
from elecbert.data.columns.sample import Column
from elecbert.data.parsing.kinds import DATA_KINDS

# A name's rank: the usual names come first, from 0, and then these.
_EQUALLY_USUAL, _LIKE_TEXT, _TITLE_OR_SUMMARY, _UNKNOWN, _DERIVED = 3, 5, 6, 7, 8

_TITLE_WORDS = words("title headline subject titel titulo titre titolo judul")
_SUMMARY_WORDS = words("description desc summary snippet excerpt")
_FULL_WORDS = words("full extended complete")
_DERIVED_WORDS = words(
    "clean cleaned cleansed cleaning processed preprocessed preprocess preprocessing lemma lemmas lemmatized "
    "lemmatised stem stemmed stemming token tokens tokenized tokenised translated translation normalized normalised "
    "lower lowercase stopwords stopword filtered truncated short"
)
_NOT_THE_POST = (ACCOUNT_WORDS - {"user"}) | words(
    "id url link date time created name names location place city country address bio biography signature profile "
    "flair hashtags tags keywords query source client app type category topic error note notes reason explanation "
    "rationale codebook instructions license alt page channel music label image ocr"
)
_RETWEET_WORDS = words("retweet retweeted rt")
_NOT_THE_RETWEETED_POST = _NOT_THE_POST | _DERIVED_WORDS | words("quote quoted entities range user")
_HTML_START = re.compile(r"\A<(?:p|div|span|html|body|blockquote|ul|ol|h\d)[\s>]", re.IGNORECASE)
_HTML_INSIDE = re.compile(r"<br ?/?>|<a href=|</p>", re.IGNORECASE)
# People and places are written so; posts have a word in lower case, or punctuation.
_PROPER_NAME = re.compile(r"\A(?:[A-ZÀ-Þ][\w.'’-]*,?(?: |\Z)(?:(?:de|da|van|von|bin|of|del) )?){1,5}\Z")
# What a page shows above a post: a name, a handle and a date.
_BYLINE = re.compile(r"\A.+\n@\w+\n.{0,3}\n?.{0,20}\Z")
_WORD_START = re.compile(r"(\w{1,4})\w*")
_MARKUP = re.compile(r"<[^<>]{1,300}>")


def choose_text(columns: list[Column], *, trusts_names: bool) -> Choice | None:
    """With `trusts_names`, a column with a usual name is the text whatever it holds, if no other could be."""
    ranks = {column: rank for column in columns if (rank := _rank(column)) is not None}
    usable = {column: rank for column, rank in ranks.items() if _holds_text(column, rank)}
    if not usable:
        named = [column for column, rank in ranks.items() if rank <= _EQUALLY_USUAL and column.key != "caption"]
        named = [column for column in named if trusts_names or len(column.values) < 2]
        return Choice((min(named, key=ranks.__getitem__),), "its name") if named else None

    lead = _lead(usable)
    reason = BY_VALUES if usable[lead] == _UNKNOWN else BY_BOTH
    choice = Choice((lead,), reason)
    if fuller := _fuller_version(lead, usable):
        is_sparse = any(own and not other for own, other in zip(lead.cells, fuller.cells, strict=True))
        in_order = (fuller, lead) if is_sparse or usable[lead] < _DERIVED else (fuller,)
        choice = Choice(in_order, f"{fuller.name} has more of the post than {lead.name}", "or")
    elif parts := _title_and_body(lead, ranks, columns):
        choice = Choice(parts, "a title and its body")
    if retweeted := tuple(column for column in columns if _is_retweeted_text(column)):
        reason = f"{choice.reason}; cut retweets are completed from {listing(column.name for column in retweeted)}"
        choice = replace(choice, reason=reason, retweeted=retweeted)
    return with_html_noted(choice)


def with_html_noted(choice: Choice) -> Choice:
    def is_html(column: Column) -> bool:
        inside = column.share_like(_HTML_INSIDE)
        return column.share_like(_HTML_START) >= 0.5 or (inside >= 0.03 and inside * len(column.values) > 1.5)

    if any(map(is_html, choice.columns)):
        return replace(choice, reason=f"{choice.reason}; read as HTML", is_html=True)
    return choice


def _is_retweeted_text(column: Column) -> bool:
    return bool(column.words & _RETWEET_WORDS) and "text" in column.words and not column.words & _NOT_THE_RETWEETED_POST


def _rank(column: Column) -> int | None:
    if (usual := column.rank("text")) is not None:
        return usual
    own = column.words - {"data", "record", "snippet"} if len(column.path) > 1 else column.words
    is_about_a_user = "user" in own and not (len(column.path) == 1 and own & (TEXT_WORDS - {"status"}))
    if own & (_NOT_THE_POST | OTHER_POST_WORDS) or is_about_a_user:
        return None
    if own & _DERIVED_WORDS:
        return _DERIVED
    if own & (_TITLE_WORDS | _SUMMARY_WORDS):
        return _TITLE_OR_SUMMARY
    return _LIKE_TEXT if own & TEXT_WORDS else _UNKNOWN


def _holds_text(column: Column, rank: int) -> bool:
    if not column.values or column.share(*DATA_KINDS) > 0.8 or column.share_like(_BYLINE) > 0.8:
        return False
    if rank <= _EQUALLY_USUAL or column.key in MAY_BE_COUNTS:
        return True
    is_category = len(column.values) >= 10 and column.distinct <= max(2, len(column.values) // 20)
    if is_category and column.mean_length < 40:
        return False
    if rank in (_LIKE_TEXT, _DERIVED) and column.words & {"text", "tweet", "tweets"}:
        return True
    return column.share("prose") >= 0.4 and column.share_like(_PROPER_NAME) < 0.6


def _lead(usable: dict[Column, int]) -> Column:
    best = min(usable.values())
    rivals = [column for column, rank in usable.items() if rank == best]
    # The header has the name twice.
    rivals += [column for column in usable if column.name == "text_2" and rivals[0].name == "text"]
    if best == _TITLE_OR_SUMMARY:  # in a list of comments, these may be the video's or the article's
        rivals += [column for column, rank in usable.items() if rank == _UNKNOWN]
    if any(column.words & COMMENT_WORDS for column in rivals):
        rivals = [one for one in rivals if one.words & COMMENT_WORDS or not one.words & ABOVE_A_COMMENT]
    # What repeats down the file is the post that the comments are under.
    rivals = [column for column in rivals if 2 * column.distinct > max(other.distinct for other in rivals)]
    if best == _TITLE_OR_SUMMARY:
        rivals = [column for column in rivals if usable[column] == best] or rivals
    longest = max(rivals, key=lambda column: _length(column) if best > _EQUALLY_USUAL else 0)
    others = [column for column in rivals if column is not longest and not _are_versions(column, longest)]
    if best > _EQUALLY_USUAL:
        others = [one for one in others if 2 * one.mean_length > longest.mean_length and not one.words & _TITLE_WORDS]
        others *= not longest.words & _TITLE_WORDS
    if others:
        names = listing(column.name for column in rivals if column in (longest, *others))
        raise ElecbertError(f"any of {names} could be the text.", Message("Choose one with {}.", Option("text_column")))
    return longest


def _length(column: Column, beside: Column | None = None) -> int:
    """Characters that a reader sees, in the rows that `beside` fills too."""
    rows = zip(column.cells, (beside or column).cells, strict=True)
    return sum(len(_MARKUP.sub("", cell[:5000])) for cell, other in rows if other)


def _are_versions(one: Column, other: Column) -> bool:
    """Whether, row by row, most words of the shorter text are in the longer."""
    pairs = [pair for pair in zip(one.cells, other.cells, strict=True) if all(pair)][:50]
    starts = [[set(_WORD_START.findall(cell[:2000].casefold())) for cell in pair] for pair in pairs]
    return 0 < len(pairs) <= 1.5 * sum(len(a & b) > 0.6 * min(len(a), len(b)) for a, b in starts)


def _fuller_version(lead: Column, usable: dict[Column, int]) -> Column | None:
    def is_fuller(column: Column) -> bool:
        if column.words & _FULL_WORDS and column.words & TEXT_WORDS and not lead.words & _FULL_WORDS:
            return _length(column, lead) >= _length(lead, column)
        has_lost_case = _share_in_lower_case(lead) > 0.9 and _share_in_lower_case(column) < 0.5
        is_longer = _length(column, lead) > (0.99 if has_lost_case else 1.05) * _length(lead, column)
        return (
            (usable[column] <= _LIKE_TEXT or "original" in column.words) and is_longer and _are_versions(column, lead)
        )

    fuller = [column for column in usable if column is not lead and usable[column] < _DERIVED and is_fuller(column)]
    return max(fuller, key=lambda column: _length(column, lead), default=None)


def _share_in_lower_case(column: Column) -> float:
    return sum(map(str.islower, column.values)) / max(len(column.values), 1)


def _title_and_body(lead: Column, ranks: dict[Column, int], columns: list[Column]) -> tuple[Column, Column] | None:
    """Only a row's own title: that of the video or thread above a comment is somebody else's words."""
    if lead.words & (COMMENT_WORDS | _FULL_WORDS) or any(column.key in ("commentid", "parentid") for column in columns):
        return None
    kin = [column for column in ranks if column.path[:-1] == lead.path[:-1] and column.share(*DATA_KINDS) < 0.5]
    titles = [one for one in kin if one.words & _TITLE_WORDS and one.values]
    titles = [one for one in titles if one.words & ABOVE_A_COMMENT <= lead.words]
    if lead in titles:
        titles, bodies = [lead], [one for one in kin if one.words & _SUMMARY_WORDS or ranks[one] <= _EQUALLY_USUAL]
    else:
        bodies = [lead]
    for title in titles:
        own = [value for value in title.values if " " in value or not value.isascii()]
        for body in bodies:
            if body is not title and len(set(own)) > 0.7 * len(own) and not _repeats(body, title):
                return title, body
    return None


def _repeats(body: Column, title: Column) -> bool:
    """Listening tools make a title from the post's first words."""
    pairs = [(text, start) for text, start in zip(body.cells, title.cells, strict=True) if text and start]
    return 2 * sum(start[:20].rstrip(".… ") in text or text[:20] in start for text, start in pairs) > len(pairs)
