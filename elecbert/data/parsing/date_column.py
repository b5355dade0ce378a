"""A column of dates in any spelling, as ISO 8601."""

from collections.abc import Callable, Iterable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.parsing.dates import DAY_AND_MONTH, DateOrder, date_order, has_year_first, iso_time, orders_shown

_ISO_TIME = r"^(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?)?$"
_UNIX_SECONDS = r"^1\d{9}$"
_MISSING = pa.array(["", "na", "n/a", "nan", "nat", "null", "none", "-"])
_DATES_COMPARED = 5000
_COULD_BE_SWAPPED = r"^(\d{4})-(\d\d)-(0\d|1[0-2])"


class DateReader:
    """Reads one column of one file, batch by batch. `whole_file` gives all of the column, if that is needed."""

    def __init__(self, name: str, order: DateOrder | None, whole_file: Callable[[], Iterable[pa.ChunkedArray]]) -> None:
        self._name, self._stated, self._whole_file = name, order, whole_file
        self._shown: dict[DateOrder | None, str] = {}

    def read(self, times: pa.ChunkedArray) -> tuple[pa.ChunkedArray, int]:
        """The times, with any that is not understood as it was written, and how many of those there are."""
        if pc.all(pc.match_substring_regex(times, _UNIX_SECONDS), skip_nulls=False).as_py():
            written = times.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.string())
            return pc.binary_join_element_wise(pc.replace_substring(written, " ", "T"), "Z", ""), 0
        distinct = pc.unique(times)
        others = distinct.filter(pc.invert(pc.match_substring_regex(distinct, _ISO_TIME)))
        if not len(others):
            return times, 0
        order = self._stated or self._order(others)
        times = _with_swaps_undone(times, distinct, others, order)
        rewritten = pa.array([iso_time(time, order) for time in others.to_pylist()], pa.string())
        rewritten = pc.if_else(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(others)), _MISSING), "", rewritten)
        positions = pc.index_in(times, others)
        iso = rewritten.take(positions)
        return pc.coalesce(iso, times), iso.null_count - positions.null_count

    def _order(self, times: pa.Array) -> DateOrder:
        """Settled on the whole file: one 13th in the last row decides for all the others."""
        if not self._shown and has_year_first(times[:_DATES_COMPARED].to_pylist()):
            self._stated = "ymd"
            return self._stated
        self._note(times)
        if list(self._shown) == [None]:
            for batch in self._whole_file():
                self._note(pc.unique(batch))
                if len(self._shown) > 1:
                    break
        try:
            return date_order(self._shown.values())
        except ValueError as doubt:
            raise ElecbertError(
                f"in the column {self._name!r}, {doubt}.",
                Message("Give {} or {}.", Option("date_order", "dmy"), Option("date_order", "mdy")),
            ) from None

    def _note(self, times: pa.Array) -> None:
        days = times.filter(pc.match_substring_regex(times, DAY_AND_MONTH))
        self._shown = orders_shown(days.to_pylist()) | self._shown


def _with_swaps_undone(
    times: pa.ChunkedArray, distinct: pa.Array, written: pa.Array, order: DateOrder
) -> pa.ChunkedArray:
    """A spreadsheet that expects the other order takes 03/11 for the wrong day, and leaves 13/11 as text."""
    converted = distinct.filter(pc.match_substring_regex(distinct, r"^\d{4}-\d\d-\d\d"))
    if not len(converted) or not pc.all(pc.match_substring_regex(converted, _COULD_BE_SWAPPED)).as_py():
        return times
    texts = written.filter(pc.match_substring_regex(written, DAY_AND_MONTH)).to_pylist()
    if list(orders_shown(texts)) != [order] or not (left := iso_time(texts[0], order)):
        return times

    def distance(days: pa.Array) -> int:
        """In months, from a date that was left as text."""
        return sum(abs(int(day[5:7]) - int(left[5:7])) for day in days.to_pylist())

    swap = partial(pc.replace_substring_regex, pattern=_COULD_BE_SWAPPED, replacement=r"\1-\3-\2")
    return swap(times) if distance(swap(converted)) < distance(converted) else times
