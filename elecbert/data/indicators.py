"""Columns of 0 and 1, one for each label that a post may have any number of."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import VALENCE, spelling_key
from elecbert.data.labels import GIVEN
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import as_text, is_blank

SOURCE_COLUMN = "emotion_source"

_VALUES = {
    **dict.fromkeys(("1", "true", "yes", "y", "x", "✓", "ya", "oo"), 1.0),
    **dict.fromkeys(("0", "false", "no", "n", "-", "tidak", "hindi"), 0.0),
    "": np.nan,
}


def columns_for(table: pa.Table, labels: Iterable[str]) -> dict[str, str]:
    """{label: the file's name for its column}, for those that it has."""
    by_key = {name_key(name): name for name in reversed(table.column_names)}
    return {label: by_key[name_key(label)] for label in labels if name_key(label) in by_key}


def read_indicators(table: pa.Table, columns: Sequence[str]) -> np.ndarray:
    """NaN throughout a row that has no value. In any other, an empty cell is 0: people tick only what applies.

    Where there are emotions, a tick for a candidate alone does not show that anybody has looked for them.
    """
    indicators = np.full((len(table), len(columns)), np.nan, dtype=np.float32)
    for at, column in enumerate(columns):
        cells = as_text(table[column]).fill_null("")
        spellings = pc.unique(cells)
        keys = [spelling_key(spelling) for spelling in spellings.to_pylist()]
        if unknown := sorted(set(keys) - _VALUES.keys()):
            raise ElecbertError(f"The column {column!r} should hold 0 and 1, and has {listing(unknown, 5)}.")
        indicators[:, at] = np.array([_VALUES[key] for key in keys])[np.asarray(pc.index_in(cells, spellings))]
    telling = [name_key(column) in VALENCE for column in columns]
    is_empty = np.isnan(indicators[:, telling] if any(telling) else indicators).all(axis=1, keepdims=True)
    return np.where(is_empty, np.nan, np.nan_to_num(indicators))


def indicator_sources(table: pa.Table) -> pa.Array | pa.ChunkedArray:
    if SOURCE_COLUMN not in table.column_names:
        return pa.repeat(GIVEN, len(table))
    return pc.if_else(is_blank(said := as_text(table[SOURCE_COLUMN])), GIVEN, said)
