"""Posts with any number of labels, one 0/1 column each, read for training."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import EMOTIONS, VALENCE
from elecbert.data.indicators import columns_for, indicator_sources, read_indicators
from elecbert.data.labels import are_by_people, teachers_probability
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_post
from elecbert.models.options import ChatOptions
from elecbert.models.registry import kind_of
from elecbert.training.data.labeling import labelled_batches, row_weights
from elecbert.training.data.rows import TrainingData, split_rows, without_copies
from elecbert.training.recipes.common import Recipe


def read_multi_label_data(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> TrainingData:
    """The classes are `label_columns`, or else the emotions that have columns and the election's candidates."""
    candidates = posts.election.names if posts.election and not recipe.label_columns else []
    first = next(iter(posts.again()))
    found = list(columns_for(first, recipe.label_columns or VALENCE))
    needs_labels = not (found or recipe.label_columns or kind_of(recipe.labeler).is_lexicon)
    from_columns = list(recipe.label_columns or (EMOTIONS if needs_labels else found))
    if not from_columns:
        raise ElecbertError(
            f"There is no 0/1 column for any emotion. The columns are {listing(first.column_names)}.",
            Message("Name those to learn with {}.", Option("label_columns")),
            Message("Or have the posts labelled with {}.", Option("labeler", "zero-shot")),
        )
    from_columns += columns_for(first, candidates)
    from_mentions = [name for name in candidates if name not in from_columns]

    batches = []
    for table in labelled_batches(posts, recipe, chat, work_folder) if needs_labels else posts:
        columns = columns_for(table, from_columns)
        if missing := [name for name in from_columns if name not in columns]:
            raise ElecbertError(
                f"There is no column {listing(missing)}. The columns are {listing(table.column_names)}."
            )
        table = row_per_post(table)
        indicators = read_indicators(table, list(columns.values()))
        if not needs_labels:  # the labeler has counted what it left out
            posts.leave_out("no label", table.filter(np.isnan(indicators[:, 0])))
        batch = _essentials(table, indicators, from_columns, from_mentions, posts).filter(~np.isnan(indicators[:, 0]))
        batches.append(posts.without_blank(batch, "text", "empty"))
    table = pa.concat_tables(batches)
    if recipe.drop_copies:
        table = without_copies(table, posts)
    if not len(table):
        raise ElecbertError(" ".join(["No post has both a text and a label.", *posts.row_counts.lines()]))

    classes = (*from_columns, *from_mentions)
    indicators, taught = (
        np.column_stack([table[f"{kind} {at}"] for at in range(len(classes))]) for kind in ("label", "p")
    )
    if indicators[:, : len(from_columns)].all():
        raise ElecbertError(f"Every labelled post has {listing(from_columns)}. Put a 0 where it does not apply.")
    by_people = are_by_people(table["label_source"])
    # A label on the other side of a half from the teacher's probability has been corrected since.
    soft_labels = np.where(by_people[:, None] | np.isnan(taught) | (indicators != (taught >= 0.5)), indicators, taught)
    soft_labels = (
        np.stack([1 - soft_labels, soft_labels], axis=-1) * row_weights(by_people, recipe.people_weight)[:, None, None]
    )
    return split_rows(table, classes, indicators.astype(np.int8), soft_labels.astype(np.float32), recipe)


def _essentials(
    table: pa.Table, indicators: np.ndarray, from_columns: list[str], from_mentions: list[str], posts: Posts
) -> pa.Table:
    if posts.election and from_mentions:  # a candidate with no column gets a 1 where the text names them
        named = posts.election.named_in(table["text"])
        indicators = np.hstack([indicators, named[:, [posts.election.names.index(name) for name in from_mentions]]])
    essentials = {
        "text": table["text"].cast(pa.large_string()),
        "target": pa.repeat("", len(table)),
        "label_source": indicator_sources(table),
    }
    for at, name in enumerate([*from_columns, *from_mentions]):
        essentials |= {f"label {at}": indicators[:, at], f"p {at}": teachers_probability(table, name)}
    return pa.table(essentials)
