"""Whom each post is about: a judgement is about a post and a target."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.election import Election


def targets_of(posts: pa.Table, election: Election) -> np.ndarray:
    """A row for each post and a column for each candidate. A `target` column is trusted over the text."""
    if "target" not in posts.column_names:
        return election.named_in(posts["text"])
    targets = posts["target"].fill_null("")
    spellings = pc.unique(targets)
    called = [election.candidate_called(spelling) for spelling in spellings.to_pylist()]
    is_candidate = np.array([[name == one for name in election.names] for one in called], dtype=bool)
    return is_candidate.reshape(-1, len(election.names))[np.asarray(pc.index_in(targets, spellings))]


def row_per_target(posts: pa.Table, election: Election) -> pa.Table:
    """One row for each candidate that a post names, and one with no target if it names none."""
    if "target" in posts.column_names:
        return posts
    named = election.named_in(posts["text"])
    rows, candidates = np.nonzero(np.column_stack([named, ~named.any(axis=1)]))
    return posts.take(rows).append_column("target", pa.array([*election.names, None]).take(candidates))


def column_per_target(posts: pa.Table, election: Election, judgements: Sequence[str]) -> pa.Table:
    """One row a post, with `label_Biden` and the like filled where it is about that candidate."""
    for name, is_about in zip(election.names, targets_of(posts, election).T, strict=True):
        for judgement in judgements:
            column = f"{judgement}_{name}"
            values = pc.if_else(is_about, posts[judgement], None)
            posts = posts.drop_columns([column] if column in posts.column_names else []).append_column(column, values)
    return posts
