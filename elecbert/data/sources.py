"""Whatever a user hands over (files, a folder, standard input, a Hub data set, Python objects) as raw tables."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO, cast

import pyarrow as pa

from elecbert.console import note
from elecbert.data.formats.delimited import read_delimited, read_text
from elecbert.data.formats.objects import read_hub_data_set, read_object
from elecbert.data.formats.records import read_json
from elecbert.data.options import BATCH_ROWS, ReadOptions, Request
from elecbert.data.tables import unused_name
from elecbert.errors import ElecbertError, first_line, listing

# A path or several, a Hub name, "-", a list of strings or dicts, a DataFrame, a Dataset or an Arrow table.
PostsLike = Any

FORMATS = ("csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx", "txt")
REJECTS_SUFFIX = ".rejects.jsonl"


@dataclass
class Source:
    name: str
    _read: Callable[[Request], Iterator[pa.Table]]
    path: Path | None = None
    # How much has been read, from 0 to 1, where that can be told.
    share_read: Callable[[], float] | None = None

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ElecbertError as error:
            raise ElecbertError(f"{self.name}: {error}") from None

    def tables(self, request: Request) -> Iterator[pa.Table]:
        """The source's own columns, in batches. It can be read more than once."""
        try:
            with self.named_in_errors():
                yield from map(_with_distinct_names, self._read(request))
        except UnicodeError:
            raise ElecbertError(
                f"{self.name} is not {request.options.get('encoding', 'UTF-8')} text. Name its encoding with "
                f"{request.encoding_flag} (Excel on Windows writes cp1252, or utf-16 for Unicode text)."
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error, pa.ArrowInvalid) as error:
            raise ElecbertError(f"{self.name} is damaged or cut short: {first_line(error)}") from None


def _with_distinct_names(table: pa.Table) -> pa.Table:
    names: list[str] = []
    for name in table.column_names:
        names.append(unused_name(name, names))
    return table if names == table.column_names else table.rename_columns(names)


def format_of(name: str) -> tuple[str, bool]:
    """The format that a file's name gives, and whether it is gzipped."""
    name = name.lower()
    return name.removesuffix(".gz").rpartition(".")[2], name.endswith(".gz")


def sources_of(posts: PostsLike, options: ReadOptions) -> list[Source]:
    if isinstance(posts, Source):
        return [posts]
    if isinstance(posts, str | os.PathLike):
        return _named(os.fspath(posts), options)
    if (
        isinstance(posts, list | tuple)
        and posts
        and (all(map(_is_location, posts)) or any(isinstance(item, os.PathLike) for item in posts))
    ):
        return [source for item in posts for source in sources_of(item, options)]
    if not isinstance(posts, Iterable | pa.Table):
        raise ElecbertError(f"Cannot read posts from a {type(posts).__name__}.")
    return [Source("the posts", partial(read_object, list(posts) if isinstance(posts, Iterator) else posts))]


def refuse_to_replace(sources: Iterable[Source], *outputs: Path) -> None:
    for output in filter(Path.exists, outputs):
        if any(source.path and output.samefile(source.path) for source in sources):
            raise ElecbertError(f"{output} is also an input, and would be replaced. Write somewhere else.")


def _is_location(item: object) -> bool:
    """Whether an item of a list says where posts are, rather than being one."""
    if isinstance(item, os.PathLike | Source):
        return True
    if isinstance(item, str) and "." in item and format_of(item[-20:])[0] in FORMATS and "://" not in item:
        return len(item.split()) == 1 or os.path.exists(item)  # noqa: PTH110, which raises on a long name
    return False


def _named(name: str, options: ReadOptions) -> list[Source]:
    path = Path(name).expanduser()
    if name == "-":
        return [_spooled("standard input", sys.stdin.buffer, options)]
    if path.is_dir():
        return [_file(file, options) for file in _files_in(path)]
    if path.is_file():
        return [_file(path, options)]
    if path.exists():  # a pipe
        with path.open("rb") as pipe:
            return [_spooled(name, pipe, options)]
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and format_of(name)[0] not in FORMATS and not path.parent.exists():
        return [Source(name, partial(read_hub_data_set, name))]
    raise ElecbertError(f"There is no file or folder '{name}'.")


def _files_in(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not path.name.endswith(REJECTS_SUFFIX)
    ]
    readable = [path for path in files if format_of(path.name)[0] in FORMATS and path.stem.lower() != "readme"]
    if not readable:
        raise ElecbertError(f"{folder} holds no file that ends in {listing(FORMATS)}.")
    if passed_over := sorted({*files} - {*readable}):
        note(f"Passed over {listing((path.name for path in passed_over), 5)} in {folder}.")
    return readable


def _file(path: Path, options: ReadOptions) -> Source:
    kind, gzipped = format_of(path.name)
    if "format" in options:
        kind, also_gzipped = format_of(options["format"])
        gzipped |= also_gzipped
    reader = _FileReader(partial(path.open, "rb"), path.stat().st_size, kind, gzipped)
    return Source(str(path), reader.tables, path, reader.share_read)


def _spooled(name: str, stream: IO[bytes], options: ReadOptions) -> Source:
    """A stream, kept in a temporary file because readers look at the opening lines before they start."""
    spool = tempfile.TemporaryDirectory(prefix="elecbert-")
    with Path(spool.name, "input").open("wb+") as file:
        shutil.copyfileobj(stream, file)
        size = file.tell()
        file.seek(0)
        is_json = file.read(256).removeprefix(codecs.BOM_UTF8).lstrip()[:1] in (b"{", b"[")
    kind, gzipped = format_of(options.get("format", "json" if is_json else "csv"))

    def reopen() -> BinaryIO:  # holds `spool`, which is deleted when nothing does
        return Path(spool.name, "input").open("rb")

    reader = _FileReader(reopen, size, kind, gzipped)
    return Source(name, reader.tables, None, reader.share_read)


@dataclass
class _FileReader:
    open_raw: Callable[[], Any]
    size: int
    kind: str
    gzipped: bool
    _raw: BinaryIO | None = None

    def share_read(self) -> float:
        return 1.0 if self._raw is None or self._raw.closed else self._raw.tell() / max(self.size, 1)

    def _open(self) -> BinaryIO:
        self._raw = self.open_raw()
        if not self.gzipped:
            return self._raw
        unzipped = gzip.GzipFile(fileobj=self._raw)
        unzipped.myfileobj = cast(io.FileIO, self._raw)  # so that closing one closes both
        return cast(BinaryIO, unzipped)

    def tables(self, request: Request) -> Iterator[pa.Table]:
        def open_text(newline: str | None) -> TextIO:
            return io.TextIOWrapper(self._open(), _encoding(request), newline=newline)

        match self.kind:
            case "csv" | "tsv":
                yield from read_delimited(open_text, request)
            case "txt":
                yield from read_text(open_text, request)
            case "json" | "jsonl" | "ndjson":
                yield from read_json(open_text, request)
            case "parquet":
                import pyarrow.parquet as pq

                with self._open() as file:
                    batches = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20).iter_batches(BATCH_ROWS)
                    yield from map(pa.table, batches)
            case "xlsx":
                from elecbert.data.formats.workbook import read_workbook

                with self._open() as file:
                    yield from read_workbook(file, request)
            case _:
                raise ElecbertError(f"its format is none of {listing(FORMATS)}. Rename it, or give --format.")


def _encoding(request: Request) -> str:
    given = request.options.get("encoding", "utf-8")
    try:
        name = codecs.lookup(given).name
        "a".encode(name)  # refuses codecs such as base64
    except LookupError:
        raise ElecbertError(f"{request.encoding_flag} {given} is not an encoding that Python knows.") from None
    return "utf-8-sig" if name == "utf-8" else name
