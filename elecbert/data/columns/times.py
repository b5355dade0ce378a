"""Which columns say when a post was made, and not when its account was, or when it was collected."""

import re
from datetime import datetime

from elecbert.data.columns.choice import BY_BOTH, BY_NAME, BY_VALUES, Choice
from elecbert.data.columns.names import ACCOUNT_WORDS, OTHER_POST_WORDS, words
from elecbert.data.columns.sample import Column
from elecbert.data.parsing.dates import iso_time

_POSTED_WORDS = words("created create creation posted published publish publication pub sent taken tweeted written")
_DATE_WORDS = words("date datetime timestamp fecha datum tanggal tarih dia")
_TIME_WORDS = words("time ts utc gmt epoch unix unixtime when day hora zeit waktu heure")
_ANOTHER_EVENT = (
    ACCOUNT_WORDS
    | OTHER_POST_WORDS
    | words(
        "join joined birth born profile member since registered registration page channel collected collection "
        "scraped scrape retrieved crawled crawl fetched harvested harvest indexed added inserted imported downloaded "
        "exported extracted processed saved updated update edited edit modified deleted last annotated annotation "
        "labelled labeled judgment lead election expires expiry duration zone timezone offset"
    )
)
_UNIX_TIME = re.compile(r"\A[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\Z")
_DAY_NUMBER = re.compile(r"\A(?:[3-5]\d{4}(?:[.,]\d+)?|20\d\d[01]\d[0-3]\d(?:\d{6})?)\Z")
_HAS_CLOCK = re.compile(r"\d:\d\d(?<!00:00)|[ T]\d\d?\.\d\d|\d{5}")
_CAMPAIGN_DAYS = 2 * 365


def choose_date(columns: list[Column]) -> Choice | None:
    own = [column for column in columns if not column.words & _ANOTHER_EVENT]
    # In an annotation tool's export, `created_at` is when the label was given.
    if {"annotationid", "annotator"} <= {column.key for column in columns}:
        own = [column for column in own if column.key != "createdat"]
    named = sorted((column for column in own if _rank(column) is not None), key=lambda column: _rank(column) or 0)
    if dated := [column for column in named if _holds_dates(column)]:
        most = max(len(column.values) for column in dated)
        return _with_clock(next(column for column in dated if len(column.values) > 0.9 * most), own, BY_BOTH)
    if len(in_parts := [column for key in ("year", "month", "day") for column in own if column.key == key]) == 3:
        return Choice(tuple(in_parts), "a year, a month and a day")
    if unnamed := _likeliest([column for column in own if _rank(column) is None]):
        return _with_clock(unnamed, own, BY_VALUES)
    # Dates that cannot be read must not pass for a file that has none.
    unread = [one for one in named if one.rank("created_at") is not None or one.words & _DATE_WORDS]
    unread = [one for one in unread if one.share("boolean", "clock", "link", "structure") < 0.5]
    return Choice((unread[0],), BY_NAME) if unread else None


def _rank(column: Column) -> int | None:
    if (usual := column.rank("created_at")) is not None:
        return usual
    if not column.words & (_POSTED_WORDS | _DATE_WORDS | _TIME_WORDS):
        return None
    is_the_videos = bool(column.words & {"video", "article", "post", "submission"})
    return 10 + 10 * len(column.path) + 2 * is_the_videos + (not column.words & _POSTED_WORDS)


def _holds_dates(column: Column) -> bool:
    return column.share("date") + column.share_like(_UNIX_TIME) + column.share_like(_DAY_NUMBER) >= 0.5


def _likeliest(columns: list[Column]) -> Column | None:
    """Accounts are made over many years, and posts are collected after they are made."""
    spans = {}
    for column in columns:
        if "id" in column.words:
            continue
        is_number = column.share_like(_UNIX_TIME) > 0.9 and column.mean_length < 16
        if (column.share("date") >= 0.8 or is_number) and (days := _days(column)):
            if days[-1] - days[0] <= _CAMPAIGN_DAYS:
                spans[column] = (2 * is_number, days[len(days) // 2])
            elif not is_number:
                spans[column] = (1, -days[len(days) // 2])
    return min(spans, key=spans.__getitem__, default=None)


def _days(column: Column) -> list[int]:
    times = (iso_time(value, "mdy") for value in column.values[:: len(column.values) // 20 + 1])
    return sorted(datetime.fromisoformat(time).toordinal() for time in times if time)


def _with_clock(day: Column, columns: list[Column], reason: str) -> Choice:
    if day.share_like(_HAS_CLOCK) < 0.5:
        after = columns[columns.index(day) + 1 :][:1]
        for clock in (*(column for column in columns if column.words & _TIME_WORDS), *after):
            if clock.share("clock") >= 0.8:
                return Choice((day, clock), "a date and a time of day")
    return Choice((day,), reason)
