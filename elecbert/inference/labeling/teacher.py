"""Labels from any model other than VADER, with the probabilities that a student learns from."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import worded
from elecbert.common.messages import Message, Option
from elecbert.data.indicators import SOURCE_COLUMN, columns_for
from elecbert.data.labels import PROBABILITY_PREFIX, label_sources, teachers_probability
from elecbert.data.tables import as_text, is_blank, text_hashes, with_column
from elecbert.election.posts import Posts
from elecbert.inference.batches import batches_for
from elecbert.inference.labeling.existing_labels import unfolded, without_models_indicators, without_other_models
from elecbert.inference.predictor import Predictor, probability_columns
from elecbert.models.classifier import Classifier
from elecbert.models.registry import kind_of

_PROBES = 16
_ROUNDING = 0.02  # of a probability, in bf16


class Teacher:
    """Labels the posts in each batch that neither a person nor it has. With a `limit`, so many distinct questions."""

    def __init__(
        self,
        posts: Posts,
        classifier: Classifier,
        limit: int | None = None,
        work_folder: Path | None = None,
        are_foreign: Callable[[pa.Table], np.ndarray] | None = None,
        *,
        asks_again: bool = False,
    ) -> None:
        """The rows that `are_foreign` picks are dropped. With `asks_again`, its own earlier labels are replaced too."""
        self._posts, self._classifier, self._asks_again = posts, classifier, asks_again
        self._are_foreign = are_foreign or (lambda table: np.zeros(len(table), dtype=bool))
        self._predictor = Predictor(classifier, posts.election, "accuracy", work_folder)
        self.name, self.reads_target = f"{classifier.name} where no person had labelled them", classifier.reads_target
        self.counted = classifier.classes if classifier.multi_label else ("label",)
        self.columns = (*self.counted, *(PROBABILITY_PREFIX + name for name in classifier.classes))
        self.columns += () if classifier.multi_label else ("label_source",)
        self._last_key = self._draw(limit) if limit else None

    def _draw(self, limit: int) -> np.uint64:
        """The questions with the lowest hashes are a random sample, and the same one in any order of the rows."""
        lowest = np.empty(0, np.uint64)
        for keys in self._all_keys():
            lowest = np.unique(np.concatenate([lowest, keys]))[:limit]
        return lowest.max(initial=0)

    def _all_keys(self) -> Iterator[np.ndarray]:
        for table in batches_for(self._posts.again(), reads_target=self.reads_target):
            table, gaps = self._with_gaps(table.filter(~self._are_foreign(table)))
            candidates = table.filter(np.any(list(gaps.values()), axis=0))
            yield text_hashes(*self._predictor.questions(candidates)[1:])

    def _with_gaps(self, table: pa.Table) -> tuple[pa.Table, dict[str, np.ndarray]]:
        """The table without other models' labels, and the rows to fill under each column's name."""
        if not self._classifier.multi_label:
            table = unfolded(table, self._posts)
            table = without_other_models(table, self._own_rows(table, label_sources(table)))
            return table, {"label": np.asarray(is_blank(_column(table, "label")))}
        own_rows = self._own_rows(table, _column(table, SOURCE_COLUMN))
        table, emptied = without_models_indicators(table, self.counted, self._posts.election, own_rows)
        # Beside a person's indicator, an empty one is a 0 and no gap.
        own, everywhere = columns_for(table, self.counted), np.ones(len(table), dtype=bool)
        unlabelled = np.all([everywhere, *(is_blank(_column(table, name)) for name in own.values())], axis=0)
        return table, {
            own.get(name, name): unlabelled | emptied[name] if name in own else everywhere for name in self.counted
        }

    def _own_rows(self, table: pa.Table, sources: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Those that this very model has answered. Many folders are called `model`, so a few are asked again."""
        earlier = np.column_stack([teachers_probability(table, name) for name in self._predictor.classes])
        is_own = np.asarray(pc.equal(sources, self._classifier.name).fill_null(False))
        is_own = is_own & (~np.isnan(earlier)).any(axis=1) & (not self._asks_again)
        if kind_of(self._classifier).sends_requests or not is_own.any():
            return is_own
        probes = np.flatnonzero(is_own)[:_PROBES]
        differences = np.abs(np.nan_to_num(self._predictor(table.take(probes)), nan=-1) - earlier[probes])
        return is_own & (np.nanmax(differences) < _ROUNDING)

    def __call__(self, table: pa.Table) -> pa.Table:
        foreign = self._are_foreign(table)
        self._posts.leave_out("not English", table.filter(foreign))
        table, gaps = self._with_gaps(table.filter(~foreign))
        asked = np.any(list(gaps.values()), axis=0)
        if self._last_key is not None:
            askable, *questions = self._predictor.questions(table)
            passed_over = np.zeros(len(table), dtype=bool)
            passed_over[askable] = text_hashes(*questions) > self._last_key
            self._posts.leave_out(
                worded(Message("not drawn under {}", Option("limit"))), table.filter(asked & passed_over)
            )
            asked &= ~passed_over
        probabilities = np.full((len(table), len(self._predictor.classes)), np.nan)
        probabilities[asked] = self._predictor(table.filter(asked))
        answered = ~np.isnan(probabilities[:, 0])
        self._predictor.count_unanswered(self._posts, table.filter(asked & ~answered))

        shares = probability_columns(PROBABILITY_PREFIX, self._predictor.classes, probabilities)
        if self._classifier.multi_label:
            answers = self._predictor.indicators(probabilities)
            source, earlier_sources = SOURCE_COLUMN, _column(table, SOURCE_COLUMN)
        else:
            answers = {"label": self._predictor.decide(probabilities)}
            source, earlier_sources = "label_source", label_sources(table)
        for (name, rows), values in zip(gaps.items(), answers.values(), strict=True):
            table = _filled(table, name, values, rows)
        # A probability stands only beside what the model has filled in, and so tells that from a person's.
        filled = gaps.values() if self._classifier.multi_label else [asked] * len(shares)
        for (name, values), rows in zip(shares.items(), filled, strict=True):
            table = _filled(table, name, pc.if_else(rows, values, None), rows & answered)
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
