"""People's labels, by coder and time. They cannot be computed again, so the store only grows."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from elecbert.data.classes import VALENCE
from elecbert.data.indicators import columns_for, indicator_sources
from elecbert.data.labels import are_by_people, label_sources

STORE = "study-labels.sqlite"

_SCHEMA = """
create table if not exists batches (
    id integer primary key, kind text not null, origin text not null, added_at text not null, digest text not null
);
create table if not exists labels (
    batch integer not null references batches,
    post_id text, target text, text text, label text, coder text, details text
);
""" + "".join(
    f"create trigger if not exists no_{change}_{table} before {change} on {table} "
    "begin select raise(abort, 'labels are only ever added'); end;"
    for change in ("update", "delete")
    for table in ("batches", "labels")
)


class Label(NamedTuple):
    post_id: str | None
    target: str | None
    text: str | None
    label: str | None  # None for a row of a sample that was left empty
    coder: str
    details: str | None = None  # JSON, such as how a sample's row was drawn


class LabelStore:
    """Labels come in batches: those that the posts had, or a file of a gold sample."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    def add(self, kind: Literal["posts", "gold"], origin: str, labels: Iterable[Label]) -> int | None:
        """The batch's number. The same labels again are the same batch, and none make none."""
        if not (rows := list(labels)):
            return None
        digest = xxh3_128_hexdigest(json.dumps([kind, rows]).encode())
        with self._transaction() as database:
            if found := database.execute("select id from batches where digest = ?", [digest]).fetchone():
                return found[0]
            now = datetime.now(UTC).isoformat(timespec="seconds")
            batch = database.execute("insert into batches values (null, ?, ?, ?, ?)", [kind, origin, now, digest])
            number = batch.lastrowid
            database.executemany("insert into labels values (?, ?, ?, ?, ?, ?, ?)", ((number, *row) for row in rows))
            return number

    def table(self, batch: int | None = None) -> pa.Table:
        """Every label, or those of one batch, in the order in which they came."""
        names = ["batch", "kind", "origin", "added_at", *Label._fields]
        query = f"select {', '.join(names)} from labels join batches on batch = id where ?1 is null or batch = ?1"
        rows = []
        if self.path.exists():
            with closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=ro", uri=True)) as database:
                rows = database.execute(f"{query} order by labels.rowid", [batch]).fetchall()
        return pa.table({name: [row[at] for row in rows] for at, name in enumerate(names)})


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
    rows = are_by_people(sources)
    names = [name for name in ("post_id", "target", "text", *columns) if name in table.column_names]
    return zip(table.select(names).filter(rows).to_pylist(), sources.filter(rows).to_pylist(), strict=True)
