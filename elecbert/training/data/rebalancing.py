"""Evening out the classes of the training rows.

Every method gives the same thing: a list of examples, each a post, a partner and the partner's weight. A real
post is its own partner. A SMOTE example is a point between a post and a neighbour of the same class, and the
model learns from the mix of their representations. Token ids are never mixed: halfway between two ids is an
unrelated word.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from elecbert.common.config import Rebalance
from elecbert.training.data.neighbours import nearest_neighbours, post_vectors

_NEIGHBOURS = 5  # SMOTE's own default


@dataclass(frozen=True)
class Examples:
    post: np.ndarray
    partner: np.ndarray
    mix: np.ndarray
    label: np.ndarray
    class_weights: np.ndarray

    def __len__(self) -> int:
        return len(self.post)

    def soft_labels(self, of_posts: np.ndarray) -> np.ndarray:
        """What the model should say for each example, times how much it counts."""
        return interpolate(of_posts[self.post], of_posts[self.partner], self.mix) * self.class_weights

    def mixed(self, features: sparse.csr_matrix) -> sparse.csr_matrix:
        """The examples' own features, from those of the posts."""
        if not self.mix.any():
            return features[self.post]
        places = np.tile(np.arange(len(self)), 2), np.r_[self.post, self.partner]
        shares = np.r_[1 - self.mix, self.mix].astype(features.dtype)
        return sparse.csr_matrix((shares, places), (len(self), features.shape[0])) @ features


def interpolate(start: np.ndarray, end: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """Each row goes its own `mix` of the way."""
    return start + (mix * (end - start).T).T


def rebalance(method: Rebalance, texts: pa.ChunkedArray, labels: np.ndarray, seed: int) -> Examples:
    # Each label of a multi-label row is a choice between two classes: absent and present.
    sizes = np.bincount(labels) if labels.ndim == 1 else np.column_stack([(1 - labels).sum(0), labels.sum(0)])
    weights = len(labels) / (sizes.shape[-1] * sizes.clip(1)) if method == "weights" else np.ones(sizes.shape)
    rows = np.arange(len(labels))
    if method == "smote":
        post, partner, mix = _smote(post_vectors(texts, seed), labels, seed)
        return Examples(post, partner, mix, labels[post], weights)
    if method in ("oversample", "undersample"):
        sampler = RandomOverSampler if method == "oversample" else RandomUnderSampler
        rows = sampler(random_state=seed).fit_resample(rows[:, None], labels)[0][:, 0]
    return Examples(rows, rows, np.zeros(len(rows)), labels[rows], weights)


def _smote(
    vectors_of: Callable[[np.ndarray], np.ndarray], labels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """SMOTE returns points, and we need to know which two posts each lies between.

    So it is run on one-hot rows, with neighbours looked up among the real vectors. A row that comes back has
    two entries: their columns are the posts, and their values the weights.
    """
    finder = _NeighboursOfOneHotRows(lambda rows: nearest_neighbours(vectors_of(rows), _NEIGHBOURS, seed))
    one_hot = sparse.identity(len(labels), format="csr")
    mixed = SMOTE(k_neighbors=finder, random_state=seed).fit_resample(one_hot, labels)[0].tocsr()
    first, last = mixed.indptr[:-1], mixed.indptr[1:] - 1
    return mixed.indices[first], mixed.indices[last], np.where(first == last, 0, mixed.data[last])


class _NeighboursOfOneHotRows(NearestNeighbors):
    def __init__(self, find: Callable[[np.ndarray], np.ndarray]) -> None:
        self.find = find

    def fit(self, _: sparse.csr_matrix) -> Self:
        return self

    def kneighbors(self, rows: sparse.csr_matrix, return_distance: bool) -> np.ndarray:
        return np.column_stack([np.arange(rows.shape[0]), self.find(rows.indices)])  # SMOTE drops the first
