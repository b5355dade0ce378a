"""Labels for training posts that have none, and how much each label counts."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.processes import process_count
from elecbert.election.posts import Posts
from elecbert.inference.batches import classified_batches
from elecbert.inference.labeling.label import labeler_of_recipe
from elecbert.models.classifier import VADERS
from elecbert.models.options import ChatOptions
from elecbert.training.recipe import Recipe


def labelled_batches(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> Iterator[pa.Table]:
    note(f"The posts that have no label get one from {recipe.labeler}.")
    if recipe.labeler in VADERS:
        work_folder = None  # nothing worth keeping
    elif process_count() > 1:
        raise ElecbertError(f"Each process would ask {recipe.labeler} again. Run `elecbert label` first.")
    return classified_batches(posts, labeler_of_recipe(posts, recipe, chat, work_folder))


def row_weights(by_people: np.ndarray, people_weight: float) -> np.ndarray:
    weights = np.where(by_people, people_weight, 1)
    return weights / weights.mean()
