"""The names of everybody in the input, in a fixed 48 MB however many they are.

They are kept in a blocked Bloom filter. It never misses a name. With millions of names it takes the odd word for one.
"""

from collections.abc import Collection
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.tables import text_hashes

_BLOCKS, _BITS_A_KEY = 1 << 22, 4
_RECENT = 1 << 21
_FULL = np.uint64(0x9E3779B97F4A7C15)  # sets the hash of a full name apart from that of a part
_MACHINE_ID = r"[A-Za-z][0-9]+[A-Za-z]+[0-9]"


class NameIndex:
    def __init__(self) -> None:
        self._blocks = np.zeros(_BLOCKS, np.uint64)
        self._recent = np.zeros(_RECENT, np.uint64)

    def add(self, names: pa.Array) -> None:
        names = self._unseen(names)
        parts = name_parts(names)
        words, owner = parts.flatten(), np.asarray(pc.list_parent_indices(parts))
        pairs = pc.binary_join_element_wise(words[:-1], words[1:], "").filter(owner[:-1] == owner[1:])
        full = pa.chunked_array([pairs, pc.binary_join(parts, ""), pc.utf8_lower(pc.utf8_trim(names, " @"))])
        np.bitwise_or.at(self._blocks, *_places(np.concatenate([text_hashes(words), text_hashes(full) ^ _FULL])))

    def parts_among(self, words: Collection[str]) -> set[str]:
        """Those that are one of the `name_parts` of a name."""
        return set(compress(words, self._holds(text_hashes([*words]))))

    def full_names_among(self, words: Collection[str]) -> set[str]:
        """Those that are a name in lower case, or its parts joined: all of them, or two in a row."""
        return set(compress(words, self._holds(text_hashes([*words]) ^ _FULL)))

    def _holds(self, keys: np.ndarray) -> np.ndarray:
        block, bits = _places(keys)
        return self._blocks[block] & bits == bits

    def _unseen(self, names: pa.Array) -> pa.Array:
        """People post again and again, and splitting a name costs far more than hashing it."""
        hashes = text_hashes(names)
        slots = hashes % np.uint64(_RECENT)
        is_new = self._recent[slots] != hashes
        self._recent[slots] = hashes
        return names.filter(is_new)


def name_parts(names: pa.Array) -> pa.Array:
    """`Maud Quill`, `maud_quill99`, `MaudQuill` and `𝓜𝓪𝓾𝓭 Quíll` are all [maud, quill]. An id stays in one piece."""
    is_id = pc.match_substring_regex(names, _MACHINE_ID)
    is_id = pc.and_(is_id, pc.invert(pc.match_substring_regex(names, "[ _.]")))
    plain = pc.replace_substring_regex(pc.utf8_normalize(names, "NFKD"), r"[\x{300}-\x{36f}\x{fe0f}]", "")
    words = pc.if_else(is_id, "", plain)
    words = pc.replace_substring_regex(words, r"(\p{Ll})(\p{Lu})", r"\1 \2")
    words = pc.replace_substring_regex(words, r"[^\pL\pM]+", " ")
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pc.utf8_lower(pc.if_else(is_id, plain, words))))


def _places(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's block, and its bits in that block."""
    bits = np.zeros(len(keys), np.uint64)
    for nth in range(1, _BITS_A_KEY + 1):
        bits |= np.uint64(1) << (keys >> (64 - 6 * nth) & 63)
    return (keys % _BLOCKS).astype(np.intp), bits
