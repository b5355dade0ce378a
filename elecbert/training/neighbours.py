"""Posts as vectors, and each one's nearest neighbours in O(n log n)."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

_DIMENSIONS = 64
_FIT_ROWS = 50_000
LEAF_ROWS = 2048


def post_vectors(texts: pa.ChunkedArray, seed: int) -> np.ndarray:
    """Unit vectors from latent semantic analysis: TF-IDF over words, reduced by a truncated SVD."""
    sample = texts.take(np.random.default_rng(seed).permutation(len(texts))[:_FIT_ROWS]).to_pylist()
    tfidf = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, max_features=30_000, dtype=np.float32)
    weights = tfidf.fit_transform(sample)
    axes = np.eye(weights.shape[1], dtype=np.float32) if weights.shape[1] <= _DIMENSIONS else None
    if axes is None:
        with np.errstate(invalid="ignore", divide="ignore"):  # identical posts leave no variance to explain
            axes = TruncatedSVD(_DIMENSIONS, random_state=seed).fit(weights).components_.T
    vectors = np.empty((len(texts), axes.shape[1]), dtype=np.float32)
    for start in range(0, len(texts), _FIT_ROWS):
        vectors[start : start + _FIT_ROWS] = normalize(
            tfidf.transform(texts.slice(start, _FIT_ROWS).to_pylist()) @ axes
        )
    return vectors


def nearest_neighbours(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """`count` other rows near each row, nearest first; repeated, or the row itself, where there are too few.

    Exact up to `LEAF_ROWS` rows. Beyond that, exact within the row's leaf of a tree of median splits.
    """
    neighbours = np.empty((len(vectors), count), dtype=np.intp)
    for leaf in _leaves(vectors, np.arange(len(vectors)), np.random.default_rng(seed)):
        distances = -(vectors[leaf] @ vectors[leaf].T)
        np.fill_diagonal(distances, np.inf)
        available = min(count, max(len(leaf) - 1, 1))
        nearest = np.argpartition(distances, available - 1, axis=1)[:, :available]
        nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
        neighbours[leaf] = leaf[nearest[:, np.arange(count) % available]]
    return neighbours


def _leaves(vectors: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    if len(rows) <= LEAF_ROWS:
        yield rows
        return
    sample = vectors[random.choice(rows, 256)]
    widest = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
    for half in np.array_split(rows[np.argsort(vectors[rows] @ widest, kind="stable")], 2):
        yield from _leaves(vectors, half, random)
