"""Who posted what and when: the posts as a few arrays, in order of time."""

import datetime
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.analysis.accounts.arrays import first_rows, numbered
from elecbert.analysis.accounts.near_duplicates import near_duplicate_groups
from elecbert.analysis.accounts.wording import link_hashes, read_wordings
from elecbert.data.columns.ids import have_sound_ids, sound_ids
from elecbert.data.tables import as_text, text_hashes
from elecbert.estimation.inputs import columns

SECOND, HOUR, DAY = 1000, 3_600_000, 86_400_000  # times are in milliseconds
NO_TIME = -(2**62)
NOBODY = NOTHING = -1

_FEWEST_KEYWORDS = 6  # shorter texts differ in meaning by a word
_EXCERPT = 100  # characters
_RETWEETED_IDS = ("retweetof", "retweetedstatusid", "retweetid", "retweettweetid", "repostid")
# A lone `url` or `link` is the post's own address.
_LINK_COLUMNS = ("expandedurls", "urlsexpandedurl", "expandedurl", "outlinks", "urls", "links")


@dataclass
class Activity:
    """Accounts, messages and links are numbered from 0."""

    names: pa.Array  # of the accounts
    # The rest have an entry for each post.
    account: np.ndarray
    time: np.ndarray
    has_clock: np.ndarray  # false for a bare date
    is_retweet: np.ndarray
    # What is retweeted; or the text, with its near-duplicates.
    message: np.ndarray
    words: np.ndarray
    has_link: np.ndarray
    link: np.ndarray
    row: np.ndarray  # in the order of reading
    plain_key: np.ndarray | None
    excerpts: pa.ChunkedArray  # by `row`

    @property
    def accounts(self) -> int:
        return len(self.names)


class ActivityReader:
    """Takes the batches of a reader. `with_plain_keys` is for the edges of the co-tweet network."""

    def __init__(self, *, with_plain_keys: bool = False) -> None:
        self._with_plain_keys = with_plain_keys
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)
        self._authors: list[pa.Array] = []
        self._excerpts: list[pa.Array] = []

    def add(self, table: pa.Table) -> None:
        texts = table["text"].fill_null("").cast(pa.string()).combine_chunks()
        key, is_retweet = _retweets(table)
        original = np.flatnonzero(~is_retweet)
        wordings = read_wordings(texts.take(original), with_plain_keys=self._with_plain_keys)
        key[original] = wordings.key
        if name := columns.column_called(table, *_LINK_COLUMNS):
            given = link_hashes(as_text(table[name].take(original)).combine_chunks())
            wordings.link = np.where(given > 0, given, wordings.link)
            wordings.has_link |= given > 0

        def for_all(values: np.ndarray) -> np.ndarray:
            spread = np.zeros(len(table), values.dtype)
            spread[original] = values
            return spread

        no_cells = pa.chunked_array([pa.nulls(len(table), pa.string())])
        author, has_author = columns.authors(table)
        time, has_clock = milliseconds(table["created_at"] if "created_at" in table.column_names else no_cells)
        has_id = have_sound_ids(table)
        identity = np.zeros(len(table), np.uint64)
        identity[has_id] = text_hashes(table["post_id"].filter(has_id)) + (3 * author + key + time.view("u8"))[has_id]
        parts = {
            "author": author * has_author,
            "identity": identity,
            "time": time,
            "has_clock": has_clock,
            "is_retweet": is_retweet,
            "key": key,
            "words": for_all(wordings.words.astype(np.int32)),
            "has_link": for_all(wordings.has_link),
            "link": for_all(wordings.link),
            "keywords": wordings.keywords,
            "keyword_counts": for_all(wordings.keyword_counts.astype(np.int32)),
        }
        if wordings.plain_key is not None:
            parts["plain_key"] = for_all(wordings.plain_key)
        for name, values in parts.items():
            self._parts[name].append(values)
        self._authors += (as_text(table["author"]) if has_author.any() else no_cells).chunks
        self._excerpts.append(pc.utf8_slice_codeunits(texts, 0, _EXCERPT))

    def _whole(self, name: str) -> np.ndarray:
        return np.concatenate(self._parts.pop(name))

    def finish(self) -> Activity:
        """A post that was collected twice counts once."""
        identity, time = self._whole("identity"), self._whole("time")
        is_kept, with_id = identity == 0, np.flatnonzero(identity)
        is_kept[with_id[first_rows(numbered(identity[with_id]))]] = True
        row = np.flatnonzero(is_kept)
        row = row[np.argsort(time[row], kind="stable")]
        account, time = _numbered_or_missing(self._whole("author")[row]), time[row]
        has_clock = self._whole("has_clock")[row]
        known = np.flatnonzero(account != NOBODY)
        authors = pa.chunked_array(self._authors, pa.string())
        return Activity(
            names=authors.take(row[known[first_rows(account[known])]]).combine_chunks(),
            account=account,
            time=time,
            has_clock=has_clock & ~_are_rounded(time[has_clock]),
            is_retweet=self._whole("is_retweet")[row],
            message=self._messages(row),
            words=self._whole("words")[row],
            has_link=self._whole("has_link")[row],
            link=_numbered_or_missing(self._whole("link")[row]),
            row=row,
            plain_key=self._whole("plain_key")[row] if self._with_plain_keys else None,
            excerpts=pa.chunked_array(self._excerpts, pa.string()),
        )

    def _messages(self, row: np.ndarray) -> np.ndarray:
        message, counts = _numbered_or_missing(self._whole("key")[row]), self._whole("keyword_counts")
        starts = np.cumsum(counts) - counts
        worded = np.flatnonzero(message != NOTHING)
        example = row[worded[first_rows(message[worded])]]
        long = np.flatnonzero(counts[example] >= _FEWEST_KEYWORDS)
        merged = np.arange(len(example), dtype=np.int32)
        merged[long] = long[
            near_duplicate_groups(self._whole("keywords"), starts[example[long]], counts[example[long]])
        ]
        return np.append(merged, np.int32(NOTHING))[message]


def _are_rounded(times: np.ndarray) -> np.bool_:
    """To the hour or the day, as when a date is saved with a midnight. Strangers would then seem to post at once."""
    return np.all(times % (HOUR // 2) == 0)  # some zones are half an hour off


def _numbered_or_missing(hashes: np.ndarray) -> np.ndarray:
    numbers = np.full(len(hashes), NOTHING, np.int32)
    numbers[hashes > 0] = numbered(hashes[hashes > 0])
    return numbers


def _retweets(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """A hash of what each row retweets, by its id or else its text, and whether it is a retweet."""
    key, is_retweet = columns.wordings(table)
    key[np.asarray(pc.binary_length(table["text"]).fill_null(0)) == 0] = 0
    if name := columns.column_called(table, *_RETWEETED_IDS):
        ids = sound_ids(as_text(table[name]))[0]
        has_id = np.asarray(pc.match_substring_regex(ids, "[1-9]").fill_null(False))
        key[has_id] = text_hashes(ids.filter(has_id))
        is_retweet |= has_id
    return key, is_retweet


def milliseconds(times: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Since 1970, or NO_TIME; and whether there is a time of day. A time that names no zone is taken as UTC."""
    has_clock = np.full(len(times), not pa.types.is_date(times.type))
    if not (pa.types.is_timestamp(times.type) or pa.types.is_date(times.type)):
        times = as_text(times)
        length = np.asarray(pc.binary_length(times).fill_null(0))
        has_clock = length > len("2020-11-03")
        times = _parsed(pc.if_else(length > 0, times, None))
    kind = pa.timestamp("ms", getattr(times.type, "tz", None))
    time = np.asarray(times.cast(kind, safe=False).cast(pa.int64()).fill_null(NO_TIME))
    return time, has_clock & (time != NO_TIME)


def _parsed(times: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    for kind in (pa.timestamp("us", "UTC"), pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            times[:1].cast(kind)  # a cast that fails is slow
            return times.cast(kind)

    def moment(time: str | None) -> datetime.datetime | None:
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(time or "")
        return None

    return pa.array(map(moment, times.to_pylist()), pa.timestamp("us", "UTC"))
