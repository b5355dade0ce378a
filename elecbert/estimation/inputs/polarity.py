"""The side that each post takes on each candidate: by a person where one has said, and else by a model."""

from collections import Counter

import numpy as np
import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.data.labels import LabelReader, label_sources, polarities
from elecbert.data.tables import as_text, count_values, with_column
from elecbert.election.posts import Posts
from elecbert.election.wide import wide_labels
from elecbert.estimation.inputs import columns
from elecbert.estimation.inputs.classifiers import SourceReader
from elecbert.estimation.inputs.observations import UNCLASSIFIED
from elecbert.estimation.inputs.overrides import PeoplesLabels, by_people
from elecbert.inference.corrections import are_corrected, with_corrections_as_labels


def class_column(posts: Posts, table: pa.Table) -> str | None:
    suffix = f"_{posts.election.names[0]}" if posts.election else ""
    return next((name for name in posts.class_columns if {name, name + suffix} & {*table.column_names}), None)


class PolarityReader:
    """Give it each batch, and then the arrays that it returned, joined."""

    def __init__(self, posts: Posts) -> None:
        self.posts, self.election = posts, posts.election
        self.label_sources: Counter[str] = Counter()
        self._based_on: set[str | None] = set()
        self._peoples_labels, self.sources = PeoplesLabels(posts), SourceReader()

    def read(self, table: pa.Table, rows: np.ndarray, candidate: np.ndarray) -> dict[str, np.ndarray]:
        if not self.posts.options.get("label_map"):  # a mapped label differs from its scores too
            table = _with_corrected_labels(table)
        column = class_column(self.posts, table)
        self._based_on.add(column)
        if column == "label":
            self.label_sources.update(count_values(label_sources(table)))
        side = np.full(len(rows), UNCLASSIFIED, np.int8)
        probabilities = np.full((2, len(rows)), np.nan, np.float32)

        def fill(where: np.ndarray | slice, classes: pa.ChunkedArray, suffix: str) -> None:
            side[where] = polarities(classes)[rows[where]]
            if column == "prediction":
                for at, one in enumerate((NEGATIVE, POSITIVE)):
                    probabilities[at, where] = columns.probabilities(table, one, suffix)[rows[where]]

        if column in table.column_names:
            fill(slice(None), table[column], "")
        for index, name in enumerate(self.election.names if self.election else []):
            if column and (own := f"{column}_{name}") in table.column_names:  # a wide file
                is_theirs = candidate == index
                if column == "label":
                    classes = wide_labels(table, name)
                else:
                    classes = LabelReader(own, None).read(as_text(table[own]))
                    # `prediction` has probabilities only where it was written the same for each candidate.
                    was_changed = (
                        (side != UNCLASSIFIED) & ~np.isnan(probabilities[0]) & (side != _likeliest(probabilities))
                    )
                    is_theirs &= ~was_changed | (polarities(classes)[rows] != _likeliest(probabilities))
                fill(is_theirs, classes, f"_{name}")
        is_hard = np.isnan(probabilities).any(axis=0) | (side == UNCLASSIFIED)
        p_against, p_for = np.where(is_hard, [side == NEGATIVE, side == POSITIVE], probabilities)
        arrays = {"side": side, "p_against": p_against, "p_for": p_for} | self.sources.read(table, rows, column)
        if column == "prediction":
            return arrays | {"label": self._peoples_labels.read(table, rows, candidate)}
        return arrays | {"is_labelled": (side != UNCLASSIFIED) & by_people(table)[rows]}

    def finish(self, arrays: dict[str, np.ndarray]) -> str | None:
        """Settles `arrays`, and gives the column that they are based on."""
        if len(self._based_on) > 1:
            raise ElecbertError("Some inputs have predictions and others do not.", "Run `predict` on them all.")
        if "label" in arrays:
            self._put_people_first(arrays)
        return self._based_on.pop()

    def _put_people_first(self, arrays: dict[str, np.ndarray]) -> None:
        """A person's label wins over a prediction, and a prediction that a person corrected over its probabilities."""
        self._peoples_labels.finish()
        label, side = arrays.pop("label"), arrays["side"]
        is_labelled = arrays["is_labelled"] = label != UNCLASSIFIED
        model, is_corrected = arrays["source"], np.zeros(len(side), bool)
        for number in np.flatnonzero(np.bincount(model)):  # each has a decision rule of its own
            theirs = model == number
            is_corrected[theirs] = are_corrected(side[theirs], arrays["p_against"][theirs], arrays["p_for"][theirs])
        arrays["is_corrected"] = is_corrected & ~is_labelled
        side[is_labelled] = label[is_labelled]
        certain = is_labelled | arrays["is_corrected"]
        arrays["p_against"][certain], arrays["p_for"][certain] = side[certain] == NEGATIVE, side[certain] == POSITIVE


def _with_corrected_labels(table: pa.Table) -> pa.Table:
    """A model's label that contradicts the scores beside it is a person's. Predictions are settled in `finish`."""
    if not {"label", "label_source"} <= {*table.column_names}:
        return table
    labels = table.select([name for name in table.column_names if name != "prediction"])
    return with_column(table, "label_source", with_corrections_as_labels(labels)["label_source"])


def _likeliest(probabilities: np.ndarray) -> np.ndarray:
    against, in_favour = probabilities
    return np.argmax([against, 1 - against - in_favour, in_favour], axis=0)
