"""A workbook often has all its posts on one sheet, and some again on others: by day, by class, or with labels."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.columns.ids import have_sound_ids
from elecbert.data.labels import are_by_people, label_sources
from elecbert.data.tables import as_text, is_blank, text_hashes

_IDENTIFYING = ("text", "id", "author", "created_at", "target")
# A shorter number may only count the rows of its sheet.
_PLATFORM_ID = r"^\d{15,}$"


def repeats_across_sheets(tables: list[pa.Table]) -> Iterator[np.ndarray]:
    """For each table, its rows that repeat a post on another sheet.

    The first sheet with a person's label for the post keeps it, or else the first. Another label is never dropped.
    """
    shared = [name for name in _IDENTIFYING if all(name in table.column_names for table in tables)]
    rows = [list(_rows(table, shared)) for table in tables]
    kept: dict[int, tuple[str, str | None]] = {}
    for key, sheet, label in (row for some in rows for row in some):
        if key not in kept or (label and not kept[key][1]):
            kept[key] = sheet, label
    for some in rows:
        yield np.array([kept[key][0] != sheet and label in (None, kept[key][1]) for key, sheet, label in some], bool)


def _rows(table: pa.Table, columns: list[str]) -> Iterator[tuple[int, str, str | None]]:
    labels = [None] * len(table)
    if "label" in table.column_names:
        cells = as_text(table["label"])
        labels = pc.if_else(are_by_people(label_sources(table)) & ~np.asarray(is_blank(cells)), cells, None).to_pylist()
    identifying = {name: as_text(table[name]) for name in columns}
    if "id" in columns:  # one sheet may have the raw text and another the cleaned
        is_known = have_sound_ids(table) & np.asarray(pc.match_substring_regex(table["post_id"], _PLATFORM_ID))
        identifying["text"] = pc.if_else(is_known, "", identifying["text"])
    keys = text_hashes(*identifying.values()).tolist()
    return zip(keys, as_text(table["sheet"]).to_pylist(), labels, strict=True)
