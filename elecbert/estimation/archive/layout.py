"""The files of an archive, and their columns. docs/how-to/replication.md says what each means."""

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from elecbert.common.files import whole_file

FORMAT_VERSION = 1
MANIFEST, MENTIONS, GOLD = "elecbert-archive.json", "mentions.csv", "gold.csv"

# Columns that are a field of `Observations` as it is. No other field is copied, so a new one cannot leak.
COPIED = {
    "row": pa.int64(),
    "has_author": pa.bool_(),
    "has_text": pa.bool_(),
    "is_retweet": pa.bool_(),
    "has_unread_date": pa.bool_(),
    "weight": pa.float64(),
    "p_against": pa.float32(),
    "p_for": pa.float32(),
    "source": pa.int32(),
    "is_labelled": pa.bool_(),
    "is_corrected": pa.bool_(),
}
# By the field of `TeacherSample`.
OF_TEACHER = {
    "weight": ("teacher_sampling_weight", pa.float64()),
    "is_taught": ("is_taught", pa.bool_()),
    "held_out_against": ("student_p_against", pa.float64()),
    "held_out_for": ("student_p_for", pa.float64()),
}
TYPES = {
    **dict.fromkeys(("id", "target", "label", "region", "model", "seed"), pa.string()),
    **dict.fromkeys(("post", "author", "text", "copy_group", "file"), pa.int64()),
    **dict.fromkeys(("inclusion_probability", "drawn_from"), pa.float64()),
    "day": pa.date32(),
    "is_excluded": pa.bool_(),
    **COPIED,
    **dict(OF_TEACHER.values()),
}


def as_csv(table: pa.Table) -> bytes:
    from pyarrow import csv

    csv.write_csv(table, content := io.BytesIO())
    return content.getvalue()


def from_csv(content: bytes, text_columns: Iterable[str] = ()) -> pa.Table:
    from pyarrow import csv

    options = csv.ConvertOptions(
        column_types=TYPES | dict.fromkeys(text_columns, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    return csv.read_csv(pa.BufferReader(content), convert_options=options)


def data_files(path: Path) -> dict[str, bytes]:
    """Empty if `path` is no archive. One may have been unpacked, or packed again with its folder."""
    names = (MANIFEST, MENTIONS, GOLD)
    if os.path.isfile(path / MANIFEST):  # noqa: PTH113, which raises on a long name
        return {name: (path / name).read_bytes() for name in names if (path / name).is_file()}
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        entries = archive.namelist()
        folders = [entry.removesuffix(MANIFEST) for entry in entries if entry.rpartition("/")[2] == MANIFEST]
        return {name: archive.read(top + name) for top in folders[:1] for name in names if top + name in entries}


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """With no dates in it, so that the same study gives the same bytes."""
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
