"""The labelled rows that a model learns from, split in two."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128

from elecbert.classes import scale_of
from elecbert.config import Recipe
from elecbert.console import note
from elecbert.errors import ElecbertError, listing
from elecbert.labeling.label import VaderLabeler
from elecbert.posts.columns import count_values
from elecbert.posts.labels import label_sources, polarities
from elecbert.posts.memo import text_hashes
from elecbert.posts.table import Posts
from elecbert.training.copies import copy_groups
from elecbert.training.split import held_out


class Rows(NamedTuple):
    texts: pa.ChunkedArray
    labels: np.ndarray
    sources: dict[str, int]


@dataclass(frozen=True)
class TrainingData:
    classes: tuple[str, ...]
    train: Rows
    validation: Rows
    digest: str


def read_training_data(posts: Posts, recipe: Recipe) -> TrainingData:
    table = _labelled_rows(posts, recipe)
    sides = polarities(table["label"])
    present, labels = np.unique(sides, return_inverse=True)
    scale = scale_of(pc.unique(table["label"]).to_pylist())
    classes = tuple(scale[side] for side in present)
    if len(classes) < 2:
        found = f"all are {listing(classes)}" if classes else "no post has one"
        raise ElecbertError(
            " ".join([f"Training needs labels of at least two classes, and {found}.", *posts.tally.lines()])
        )

    is_validation = held_out(labels, copy_groups(table["text"]), recipe.validation_share, recipe.seed)

    def side(rows: np.ndarray) -> Rows:
        return Rows(table["text"].filter(rows), labels[rows], count_values(table["label_source"].filter(rows)))

    digest = xxh3_128(repr(classes).encode() + table["text_hash"].to_numpy().tobytes() + labels.tobytes())
    return TrainingData(classes, side(~is_validation), side(is_validation), digest.hexdigest())


def _labelled_rows(posts: Posts, recipe: Recipe) -> pa.Table:
    labeler = VaderLabeler(posts, exact=recipe.exact)
    batches, unlabelled = [], []
    for table in posts:
        has_labels = "label" in table.column_names
        table = posts.without_blank(table, "text", "empty")
        if has_labels and table["label"].null_count < len(table):
            batches.append(_essentials(posts.without_blank(table, "label", "no label")))
        else:
            unlabelled.append(
                table.select([name for name in ("text", "lang", "post_id", "target") if name in table.column_names])
            )
    if batches:
        for table in unlabelled:
            posts.leave_out("no label", table)
    else:
        note("The posts have no labels, so they get VADER's.")
        batches = [_essentials(table.filter(pc.is_valid(table["label"]))) for table in map(labeler, unlabelled)]
    table = pa.concat_tables(batches)

    # A post has a row for each candidate that it names. The model reads only the text, so one is enough.
    keys = table["post_hash"].to_numpy() ^ (
        table["text_hash"].to_numpy() + polarities(table["label"]).astype(np.uint64)
    )
    first = np.sort(np.unique(keys, return_index=True)[1])
    if repeats := len(table) - len(first):
        posts.tally.left_out["further rows of the same post and label"] = repeats
    return table.take(first)


def _essentials(table: pa.Table) -> pa.Table:
    return pa.table(
        {
            "text": table["text"].cast(pa.large_string()),
            "label": table["label"],
            "label_source": label_sources(table),
            "post_hash": text_hashes(table["post_id"].to_pylist()),
            "text_hash": text_hashes(table["text"].to_pylist()),
        }
    )
