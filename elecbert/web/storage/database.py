"""The app's own SQLite file. People's labels are not in it: they are in each study's folder."""

import sqlite3
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from elecbert.common.database import rows, transaction

_SCHEMA = """
begin immediate;
create table if not exists studies (id text primary key, folder text not null unique, record text not null);
create table if not exists jobs (
    id integer primary key autoincrement, study text not null, kind text not null, request text not null,
    state text not null, progress text, error text, result text
);
create index if not exists jobs_of_study on jobs (study);
pragma user_version = 1;
commit;
"""


@dataclass(frozen=True)
class Database:
    root: Path

    @property
    def path(self) -> Path:
        return self.root / "elecbert-app.sqlite"

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, _SCHEMA)

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return rows(self.path, _SCHEMA, query, *values)

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self.transaction() as database:
            return database.execute(statement, values)
