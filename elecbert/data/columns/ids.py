"""Which ids can be trusted."""

from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.tables import is_blank, text_hashes, unused_name, with_column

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


def sound_ids(ids: pa.ChunkedArray) -> tuple[pa.ChunkedArray, int]:
    """The ids, with null for those that are missing or damaged, and how many are damaged."""
    damaged = are_damaged(ids)
    return pc.if_else(pc.or_(damaged, is_blank(ids)), None, ids), pc.sum(damaged).as_py()


def with_post_ids(table: pa.Table, ids: pa.ChunkedArray, earlier: pa.ChunkedArray, first_row: int) -> pa.Table:
    """The id where it is sound, else the `post_id` of an earlier read, else a hash of the text and its place."""
    if pc.any(pc.not_equal(ids, earlier)).as_py():  # the file's own, such as the post that a comment is under
        table = table.rename_columns({"post_id": unused_name("original_post_id", table.column_names)})
    else:
        ids = pc.coalesce(ids, earlier)
    if ids.null_count:
        digits = text_hashes(table["text"], seeds=count(first_row)).astype(">u8").tobytes().hex()
        hashes = pa.array(np.frombuffer(digits.encode(), "S16")).cast(pa.string())
        ids = pc.coalesce(ids, pc.binary_join_element_wise("row-", hashes, ""))
    return with_column(table, "post_id", ids)
