"""A file's bytes, unpacked and decoded, handed to its format's reader."""

import codecs
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import BinaryIO, TextIO

import pyarrow as pa

from elecbert.common.console import NoteOnce, note
from elecbert.common.errors import ElecbertError, first_line, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns.inference import are_output_columns, are_sample_columns
from elecbert.data.formats.delimited import read_delimited, read_text
from elecbert.data.formats.records import read_json
from elecbert.data.options import BATCH_ROWS, Request
from elecbert.data.parsing.formulas import unescaped

FORMATS = ("csv", "tsv", "json", "jsonl", "ndjson", "js", "parquet", "xlsx", "txt")
_QUOTED_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?"(?:[^"]|""|"[,\t]")*"\n')
_UNPACKERS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma", "zst": "compression.zstd"}
_REDDIT_WINDOW_LOG = 31  # Reddit's dumps are packed with a window of 2 GB

# What people's programs save. With every encoding allowed, a short file passes for an obscure one.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    "cp874 cp932 cp949 gb18030 big5 mac-roman"
).split()
_BYTES_FOR_ENCODING = 1 << 23


def format_of(name: str) -> tuple[str, str]:
    """The format that a file's name gives, and its compression or ""."""
    stem, _, last = name.lower().rpartition(".")
    return (stem.rpartition(".")[2], last) if last in _UNPACKERS else (last, "")


def was_saved_again(file: BinaryIO, kind: str | None) -> bool:
    """For an output of elecbert's. Other programs leave signs: bare names in a header, metadata, or shared strings."""
    match kind:
        case "csv" | "tsv":
            return not _QUOTED_HEADER.match(file.readline(1 << 20))
        case "parquet":
            import pyarrow.parquet as pq

            return bool(pq.read_schema(file).metadata)
        case "xlsx":
            return zipfile.is_zipfile(file) and "xl/sharedStrings.xml" in zipfile.ZipFile(file).namelist()
    return False


class _Unpacked(io.RawIOBase):
    """Closes the file with the stream, and gives every library's errors one wording."""

    def __init__(self, file: BinaryIO, compression: str) -> None:
        library = import_module(_UNPACKERS[compression])
        is_zstd = compression == "zst"
        settings = {"options": {library.DecompressionParameter.window_log_max: _REDDIT_WINDOW_LOG}} if is_zstd else {}
        self._file, self._stream = file, library.open(file, **settings)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise ElecbertError(f"it is damaged or cut short: {first_line(error)}") from None

    def close(self) -> None:
        self._file.close()
        super().close()


@dataclass
class FileReader:
    """With no `kind`, the opening says whether it is JSON or CSV."""

    name: str
    open_raw: Callable[[], BinaryIO]
    size: int
    kind: str | None
    compression: str
    _raw: BinaryIO | None = None
    _detected: str | None = None
    _say: NoteOnce = field(default_factory=NoteOnce)

    def share_read(self) -> float:
        return 1.0 if self._raw is None or self._raw.closed else self._raw.tell() / max(self.size, 1)

    def open(self) -> BinaryIO:
        self._raw = self.open_raw()
        return io.BufferedReader(_Unpacked(self._raw, self.compression), 1 << 16) if self.compression else self._raw

    def tables(self, request: Request) -> Iterator[pa.Table]:
        def open_text(newline: str | None) -> TextIO:
            encoding = self._encoding(request)
            return io.TextIOWrapper(self.open(), encoding, newline=newline)

        try:
            yield from self._tables(open_text, request)
        except UnicodeError:
            raise ElecbertError(
                f"it is not {request.options.get('encoding', self._detected)} text throughout.",
                Message("Name its encoding with {} (Excel on Windows writes cp1252).", Option(request.encoding_option)),
            ) from None
        except pa.ArrowInvalid as error:
            raise ElecbertError(f"it is damaged or cut short: {first_line(error)}") from None

    def _tables(self, open_text: Callable[[str | None], TextIO], request: Request) -> Iterator[pa.Table]:
        if self.kind is None:
            with open_text(None) as text:
                self.kind = "json" if text.read(256).lstrip().startswith(("{", "[", '"{', "window.")) else "csv"
        match self.kind:
            case "csv" | "tsv":
                yield from self._unescaped(read_delimited(open_text, request))
            case "txt":
                yield from read_text(open_text, request)
            case "json" | "jsonl" | "ndjson" | "js":
                yield from read_json(open_text, request)
            case "parquet":
                import pyarrow.parquet as pq

                with self.open() as file:
                    batches = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20).iter_batches(BATCH_ROWS)
                    yield from map(pa.table, batches)
            case "xlsx":
                from elecbert.data.formats.workbook import read_workbook

                with self.open() as file:
                    yield from self._unescaped(read_workbook(file, request, self._say))
            case _:
                raise ElecbertError(
                    f"its format is none of {listing(FORMATS)}.", Message("Rename it, or give {}.", Option("format"))
                )

    def _unescaped(self, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        """Only in elecbert's own files. One for a spreadsheet has a byte-order mark, and every name in quotes.

        After another program has saved one, there is no telling which kind it was.
        """
        with self.open() as file:
            is_saved_again = was_saved_again(file, self.kind)
            file.seek(0)
            is_for_spreadsheet = not is_saved_again and file.read(3) == codecs.BOM_UTF8
        for table in tables:
            is_ours = are_output_columns(names := table.column_names) or are_sample_columns(names)
            is_escaped = is_for_spreadsheet or (is_ours and (is_saved_again or self.kind != "xlsx"))
            yield unescaped(table, everything=is_for_spreadsheet or is_saved_again) if is_escaped else table

    def _encoding(self, request: Request) -> str:
        given = request.options.get("encoding") or self._detected or self._detect(request)
        try:
            name = codecs.lookup(given).name
            "a".encode(name)  # refuses codecs such as base64
        except LookupError:
            raise ElecbertError(
                Message("{} is not an encoding that Python knows.", Option(request.encoding_option, given))
            ) from None
        return "utf-8-sig" if name == "utf-8" else name

    def _detect(self, request: Request) -> str:
        import chardet

        with self.open() as file:
            opening = file.read(_BYTES_FOR_ENCODING)
        found = chardet.detect(
            opening,
            max_bytes=_BYTES_FOR_ENCODING,
            include_encodings=_ENCODINGS,
            prefer_superset=False,
            compat_names=False,
        )["encoding"]
        self._detected = "UTF-8" if found in (None, "ascii", "utf-8", "utf-8-sig") else str(found)
        if self._detected != "UTF-8":
            advice = Message("If its letters come out wrong, give {}.", Option(request.encoding_option))
            note(Message("Reading {} as {}. {}", self.name, found, advice))
        return self._detected
