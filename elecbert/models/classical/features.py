"""Posts as TF-IDF over n-grams.

N-grams are hashed, not listed, so counting them learns nothing from the posts and a published model quotes none.
They come in blocks that are normalised apart: words, characters, and each of those again for the post's target.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import normalize

from elecbert.data.tables import text_hashes

_BUCKETS = 2**22
_COUNTS = {"n_features": _BUCKETS, "alternate_sign": False, "norm": None, "lowercase": False, "dtype": np.float32}
_WORDS = {"tokenizer": str.split, "token_pattern": None, "lowercase": False}

Blocks = list[sparse.csr_matrix]


class Ngrams(NamedTuple):
    words: int
    characters: int
    by_target: bool

    def counts(self, texts: Sequence[str], targets: Sequence[str]) -> Blocks:
        blocks = [HashingVectorizer(ngram_range=(1, self.words), **_COUNTS | _WORDS).transform(texts)]
        if self.characters:
            blocks.append(self._characters(texts))
        return blocks + [_moved(block, targets) for block in blocks if self.by_target]

    def _characters(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """These stay within a word, so each distinct word is cut up once."""
        words = CountVectorizer(dtype=np.float32, **_WORDS)
        in_texts = words.fit_transform([*texts, "_"])[:-1]  # it refuses to find no word at all
        pieces = HashingVectorizer(analyzer="char_wb", ngram_range=(2, self.characters), **_COUNTS)
        return in_texts @ pieces.transform(words.get_feature_names_out())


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
        weighted = []
        for block, buckets, rarities in zip(blocks, self.buckets, self.rarities, strict=True):
            kept = block[:, buckets]
            kept.data = (1 + np.log(kept.data)) * rarities[kept.indices]
            weighted.append(normalize(kept, copy=False))
        return sparse.hstack(weighted, format="csr")
