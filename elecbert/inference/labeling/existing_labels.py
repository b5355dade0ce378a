"""The labels that a file already has. People's are kept, and a model's make way for the next labeler's.

People correct a label without touching its source. So a label that contradicts the model's own score beside it is
a person's too.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY
from elecbert.data.indicators import SOURCE_COLUMN, columns_for, indicator_sources, read_indicators
from elecbert.data.labels import (
    GIVEN,
    MODEL,
    PROBABILITY_PREFIX,
    SAMPLING_WEIGHT,
    are_by_people,
    label_sources,
    polarities,
    teachers_probability,
)
from elecbert.data.tables import as_text, is_blank, with_column
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.targets import target_names
from elecbert.election.wide import labelled_row_per_target
from elecbert.inference.corrections import contradicts_teacher, contradicts_vader
from elecbert.models.provenance import are_by_lexicon, is_by

_PROBABILITIES = [PROBABILITY_PREFIX + name for name in POLARITY]
_SCORES = ["compound", *_PROBABILITIES]


def kept_labels(table: pa.Table, posts: Posts, labeler: str | None = None) -> pa.Table:
    """With only people's labels, and those in the name of `labeler`."""
    table = unfolded(table, posts)
    sources = label_sources(table)
    own = [one for one in pc.unique(sources).drop_null().to_pylist() if labeler and is_by(one, labeler)]
    return _without_models_labels(table, np.asarray(pc.is_in(sources, pa.array(own, pa.string()))))


def unfolded(table: pa.Table, posts: Posts) -> pa.Table:
    """A wide file gets a row for each candidate, with that one's label, scores and source."""
    election, columns = posts.election, set(table.column_names)
    if not election:
        for name in sorted(name.removeprefix("label_") for name in columns if name.startswith("label_")):
            if any(f"{score}_{name}" in columns for score in _SCORES):
                raise ElecbertError(
                    f"The posts have labels for each candidate, as in `label_{name}`.",
                    Message("Give {}.", Option("election")),
                )
        return table
    names = [name for name in election.names if f"label_{name}" in columns]
    if not names:
        return table
    rows = labelled_row_per_target(table, election)
    targets = target_names(rows, election)
    for column in _SCORES:
        for name in (name for name in names if f"{column}_{name}" in columns):
            own = rows[f"{column}_{name}"]
            whole = rows[column] if column in rows.column_names else pa.nulls(len(rows), own.type)
            own, whole = (own, whole) if own.type == whole.type else (as_text(own), as_text(whole))
            rows = with_column(rows, column, pc.if_else(pc.equal(targets, name), own, whole))
    stale = {f"{column}_{name}" for column in ("label", "label_source", *_SCORES) for name in names}
    return rows.drop_columns(list(stale & columns))


def _without_models_labels(table: pa.Table, keep: np.ndarray) -> pa.Table:
    """Empties a model's labels, and its scores, except in the rows to `keep`. Those are then no longer its sample."""
    table = table.drop_columns([SAMPLING_WEIGHT] * (SAMPLING_WEIGHT in table.column_names))
    sources = label_sources(table)
    by_model = np.asarray(pc.is_valid(sources)) & ~are_by_people(sources)
    if not by_model.any():
        return table
    by_vader = are_by_lexicon(sources)
    sides = polarities(table["label"])
    corrected = by_model & np.where(by_vader, contradicts_vader(table, sides), contradicts_teacher(table, sides))
    replaced = by_model & ~corrected & ~keep
    table = with_column(table, "label", pc.if_else(replaced, None, table["label"]))
    table = with_column(table, "label_source", pc.if_else(replaced, None, pc.if_else(corrected, GIVEN, sources)))
    return _emptied(table, _PROBABILITIES, replaced | corrected)


def without_other_models(table: pa.Table, keep: np.ndarray) -> pa.Table:
    """For a teacher, whose own rows are those to `keep`. The score that VADER gave every post goes with its labels."""
    had_vader = are_by_lexicon(label_sources(table)).any()
    return _emptied(_without_models_labels(table, keep), ["compound"], np.full(len(table), had_vader))


def without_models_indicators(
    table: pa.Table, classes: Sequence[str], election: Election | None, keep: np.ndarray
) -> tuple[pa.Table, dict[str, np.ndarray]]:
    """The same for 0/1 columns, which people and a model may share within a row. Also where each was emptied."""
    scored = [name.removeprefix(PROBABILITY_PREFIX) for name in table.column_names if name not in _PROBABILITIES]
    scored = [name for name in scored if PROBABILITY_PREFIX + name in table.column_names]
    columns = columns_for(table, dict.fromkeys([*classes, *scored]))
    sources = indicator_sources(table)
    by_model = ~are_by_people(sources) & ~keep
    if not (columns and by_model.any()):
        return table, dict.fromkeys(columns, np.zeros(len(table), dtype=bool))

    probabilities = np.column_stack([teachers_probability(table, name) for name in columns])
    is_unscored = np.isnan(probabilities).all(axis=1)
    has_thresholds = np.asarray(pc.starts_with(sources, f"{MODEL}:"))
    emptied = {}
    for (name, column), scores in zip(columns.items(), probabilities.T, strict=True):
        is_present = read_indicators(table, [column])[:, 0] == 1
        is_scored = by_model & ~np.isnan(scores)
        tuned = is_scored & has_thresholds
        threshold = np.where(has_thresholds, _threshold(scores[tuned], is_present[tuned]), 0.5)
        emptied[name] = (is_scored & (is_present == (scores >= threshold))) | (by_model & is_unscored)
        table = _emptied(table, [column], emptied[name])
        table = _emptied(table, [PROBABILITY_PREFIX + name], by_model)
        copies = {f"{one}_{who}" for one in (name, PROBABILITY_PREFIX + name) for who in getattr(election, "names", ())}
        table = table.drop_columns(list(copies & {*table.column_names}))  # from a wide file
    return with_column(table, SOURCE_COLUMN, pc.if_else(by_model, None, as_text(table[SOURCE_COLUMN]))), emptied


def _threshold(scores: np.ndarray, is_present: np.ndarray) -> float:
    """A trained model has its own for each class: the one that explains the most of its answers."""
    order = np.lexsort((is_present, scores))
    errors = np.concatenate([[0], np.cumsum(np.where(is_present[order], 1, -1))])
    return np.append(scores[order], np.float64("inf"))[errors.argmin()]


def _emptied(table: pa.Table, columns: Sequence[str], rows: np.ndarray) -> pa.Table:
    """A column that is left with nothing goes."""
    for name in {*columns} & {*table.column_names} if rows.any() else ():
        if (rows | np.asarray(is_blank(as_text(table[name])))).all():
            table = table.drop_columns(name)
        else:
            table = with_column(table, name, pc.if_else(rows, None, table[name]))
    return table
