"""People's labels, by coder and time. They cannot be computed again, so the store only grows."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from elecbert.common.database import rows, transaction
from elecbert.data.classes import VALENCE
from elecbert.data.indicators import columns_for, indicator_sources
from elecbert.data.labels import are_by_people, label_sources

STORE = "study-labels.sqlite"

_SCHEMA = """
begin immediate;
create table if not exists batches (
    id integer primary key, kind text not null, origin text not null, added_at text not null, digest text not null
);
create table if not exists labels (
    batch integer not null references batches,
    post_id text, target text, text text, label text, coder text, details text
);
-- The samples and workbooks that were taken up for coding, and the hashes of the inputs that they stand for.
create table if not exists uses (id integer primary key, batch integer not null references batches, inputs text);
-- An item is a post and its target. It keeps its labels from one sample to the next.
create table if not exists items (
    id integer primary key, post_id text not null, target text not null, text text not null,
    unique (post_id, target, text)
);
create table if not exists draws (
    sample integer references batches, position integer, item integer not null references items, design text not null,
    primary key (sample, position)
);
create index if not exists draws_of_item on draws (item);
-- Everything that a coder did. `assignments` and `settlements` say where that leaves each item.
create table if not exists answers (
    id integer primary key, request text unique, sample integer not null references batches,
    item integer not null references items, coder text not null, action text not null, label text, at text not null
);
create table if not exists assignments (
    item integer references items, coder text collate nocase, sample integer not null, state text not null, label text,
    changed real not null, held_until real, primary key (item, coder)
);
create index if not exists assignments_of_coder on assignments (coder, state, changed);
create view if not exists settlements as
    select item, label, coder, at, sample, max(id) from answers where action = 'settle' group by item;
create table if not exists settings (name text primary key, value);
{triggers}
pragma user_version = 1;
commit;
""".format(
    triggers="".join(
        f"create trigger if not exists no_{change}_{table} before {change} on {table} "
        "begin select raise(abort, 'labels are only ever added'); end;"
        for change in ("update", "delete")
        for table in ("batches", "labels", "items", "draws", "answers")
    )
)
_EVERY_LABEL = """
select batch, kind, origin, added_at, post_id, target, text, label, coder, details from (
    select labels.*, kind, origin, added_at, 0 as part, labels.rowid as place from labels join batches on batch = id
    union all
    select sample, post_id, target, text, label, coder, null, 'sample', 'coding',
        strftime('%Y-%m-%dT%H:%M:%S+00:00', changed, 'unixepoch'), 1, changed
    from assignments join items on item = id where state = 'labelled'
    union all
    select sample, post_id, target, text, label, coder, null, 'sample', 'adjudication', at, 2, at
    from settlements join items on item = id
) where ?1 is null or batch = ?1 order by part, place
"""

# Labels that the posts had; a file given to a run; a sample that coders work through; a file handed in beside that.
Kind = Literal["posts", "gold", "sample", "workbook"]


class Label(NamedTuple):
    post_id: str | None
    target: str | None
    text: str | None
    label: str | None  # None for a row of a sample that was left empty
    coder: str
    details: str | None = None  # JSON, such as how a sample's row was drawn


@dataclass(frozen=True)
class LabelStore:
    """It needs no lock on the study, so people can label while a run is going."""

    path: Path

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, _SCHEMA)

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return rows(self.path, _SCHEMA, query, *values)

    def add(self, kind: Kind, origin: str, labels: Iterable[Label]) -> int | None:
        """The batch's number. The same labels again are the same batch, and none make none."""
        if not (given := list(labels)):
            return None
        with self.transaction() as database:
            batch, is_new = batch_of(database, kind, origin, given)
            if is_new:
                database.executemany(
                    "insert into labels values (?, ?, ?, ?, ?, ?, ?)", ((batch, *one) for one in given)
                )
            return batch

    def table(self, batch: int | None = None) -> pa.Table:
        """Every label, or those of one batch, in the order in which they came."""
        found = self.rows(_EVERY_LABEL, batch)
        names = ["batch", "kind", "origin", "added_at", *Label._fields]
        return pa.table({name: [row[name] for row in found] for name in names})


def batch_of(database: sqlite3.Connection, kind: Kind, origin: str, content: object) -> tuple[int, bool]:
    """The number of the batch with this content, and whether it had to be made."""
    digest = xxh3_128_hexdigest(json.dumps([kind, content]).encode())
    if found := database.execute("select id from batches where digest = ?", [digest]).fetchone():
        return found["id"], False
    made = database.execute("insert into batches values (null, ?, ?, ?, ?)", [kind, origin, now(), digest])
    return made.lastrowid or 0, True


def sample_row(label: Mapping[str, Any], design: str) -> dict[str, Any]:
    """A row as `sample` writes it. `design` is JSON."""
    own = {"id": label["post_id"], "target": label["target"], "text": label["text"], "label": label["label"]}
    return own | json.loads(design)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def labels_among(posts: Iterable[pa.Table]) -> Iterator[Label]:
    """People's labels in standard batches. Emotions go in `details`."""
    for table in posts:
        for row, coder in _by_people(table, label_sources(table), ["label"]):
            yield Label(row["post_id"], row.get("target"), row["text"], row["label"], coder)
        emotions = list(columns_for(table, VALENCE).values())
        for row, coder in _by_people(table, indicator_sources(table), emotions) if emotions else ():
            if given := {name: row[name] for name in emotions if row[name] not in (None, "")}:
                yield Label(row["post_id"], row.get("target"), row["text"], None, coder, json.dumps(given))


def _by_people(table: pa.Table, sources: pa.ChunkedArray, columns: list[str]) -> Iterator[tuple[dict[str, Any], str]]:
    theirs = are_by_people(sources)
    names = [name for name in ("post_id", "target", "text", *columns) if name in table.column_names]
    return zip(table.select(names).filter(theirs).to_pylist(), sources.filter(theirs).to_pylist(), strict=True)
