"""Posts with any number of labels, one 0/1 column each, read for training."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import EMOTIONS, VALENCE
from elecbert.data.indicators import columns_for, indicator_sources, read_indicators
from elecbert.data.labels import are_by_people, teachers_probability
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_post
from elecbert.models.options import ChatOptions
from elecbert.models.registry import kind_of
from elecbert.training.labelling import labelled_batches, row_weights
from elecbert.training.recipe import Recipe
from elecbert.training.rows import TrainingData, split_up, without_copies


def read_marked_data(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> TrainingData:
    """The classes are `label_columns`, or else the emotions that have columns and the election's candidates."""
    candidates = posts.election.names if posts.election and not recipe.label_columns else []
    first = next(iter(posts.again()))
    found = list(columns_for(first, recipe.label_columns or VALENCE))
    needs_labels = not (found or recipe.label_columns or kind_of(recipe.labeler).is_lexicon)
    marked = list(recipe.label_columns or (EMOTIONS if needs_labels else found))
    if not marked:
        raise ElecbertError(
            f"There is no 0/1 column for any emotion. Name the columns with --label-columns, or have the posts "
            f"labelled with --labeler zero-shot. The columns are {listing(first.column_names)}."
        )
    marked += columns_for(first, candidates)
    unmarked = [name for name in candidates if name not in marked]

    batches = []
    for table in labelled_batches(posts, recipe, chat, work_folder) if needs_labels else posts:
        columns = columns_for(table, marked)
        if missing := [name for name in marked if name not in columns]:
            raise ElecbertError(
                f"There is no column {listing(missing)}. The columns are {listing(table.column_names)}."
            )
        table = row_per_post(table)
        marks = read_indicators(table, list(columns.values()))
        if not needs_labels:  # the labeler has counted what it left out
            posts.leave_out("no label", table.filter(np.isnan(marks[:, 0])))
        batch = _essentials(table, marks, marked, unmarked, posts).filter(~np.isnan(marks[:, 0]))
        batches.append(posts.without_blank(batch, "text", "empty"))
    table = pa.concat_tables(batches)
    if recipe.drop_copies:
        table = without_copies(table, posts)
    if not len(table):
        raise ElecbertError(" ".join(["No post has both a text and a label.", *posts.row_counts.lines()]))

    classes = (*marked, *unmarked)
    marks, taught = (np.column_stack([table[f"{kind} {at}"] for at in range(len(classes))]) for kind in ("mark", "p"))
    if marks[:, : len(marked)].all():
        raise ElecbertError(f"Every labelled post has {listing(marked)}. Put a 0 where it does not apply.")
    by_people = are_by_people(table["label_source"])
    # A mark on the other side of a half from the teacher's probability has been corrected since.
    goals = np.where(by_people[:, None] | np.isnan(taught) | (marks != (taught >= 0.5)), marks, taught)
    goals = np.stack([1 - goals, goals], axis=-1) * row_weights(by_people, recipe.people_weight)[:, None, None]
    return split_up(table, classes, marks.astype(np.int8), goals.astype(np.float32), recipe)


def _essentials(table: pa.Table, marks: np.ndarray, marked: list[str], unmarked: list[str], posts: Posts) -> pa.Table:
    if posts.election and unmarked:  # a candidate with no column is marked where the text names them
        named = posts.election.named_in(table["text"])
        marks = np.hstack([marks, named[:, [posts.election.names.index(name) for name in unmarked]]])
    essentials = {
        "text": table["text"].cast(pa.large_string()),
        "target": pa.repeat("", len(table)),
        "label_source": indicator_sources(table),
    }
    for at, name in enumerate([*marked, *unmarked]):
        essentials |= {f"mark {at}": marks[:, at], f"p {at}": teachers_probability(table, name)}
    return pa.table(essentials)
