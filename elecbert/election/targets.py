"""Whom each post is about: a prediction is about a post and a target.

A file's own targets are used as they are. Those found in the text are marked in `target_source` with the aliases
that found them, so that under other aliases they are found again.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh32_hexdigest

from elecbert.data.classes import STANCE
from elecbert.data.tables import as_text, is_blank, with_column
from elecbert.election.definition import Election

_FOUND = "aliases-"
_LONGEST_ACRONYM = 3


def _mark(election: Election) -> str:
    """Made of what the election file says, so that a stored file keeps its targets from one version to the next."""
    exact = "".join(name for name, candidate in election.candidates.items() if candidate.exact)
    return _FOUND + xxh32_hexdigest(f"{election.written_aliases!r}{exact}".encode())


def are_found(posts: pa.Table) -> np.ndarray:
    if "target_source" not in posts.column_names:
        return np.zeros(len(posts), dtype=bool)
    return np.asarray(pc.starts_with(as_text(posts["target_source"]), _FOUND).fill_null(False))


def _have_target(posts: pa.Table) -> np.ndarray:
    return ~np.asarray(is_blank(posts["target"])) if "target" in posts.column_names else np.zeros(len(posts), bool)


def like_row_above(posts: pa.Table, column: str) -> np.ndarray:
    values = as_text(posts[column]).fill_null("")
    return np.concatenate([[False], np.asarray(pc.equal(values[1:], values[:-1]))])[: len(posts)]


def are_further_rows(posts: pa.Table) -> np.ndarray:
    """True where a row is the post above it again, for another target."""
    if "target" not in posts.column_names:
        return np.zeros(len(posts), dtype=bool)
    return like_row_above(posts, "post_id") & like_row_above(posts, "text") & ~like_row_above(posts, "target")


def without_stale_targets(posts: pa.Table, election: Election) -> pa.Table:
    """Posts whose targets were found by other aliases go back to one row, with no target.

    A post keeps its targets if its labels are for them: they cannot be handed on to other candidates.
    """
    stale = are_found(posts)
    if stale.any() and "target" in posts.column_names:
        stale = stale & np.asarray(pc.not_equal(posts["target_source"], _mark(election)).fill_null(False))
        if stale.any() and "label" in posts.column_names:
            stale &= ~_are_labelled_by_target(posts)
        keep = ~(stale & are_further_rows(posts))
        posts = with_column(posts, "target", pc.if_else(stale, None, posts["target"])).filter(keep)
    return posts


def _are_labelled_by_target(posts: pa.Table) -> np.ndarray:
    """True for each row of a post that has a stance, or different labels for two targets."""
    further = are_further_rows(posts)
    is_stance = np.asarray(pc.is_in(as_text(posts["label"]), pa.array(STANCE))) & _have_target(posts)
    post_of_row = np.cumsum(~further) - 1
    return (np.bincount(post_of_row, is_stance | (further & ~like_row_above(posts, "label"))) > 0)[post_of_row]


def row_per_label(posts: pa.Table) -> pa.Table:
    """Without the rows that only repeat a post's label for another candidate found in it.

    If any post has different labels for two of them, the labels are for targets and not posts, and all rows stay.
    """
    further = are_found(posts) & are_further_rows(posts)
    return posts if (further & ~like_row_above(posts, "label")).any() else posts.filter(~further)


def row_per_post(posts: pa.Table) -> pa.Table:
    return posts.filter(~are_further_rows(posts))


def target_names(posts: pa.Table, election: Election | None) -> pa.Array:
    """Each row's target as a model is told it, however the cell spells it. Empty where there is none."""
    if "target" not in posts.column_names:
        return pa.repeat("", len(posts))

    def name(spelling: str) -> str:
        spelling = " ".join(spelling.split())
        is_one_case = spelling.islower() or (spelling.isupper() and len(spelling) > _LONGEST_ACRONYM)
        called = election and election.candidate_called(spelling)
        return called or (spelling.title() if is_one_case else spelling)

    targets = posts["target"].fill_null("").combine_chunks().dictionary_encode()
    return pa.array(map(name, targets.dictionary.to_pylist()), pa.string()).take(targets.indices)


def targets_of(posts: pa.Table, election: Election) -> np.ndarray:
    """A row for each post and a column for each candidate: its target if it has one, else those that it names.

    In a file that was written with `wide`, a post is also about each candidate whose column is filled.
    """
    has_target = _have_target(posts)
    about = np.zeros((len(posts), len(election.names)), dtype=bool)
    if not has_target.all():
        about[~has_target] = election.named_in(posts["text"].filter(~has_target))
        for at, name in enumerate(election.names):
            for column in {f"label_{name}", f"prediction_{name}"} & {*posts.column_names}:
                about[:, at] |= ~np.asarray(is_blank(as_text(posts[column])))
    if has_target.any():
        targets = posts["target"].filter(has_target)
        spellings = pc.unique(targets)
        called = [election.candidate_called(spelling) for spelling in spellings.to_pylist()]
        is_candidate = np.array([[name == one for name in election.names] for one in called])
        about[has_target] = is_candidate[np.asarray(pc.index_in(targets, spellings))]
    return about


def row_per_target(posts: pa.Table, election: Election) -> pa.Table:
    """A post with no target gets a row for each candidate that it names, or keeps one if it names none."""
    has_target = _have_target(posts)
    if len(posts) and has_target.all():
        return posts
    named = targets_of(posts, election) & ~has_target[:, None]
    rows, candidates = np.nonzero(np.column_stack([named, ~named.any(axis=1)]))
    spread = posts.take(rows)
    found = {
        "target": pa.array([*election.names, None]).take(candidates),
        "target_source": pa.repeat(_mark(election), len(rows)),
    }
    for column, values in found.items():
        own = as_text(spread[column]) if column in spread.column_names else None
        spread = with_column(spread, column, pc.if_else(has_target[rows], own, values))
    return spread
