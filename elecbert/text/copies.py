"""Which posts are copies of each other: retweets, or the same words with another link, handle or case."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.parallel import own_cores
from elecbert.data.options import BATCH_ROWS
from elecbert.data.parsing.strings import LINK
from elecbert.data.tables import text_hashes

_CUT_OFF = r"\S*(…|\.\.\.)\s*$"
_NOT_WORDS = r"\b(rt|via)\s+@\w+|^\W*rt\b|@\w+|&#?\w+;"
# A cut-off post with fewer letters than this is too short to say what it was cut from.
_SHORTEST_STEM = 20


def copy_groups(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A number for each text, the same for its copies. It errs toward merging, which cannot leak."""
    wholes, stems = zip(*_in_batches(texts), strict=True)
    keys = pa.concat_arrays([*wholes, *stems])
    del wholes
    ranks = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    in_order = np.unique(ranks, return_index=True)[1]

    # In sorted order, everything that starts with a stem comes right after it.
    starts_group = np.ones(len(in_order), dtype=bool)
    for at in np.unique(ranks[len(texts) :]):
        if starts_group[at]:
            stem, following = keys[in_order[at]].as_py(), at + 1
            while following < len(in_order) and keys[in_order[following]].as_py().startswith(stem):
                starts_group[following] = False
                following += 1
    return (np.cumsum(starts_group) - 1)[ranks[: len(texts)]]


def copy_keys(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A hash for each text, the same in any file for its copies that are not cut off."""
    return np.concatenate([text_hashes(wholes) for wholes, _ in _in_batches(texts)])


def _in_batches(texts: pa.Array | pa.ChunkedArray) -> list[tuple[pa.Array, pa.Array]]:
    batches = (texts[start : start + BATCH_ROWS] for start in range(0, len(texts) or 1, BATCH_ROWS))
    with ThreadPoolExecutor(own_cores()) as pool:  # Arrow lets go of the interpreter
        return list(pool.map(_whole_and_stems, batches))


def _whole_and_stems(texts: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    """The letters of each text, and those that can be trusted in the ones that are cut off."""
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    lowered = pc.utf8_lower(pc.utf8_normalize(texts.cast(pa.large_string()), "NFKD"))
    unlinked = pc.replace_substring_regex(lowered, LINK, " ")
    # Retweets arrive cut at 140 characters, sometimes inside a link, so their last word is not to be trusted.
    is_cut = pc.or_(pc.match_substring_regex(lowered, _CUT_OFF), pc.match_substring_regex(unlinked, _CUT_OFF))
    cut = pc.replace_substring_regex(lowered.filter(is_cut), rf"{_CUT_OFF}|\S*(…|\.\.\.)\s+({LINK})\s*$", "")
    stems = _letters(pc.replace_substring_regex(cut, LINK, " "))
    return _letters(unlinked), pc.unique(stems.filter(pc.greater_equal(pc.utf8_length(stems), _SHORTEST_STEM)))


def _letters(texts: pa.Array) -> pa.Array:
    # A pattern costs by the match, so the spaces go first.
    words = pc.replace_substring(pc.replace_substring_regex(texts, _NOT_WORDS, ""), " ", "")
    letters = pc.replace_substring_regex(words, r"[^\pL\pN]+", "")
    # A post of emoji alone is told apart by them.
    has_none = pc.equal(letters, "")
    symbols = pc.replace_substring_regex(texts.filter(has_none), r"\brt\s|@\w+|[\s\pP]", "")
    return pc.replace_with_mask(letters, has_none, symbols)
