"""SQLite files that threads and processes share. Each is one file, and a commit is on disk when it returns."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock

from elecbert.common.errors import ElecbertError

_LONGEST_WAIT_SECONDS = 30
# SQLite waits for a lock by sleeping and trying again. Threads that queue here get their turn sooner.
_turns: dict[Path, Lock] = {}


@contextmanager
def transaction(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """For writing. `schema` is run on a file whose `user_version` is 0, and must set it."""
    with _connected(path, schema) as database, database:
        database.execute("begin immediate")
        yield database


def rows(path: Path, schema: str, query: str, *values: object) -> list[sqlite3.Row]:
    """A file that is not there has none, and is not made."""
    if not path.exists():
        return []
    with _connected(path, schema) as database:
        return database.execute(query, values).fetchall()


@contextmanager
def _connected(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    try:
        with _turns.setdefault(path, Lock()), closing(sqlite3.connect(path, timeout=_LONGEST_WAIT_SECONDS)) as database:
            database.row_factory = sqlite3.Row
            if not database.execute("pragma user_version").fetchone()[0]:
                database.executescript(schema)
            yield database
    except sqlite3.DatabaseError as error:
        raise ElecbertError(f"Cannot use {path}: {error}.") from error
