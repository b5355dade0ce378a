"""The posts' ids, by which others can fetch them from the platform. An id that may name an account is withheld."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.columns.ids import have_sound_ids
from elecbert.training.publishing.privacy import public_ids

# No link, address, handle or phrase. A row with no sound id has a hash of its text instead, which is withheld too.
_OPAQUE = r"^[A-Za-z0-9_.-]{1,100}$"
_SHORTEST_NAME = 3
# If more ids than this hold their author's name, it is how they are made, and so the others may hold one too.
_BY_CHANCE = 0.01


def shareable_ids(table: pa.Table) -> pa.Array:
    """For a batch of posts, with null for those that are withheld."""
    ids = public_ids(table["post_id"]).fill_null("").combine_chunks()
    is_shareable = have_sound_ids(table) & np.asarray(pc.match_substring_regex(ids, _OPAQUE))
    if "author" in table.column_names:
        authors = pc.utf8_lower(pc.utf8_trim(table["author"].fill_null(""), " @"))
        is_shareable &= np.asarray(pc.not_equal(ids, authors))
        worded = np.flatnonzero(is_shareable & ~np.asarray(pc.ascii_is_decimal(ids)))
        pairs = zip(authors.take(worded).to_pylist(), pc.utf8_lower(ids.take(worded)).to_pylist(), strict=True)
        has_name = np.array([len(author) >= _SHORTEST_NAME and author in one for author, one in pairs], bool)
        is_shareable[worded] = ~has_name & (has_name.sum() <= _BY_CHANCE * len(worded))
    return pc.if_else(is_shareable, ids, None)
