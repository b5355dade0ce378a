"""Labels for training posts that have none, and the probabilities that a labeler left with its own."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.console import note
from elecbert.errors import ElecbertError
from elecbert.labeling.label import labeler_of_recipe
from elecbert.labeling.teacher import PROBABILITY_PREFIX
from elecbert.models.classifier import VADERS
from elecbert.models.options import ChatOptions
from elecbert.posts.columns import as_text
from elecbert.posts.judging import judged_batches
from elecbert.posts.table import Posts
from elecbert.recipe import Recipe


def labelled_batches(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> Iterator[pa.Table]:
    note(f"The posts that have no label get one from {recipe.labeler}.")
    if recipe.labeler in VADERS:
        work_folder = None  # nothing worth keeping
    elif os.environ.get("WORLD_SIZE", "1") != "1":
        raise ElecbertError(f"Each process would ask {recipe.labeler} again. Run `elecbert label` first.")
    return judged_batches(posts, labeler_of_recipe(posts, recipe, chat, work_folder))


def teachers_probability(table: pa.Table, name: str) -> np.ndarray:
    """NaN where there is none."""
    column = PROBABILITY_PREFIX + name
    if column not in table.column_names:
        return np.full(len(table), np.nan, dtype=np.float32)
    cells = pc.replace_substring(pc.utf8_trim_whitespace(as_text(table[column])), ",", ".")
    try:
        numbers = np.asarray(pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float32()))
        if not (np.abs(numbers - 0.5) > 0.5).any():
            return numbers
    except pa.ArrowInvalid:
        pass
    raise ElecbertError(f"The column {column!r} should hold a labeler's probabilities, from 0 to 1.")


def row_weights(by_people: np.ndarray, people_weight: float) -> np.ndarray:
    weights = np.where(by_people, people_weight, 1)
    return weights / weights.mean()
