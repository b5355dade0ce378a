"""Posts as vectors, and each one's nearest neighbours in O(n log n)."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from elecbert.common.parallel import ParallelMap

_DIMENSIONS = 64
_FIT_ROWS = 50_000
LEAF_ROWS = 2048


def post_vectors(texts: pa.ChunkedArray, seed: int) -> Callable[[np.ndarray], np.ndarray]:
    """Gives any rows' unit vectors, from latent semantic analysis: TF-IDF over words, reduced by a truncated SVD.

    SMOTE needs one class's at a time, and never the largest's.
    """
    sample = texts.take(np.random.default_rng(seed).permutation(len(texts))[:_FIT_ROWS]).to_pylist()
    tfidf = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, max_features=30_000, dtype=np.float32)
    weights = tfidf.fit_transform(sample)
    axes = np.eye(weights.shape[1], dtype=np.float32) if weights.shape[1] <= _DIMENSIONS else None
    if axes is None:
        with np.errstate(invalid="ignore", divide="ignore"):  # identical posts leave no variance to explain
            axes = TruncatedSVD(_DIMENSIONS, random_state=seed).fit(weights).components_.T
    project, on_all_cores = partial(_projected, tfidf, axes), ParallelMap(worth_it_from=2 * _FIT_ROWS)

    def vectors_of(rows: np.ndarray) -> np.ndarray:
        vectors = np.empty((len(rows), axes.shape[1]), dtype=np.float32)
        for start in range(0, len(rows), _FIT_ROWS):
            piece = slice(start, start + _FIT_ROWS)
            vectors[piece] = on_all_cores(project, texts.take(rows[piece]).to_pylist())
        return vectors

    return vectors_of


def _projected(tfidf: TfidfVectorizer, axes: np.ndarray, texts: list[str]) -> np.ndarray:
    return normalize(tfidf.transform(texts) @ axes)


def nearest_neighbours(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """`count` other rows near each row, nearest first; repeated, or the row itself, where there are too few.

    Exact up to `LEAF_ROWS` rows. Beyond that, exact within the row's leaf of a tree of median splits.
    """
    neighbours = np.empty((len(vectors), count), dtype=np.intp)
    for leaf in _leaves(vectors, np.arange(len(vectors)), np.random.default_rng(seed)):
        likeness, rows = vectors[leaf] @ vectors[leaf].T, np.arange(len(leaf))
        nearest = [rows]
        for _ in range(min(count, max(len(leaf) - 1, 1))):  # for so few, far quicker than a partial sort
            likeness[rows, nearest[-1]] = -np.inf
            nearest.append(likeness.argmax(axis=1))
        neighbours[leaf] = leaf[np.resize(nearest[1:], (count, len(leaf))).T]
    return neighbours


def _leaves(vectors: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    if len(rows) <= LEAF_ROWS:
        yield rows
        return
    sample = vectors[random.choice(rows, 256)]
    widest = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
    along = np.concatenate([vectors[rows[at : at + _FIT_ROWS]] @ widest for at in range(0, len(rows), _FIT_ROWS)])
    for half in np.array_split(rows[np.argsort(along, kind="stable")], 2):
        yield from _leaves(vectors, half, random)
