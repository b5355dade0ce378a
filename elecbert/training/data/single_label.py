"""Posts with one label each, read for training."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import SENTIMENT, STANCE, scale_of
from elecbert.data.labels import are_by_people, label_sources, polarities, teachers_probability
from elecbert.data.tables import text_hashes
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_target, target_names
from elecbert.inference.labeling.existing_labels import unfolded
from elecbert.models.options import ChatOptions
from elecbert.models.provenance import are_by_lexicon, is_by
from elecbert.models.registry import kind_of
from elecbert.training.data.labeling import labelled_batches, row_weights
from elecbert.training.data.rows import UNLABELLED, TrainingData, split_rows, without_copies
from elecbert.training.recipes.common import Recipe


def read_training_data(
    posts: Posts, recipe: Recipe, chat: ChatOptions | None = None, work_folder: Path | None = None
) -> TrainingData:
    table = _labelled_rows(posts, recipe, chat or ChatOptions(), work_folder)
    # VADER gives a post the same label whomever it is about.
    is_aimed = pc.and_not(pc.not_equal(table["target"], ""), are_by_lexicon(table["label_source"]))
    if not (recipe.targets and pc.any(pc.and_(is_aimed, pc.is_valid(table["label"]))).as_py()):
        table = table.set_column(1, "target", pa.repeat("", len(table)))
    table = _without_repeats(table, posts)
    if recipe.drop_copies:
        table = without_copies(table, posts)
    sides = polarities(table["label"])
    present = np.unique(sides[sides != UNLABELLED])
    scale = scale_of(pc.unique(table["label"]).to_pylist())
    classes = tuple(scale[side] for side in present)
    if len(classes) < 2:
        found = f"all are {listing(classes)}" if classes else "no post has one"
        raise ElecbertError(
            " ".join([f"Training needs labels of at least two classes, and {found}.", *posts.row_counts.lines()])
        )
    labels = np.where(sides == UNLABELLED, UNLABELLED, np.searchsorted(present, sides))
    return split_rows(table, classes, labels, _soft_labels(table, present, labels, recipe.people_weight), recipe)


def _labelled_rows(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> pa.Table:
    """VADER is asked only if no post has a label; a teacher, unless some already have a model's."""

    def by_target(reader: Posts) -> Iterator[pa.Table]:
        for table in reader:
            yield row_per_target(unfolded(table, posts), posts.election) if posts.election else table

    sources = (label_sources(table) for table in by_target(posts.again()))
    if kind_of(recipe.labeler).is_lexicon:
        needs_labels = all(some.null_count == len(some) for some in sources)
    else:
        seen = pa.concat_arrays([pc.unique(some) for some in sources])
        needs_labels = bool(seen.null_count and are_by_people(seen.drop_null()).all())
        others = [one for one in set(seen.filter(~are_by_people(seen)).to_pylist()) if one]
        if others and not any(is_by(one, recipe.labeler) for one in others):
            note(f"Learning the labels from {listing(sorted(others))}. `label` replaces them with others.")
    batches = []
    for table in labelled_batches(posts, recipe, chat, work_folder) if needs_labels else by_target(posts):
        if "label" not in table.column_names:
            table = table.append_column("label", pa.nulls(len(table), pa.string()))
        if needs_labels and not recipe.uses_unlabelled:  # the labeler has counted what it left out
            table = table.filter(pc.is_valid(table["label"]))
        table = posts.without_blank(table, "text", "empty")
        batches.append(
            _essentials(table if recipe.uses_unlabelled else posts.without_blank(table, "label", "no label"), posts)
        )
    return pa.concat_tables(batches)


def _essentials(table: pa.Table, posts: Posts) -> pa.Table:
    essentials = {
        "text": table["text"].cast(pa.large_string()),
        "target": target_names(table, posts.election),
        "label": table["label"],
        "label_source": label_sources(table),
        "post_hash": text_hashes(table["post_id"]),
    }
    for side, names in enumerate(zip(SENTIMENT, STANCE, strict=True)):
        essentials[f"p{side}"] = np.nan_to_num(np.fmax(*(teachers_probability(table, name) for name in names)))
    return pa.table(essentials)


def _without_repeats(table: pa.Table, posts: Posts) -> pa.Table:
    """A post has a row for each candidate that it names. For a model that reads only the text, one is enough."""
    keys = text_hashes(table["text"], table["target"])
    keys += polarities(table["label"]).astype(np.uint64)
    # A teacher answered once for all the retweets of a post, and that answer is learned once.
    is_taught = sum(table[f"p{side}"].to_numpy() for side in range(3)) > 0
    first = np.sort(np.unique(keys ^ np.where(is_taught, 0, table["post_hash"].to_numpy()), return_index=True)[1])
    if repeats := len(table) - len(first):
        posts.row_counts.left_out["further rows of the same post and label"] = repeats
    return table.take(first)


def _soft_labels(table: pa.Table, present: np.ndarray, labels: np.ndarray, people_weight: float) -> np.ndarray:
    probabilities = np.column_stack([table[f"p{side}"].to_numpy() for side in present])
    by_people, is_labelled = are_by_people(table["label_source"]), labels != UNLABELLED
    # A label that is not the teacher's likeliest class has been corrected since.
    is_hard = by_people | (probabilities[np.arange(len(labels)), labels] < probabilities.max(axis=1).clip(min=1e-9))
    probabilities[is_hard] = np.eye(len(present))[labels[is_hard]]
    weights = np.zeros(len(labels))
    weights[is_labelled] = row_weights(by_people[is_labelled], people_weight)
    return (probabilities * (weights / probabilities.sum(axis=1))[:, None]).astype(np.float32)
