"""Posts as TF-IDF over n-grams.

N-grams are hashed, not listed, so counting them learns nothing from the posts and a published model quotes none.
They come in blocks that are normalised apart: words, characters, and each of those again for the post's target.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from elecbert.data.tables import text_hashes
from elecbert.models.classical.hashing import murmur_hashes

_BUCKETS = 2**22

type Blocks = list[sparse.csr_matrix]


class Ngrams(NamedTuple):
    words: int
    characters: int
    by_target: bool

    def counts(self, texts: Sequence[str], targets: Sequence[str]) -> Blocks:
        """What scikit-learn's HashingVectorizer would count: words between spaces, and its `char_wb` characters."""
        texts = [" ".join(text.split()) for text in texts]
        blocks = [_word_counts(texts, self.words)]
        if self.characters:
            in_texts, in_words = _character_counts(texts, self.characters)
            blocks.append(in_texts @ in_words)
        return blocks + [_moved(block, targets) for block in blocks if self.by_target]

    def counts_in(self, buckets: list[np.ndarray], texts: Sequence[str], targets: Sequence[str]) -> Blocks:
        """Only these columns of each block. Picking them for each distinct word is quicker than for each post."""
        if self.by_target or not self.characters:
            return _columns(self.counts(texts, targets), buckets)
        texts = [" ".join(text.split()) for text in texts]
        in_texts, in_words = _character_counts(texts, self.characters)
        words, characters = _columns([_word_counts(texts, self.words), in_words], buckets)
        return [words, in_texts @ characters]


def _columns(blocks: Blocks, buckets: list[np.ndarray]) -> Blocks:
    return [block[:, kept] for block, kept in zip(blocks, buckets, strict=True)]


def _word_counts(texts: list[str], longest: int) -> sparse.csr_matrix:
    buffer = " ".join([*filter(None, texts), ""]).encode()
    ends = np.flatnonzero(np.frombuffer(buffer, np.uint8) == ord(" "))
    sizes = np.array([text.count(" ") + bool(text) for text in texts], int)
    counts = _ngram_counts(buffer, np.r_[0, ends + 1][:-1], ends, sizes, range(1, longest + 1))
    counts.sum_duplicates()
    return counts


def _character_counts(texts: list[str], longest: int) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """The words in each text, and the n-grams in each word. These stay within a word and the spaces around it."""
    posts = pc.split_pattern(pa.array([text or None for text in texts], pa.large_string()), " ")
    words = posts.flatten().dictionary_encode()
    places = np.ones(len(words), np.float32), words.indices.to_numpy(), posts.offsets.to_numpy()
    in_texts = sparse.csr_matrix(places, (len(texts), len(words.dictionary)))

    buffer = "".join(f" {word} " for word in words.dictionary.to_pylist()).encode()
    starts = np.flatnonzero(np.frombuffer(buffer, np.uint8) & 0xC0 != 0x80)  # of the characters, in UTF-8
    sizes = pc.utf8_length(words.dictionary).to_numpy() + 2
    return in_texts, _ngram_counts(buffer, starts, np.r_[starts, len(buffer)][1:], sizes, range(2, longest + 1))


def _ngram_counts(
    buffer: bytes, starts: np.ndarray, ends: np.ndarray, sizes: np.ndarray, lengths: range
) -> sparse.csr_matrix:
    """A row for each of `sizes`, which has so many of the units that lie from `starts` to `ends` in the buffer.

    An n-gram that occurs twice has two entries.
    """
    units_left = np.repeat(sizes.cumsum(), sizes) - np.arange(len(starts))
    buckets = np.full((len(starts), len(lengths)), -1, np.int32)
    for column, length in enumerate(lengths):
        first = np.flatnonzero(units_left >= length)
        buckets[first, column] = np.abs(murmur_hashes(buffer, starts[first], ends[first + length - 1])) % _BUCKETS
    indices, bounds = buckets[buckets >= 0], np.r_[0, sum((sizes - n + 1).clip(0) for n in lengths)].cumsum()
    return sparse.csr_matrix((np.ones(len(indices), np.float32), indices, bounds), (len(sizes), _BUCKETS))


def _moved(block: sparse.csr_matrix, targets: Sequence[str]) -> sparse.csr_matrix:
    """The same counts, in buckets of each row's target."""
    shifts = np.repeat((text_hashes(targets) % _BUCKETS).astype(block.indices.dtype), np.diff(block.indptr))
    return sparse.csr_matrix((block.data.copy(), (block.indices + shifts) % _BUCKETS, block.indptr.copy()), block.shape)


class Weighting(NamedTuple):
    """For each block, the buckets that were seen often enough, and how rare each is."""

    buckets: list[np.ndarray]
    rarities: list[np.ndarray]

    @classmethod
    def fit(cls, blocks: Blocks, min_posts: int) -> Self:
        buckets, rarities = [], []
        for block in blocks:
            posts = np.bincount(block.indices, minlength=1)
            buckets.append(np.flatnonzero(posts >= min(min_posts, posts.max())).astype(np.int32))
            rarities.append((np.log((1 + block.shape[0]) / (1 + posts[buckets[-1]])) + 1).astype(np.float32))
        return cls(buckets, rarities)

    def __call__(self, blocks: Blocks) -> sparse.csr_matrix:
        return self.weighted(_columns(blocks, self.buckets))

    def weighted(self, blocks: Blocks) -> sparse.csr_matrix:
        """For blocks that have only its `buckets`. It changes them."""
        for block, rarities in zip(blocks, self.rarities, strict=True):
            block.data = (1 + np.log(block.data)) * rarities.take(block.indices)
            squares = sparse.csr_matrix((block.data**2, block.indices, block.indptr), block.shape)
            block.data /= np.repeat(np.sqrt(squares @ np.ones_like(rarities)), np.diff(block.indptr))
        return sparse.hstack(blocks, format="csr")
