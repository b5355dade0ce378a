"""What a model learns from, whatever its family."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128

from elecbert.data.labels import are_by_people
from elecbert.data.tables import count_values, text_hashes
from elecbert.election.posts import Posts
from elecbert.text.copies import copy_groups
from elecbert.training.data.split import held_out
from elecbert.training.recipes.common import Recipe

UNLABELLED = -1


class Rows(NamedTuple):
    texts: pa.ChunkedArray
    targets: pa.ChunkedArray
    # A position in the classes or, for multi-label rows, a 0 or 1 for each.
    labels: np.ndarray
    # What the model should say, times how much the row counts: a teacher's probabilities, or all on the label.
    # Multi-label rows have a pair for each class: absent, present.
    soft_labels: np.ndarray
    label_sources: pa.ChunkedArray
    # The same for copies of a post.
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(one[rows] if isinstance(one, np.ndarray) else one.take(rows) for one in self))

    @property
    def sources(self) -> dict[str, int]:
        return count_values(self.label_sources)

    def class_shares(self) -> np.ndarray:
        totals = self.soft_labels.sum(axis=0, dtype=float)
        return totals / totals.sum(axis=-1, keepdims=True)

    def class_counts(self) -> np.ndarray:
        return self.labels.sum(axis=0) if self.labels.ndim > 1 else np.bincount(self.labels)


@dataclass(frozen=True)
class TrainingData:
    classes: tuple[str, ...]
    reads_target: bool
    train: Rows
    validation: Rows
    # For self-training and masked-language training. None is a copy of a validation post.
    unlabelled: Rows
    digest: str

    @property
    def multi_label(self) -> bool:
        return self.train.labels.ndim > 1

    def by_class(self, counts: np.ndarray) -> dict[str, int]:
        return dict(zip(self.classes, counts.tolist(), strict=True))


def without_copies(table: pa.Table, posts: Posts) -> pa.Table:
    is_kept = are_originals(table)
    posts.leave_out("copies and retweets", table.filter(~is_kept))
    return table.filter(is_kept)


def are_originals(table: pa.Table) -> np.ndarray:
    """One of a post's copies for each target, and no retweet. A person's label is kept first, and then a model's."""
    is_kept = np.zeros(len(table), dtype=bool)
    originals = np.flatnonzero(~np.asarray(pc.match_substring_regex(table["text"], r"^\W*RT @")))
    worth = are_by_people(table["label_source"]) + np.asarray(pc.is_valid(table["label_source"]), dtype=int)
    originals = originals[np.argsort(-worth[originals], kind="stable")]
    if len(originals):
        keys = copy_groups(table["text"]).astype(np.uint64) + text_hashes(table["target"])
        is_kept[originals[np.unique(keys[originals], return_index=True)[1]]] = True
    return is_kept


def split_rows(
    table: pa.Table, classes: tuple[str, ...], labels: np.ndarray, soft_labels: np.ndarray, recipe: Recipe
) -> TrainingData:
    """`table` has each row's `text`, `target` and `label_source`."""
    rows = Rows(table["text"], table["target"], labels, soft_labels, table["label_source"], copy_groups(table["text"]))
    strata = labels if labels.ndim == 1 else _rarest_labels(labels)

    def part(among: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        is_drawn = held_out(strata[among], rows.groups[among], share, recipe.seed)
        return among[~is_drawn], among[is_drawn]

    train, validation = part(np.flatnonzero(strata != UNLABELLED), recipe.validation_share)
    unlabelled = np.flatnonzero((strata == UNLABELLED) & ~np.isin(rows.groups, rows.groups[validation]))
    if recipe.hidden_share:
        train, hidden = part(train, recipe.hidden_share)
        unlabelled = np.concatenate([unlabelled, hidden])
    keys = text_hashes(table["text"], table["target"])
    digest = xxh3_128(repr(classes).encode() + keys.tobytes() + soft_labels.tobytes()).hexdigest()
    reads_target = bool(pc.any(pc.not_equal(table["target"], "")).as_py())
    return TrainingData(classes, reads_target, rows.take(train), rows.take(validation), rows.take(unlabelled), digest)


def _rarest_labels(indicators: np.ndarray) -> np.ndarray:
    """Stratifying by each row's rarest label puts some of every label on both sides."""
    rarity = np.where(indicators, 1 / indicators.sum(axis=0).clip(1), 0)
    return np.unique(np.where(indicators.any(axis=1), rarity.argmax(axis=1), -1), return_inverse=True)[1]
