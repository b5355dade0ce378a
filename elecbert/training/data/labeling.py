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
from elecbert.inference.labeling.label import make_labeler
from elecbert.models.options import ChatOptions, ModelOptions
from elecbert.models.registry import kind_of
from elecbert.training.recipes.common import Recipe


def labelled_batches(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> Iterator[pa.Table]:
    note(f"The posts that have no label get one from {recipe.labeler}.")
    if kind_of(recipe.labeler).is_lexicon:
        work_folder = None  # nothing worth keeping
    elif process_count() > 1:
        raise ElecbertError(f"Each process would ask {recipe.labeler} again. Run `label` first.")
    options = ModelOptions(**chat.model_dump(), task=recipe.task, device=recipe.device)
    labeler = make_labeler(posts, recipe.labeler, options, work_folder, limit=recipe.limit, exact=recipe.exact)
    return classified_batches(posts, labeler)


def row_weights(by_people: np.ndarray, people_weight: float) -> np.ndarray:
    weights = np.where(by_people, people_weight, 1)
    return weights / weights.mean()
