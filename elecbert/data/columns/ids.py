"""Which ids can be trusted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What a spreadsheet or a float leaves of a long id. Different posts then share one.
_DAMAGED_ID = r"^\s*(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}\.0+)\s*$"

_ROUNDED_ID = r"^\d{15}0{3,}$"


def have_sound_ids(table: pa.Table) -> np.ndarray:
    """Only these rows can be known to be the same post, or be looked up by somebody else."""
    if "id" not in table.column_names:
        return np.zeros(len(table), dtype=bool)
    return np.asarray(pc.equal(table["id"], table["post_id"]).fill_null(False))


def are_damaged(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Damaged ids stay in their column, but nothing may be grouped or looked up by them."""
    # A sound id may end in zeros by chance, but not all of them.
    may_be_rounded = len(ids) > 1 and pc.all(pc.ends_with(ids, "000")).as_py()
    if may_be_rounded and pc.all(pc.match_substring_regex(ids, _ROUNDED_ID)).as_py():
        return pc.is_valid(ids)
    if pc.all(is_plain := pc.ascii_is_alnum(ids).fill_null(True)).as_py():
        return pc.invert(is_plain)
    return pc.match_substring_regex(ids, _DAMAGED_ID).fill_null(False)
