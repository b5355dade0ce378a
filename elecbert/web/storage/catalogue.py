"""The studies that the app lists. Each is a study folder, which the command line opens too."""

import json
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from flask import abort
from werkzeug.utils import secure_filename

from elecbert.web.limits import Limits
from elecbert.web.storage.database import Database

_LONGEST_STEM = 40
_GONE = "There is no such study or upload. It may have expired, or been deleted."


@dataclass
class Entry:
    id: str
    folder: Path
    name: str
    created: float = field(default_factory=time.time)
    # An upload through the API for jobs is deleted in time, unless somebody works on it as a study.
    expires: float | None = None
    is_sample: bool = False
    # Whether the app made the folder. It deletes no other.
    is_owned: bool = True
    # The files of posts: each one's place in the folder, and the name under which it came. With none, the posts
    # are the study's own copy.
    files: dict[str, str] = field(default_factory=dict)
    # The place of the `results` and the `prior`.
    tables: dict[str, str] = field(default_factory=dict)
    # A `StudySettings`. None until they are first changed.
    settings: dict[str, Any] | None = None


class Catalogue:
    def __init__(self, root: Path, limits: Limits) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root, self.limits, self.database = root, limits, Database(root)
        self.database.path.touch(mode=0o600)

    def __iter__(self) -> Iterator[Entry]:
        """The newest first. A folder that has been moved away is left out until it is back."""
        return self._select("order by rowid desc")

    def __getitem__(self, study_id: str) -> Entry:
        return next(self._select("where id = ?", study_id), None) or abort(404, _GONE)

    def at(self, folder: Path) -> Entry | None:
        return next((entry for entry in self if entry.folder == folder), None)

    def create(self, name: str, **fields: Any) -> Entry:
        if len(list(self)) >= self.limits.max_jobs:
            abort(503, f"The app keeps {self.limits.max_jobs:,} studies and uploads at once, and is full. Delete some.")
        study_id = new_id()
        folder = self.root / f"{plain_stem(name)}-{study_id[:8]}"
        folder.mkdir(mode=0o700)
        return self.add(Entry(study_id, folder, name, **fields))

    def add(self, entry: Entry) -> Entry:
        self.database.execute("replace into studies values (?, ?, ?)", entry.id, *self._row(entry))
        return entry

    @contextmanager
    def editing(self, study_id: str) -> Iterator[Entry]:
        """Changes to the entry are saved when the block ends. Two at once take turns, so neither is lost."""
        with self.database.transaction() as database:
            row = database.execute("select * from studies where id = ?", [study_id]).fetchone() or abort(404, _GONE)
            entry = self._entry(row)
            yield entry
            database.execute("update studies set folder = ?, record = ? where id = ?", [*self._row(entry), study_id])

    def delete(self, entry: Entry) -> None:
        if entry.is_owned:  # the files first, so that a crash cannot leave some that nothing lists
            shutil.rmtree(entry.folder, ignore_errors=True)
        with self.database.transaction() as database:
            database.execute("delete from studies where id = ?", [entry.id])
            database.execute("delete from jobs where study = ?", [entry.id])

    def _select(self, clause: str, *values: object) -> Iterator[Entry]:
        entries = map(self._entry, self.database.rows(f"select * from studies {clause}", *values))
        return (entry for entry in entries if entry.folder.is_dir())

    def _entry(self, row: Any) -> Entry:
        return Entry(row["id"], self.root / row["folder"], **json.loads(row["record"]))

    def _row(self, entry: Entry) -> tuple[str, str]:
        """A folder inside the app's own is stored by its name, so that the whole can be moved."""
        record = {key: value for key, value in asdict(entry).items() if key not in ("id", "folder")}
        return entry.folder.name if entry.folder.parent == self.root else str(entry.folder), json.dumps(record)


def new_id() -> str:
    return secrets.token_hex(16)


def plain_stem(name: str) -> str:
    """Something like `name` that is safe in a path and in a shell."""
    return secure_filename(name.partition(".")[0])[:_LONGEST_STEM].strip("-") or "posts"
