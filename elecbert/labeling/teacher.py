"""Labels from any model other than VADER, with the probabilities that a student learns from."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.indicators import SOURCE_COLUMN, columns_for
from elecbert.data.labels import PROBABILITY_PREFIX, label_sources
from elecbert.data.tables import as_text, is_blank, text_hashes, with_column
from elecbert.election.posts import Posts
from elecbert.inference.batches import batches_for
from elecbert.models.classifier import Classifier
from elecbert.models.predictor import Predictor, probability_columns


class Teacher:
    """Fills the empty labels in each batch of `posts`. With a `limit`, only for so many distinct questions."""

    def __init__(
        self,
        posts: Posts,
        classifier: Classifier,
        limit: int | None = None,
        work_folder: Path | None = None,
        are_foreign: Callable[[pa.Table], np.ndarray] | None = None,
    ) -> None:
        """With `are_foreign`, the rows that it picks are dropped."""
        self._posts, self._classifier = posts, classifier
        self._are_foreign = are_foreign or (lambda table: np.zeros(len(table), dtype=bool))
        self._predictor = Predictor(classifier, posts.election, "accuracy", work_folder)
        self.name, self.reads_target = f"{classifier.name} where they had no label", classifier.reads_target
        self.counted = classifier.classes if classifier.multi_label else ("label",)
        self.columns = (*self.counted, *(PROBABILITY_PREFIX + name for name in classifier.classes))
        self._last_key = self._draw(limit) if limit else None

    def _draw(self, limit: int) -> np.uint64:
        """The questions with the lowest hashes are a random sample, and the same one in any order of the rows."""
        lowest = np.empty(0, np.uint64)
        for keys in self._all_keys():
            lowest = np.unique(np.concatenate([lowest, keys]))[:limit]
        return lowest.max(initial=0)

    def _all_keys(self) -> Iterator[np.ndarray]:
        for table in batches_for(self._posts.again(), reads_target=self.reads_target):
            candidates = table.filter(self._are_unlabelled(table) & ~self._are_foreign(table))
            yield text_hashes(*self._predictor.questions(candidates)[1:])

    def _are_unlabelled(self, table: pa.Table) -> np.ndarray:
        return np.any(list(self._gaps(table).values()), axis=0)

    def _gaps(self, table: pa.Table) -> dict[str, np.ndarray]:
        """The rows to fill, under each column's name. Beside a mark, an empty cell is a 0 and no gap."""
        own, everywhere = columns_for(table, self.counted), np.ones(len(table), dtype=bool)
        unmarked = np.all([everywhere, *(is_blank(_column(table, name)) for name in own.values())], axis=0)
        return {own.get(name, name): unmarked if name in own else everywhere for name in self.counted}

    def __call__(self, table: pa.Table) -> pa.Table:
        foreign = self._are_foreign(table)
        self._posts.leave_out("not English", table.filter(foreign))
        table = table.filter(~foreign)
        asked = self._are_unlabelled(table)
        if self._last_key is not None:
            askable, *questions = self._predictor.questions(table)
            passed_over = np.zeros(len(table), dtype=bool)
            passed_over[askable] = text_hashes(*questions) > self._last_key
            self._posts.leave_out("not drawn under --limit", table.filter(asked & passed_over))
            asked &= ~passed_over
        probabilities = np.full((len(table), len(self._predictor.classes)), np.nan)
        probabilities[asked] = self._predictor(table.filter(asked))
        answered = ~np.isnan(probabilities[:, 0])
        self._predictor.count_unanswered(self._posts, table.filter(asked & ~answered))

        shares = probability_columns(PROBABILITY_PREFIX, self._predictor.classes, probabilities)
        if self._classifier.multi_label:
            answers = self._predictor.mark(probabilities)
            source, earlier_sources = SOURCE_COLUMN, _column(table, SOURCE_COLUMN)
        else:
            answers = {"label": self._predictor.decide(probabilities)}
            source, earlier_sources = "label_source", label_sources(table)
        for (name, gaps), values in zip(self._gaps(table).items(), answers.values(), strict=True):
            table = _filled(table, name, values, gaps)
        for name, values in shares.items():
            table = _filled(table, name, values, answered)
        return with_column(table, source, pc.if_else(answered, self._classifier.name, earlier_sources))


def _column(table: pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
    return as_text(table[name]) if name in table.column_names else pa.nulls(len(table), pa.string())


def _filled(table: pa.Table, name: str, values: pa.Array, rows: np.ndarray) -> pa.Table:
    """`values` in these rows, and what the file had in the others."""
    if name in table.column_names and table[name].null_count < len(table):
        if table[name].type != values.type:
            table, values = with_column(table, name, as_text(table[name])), values.cast(pa.string())
        values = pc.if_else(rows, values, table[name])
    return with_column(table, name, values)
