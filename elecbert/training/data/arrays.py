"""Posts and labels in the shapes that scikit-learn passes around."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY, SENTIMENT, VALENCE, scale_of, spelling_key
from elecbert.data.indicators import read_indicators
from elecbert.data.labels import GIVEN, LabelReader
from elecbert.data.row_counts import RowCounts
from elecbert.data.tables import is_blank
from elecbert.election.post_table import PostTable
from elecbert.election.targets import target_names
from elecbert.training.data.rows import UNLABELLED, TrainingData, are_originals, split_rows
from elecbert.training.recipes.common import Recipe

type LabelMap = str | Mapping[Any, str]


def table_of_posts(posts: Any) -> pa.Table:
    """`text` and `target`, from strings or from a table with those columns. No row is dropped."""
    posts = posts.to_arrow() if isinstance(posts, PostTable) else posts
    posts = posts.to_pandas() if hasattr(posts, "to_pandas") else posts
    if not pd.api.types.is_list_like(posts):
        raise ElecbertError(f"The posts are one {type(posts).__name__}.", "Give a list of strings, or a table.")
    frame = pd.DataFrame(posts)
    if frame.shape[1] <= 1:
        frame = pd.DataFrame({"text": frame.to_numpy().ravel()})
    frame = frame.rename(columns=lambda name: str(name).strip().lower())
    if "text" not in frame:
        raise ElecbertError(f"The posts have no `text` column. Their columns are {listing(frame.columns)}.")
    if wrong := [at for at, text in enumerate(frame["text"]) if not isinstance(text, str)]:
        raise ElecbertError(
            f"{len(wrong):,} of the texts are missing or are not strings, the first at position {wrong[0]}.",
            "Leave those rows out.",
        )
    targets = frame["target"].astype("string").fillna("").tolist() if "target" in frame else [""] * len(frame)
    table = pa.table(
        {"text": pa.array(frame["text"].tolist(), pa.large_string()), "target": pa.array(targets, pa.string())}
    )
    return table.set_column(1, "target", target_names(table, None))


@dataclass(frozen=True)
class Labels:
    # For each of the model's classes, in order, the user's own label.
    spellings: dict[str, Any]
    # A position among the classes, or a row of multi-label indicators.
    encoded: np.ndarray

    @classmethod
    def of(cls, y: Any, label_map: LabelMap | None, label_columns: tuple[str, ...]) -> Self:
        """`label_columns` names the columns of an array. A DataFrame has its own names."""
        values = np.asarray(y, dtype=object)
        if values.ndim == 2 and values.shape[1] > 1:
            frame = pd.DataFrame(y)
            if label_columns and not isinstance(y, pd.DataFrame):
                if len(label_columns) != frame.shape[1]:
                    named = Option("label_columns", list(label_columns))
                    raise ElecbertError(Message("{} should name {} columns of labels.", named, frame.shape[1]))
                frame = frame.set_axis(label_columns, axis=1)
            return cls._of_indicators(frame)
        values = values.ravel()
        positions, distinct = pd.factorize(np.where(pd.isna(values), "", values))
        labels = [_plain(label) for label in distinct]
        spellings = _classes_of([label for label in labels if label != ""], label_map)
        order = {label: at for at, label in enumerate(spellings.values())}
        return cls(spellings, np.array([order.get(label, UNLABELLED) for label in labels])[positions])

    @classmethod
    def _of_indicators(cls, frame: pd.DataFrame) -> Self:
        labels = [_plain(label) for label in frame.columns]
        names = [str(label).lower() if str(label).lower() in VALENCE else str(label) for label in labels]
        if len(set(names)) < len(names):
            raise ElecbertError(f"The label columns need different names, and are {listing(labels)}.")
        table = pa.Table.from_pandas(frame.set_axis(names, axis=1).astype("string"), preserve_index=False)
        indicators = read_indicators(table, names)
        if np.isnan(indicators).any():
            raise ElecbertError("Some posts have no label in any column.", "Leave those rows out, or fill them with 0.")
        return cls(dict(zip(names, labels, strict=True)), indicators.astype(np.int8))


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def _classes_of(labels: list[Any], label_map: LabelMap | None) -> dict[str, Any]:
    """Labels such as 0 and 1 do not say which side they take. They stay as they are, and no side is guessed."""
    if not 2 <= len(labels) <= len(SENTIMENT):
        raise ElecbertError(
            f"A model tells two or three classes apart, and the labels have {listing(labels, 8) or 'none'}."
        )
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ElecbertError(f"The labels {listing(labels)} mix strings and numbers.", "Use one or the other.")
    reader = LabelReader("y", label_map)
    try:
        names = reader.read(pa.chunked_array([list(map(str, labels))])).to_pylist()
        reader.finish()
    except ElecbertError:
        if label_map:
            raise
        labels = sorted(labels, key=str)
        keys: list[Any] = [spelling_key(str(label)) for label in labels]
        classes = {str(label): label for label in labels}
    else:
        if None in names:
            raise ElecbertError(Message("{} must give every label a class.", Option("label_map")))
        scale, keys = scale_of(names), [POLARITY[name] for name in names]
        classes = {scale[side]: labels[keys.index(side)] for side in sorted(keys)}
    if len(set(keys)) < len(keys):
        raise ElecbertError(f"Two of the labels {listing(labels)} are the same class.", "Spell each class one way.")
    return classes


def training_data(posts: pa.Table, labels: Labels, recipe: Recipe) -> tuple[TrainingData, RowCounts]:
    encoded, counts = labels.encoded, RowCounts(rows_read=len(posts))
    if len(encoded) != len(posts):
        raise ElecbertError(f"There are {len(posts):,} posts and {len(encoded):,} labels.")
    is_labelled = encoded != UNLABELLED if encoded.ndim == 1 else np.ones(len(posts), dtype=bool)
    targets = posts["target"] if recipe.targets and encoded.ndim == 1 else pa.repeat("", len(posts))
    sources = pa.array([GIVEN] * len(posts), mask=~is_labelled)
    table = pa.table({"text": posts["text"], "target": targets, "label_source": sources})

    wanted = {"empty": ~np.asarray(is_blank(table["text"])), "no label": is_labelled | recipe.uses_unlabelled}
    if recipe.drop_copies:
        wanted["copies and retweets"] = are_originals(table)
    is_kept = np.ones(len(table), dtype=bool)
    for reason, is_wanted in wanted.items():
        counts.leave_out(reason, int(np.sum(is_kept & ~is_wanted)))
        is_kept &= is_wanted
    encoded, classes = encoded[is_kept], tuple(labels.spellings)
    if not len(encoded) or (encoded.ndim == 1 and not np.isin(range(len(classes)), encoded).all()):
        raise ElecbertError("A class has no post left to learn from.", *counts.lines())
    one_hot = np.eye(len(classes) if encoded.ndim == 1 else 2, dtype=np.float32)[encoded]
    one_hot[~is_labelled[is_kept]] = 0
    return split_rows(table.filter(is_kept), classes, encoded, one_hot, recipe), counts
