"""The one reader. Any input comes out as batches with standard column names and a `post_id`."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import NoteOnce
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.columns.ids import sound_ids, with_post_ids
from elecbert.data.columns.inference import Roles, infer_roles, no_text_column
from elecbert.data.columns.names import usual_names
from elecbert.data.columns.nested import cells_at
from elecbert.data.columns.standard import with_standard_names
from elecbert.data.filters import Condition, column_called, matches, parse_where, unmet
from elecbert.data.labels import LabelReader
from elecbert.data.options import MAX_POST_CHARACTERS, ReadOptions, Request, checked_options
from elecbert.data.parsing.date_column import DateReader
from elecbert.data.parsing.strings import name_key
from elecbert.data.rejects import Rejects
from elecbert.data.repeats import repeats_across_sheets
from elecbert.data.row_counts import RowCounts, columns_line
from elecbert.data.sources import REJECTS_SUFFIX, PostsLike, Source, refuse_to_replace, sources_of
from elecbert.data.tables import INPUT_ROW, as_text, count_values, is_blank, with_column

_REPORTED_ROLES = ("text", "author", "created_at", "id", "lang", "location", "region", "target", "label", "prediction")


class PostReader:
    """Iterate once for the batches; `row_counts` then says what was read and what was left out.

    `class_columns` names the columns, of `prediction` and `label`, that the caller can use. The first that is there
    is read as class names, and may stand in for the text when `text_optional`. `about` gives the target of every
    post, or of each input's posts. With `every_row`, a post that a workbook repeats comes out each time.
    """

    def __init__(
        self,
        posts: PostsLike,
        options: ReadOptions,
        *,
        about: Sequence[str] = (),
        class_columns: Sequence[str] = (),
        text_optional: bool = False,
        every_row: bool = False,
        out: PathLike | None = None,
    ) -> None:
        self.options = checked_options(options)
        self.sources = sources_of(posts, self.options, out)
        self.class_columns, self.text_optional, self.every_row = class_columns, text_optional, every_row
        self.where = parse_where(self.options.get("where"))
        # The conditions whose value no row has had so far, and some values that their columns do have.
        self.unmet: dict[Condition, list[str]] = {}
        self.row_counts = RowCounts()
        self.column_reasons: dict[str, str] = {}
        self.share_read, self.numbers_rows = 0.0, False
        if len(about) not in (0, 1, len(self.sources)):
            raise ElecbertError(
                Message("{} takes one name, or one for each of the {} inputs.", Option("about"), len(self.sources))
            )
        self._about = about if len(about) > 1 else [next(iter(about), "")] * len(self.sources)
        stem = Path(out).expanduser() if out else (self.sources[0].path or Path("posts")).name
        self.rejects = Rejects(Path(self.options.get("rejects") or f"{stem}{REJECTS_SUFFIX}").expanduser())
        self._owns_rejects = bool(out) and "rejects" not in self.options
        self.say_once = NoteOnce()
        refuse_to_replace(self.sources, self.rejects.path)
        self.rejects.check_free()

    def again(self) -> Self:
        """A reader for another pass over the same posts, with row counts of its own."""
        other = copy(self)
        other.row_counts, other.rejects = RowCounts(), Rejects(self.rejects.path)
        return other

    @property
    def index(self) -> Any:
        return self.sources[0].index if len(self.sources) == 1 else None

    def with_row_numbers(self) -> Self:
        """From now on, the batches of an input that has an index say which of its rows they are."""
        self.numbers_rows = self.index is not None
        return self

    def leave_out(self, reason: str, rows: pa.Table) -> None:
        self.row_counts.leave_out(reason, len(rows), self._count_by_target(rows) if len(rows) else None)

    def _count_by_target(self, rows: pa.Table) -> dict[str, int]:
        return count_values(rows["target"]) if "target" in rows.column_names else {}

    def without_blank(self, table: pa.Table, column: str, reason: str) -> pa.Table:
        blank = is_blank(table[column])
        self.leave_out(reason, table.filter(blank))
        return table.filter(pc.invert(blank))

    def __iter__(self) -> Iterator[pa.Table]:
        kept = 0
        self.unmet = {condition: [] for condition in self.where.conditions}
        for index, (source, about) in enumerate(zip(self.sources, self._about, strict=True)):
            for table in _with_posts_whole(_SourceReader(self, source, about)):
                self.share_read = (index + source.share_read()) / len(self.sources) if source.share_read else 0
                kept += len(table)
                yield table
        if self.rejects.rows:
            self.leave_out("broken", pa.table({"text": [row["content"] for row in self.rejects.rows]}))
            self.rejects.save()
            self.row_counts.rejects = str(self.rejects.path)
        elif self._owns_rejects:
            self.rejects.path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        for condition, values in self.unmet.items() if self.row_counts.rows_read else ():
            finding = f"No post has {condition.value!r} under {condition.column!r}, which has {listing(values, 8)}."
            if not condition.negated:
                raise ElecbertError(finding, Message("Correct {}.", Option("where")))
            self.say_once(finding)
        if not kept:
            which = f" with {self.where}" if self.row_counts.rows_read else ""
            raise ElecbertError(f"There are no posts{which} in {', '.join(source.name for source in self.sources)}.")


def request_for(options: ReadOptions, reject: Callable[[str, str, str], None], or_else: Sequence[str] = ()) -> Request:
    """Asks a format's reader for posts, which have a text or else one of the columns `or_else`."""
    return Request(options, usual_names(options), usual_names(options, "text", *or_else), reject)


def _with_posts_whole(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A post's rows for its several targets never straddle two batches."""
    held: list[pa.Table] = []
    for table in filter(len, tables):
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
    def __init__(self, posts: PostReader, source: Source, about: str) -> None:
        self.posts, self.source, self.about = posts, source, about
        self.options, self.counts = posts.options, posts.row_counts
        self.rows = 0
        self.layout: tuple[list[str], bytes | None] = [], None
        self.roles = Roles()
        self.label_readers: dict[str, LabelReader] = {}
        self.date_readers: dict[str, DateReader] = {}
        request = request_for(
            self.options,
            lambda *row: posts.rejects.add(source.name, self.rows, *row),
            posts.class_columns if posts.text_optional else (),
        )
        self.request = replace(request, skip=lambda reason: self.counts.leave_out(reason, 1))

    def __iter__(self) -> Iterator[pa.Table]:
        yield from self._without_repeats(self._standard_tables())
        with self.source.named_in_errors():
            self.posts.rejects.check(self.source.name, self.rows)
            for reader in self.label_readers.values():
                reader.finish()

    def _standard_tables(self) -> Iterator[pa.Table]:
        for raw in filter(len, self.source.tables(self.request)):
            with self.source.named_in_errors():
                self._infer_roles(raw)
                # Ids come first, so that a post has the same one whichever rows are kept.
                table = self._with_post_ids(self._with_roles(raw))
                if self.posts.numbers_rows:
                    table = with_column(table, INPUT_ROW, pa.array(self.rows + np.arange(len(table))))
                self.rows += len(table)
                self.counts.rows_read += len(table)
                table = self._with_classes(self._without_totals(self._wanted(self._with_dates(table), raw)))
            yield table

    def _infer_roles(self, raw: pa.Table) -> None:
        metadata = raw.schema.metadata or {}
        if (layout := (raw.column_names, metadata.get(b"sheet"))) == self.layout:
            return
        wanted = self.posts.class_columns
        is_predicted = "prediction" in wanted and "prediction" in map(name_key, raw.column_names)
        is_file = self.source.share_read is not None
        earlier = self.source.columns
        reads_labels = "label" in wanted and not is_predicted
        roles = infer_roles(raw, self.options, labels=reads_labels, trusts_names=not is_file, is_standard=bool(earlier))
        if layout[1] == self.layout[1] and set(layout[0]) > set(self.layout[0]):  # later records brought more keys
            roles.choices |= self.roles.choices
            roles.unfilled -= roles.choices.keys()
        self.layout, self.roles = layout, roles
        if "text" not in roles.choices and not (self.posts.text_optional and ("target" in roles.choices or self.about)):
            raise no_text_column(raw)

        paths = json.loads(metadata.get(b"paths", b"{}"))
        names = {role: roles.choices[role].name for role in _REPORTED_ROLES if role in roles.choices}
        if paths:  # a platform's posts have every standard column, filled or not
            names = {role: name for role, name in names.items() if roles.choices[role].columns[0].values}
        for role, name in names.items():
            reason = f"its place in {metadata[b'platform'].decode()}" if name in paths else roles.choices[role].reason
            self.posts.column_reasons.setdefault(role, reason)
            names[role] = (earlier or paths).get(name, name)
        self.counts.columns = names | self.counts.columns
        may_be_counts = {"text", "label", "prediction"}.isdisjoint(names)
        if (
            self.source.is_announced
            and not may_be_counts
            and (is_file or any(role != name for role, name in names.items()))
        ):
            self.posts.say_once(columns_line(names))
        for message in roles.notes:
            self.posts.say_once(message)

    def _with_roles(self, raw: pa.Table) -> pa.Table:
        table = with_standard_names(raw, self.roles)
        if self.about:
            if target := self.roles.choices.get("target"):
                raise ElecbertError(
                    f"{target.name!r} gives its targets.",
                    Message("Leave out {}, or give {}.", Option("about"), Option("target_column", "")),
                )
            table = with_column(table, "target", pa.repeat(self.about, len(table)))
        if "text" not in self.roles.choices:
            table = with_column(table, "text", pa.nulls(len(table), pa.string()))
        lengths = pc.utf8_length(table["text"]).fill_null(0).to_numpy()
        if lengths.max() > MAX_POST_CHARACTERS:
            raise ElecbertError(
                f"post {self.rows + lengths.argmax() + 1:,} is over the limit of {MAX_POST_CHARACTERS:,} characters."
            )
        return table

    def _with_post_ids(self, table: pa.Table) -> pa.Table:
        def sound(role: str, flaw: str) -> pa.ChunkedArray | pa.Array:
            if role not in self.roles.choices:
                return pa.nulls(len(table), pa.string())
            ids, damaged = sound_ids(table[role])
            self.counts.flag(f"{flaw} damaged by a spreadsheet", damaged)
            return ids

        sound("author", "author id")
        return with_post_ids(table, sound("id", "id"), sound("post_id", "post_id"), self.counts.rows_read)

    def _with_dates(self, table: pa.Table) -> pa.Table:
        if not (choice := self.roles.choices.get("created_at")) or pa.types.is_temporal(table["created_at"].type):
            return table
        if choice.name not in self.date_readers:
            whole_file = partial(self._read_again, choice.read)
            self.date_readers[choice.name] = DateReader(choice.name, self.options.get("date_order"), whole_file)
        times, unread = self.date_readers[choice.name].read(table["created_at"])
        self.counts.flag("date not understood", unread)
        return with_column(table, "created_at", times)

    def _read_again(self, column: Callable[[pa.Table], pa.ChunkedArray]) -> Iterator[pa.ChunkedArray]:
        return map(column, self.source.tables(replace(self.request, reject=lambda *_: None, skip=lambda _: None)))

    def _wanted(self, table: pa.Table, raw: pa.Table) -> pa.Table:
        if not (where := self.posts.where):
            return table
        compared = table
        for name in {one.column for one in where.conditions} - {*table.column_names}:
            if (path := tuple(name.split(".")))[1:] and path[0] in raw.column_names:
                compared = compared.append_column(name, cells_at(raw, path))
        wanted = table.filter(matches(compared, where))
        self.counts.leave_out(f"not {where}", len(table) - len(wanted))
        self.posts.unmet = {
            one: values
            or pc.unique(as_text(compared[column_called(one.column, compared.column_names, "where")]))[:9].to_pylist()
            for one, values in self.posts.unmet.items()
            if one in unmet(compared, where)
        }
        return wanted

    def _without_totals(self, table: pa.Table) -> pa.Table:
        """The row under a spreadsheet's table that adds up its numbers."""
        if self.posts.every_row or not len(table) or (table["text"][-1].as_py() or "").strip():
            return table
        is_total = name_key(str(table.column(0)[-1].as_py())) in ("total", "totals", "grandtotal", "sum")
        self.counts.leave_out("a row of totals", int(is_total))
        return table[: len(table) - is_total]

    def _without_repeats(self, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        sheets = []
        for table in tables:
            if "sheet" in table.column_names and not self.posts.every_row:
                sheets.append(table)
            else:
                yield table
        for table, is_repeat in zip(sheets, repeats_across_sheets(sheets), strict=True):
            self.posts.leave_out("repeats of a post on another sheet", table.filter(is_repeat))
            yield table.filter(~is_repeat)

    def _with_classes(self, table: pa.Table) -> pa.Table:
        for role in self.posts.class_columns:
            if choice := self.roles.choices.get(role):
                reader = self.label_readers.setdefault(role, LabelReader(choice.name, self.options.get("label_map")))
                table = with_column(table, role, reader.read(table[role]))
        return table
