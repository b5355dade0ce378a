"""Which posts are copies of each other: retweets, or the same words with another link, handle or case."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_LINK = r"https?:\S*|www\.\S+|pic\.twitter\.com/\S+"
_CUT_OFF = r"\S*(…|\.\.\.)\s*$"
_NOT_WORDS = r"\b(rt|via)\s+@\w+|^\W*rt\b|@\w+|&#?\w+;|[^\pL\pN]"
# A cut-off post with fewer letters than this is too short to say what it was cut from.
_SHORTEST_STEM = 20


def copy_groups(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A number for each text, the same for its copies. It errs toward merging, which cannot leak."""
    lowered = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    unlinked = pc.replace_substring_regex(lowered, _LINK, " ")
    whole = _letters(unlinked)
    # Retweets arrive cut at 140 characters, sometimes inside a link, so their last word is not to be trusted.
    is_cut = pc.or_(pc.match_substring_regex(lowered, _CUT_OFF), pc.match_substring_regex(unlinked, _CUT_OFF))
    cut = pc.replace_substring_regex(lowered.filter(is_cut), rf"{_CUT_OFF}|\S*(…|\.\.\.)\s+({_LINK})\s*$", "")
    stems = _letters(pc.replace_substring_regex(cut, _LINK, " "))
    stems = pc.unique(stems.filter(pc.greater_equal(pc.utf8_length(stems), _SHORTEST_STEM)))

    # In sorted order, everything that starts with a stem comes right after it.
    keys = pc.unique(pa.chunked_array([pc.unique(whole), stems]))
    keys = keys.take(pc.sort_indices(keys))
    starts_group = np.ones(len(keys), dtype=bool)
    for at in np.flatnonzero(np.asarray(pc.is_in(keys, stems))):
        if starts_group[at]:
            stem, following = keys[at].as_py(), at + 1
            while following < len(keys) and keys[following].as_py().startswith(stem):
                starts_group[following] = False
                following += 1
    return (np.cumsum(starts_group) - 1)[np.asarray(pc.index_in(whole, keys))]


def _letters(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    letters = pc.replace_substring_regex(texts, _NOT_WORDS, "")
    # A post of emoji alone is told apart by them.
    symbols = pc.replace_substring_regex(texts, r"\brt\s|@\w+|[\s\pP]", "")
    return pc.if_else(pc.equal(letters, ""), symbols, letters).cast(pa.large_string())
