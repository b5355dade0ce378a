"""The one reader. Any input comes out as batches with standard column names and a `post_id`."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from elecbert.data.columns import names as columns
from elecbert.data.columns.ids import are_damaged
from elecbert.data.labels import LabelReader
from elecbert.data.options import MAX_POST_CHARACTERS, ReadOptions, check_options
from elecbert.data.parsing.dates import DAY_AND_MONTH, DateOrder, date_order, iso_time
from elecbert.data.parsing.strings import name_key
from elecbert.data.reader import request_for
from elecbert.data.rejects import Rejects
from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import REJECTS_SUFFIX, PostsLike, Source, refuse_to_replace, sources_of
from elecbert.data.tables import as_text, count_values, is_blank, unused_name, with_column
from elecbert.election.definition import Election
from elecbert.election.targets import targets_of, without_stale_targets
from elecbert.errors import ElecbertError
from elecbert.files import PathLike

_ISO_TIME = r"^(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?)?$"


class Posts:
    """Iterate once for the batches; `row_counts` then says what was read and what was left out.

    `judgements` names the columns, of `prediction` and `label`, that the caller can use. The first that is there
    is read as class names, and may stand in for the text when `text_optional`. `about` gives the target of every
    post, or of each input's posts.
    """

    def __init__(
        self,
        posts: PostsLike,
        options: ReadOptions,
        *,
        election: Election | None = None,
        about: str | Sequence[str] | None = None,
        judgements: Sequence[str] = (),
        text_optional: bool = False,
        out: PathLike | None = None,
    ) -> None:
        check_options(options)
        self.sources = sources_of(posts, options)
        self.options = options
        self.election = election
        self.judgements = judgements
        self.text_optional = text_optional
        self.row_counts = RowCounts()
        self.share_read = 0.0
        self._about = self._target_by_source([about] if isinstance(about, str) else about or [])
        stem = out or (self.sources[0].path or Path("posts")).name
        self.rejects = Rejects(Path(options.get("rejects") or f"{stem}{REJECTS_SUFFIX}"))
        self._owns_rejects = bool(out) and "rejects" not in options
        refuse_to_replace(self.sources, self.rejects.path)

    def _target_by_source(self, about: Sequence[str]) -> Sequence[str | None]:
        if len(about) not in (0, 1, len(self.sources)):
            raise ElecbertError(f"Give --about once, or once for each of the {len(self.sources)} inputs.")
        targets = [self.election.require_candidate(name) if self.election else name for name in about]
        return targets if len(targets) > 1 else [next(iter(targets), None)] * len(self.sources)

    def again(self) -> "Posts":
        """A reader for another pass over the same posts, with row counts of its own."""
        other = copy(self)
        other.row_counts, other.rejects = RowCounts(), Rejects(self.rejects.path)
        return other

    def leave_out(self, reason: str, rows: pa.Table) -> None:
        if self.election and len(rows):
            named = dict(zip(self.election.names, targets_of(rows, self.election).sum(axis=0).tolist(), strict=True))
        else:
            named = count_values(rows["target"]) if "target" in rows.column_names else {}
        self.row_counts.leave_out(reason, len(rows), named)

    def without_blank(self, table: pa.Table, column: str, reason: str) -> pa.Table:
        blank = is_blank(table[column])
        self.leave_out(reason, table.filter(blank))
        return table.filter(pc.invert(blank))

    def __iter__(self) -> Iterator[pa.Table]:
        for index, (source, about) in enumerate(zip(self.sources, self._about, strict=True)):
            for table in _with_posts_whole(_SourceReader(self, source, about)):
                self.share_read = (index + source.share_read()) / len(self.sources) if source.share_read else 0
                yield without_stale_targets(table, self.election) if self.election else table
        if self.rejects.rows:
            self.leave_out("broken", pa.table({"text": [row["content"] for row in self.rejects.rows]}))
            self.rejects.save()
            self.row_counts.rejects = str(self.rejects.path)
        elif self._owns_rejects:
            self.rejects.path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        if not self.row_counts.rows_read:
            raise ElecbertError(f"There are no posts in {', '.join(source.name for source in self.sources)}.")


def _with_posts_whole(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A post's rows for its several targets never straddle two batches."""
    held: list[pa.Table] = []
    for table in tables:
        if held and held[0].schema != table.schema:
            yield held.pop()
        table = pa.concat_tables([*held, table])
        held, last = [], len(table) - 1
        if "target" in table.column_names:
            while last and table["post_id"][last - 1] == table["post_id"][-1] and len(table) - last < 100:
                last -= 1
            table, held = table[:last], [table[last:]]
        if len(table):
            yield table
    yield from held


class _SourceReader:
    def __init__(self, posts: Posts, source: Source, about: str | None) -> None:
        self.posts, self.source, self.about = posts, source, about
        self.options = posts.options
        self.rows = 0
        self.names: list[str] = []
        self.found: dict[str, str] = {}
        self.label_readers: dict[str, LabelReader] = {}
        self.request = request_for(
            self.options,
            lambda *row: posts.rejects.add(source.name, self.rows, *row),
            posts.judgements if posts.text_optional else (),
        )

    def __iter__(self) -> Iterator[pa.Table]:
        for raw in self.source.tables(self.request):
            if len(raw):
                with self.source.named_in_errors():
                    table = self._standardise(raw)
                self.rows += len(table)
                self.posts.row_counts.rows_read += len(table)
                yield table
        with self.source.named_in_errors():
            self.posts.rejects.check(self.source.name, self.rows)
            for reader in self.label_readers.values():
                reader.finish()

    def _standardise(self, raw: pa.Table) -> pa.Table:
        is_predicted = "prediction" in self.posts.judgements and "prediction" in map(name_key, raw.column_names)
        reads_labels = "label" in self.posts.judgements and not is_predicted
        if raw.column_names != self.names:
            self.names, self.found = raw.column_names, columns.find_columns(raw, self.options, labels=reads_labels)
        table = columns.with_standard_names(raw, self.found, self.options)
        if self.about:
            if "target" in self.found:
                raise ElecbertError(
                    f"{self.found['target']!r} gives its targets. Leave out --about, or give --target-column ''."
                )
            table = with_column(table, "target", pa.repeat(self.about, len(table)))
        if "text" not in self.found:
            if not (self.posts.text_optional and "target" in table.column_names):
                raise columns.no_text_column(raw.schema)
            table = with_column(table, "text", pa.nulls(len(table), pa.string()))
        lengths = pc.utf8_length(table["text"]).fill_null(0).to_numpy()
        if lengths.max() > MAX_POST_CHARACTERS:
            raise ElecbertError(
                f"post {self.rows + lengths.argmax() + 1:,} is over the limit of {MAX_POST_CHARACTERS:,} characters."
            )
        for column in filter(self.found.__contains__, self.posts.judgements):
            if column not in self.label_readers:
                self.label_readers[column] = LabelReader(self.found[column], self.options.get("label_map"))
            table = with_column(table, column, self.label_readers[column].read(table[column]))
        if "created_at" in self.found and not pa.types.is_temporal(table["created_at"].type):
            table = with_column(table, "created_at", self._iso_times(as_text(table["created_at"])))
        if "author" in self.found:
            self._sound(table, "author", "author id damaged by a spreadsheet")
        return self._with_post_ids(table)

    def _with_post_ids(self, table: pa.Table) -> pa.Table:
        """The id where it is sound, else the `post_id` of an earlier read, else a hash of the text and its place."""
        ids = self._sound(table, "id", "id damaged by a spreadsheet")
        earlier = self._sound(table, "post_id", "post_id damaged by a spreadsheet")
        if pc.any(pc.not_equal(ids, earlier)).as_py():  # the file's own, such as the post that a comment is under
            table = table.rename_columns({"post_id": unused_name("original_post_id", table.column_names)})
        else:
            ids = pc.coalesce(ids, earlier)
        if ids.null_count:
            texts = enumerate(
                table["text"].fill_null("").cast(pa.binary()).to_pylist(), self.posts.row_counts.rows_read
            )
            ids = pc.coalesce(ids, pa.array([f"row-{xxh3_64_hexdigest(text, row)}" for row, text in texts]))
        return with_column(table, "post_id", ids)

    def _sound(self, table: pa.Table, column: str, flaw: str) -> pa.ChunkedArray | pa.Array:
        """The ids in `column`, with null for those that are missing or damaged."""
        if column not in self.found:
            return pa.nulls(len(table), pa.string())
        damaged = are_damaged(table[column])
        self.posts.row_counts.flag(flaw, pc.sum(damaged).as_py())
        return pc.if_else(pc.or_(damaged, is_blank(table[column])), None, table[column])

    def _iso_times(self, times: pa.ChunkedArray) -> pa.ChunkedArray:
        others = pc.unique(times.filter(pc.invert(pc.match_substring_regex(times, _ISO_TIME))))
        if not len(others):
            return times
        needs_order = pc.any(pc.match_substring_regex(others, DAY_AND_MONTH)).as_py()
        order = self._date_order if needs_order else "dmy"
        rewritten = pa.array([iso_time(time, order) for time in others.to_pylist()], pa.string())
        positions = pc.index_in(times, others)
        iso = rewritten.take(positions)
        self.posts.row_counts.flag("date not understood", iso.null_count - positions.null_count)
        return pc.coalesce(iso, times)

    @cached_property
    def _date_order(self) -> DateOrder:
        """Settled on the whole file: one 13th in the last row decides for all the others."""
        if stated := self.options.get("date_order"):
            return stated
        name = self.found["created_at"]
        tables = self.source.tables(replace(self.request, reject=lambda *_: None))
        times = (as_text(table[name]).drop_null() for table in tables if name in table.column_names)
        try:
            return date_order(time for batch in times for time in batch.to_pylist())
        except ValueError as doubt:
            raise ElecbertError(f"in the column {name!r}, {doubt}. Give --date-order dmy or mdy.") from None
