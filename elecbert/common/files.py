"""Files that appear whole or not at all."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from elecbert.common.errors import ElecbertError

type PathLike = str | os.PathLike[str]


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only if the block finishes."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def work_folder_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.partial")


@contextmanager
def exclusive(work_folder: Path, output: Path) -> Iterator[None]:
    """Makes `work_folder`, and keeps a second run out of it. The system frees the lock if this one is killed."""
    work_folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work_folder / "lock").acquire(blocking=False)
    except Timeout:
        raise ElecbertError(f"Another run is writing {output}.") from None
    with lock:
        yield


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: object) -> None:
    with whole_file(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
