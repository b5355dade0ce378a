"""The labelled rows that a model learns from, split in two."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128

from elecbert.classes import SENTIMENT, STANCE, scale_of
from elecbert.config import Recipe
from elecbert.console import note
from elecbert.errors import ElecbertError, listing
from elecbert.labeling.label import labeler_of_recipe
from elecbert.labeling.teacher import PROBABILITY_PREFIX
from elecbert.models.classifier import VADERS
from elecbert.models.options import ChatOptions
from elecbert.posts.columns import as_text, count_values
from elecbert.posts.judging import judged_batches
from elecbert.posts.labels import are_by_people, label_sources, polarities
from elecbert.posts.memo import text_hashes
from elecbert.posts.table import Posts
from elecbert.posts.targets import target_names
from elecbert.training.copies import copy_groups
from elecbert.training.split import held_out


class Rows(NamedTuple):
    texts: pa.ChunkedArray
    targets: pa.ChunkedArray
    labels: np.ndarray
    # What the model should say: a teacher's probabilities, or else all on the label. A row sums to its weight.
    goals: np.ndarray
    sources: dict[str, int]

    def class_shares(self) -> np.ndarray:
        totals = self.goals.sum(axis=0, dtype=float)
        return totals / totals.sum()


@dataclass(frozen=True)
class TrainingData:
    classes: tuple[str, ...]
    reads_target: bool
    train: Rows
    validation: Rows
    digest: str


def read_training_data(
    posts: Posts, recipe: Recipe, chat: ChatOptions | None = None, work_folder: Path | None = None
) -> TrainingData:
    table = _labelled_rows(posts, recipe, chat or ChatOptions(), work_folder)
    # VADER gives a post the same label whomever it is about.
    is_aimed = pc.and_not(pc.not_equal(table["target"], ""), pc.starts_with(table["label_source"], "vader"))
    reads_target = recipe.targets and bool(pc.any(is_aimed).as_py())
    table, keys = _without_repeats(table, posts, reads_target=reads_target)
    present, labels = np.unique(polarities(table["label"]), return_inverse=True)
    scale = scale_of(pc.unique(table["label"]).to_pylist())
    classes = tuple(scale[side] for side in present)
    if len(classes) < 2:
        found = f"all are {listing(classes)}" if classes else "no post has one"
        raise ElecbertError(
            " ".join([f"Training needs labels of at least two classes, and {found}.", *posts.tally.lines()])
        )

    goals = _goals(table, present, labels, recipe.people_weight)
    is_validation = held_out(labels, copy_groups(table["text"]), recipe.validation_share, recipe.seed)

    def side(rows: np.ndarray) -> Rows:
        texts, targets, sources = (table[name].filter(rows) for name in ("text", "target", "label_source"))
        return Rows(texts, targets, labels[rows], goals[rows], count_values(sources))

    digest = xxh3_128(repr((classes, reads_target)).encode() + keys.tobytes() + goals.tobytes())
    return TrainingData(classes, reads_target, side(~is_validation), side(is_validation), digest.hexdigest())


def _labelled_rows(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> pa.Table:
    """VADER is asked only if no post has a label; a teacher, unless some already have a model's."""
    survey = posts.again()
    sources = (label_sources(table).drop_null() for table in survey)
    if recipe.labeler in VADERS:
        needs_labels = not any(map(len, sources))
    else:
        needs_labels = all(are_by_people(some).all() for some in sources)
    if needs_labels:
        note(f"The posts that have no label get one from {recipe.labeler}.")
        if recipe.labeler in VADERS:
            work_folder = None  # nothing worth keeping
        elif os.environ.get("WORLD_SIZE", "1") != "1":
            raise ElecbertError(f"Each process would ask {recipe.labeler} again. Run `elecbert label` first.")
        labelled = judged_batches(posts, labeler_of_recipe(posts, recipe, chat, work_folder))
        tables = (table.filter(pc.is_valid(table["label"])) for table in labelled)
    else:
        tables = (_with_labels(table, posts) for table in posts)
    return pa.concat_tables(_essentials(posts.without_blank(table, "text", "empty"), posts) for table in tables)


def _with_labels(table: pa.Table, posts: Posts) -> pa.Table:
    if "label" not in table.column_names:
        table = table.append_column("label", pa.nulls(len(table), pa.string()))
    return posts.without_blank(posts.without_blank(table, "text", "empty"), "label", "no label")


def _essentials(table: pa.Table, posts: Posts) -> pa.Table:
    essentials = {
        "text": table["text"].cast(pa.large_string()),
        "target": target_names(table, posts.election),
        "label": table["label"],
        "label_source": label_sources(table),
        "post_hash": text_hashes(table["post_id"].to_pylist()),
    }
    for side, names in enumerate(zip(SENTIMENT, STANCE, strict=True)):
        found = [_numbers(table, PROBABILITY_PREFIX + name) for name in names]
        essentials[f"p{side}"] = pc.coalesce(*found, pa.scalar(0, pa.float32()))
    return pa.table(essentials)


def _numbers(table: pa.Table, column: str) -> pa.Array | pa.ChunkedArray:
    if column not in table.column_names:
        return pa.nulls(len(table), pa.float32())
    cells = pc.replace_substring(pc.utf8_trim_whitespace(as_text(table[column])), ",", ".")
    try:
        numbers = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float32())
        if pc.all(pc.and_(pc.greater_equal(numbers, 0), pc.less_equal(numbers, 1)), min_count=0).as_py():
            return numbers
    except pa.ArrowInvalid:
        pass
    raise ElecbertError(f"The column {column!r} should hold a labeler's probabilities, from 0 to 1.")


def _without_repeats(table: pa.Table, posts: Posts, *, reads_target: bool) -> tuple[pa.Table, np.ndarray]:
    """A post has a row for each candidate that it names. For a model that reads only the text, one is enough."""
    if not reads_target:
        table = table.set_column(1, "target", pa.repeat("", len(table)))
    keys = text_hashes(table["text"].to_pylist(), table["target"].to_pylist())
    keys += polarities(table["label"]).astype(np.uint64)
    # A teacher answered once for all the retweets of a post, and that answer is learned once.
    is_taught = sum(table[f"p{side}"].to_numpy() for side in range(3)) > 0
    first = np.sort(np.unique(keys ^ np.where(is_taught, 0, table["post_hash"].to_numpy()), return_index=True)[1])
    if repeats := len(table) - len(first):
        posts.tally.left_out["further rows of the same post and label"] = repeats
    return table.take(first), keys[first]


def _goals(table: pa.Table, present: np.ndarray, labels: np.ndarray, people_weight: float) -> np.ndarray:
    probabilities = np.column_stack([table[f"p{side}"].to_numpy() for side in present])
    rows, by_people = np.arange(len(labels)), are_by_people(table["label_source"])
    # A label that is not the teacher's likeliest class has been corrected since.
    is_hard = by_people | (probabilities[rows, labels] < probabilities.max(axis=1).clip(min=1e-9))
    probabilities[is_hard] = np.eye(len(present))[labels[is_hard]]
    weights = np.where(by_people, people_weight, 1)
    return (probabilities * (weights / weights.mean() / probabilities.sum(axis=1))[:, None]).astype(np.float32)
