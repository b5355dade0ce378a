"""What a batch of posts says beside its text, as arrays: authors, days, retweets, probabilities and weights."""

import datetime
import re
from contextlib import suppress
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import SENTIMENT, STANCE
from elecbert.data.columns.ids import are_damaged
from elecbert.data.parsing.numbers import parse_number
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import as_text, is_blank, text_hashes
from elecbert.election.names.mentions import SPEAKER

EPOCH = datetime.date(1970, 1, 1)
NO_DAY = np.iinfo(np.int32).min

_NO_AUTHOR = pa.array(["", "[deleted]", "[removed]", "anonymous", "unknown", "n/a", "na", "nan", "none", "null", "-"])
_NO_DATE = pa.array(["", "n/a", "na", "nan", "nat", "none", "null", "-"])
_RETWEET_COLUMNS = ("retweetof", "isretweet", "retweetedstatusid", "retweetid")
_NOT_SET = pa.array(["", "0", "false", "no", "na", "nan", "none", "null"])


def column_called(table: pa.Table, *keys: str) -> str | None:
    return next((name for key in keys for name in table.column_names if name_key(name) == key), None)


def authors(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each row's author, and whether there is one."""
    if "author" not in table.column_names:
        return np.zeros(len(table), np.uint64), np.zeros(len(table), bool)
    names = pc.utf8_lower(pc.utf8_trim(table["author"].fill_null(""), " @"))
    return text_hashes(names), ~np.asarray(pc.or_(pc.is_in(names, _NO_AUTHOR), are_damaged(table["author"])))


def wordings(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each text that its retweets share, and whether the row is a retweet."""
    texts = table["text"].fill_null("")
    wording, is_retweet = text_hashes(texts), np.array(pc.match_substring_regex(texts, SPEAKER))
    wording[is_retweet] = text_hashes(
        pc.replace_substring_regex(texts.filter(is_retweet), SPEAKER, "", max_replacements=1)
    )
    if name := column_called(table, *_RETWEET_COLUMNS):
        is_retweet |= ~np.asarray(pc.is_in(pc.utf8_lower(as_text(table[name]).fill_null("")), _NOT_SET))
    return wording, is_retweet


def day_number(day: datetime.date) -> int:
    return (day - EPOCH).days


def day_of(number: int) -> datetime.date:
    return EPOCH + datetime.timedelta(int(number))


def days(table: pa.Table, zone: str) -> np.ndarray:
    """Each row's day in `zone`, or NO_DAY. A time that names no zone is taken as it is written."""
    if "created_at" not in table.column_names:
        return np.full(len(table), NO_DAY, np.int32)
    times = table["created_at"]
    if not (pa.types.is_timestamp(times.type) or pa.types.is_date(times.type)):
        times = _parsed(as_text(times), zone)
    if getattr(times.type, "tz", None):
        times = pc.local_timestamp(times.cast(pa.timestamp(times.type.unit, zone)))
    return np.asarray(times.cast(pa.date32()).cast(pa.int32()).fill_null(NO_DAY))


def unread_dates(table: pa.Table, day: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Whether each row has something written for its date that gave no `day`, and a few of those."""
    unread = np.zeros(len(table), bool)
    if "created_at" not in table.column_names:
        return unread, []
    written = pc.utf8_trim_whitespace(as_text(table["created_at"].filter(day == NO_DAY)).fill_null(""))
    unread[day == NO_DAY] = is_written = ~np.asarray(pc.is_in(pc.utf8_lower(written), _NO_DATE))
    return unread, [one[:40] for one in pc.unique(written.filter(is_written))[:3].to_pylist()]


def _parsed(times: pa.ChunkedArray, zone: str) -> pa.Array | pa.ChunkedArray:
    times = pc.if_else(is_blank(times), None, times)
    for kind in (pa.timestamp("us", "UTC"), pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            times[:1].cast(kind)  # a cast that fails is slow
            return times.cast(kind)

    def day(time: str | None) -> datetime.date | None:
        with suppress(ValueError, OverflowError):
            moment = datetime.datetime.fromisoformat(time or "")
            return (moment.astimezone(ZoneInfo(zone)) if moment.tzinfo else moment).date()
        return None

    return pa.array(map(day, times.to_pylist()), pa.date32())


def probabilities(table: pa.Table, side: int, suffix: str = "", prefix: str = "p_") -> np.ndarray:
    """The `p_<class>` column of one side, with NaN where it is empty or missing."""
    found = np.full(len(table), np.nan)
    for scale in (SENTIMENT, STANCE):
        if name := column_called(table, name_key(f"{prefix}{scale[side]}{suffix}")):
            found = np.where(np.isnan(found), numbers(table[name], name, may_be_large=False), found)
            if (found > 1).any():
                raise ElecbertError(f"The column {name!r} has {np.nanmax(found):g}, and a probability is at most 1.")
    return found


def weights(table: pa.Table, wanted: str) -> np.ndarray:
    name = wanted if wanted in table.column_names else column_called(table, name_key(wanted))
    if name is None:
        raise ElecbertError(
            Message(
                "There is no column {!r} for {}. The columns are {}.",
                wanted,
                Option("weight_column"),
                listing(table.column_names),
            )
        )
    return numbers(table[name], name)


def numbers(column: pa.ChunkedArray, name: str, *, may_be_large: bool = True) -> np.ndarray:
    """Numbers of zero or more, however they are written, with NaN for an empty value."""
    if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        column = as_text(column)
        column = pc.if_else(is_blank(column), None, column)
    try:
        values = np.asarray(column.cast(pa.float64(), safe=False).fill_null(np.nan))
    except pa.ArrowInvalid:
        strings = pc.unique(column.drop_null())
        parsed = pa.array(_parse_numbers(strings.to_pylist(), name, may_be_large), pa.float64())
        values = np.asarray(parsed.take(pc.index_in(column, strings)).fill_null(np.nan))
    if len(wrong := values[(values < 0) | np.isinf(values)]):
        raise ElecbertError(f"In the column {name!r}, {wrong[0]:g} is not a number of zero or more.")
    return values


def _parse_numbers(strings: list[str], name: str, may_be_large: bool) -> list[float]:
    def parsed(string: str, whole: bool) -> float:
        try:
            return parse_number(string, whole=whole) / (100 if "%" in string else 1)
        except ValueError as error:
            with suppress(ValueError):
                return float(string.replace(",", "."))  # 1,5e-05, or a negative number for the caller to refuse
            raise ElecbertError(f"In the column {name!r}, {error}.") from None

    small = [parsed(string, False) for string in strings]
    doubtful = [one for one, value in zip(strings, small, strict=True) if parsed(one, True) != value]
    commas = [one for one in doubtful if "," in one]
    has_decimal_comma = any(re.fullmatch(r"\d+,\d+", one.strip()) for one in {*strings} - {*doubtful})
    if may_be_large and doubtful and not (has_decimal_comma and commas == doubtful):
        raise ElecbertError(
            f"In the column {name!r}, {doubtful[0]!r} could be thousands or decimals.",
            "Write it with no separator for thousands and a point for decimals.",
        )
    return small


class Numbering:
    """A number for each distinct value, the same from batch to batch."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, table: pa.Table, column: str | None) -> np.ndarray:
        values = as_text(table[column]) if column in table.column_names else pa.nulls(len(table), pa.string())
        distinct = pc.unique(values := values.fill_null(""))
        numbers = [self.numbers.setdefault(value, len(self.numbers)) for value in distinct.to_pylist()]
        return np.array(numbers, np.int32)[np.asarray(pc.index_in(values, distinct))]
