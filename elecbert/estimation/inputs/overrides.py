"""People's labels beside a model's predictions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import class_named
from elecbert.data.columns.roles import choose_label, sign_of_automatic_sentiment
from elecbert.data.columns.sample import columns_of, sample_rows
from elecbert.data.labels import LabelReader, are_by_people, polarities
from elecbert.data.tables import as_text, is_blank
from elecbert.election.posts import Posts
from elecbert.election.wide import wide_labels
from elecbert.estimation.inputs.observations import UNCLASSIFIED


class PeoplesLabels:
    """Reads people's labels from batches that have predictions too."""

    def __init__(self, posts: Posts) -> None:
        self._posts = posts
        is_mapped = bool(posts.options.get("label_column"))
        self._reader = LabelReader("label", None if is_mapped else posts.options.get("label_map"))
        self._columns: dict[tuple[str, ...], str | None] = {}
        # A column is passed over only if none of it is understood, in any batch.
        self._is_understood, self._unread = False, None

    def read(self, table: pa.Table, rows: np.ndarray, candidate: np.ndarray) -> np.ndarray:
        """The side of each label. One for a whole post counts for each candidate that it names."""
        side = np.full(len(rows), UNCLASSIFIED, np.int8)
        if self._posts.options.get("label_column") == "":
            return side
        if name := self._column(table):
            side = self._sides(pc.if_else(by_people(table), as_text(table[name]), None))[rows]
        for index, name in enumerate(self._posts.election.names if self._posts.election else []):
            if (labels := wide_labels(table, name)) is not None:
                own = np.where(by_people(table, f"_{name}"), polarities(labels), UNCLASSIFIED)[rows]
                has_own = (candidate == index) & (own != UNCLASSIFIED)
                side[has_own] = own[has_own]
        return side

    def _column(self, table: pa.Table) -> str | None:
        """The one that would be read as the labels if there were no predictions."""
        if "label" in table.column_names:
            return "label"
        if (names := tuple(table.column_names)) not in self._columns:
            columns = columns_of(sample_rows(table))
            label = choose_label(columns, has_header=True)
            is_usable = label and label.name in names and not sign_of_automatic_sentiment(label.columns[0], columns)
            self._columns[names] = label.name if label and is_usable else None
        return self._columns[names]

    def _sides(self, labels: pa.ChunkedArray) -> np.ndarray:
        written = labels.filter(pc.invert(is_blank(labels)))
        if self._posts.options.get("label_map") or any(map(class_named, pc.unique(written).to_pylist())):
            self._is_understood = True
            return polarities(self._reader.read(labels)).copy()
        self._unread = written if len(written) else self._unread
        self._posts.row_counts.flag("with a label that is no sentiment or stance, and is not used", len(written))
        return np.full(len(labels), UNCLASSIFIED, np.int8)

    def finish(self) -> None:
        if self._is_understood and self._unread is not None:
            self._reader.read(self._unread)  # for its message
        self._reader.finish()


def by_people(table: pa.Table, suffix: str = "") -> np.ndarray:
    """Whether a label in each row would be a person's."""
    name = next((one for one in (f"label_source{suffix}", "label_source") if one in table.column_names), None)
    return are_by_people(as_text(table[name]).fill_null("")) if name else np.ones(len(table), bool)
