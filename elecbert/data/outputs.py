"""Telling elecbert's own outputs from other files, by their opening alone."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.data.columns.inference import are_output_columns, are_sample_columns
from elecbert.data.formats.files import FileReader, format_of

# A folder with one of these is a study, a run, a model or a report's figures.
_FOLDER_MARKERS = (".elecbert", "elecbert-run.json", "study-posts.parquet", "model.safetensors")
_OPENING_BYTES = 1 << 18


def is_output_folder(folder: Path) -> bool:
    return any((folder / name).exists() for name in _FOLDER_MARKERS)


def is_output(path: Path) -> bool:
    """Whether it is labelled posts, predictions or a sample for people to label."""
    with suppress(OSError, KeyError, ElecbertError, zipfile.BadZipFile, pa.ArrowInvalid):
        names = _opening_words(path)
        return are_output_columns(names) or are_sample_columns(names)
    return False


def opened(path: Path) -> BinaryIO:
    return FileReader(str(path), lambda: path.open("rb"), 0, *format_of(path.name)).open()


def _opening_words(path: Path) -> set[str]:
    kind = format_of(path.name)[0]
    with opened(path) as file:
        if kind == "parquet":
            import pyarrow.parquet as pq

            return set(pq.read_schema(file).names)
        if kind == "xlsx":
            with zipfile.ZipFile(file) as archive:
                parts = {"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"} & {*archive.namelist()}
                opening = b"".join(archive.open(part).read(_OPENING_BYTES) for part in parts)
        else:
            opening = b"".join(file.read(_OPENING_BYTES).splitlines()[: 2 if kind == "json" else 1])
    return set(re.findall(r"\w+", opening.decode(errors="ignore")))
