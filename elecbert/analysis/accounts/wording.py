"""Texts as bags of hashed words. Each distinct token of a batch is cleaned once, however many posts have it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.analysis.accounts.arrays import are_run_starts, distinct, packed, unpacked
from elecbert.data.parsing.strings import LINK
from elecbert.data.tables import text_hashes

_NOT_SAID = rf"{LINK}|@\S*|&#?\w+;|[\pP\p{{Cf}}]+"
_WHOLE_LINK = r"(?P<link>(?i:https?://|www\.)[\w-]+\.[\w.-]+/[^\s\"'<>…]*[\w/=])(?:$|[\"'<>),\]]|[.!?]$)"
_SHORTEST_KEYWORD = 3  # bytes
# Scripts without spaces have about this many bytes to a word.
_BYTES_A_WORD = 12
_BY_PLACE = np.random.default_rng(0).integers(2**64, size=1024, dtype=np.uint64) | 1


@dataclass
class Wordings:
    # The same for texts with the same words, whatever their order, case, punctuation, links and @names.
    key: np.ndarray
    # Hashtags are not counted: strangers often choose the same ones.
    words: np.ndarray
    has_link: np.ndarray
    link: np.ndarray  # a hash of the last whole link, or 0
    # Hashes of each text's distinct words but the shortest, end to end.
    keywords: np.ndarray
    keyword_counts: np.ndarray
    # The same for texts that differ only in case, @names and spacing, as co-tweet networks compare them.
    plain_key: np.ndarray | None


def read_wordings(texts: pa.Array, *, with_plain_keys: bool) -> Wordings:
    split = pc.utf8_split_whitespace(texts)
    encoded = split.flatten().dictionary_encode()
    tokens, token, row = encoded.dictionary, np.asarray(encoded.indices), np.asarray(split.value_parent_indices())
    starts = np.asarray(split.offsets)[:-1]  # even an empty text has one token

    words = lowered = pc.utf8_lower(tokens)
    is_odd = pc.invert(pc.ascii_is_alnum(words))
    words = pc.replace_with_mask(words, is_odd, pc.replace_substring_regex(words.filter(is_odd), _NOT_SAID, ""))
    size = np.asarray(pc.binary_length(words))
    hashes = text_hashes(words) * (size > 0)
    is_word = np.asarray(
        pc.and_not(pc.utf8_is_alnum(pc.utf8_slice_codeunits(words, 0, 1)), pc.starts_with(tokens, "#"))
    )
    counted = is_word * np.where(pc.string_is_ascii(words), 1, np.maximum(size // _BYTES_A_WORD, 1))

    is_link = np.array(pc.match_substring(tokens, "/"))
    is_link[is_link] = pc.match_substring_regex(tokens.filter(is_link), LINK)
    with_link = np.flatnonzero(is_link[token])
    link, has_link = np.zeros(len(texts), np.uint64), np.zeros(len(texts), bool)
    has_link[row[with_link]] = True
    whole = link_hashes(tokens.take(token[with_link]))
    linked_rows, whole = row[with_link][whole > 0][::-1], whole[whole > 0][::-1]
    is_last = are_run_starts(linked_rows)
    link[linked_rows[is_last]] = whole[is_last]

    is_keyword = (is_word | np.asarray(pc.starts_with(tokens, "#"))) & (size >= _SHORTEST_KEYWORD)
    short_hashes = (hashes.astype(np.uint32) * is_keyword)[token]
    owner, keywords = unpacked(distinct(packed(row, short_hashes)[short_hashes > 0]))
    return Wordings(
        key=np.add.reduceat(hashes[token], starts),
        words=np.add.reduceat(counted[token], starts),
        has_link=has_link,
        link=link,
        keywords=keywords.astype(np.uint32),
        keyword_counts=np.bincount(owner, minlength=len(texts)),
        plain_key=_plain_keys(lowered, token, starts, row) if with_plain_keys else None,
    )


def link_hashes(texts: pa.Array) -> np.ndarray:
    """Of each text's first link to a page, or 0. A link that is cut off, or to a whole site, says too little."""
    links = pc.struct_field(pc.extract_regex(texts, _WHOLE_LINK), "link")
    return text_hashes(links) * np.asarray(links.is_valid())


def _plain_keys(lowered: pa.Array, token: np.ndarray, starts: np.ndarray, row: np.ndarray) -> np.ndarray:
    plain = pc.list_element(pc.split_pattern(lowered, "@", max_splits=1), 0)
    hashes = (text_hashes(plain) * (np.asarray(pc.binary_length(plain)) > 0))[token]
    before = np.cumsum(hashes > 0, dtype=np.int32) - (hashes > 0)
    return np.add.reduceat(hashes * _BY_PLACE[(before - before[starts][row]) % len(_BY_PLACE)], starts)
