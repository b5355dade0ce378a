"""Files with one row a post and columns for each candidate: folding them, and unfolding them again."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.data.classes import POLARITY
from elecbert.data.labels import LabelReader, polarities
from elecbert.data.tables import as_text, with_column
from elecbert.election.definition import Election
from elecbert.election.targets import (
    are_found,
    are_further_rows,
    like_row_above,
    row_per_target,
    target_names,
    targets_of,
)


def column_per_target(posts: pa.Table, election: Election, columns: Sequence[str]) -> pa.Table:
    """One row a post, with `label_Biden` and the like filled where it is about that candidate.

    `label` itself is left empty where it differs between them.
    """
    is_first = ~are_further_rows(posts)
    post_of_row = np.cumsum(is_first) - 1
    wide = posts.filter(is_first)
    if are_found(posts).all():
        wide = wide.select([name for name in wide.column_names if name not in ("target", "target_source")])
    elif "target" in posts.column_names:  # a file's own labels may be for its own targets
        columns = list(dict.fromkeys([*columns, *{"label"} & {*posts.column_names}]))
        wide = with_column(wide, "target", pc.if_else(np.bincount(post_of_row) > 1, None, wide["target"]))
    for column in () if is_first.all() else columns:
        differs = np.bincount(post_of_row, ~is_first & ~like_row_above(posts, column)) > 0
        wide = with_column(wide, column, pc.if_else(differs, None, wide[column]))
    for name, is_about in zip(election.names, targets_of(posts, election).T, strict=True):
        rows = np.full(len(wide), -1)
        rows[post_of_row[is_about]] = np.flatnonzero(is_about)
        for column in columns:
            wide = with_column(wide, f"{column}_{name}", posts[column].take(pa.array(rows, mask=rows < 0)))
    return wide


def wide_labels(posts: pa.Table, name: str) -> pa.Array | None:
    """The labels for one candidate in a file that was written with `wide`, if this is one."""
    if (column := f"label_{name}") not in posts.column_names:
        return None
    own = LabelReader(column, None).read(as_text(posts[column]))
    if "label" not in posts.column_names:
        return own
    sides = polarities(own), polarities(posts["label"])
    if len(clashes := np.flatnonzero((sides[0] != sides[1]) & (np.minimum(*sides) >= 0))):
        raise ElecbertError(
            f"`label` and `{column}` differ for the post {(posts['text'][clashes[0]].as_py() or '')[:60]!r}. "
            "Make them agree, or empty the one that is wrong."
        )
    return own


def labelled_row_per_target(posts: pa.Table, election: Election | None) -> pa.Table:
    """`row_per_target`, with each row's label taken from its candidate's column where there is one."""
    if not election:
        return posts
    rows = row_per_target(posts, election)
    own = [
        pc.if_else(pc.equal(target_names(rows, election), name), labels, None)
        for name in election.names
        if (labels := wide_labels(rows, name)) is not None
    ]
    whole = [rows["label"]] if "label" in rows.column_names else []
    for name in election.names:
        if (column := f"label_source_{name}") in rows.column_names:
            others = as_text(rows["label_source"]) if "label_source" in rows.column_names else None
            is_theirs = pc.equal(target_names(rows, election), name)
            rows = with_column(rows, "label_source", pc.if_else(is_theirs, as_text(rows[column]), others))
    return with_column(rows, "label", pc.coalesce(*own, *whole)) if own else rows


def without_predictions(posts: pa.Table) -> pa.Table:
    """An earlier model's probabilities, and its columns for each candidate, would pass for the next one's."""
    columns = {*posts.column_names}
    stale = {f"p_{name}" for name in POLARITY}
    for column in columns:
        if column.startswith("prediction_"):
            theirs = {f"p_{name}{column.removeprefix('prediction')}" for name in POLARITY} & columns
            stale |= theirs and {column, *theirs}
    return posts.drop_columns(list(stale & columns))
