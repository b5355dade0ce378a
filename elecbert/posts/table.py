"""The one reader. Any input comes out as batches with standard column names and a `post_id`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from elecbert.election import Election
from elecbert.errors import ElecbertError
from elecbert.files import PathLike
from elecbert.posts import columns
from elecbert.posts.columns import as_text, is_blank, with_column
from elecbert.posts.grid import unused_name
from elecbert.posts.labels import LabelReader
from elecbert.posts.options import MAX_POST_CHARACTERS, ReadOptions, Request, check_options
from elecbert.posts.rejects import Rejects
from elecbert.posts.sources import REJECTS_SUFFIX, PostsLike, Source, refuse_to_replace, sources_of
from elecbert.posts.tally import Tally
from elecbert.posts.targets import without_stale_targets
from elecbert.spellings import DAY_AND_MONTH, DateOrder, date_order, iso_time, name_key

# What a spreadsheet or a float leaves of a long id. Different posts then share one.
_DAMAGED_ID = r"^\s*(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}\.0+)\s*$"
_ROUNDED_ID = r"^\d{15}0{3,}$"
_ISO_TIME = r"^(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?)?$"


class Posts:
    """Iterate once for the batches; `tally` then says what was read and what was left out.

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
        self.tally = Tally()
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
        """A reader for another pass over the same posts, with a tally of its own."""
        other = copy(self)
        other.tally, other.rejects = Tally(), Rejects(self.rejects.path)
        return other

    def leave_out(self, reason: str, rows: pa.Table) -> None:
        self.tally.leave_out(reason, rows, self.election)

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
            self.tally.rejects = str(self.rejects.path)
        elif self._owns_rejects:
            self.rejects.path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        if not self.tally.rows_read:
            raise ElecbertError(f"There are no posts in {', '.join(source.name for source in self.sources)}.")


def request_for(options: ReadOptions, reject: Callable[[str, str, str], None], or_else: Sequence[str] = ()) -> Request:
    """Asks a format's reader for posts, which have a text or else one of the columns `or_else`."""
    return Request(options, columns.usual_names(options), columns.usual_names(options, "text", *or_else), reject)


def have_sound_ids(table: pa.Table) -> np.ndarray:
    """Only these rows can be known to be the same post, or be looked up by somebody else."""
    if "id" not in table.column_names:
        return np.zeros(len(table), dtype=bool)
    return np.asarray(pc.equal(table["id"], table["post_id"]).fill_null(False))


def are_damaged(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Damaged ids stay in their column, but nothing may be grouped or looked up by them."""
    # A sound id may end in zeros by chance, but not all of them.
    may_be_rounded = len(ids) > 1 and pc.all(pc.ends_with(ids, "000")).as_py()
    if may_be_rounded and pc.all(pc.match_substring_regex(ids, _ROUNDED_ID)).as_py():
        return pc.is_valid(ids)
    if pc.all(is_plain := pc.ascii_is_alnum(ids).fill_null(True)).as_py():
        return pc.invert(is_plain)
    return pc.match_substring_regex(ids, _DAMAGED_ID).fill_null(False)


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
                self.posts.tally.rows_read += len(table)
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
            texts = enumerate(table["text"].fill_null("").cast(pa.binary()).to_pylist(), self.posts.tally.rows_read)
            ids = pc.coalesce(ids, pa.array([f"row-{xxh3_64_hexdigest(text, row)}" for row, text in texts]))
        return with_column(table, "post_id", ids)

    def _sound(self, table: pa.Table, column: str, flaw: str) -> pa.ChunkedArray | pa.Array:
        """The ids in `column`, with null for those that are missing or damaged."""
        if column not in self.found:
            return pa.nulls(len(table), pa.string())
        damaged = are_damaged(table[column])
        self.posts.tally.flag(flaw, pc.sum(damaged).as_py())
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
        self.posts.tally.flag("date not understood", iso.null_count - positions.null_count)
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
