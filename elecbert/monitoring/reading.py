"""Batches of lines as posts, through the one reader. A stream skips whatever is broken in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from elecbert.common.console import option_style
from elecbert.common.errors import ElecbertError
from elecbert.data.formats.json_text import values_in_lines
from elecbert.data.formats.records import tables_from_records
from elecbert.data.formats.wrappers import Unwrapper
from elecbert.data.options import ReadOptions
from elecbert.data.platforms import Record
from elecbert.data.reader import request_for
from elecbert.data.sources import Source
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.inputs import columns

# With this many broken lines before the first post, it is the wrong input or the wrong options.
_ENOUGH_TO_TELL = 50


class StreamReader:
    def __init__(
        self,
        name: str,
        options: ReadOptions,
        election: Election,
        about: str | Sequence[str] | None,
        weight_column: str | None,
    ) -> None:
        self.name, self._weight_column = name, weight_column
        self.read = self.broken = 0
        self.first_problem: str | None = None
        # Records that are sound but no post, such as likes, by reason.
        self.skipped: Counter[str] = Counter()
        request = request_for(options, lambda _place, reason, _content: self._count_broken(reason))
        self._request = replace(request, skip=lambda reason: self.skipped.update([reason]))
        self._unwrapper = Unwrapper(self._request)
        self._source = Source(name, lambda _: iter(()))
        self._posts = Posts(self._source, options, election=election, about=about)

    def __call__(self, lines: list[bytes]) -> Iterator[tuple[Posts, pa.Table]]:
        """Tables of posts, each with the reader that counts what is left out of it."""
        if records := [record for line in lines for record in self._records(line)]:
            yield from self._standardised(records)
        if self.broken >= _ENOUGH_TO_TELL:
            self.require_posts()

    def require_posts(self) -> None:
        if self.broken and not self.read:
            raise ElecbertError(f"No line of {self.name} is a post in JSON Lines. The first: {self.first_problem}.")

    def _records(self, line: bytes) -> Iterator[Record]:
        try:
            for place, value in values_in_lines([line.decode("utf-8-sig")], self._request):
                yield from self._unwrapper.records(value, place)
        except UnicodeError:
            self._count_broken("it is not UTF-8")
        except ElecbertError:
            self._count_broken("it is nested too deeply")

    def _standardised(self, records: list[Record]) -> Iterator[tuple[Posts, pa.Table]]:
        posts = self._posts.again()
        posts.sources = [replace(self._source, read=lambda _: tables_from_records(records))]
        posts.row_counts.rows_read = self.read + self.broken  # a post with no id is known by its place
        try:
            tables = list(map(self._with_sound_weights, posts))
        except ElecbertError as error:
            if len(records) == 1:
                self._count_broken(error.worded(option_style.get()).removeprefix(f"{self.name}: ").removesuffix("."))
            else:  # halved until the records at fault stand alone
                yield from self._standardised(records[: len(records) // 2])
                yield from self._standardised(records[len(records) // 2 :])
            return
        for table in tables:
            self._count_broken("it has no text", table["text"].null_count)
            if len(table := table.filter(table["text"].is_valid())):
                self.read += len(table)
                yield posts, table

    def _with_sound_weights(self, table: pa.Table) -> pa.Table:
        if self._weight_column and np.isnan(columns.weights(table, self._weight_column)).any():
            raise ElecbertError(f"it has no weight under {self._weight_column!r}")
        return table

    def _count_broken(self, reason: str, count: int = 1) -> None:
        if count and not self.broken:
            self.first_problem = reason
        self.broken += count
