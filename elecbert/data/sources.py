"""Whatever a user hands over (files, a folder, standard input, a Hub data set, Python objects) as raw tables."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO

import pyarrow as pa

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.data.formats.files import FORMATS, FileReader, format_of
from elecbert.data.formats.objects import pandas_index, read_hub_data_set, read_object
from elecbert.data.options import ReadOptions, Request
from elecbert.data.outputs import is_output, is_output_folder
from elecbert.data.tables import distinct_names

# A path or several, a Hub name, "-", a list of strings or dicts, a DataFrame, a Dataset, an Arrow table,
# or what a stage returned.
PostsLike = Any

REJECTS_SUFFIX = ".rejects.jsonl"


@dataclass
class Source:
    name: str
    read: Callable[[Request], Iterator[pa.Table]]
    path: Path | None = None
    # How much has been read, from 0 to 1, where that can be told.
    share_read: Callable[[], float] | None = None
    # Whether to say which of its columns are used. One stage's output for the next needs no word.
    is_announced: bool = True
    # Where its standard columns came from, if it is an earlier stage's output. Nothing is then inferred.
    columns: Mapping[str, str] | None = None
    index: Any = None  # pandas' labels for its rows

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ElecbertError as error:
            raise error.within(self.name) from None

    def tables(self, request: Request) -> Iterator[pa.Table]:
        """The source's own columns, in batches. It can be read more than once."""
        with self.named_in_errors():
            for table in self.read(request):
                names = distinct_names(table.column_names)
                yield table if names == table.column_names else table.rename_columns(names)


def sources_of(posts: PostsLike, options: ReadOptions, out: PathLike | None = None) -> list[Source]:
    """`out` is where the caller will write, which is no part of a folder of inputs."""
    if isinstance(posts, Source):
        return [posts]
    if hasattr(posts, "as_source"):  # what a stage returned
        return [posts.as_source()]
    if isinstance(posts, str | os.PathLike):
        return _named(os.fspath(posts), options, out)
    if (
        isinstance(posts, list | tuple)
        and posts
        and (all(map(_is_location, posts)) or any(isinstance(item, os.PathLike) for item in posts))
    ):
        return [source for item in posts for source in sources_of(item, options, out)]
    if not isinstance(posts, Iterable | pa.Table):
        raise ElecbertError(
            f"Cannot read posts from this {type(posts).__name__}.",
            "Give a path, a table, a list, or what `read_posts`, `label` or `predict` returns.",
        )
    read = partial(read_object, list(posts) if isinstance(posts, Iterator) else posts)
    return [Source("the input", read, index=pandas_index(posts))]


def refuse_to_replace(sources: Iterable[Source], *outputs: Path) -> None:
    for output in filter(Path.exists, outputs):
        if any(source.path and output.samefile(source.path) for source in sources):
            raise ElecbertError(f"{output} is also an input, and would be replaced. Write somewhere else.")


def _is_location(item: object) -> bool:
    """Whether an item of a list says where posts are, rather than being one."""
    if isinstance(item, os.PathLike | Source) or hasattr(item, "as_source"):
        return True
    if isinstance(item, str) and "." in item and _has_known_ending(item[-20:]) and "://" not in item:
        return len(item.split()) == 1 or os.path.exists(item)  # noqa: PTH110, which raises on a long name
    return False


def _has_known_ending(name: str) -> bool:
    kind, compression = format_of(name)
    return kind in FORMATS or compression == "zst"


def _named(name: str, options: ReadOptions, out: PathLike | None) -> list[Source]:
    path = Path(name).expanduser()
    if name == "-":
        return [_spooled("standard input", sys.stdin.buffer, options)]
    if path.is_dir():
        if is_output_folder(path):
            raise ElecbertError(f"{path} is a folder that elecbert wrote. Give a study alone, or name a file in it.")
        return [_file(file, options) for file in _files_in(path, out)]
    if path.is_file():
        return [_file(path, options)]
    if path.exists():  # a pipe
        with path.open("rb") as pipe:
            return [_spooled(name, pipe, options)]
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not _has_known_ending(name) and not path.parent.exists():
        return [Source(name, partial(read_hub_data_set, name))]
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        path.stat()  # `exists` is also false of a path that cannot be reached, and does not say why
    raise ElecbertError(f"There is no file or folder '{name}'.")


def _files_in(folder: Path, out: PathLike | None) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not path.name.endswith(REJECTS_SUFFIX)
    ]
    inner = {parent for path in files for parent in path.relative_to(folder).parents if parent.parts}
    written = [folder / one for one in inner if is_output_folder(folder / one)]
    readable = [path for path in files if _may_hold_posts(path) and not any(map(path.is_relative_to, written))]
    # A folder of nothing but outputs is some later stage's input. Beside other files, they would count twice.
    outputs = set(filter(is_output, readable))
    destination = Path(out).expanduser().resolve() if out else None
    readable = [path for path in readable if path not in outputs] or [p for p in readable if p.resolve() != destination]
    if not readable:
        raise ElecbertError(f"{folder} holds no file of posts that ends in {listing(FORMATS)}.")
    if passed_over := sorted({*files} - {*readable}):
        note(f"Passed over {listing((path.name for path in passed_over), 5)} in {folder}.")
    return readable


def _may_hold_posts(path: Path) -> bool:
    if format_of(path.name)[0] == "js":  # the rest of X's archive is likes, messages and settings
        return path.name.lower().startswith(("tweets.", "tweet.", "tweets-part", "tweet-part"))
    return _has_known_ending(path.name) and path.stem.lower() != "readme"


def _file(path: Path, options: ReadOptions) -> Source:
    kind, compression = format_of(path.name)
    stated, also_compressed = format_of(options.get("format", ""))
    is_unnamed = compression and kind not in FORMATS  # as in RC_2020-11.zst
    reader = FileReader(
        str(path),
        lambda: path.open("rb"),
        path.stat().st_size,
        stated or (None if is_unnamed else kind),
        also_compressed or compression,
    )
    return Source(str(path), reader.tables, path, reader.share_read)


def _spooled(name: str, stream: IO[bytes], options: ReadOptions) -> Source:
    """A stream, kept in a temporary file because readers look at the opening lines before they start."""
    spool = tempfile.TemporaryDirectory(prefix="elecbert-")
    with Path(spool.name, "input").open("wb") as file:
        shutil.copyfileobj(stream, file)
        size = file.tell()
    kind, compression = format_of(options.get("format", ""))

    def reopen() -> BinaryIO:  # holds `spool`, which is deleted when nothing does
        return Path(spool.name, "input").open("rb")

    reader = FileReader(name, reopen, size, kind or None, compression)
    return Source(name, reader.tables, None, reader.share_read)
