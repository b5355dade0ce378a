"""Labels from any model other than VADER, with the probabilities that a student learns from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import worded
from elecbert.common.messages import Message, Option
from elecbert.data.indicators import SOURCE_COLUMN, columns_for
from elecbert.data.labels import PROBABILITY_PREFIX, SAMPLING_WEIGHT, are_by_people, label_sources, teachers_probability
from elecbert.data.tables import as_text, is_blank, text_hashes, with_column
from elecbert.election.posts import Posts
from elecbert.inference.batches import batches_for
from elecbert.inference.labeling.existing_labels import unfolded, without_models_indicators, without_other_models
from elecbert.inference.predictor import Predictor, probability_columns
from elecbert.models.classifier import Classifier
from elecbert.models.registry import kind_of

NOT_DRAWN = Message("not drawn under {}", Option("limit"))
_PROBES = 16
_SAME = 0.02  # of any probability
_ROUNDING = 0.1  # of the logits' size, on average


class Answers(NamedTuple):
    """What a teacher says of a batch."""

    is_asked: np.ndarray
    probabilities: np.ndarray  # of those rows
    # Where only a sample is asked about: each row's sampling weight, and the rows that could have been drawn.
    weights: np.ndarray | None = None
    is_passed_over: np.ndarray | None = None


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
        self._posts, self.classifier, self._asks_again = posts, classifier, asks_again
        self.are_foreign = are_foreign or (lambda table: np.zeros(len(table), dtype=bool))
        self.predictor = Predictor(classifier, posts.election, "accuracy", work_folder)
        self.name, self.reads_target = f"{classifier.name} where no person had labelled them", classifier.reads_target
        self.counted = classifier.classes if classifier.multi_label else ("label",)
        self.columns = (*self.counted, *(PROBABILITY_PREFIX + name for name in classifier.classes))
        self.columns += () if classifier.multi_label else ("label_source",)
        self._limit = limit
        # Given a batch and the rows in it that lack a label. A caller may put in a sample of its own.
        self.sample: Callable[[pa.Table, np.ndarray], Answers] = self._simple_random_sample

    def _simple_random_sample(self, table: pa.Table, are_gaps: np.ndarray) -> Answers:
        if self._last_key is None:
            return Answers(are_gaps, self.predictor(table.filter(are_gaps)))
        askable, *questions = self.predictor.questions(table)
        is_passed_over = np.zeros(len(table), dtype=bool)
        is_passed_over[askable] = text_hashes(*questions) > self._last_key
        # An earlier label of its own that this draw would have missed stands for itself alone.
        weights = np.where(is_passed_over, np.where(are_gaps, 0, np.nan), 2.0**64 / self._last_key)
        is_asked = are_gaps & ~is_passed_over
        answers = self.predictor(table.filter(is_asked))
        return Answers(is_asked, answers, np.where(askable, weights, np.nan), are_gaps & is_passed_over)

    @cached_property
    def _last_key(self) -> np.uint64 | None:
        """The questions with the lowest hashes are a random sample, and the same one in any order of the rows."""
        if not self._limit:
            return None
        lowest = np.empty(0, np.uint64)
        for keys in self._all_keys():
            lowest = np.unique(np.concatenate([lowest, keys]))[: self._limit + 1]
        return lowest[-2] if len(lowest) > self._limit else None

    def _all_keys(self) -> Iterator[np.ndarray]:
        for table in batches_for(self._posts.again(), reads_target=self.reads_target):
            table, gaps = self._with_gaps(table.filter(~self.are_foreign(table)))
            candidates = table.filter(np.any(list(gaps.values()), axis=0))
            yield text_hashes(*self.predictor.questions(candidates)[1:])

    def _with_gaps(self, table: pa.Table) -> tuple[pa.Table, dict[str, np.ndarray]]:
        """The table without other models' labels, and the rows to fill under each column's name."""
        if not self.classifier.multi_label:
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
        earlier = np.column_stack([teachers_probability(table, name) for name in self.predictor.classes])
        names = self.classifier.names_for(table["text"], (~np.isnan(earlier)).any(axis=1))
        is_own = np.asarray(pc.equal(sources, names).fill_null(False))
        is_own = is_own & (~np.isnan(earlier)).any(axis=1) & (not self._asks_again)
        if kind_of(self.classifier).sends_requests or not is_own.any():
            return is_own
        probes = np.flatnonzero(is_own)[:_PROBES]
        again = self.predictor(table.take(probes))
        is_same = np.nanmax(np.abs(np.nan_to_num(again, nan=-1) - earlier[probes])) < _SAME
        return is_own & (is_same or (self.classifier.rounds and _differ_by_rounding(again, earlier[probes])))

    def __call__(self, table: pa.Table) -> pa.Table:
        foreign = self.are_foreign(table)
        self._posts.leave_out("not English", table.filter(foreign))
        table, gaps = self._with_gaps(table.filter(~foreign))
        asked, given, weights, passed_over = self.sample(table, np.any(list(gaps.values()), axis=0))
        if passed_over is not None:
            self._posts.leave_out(worded(NOT_DRAWN), table.filter(passed_over))
        probabilities = np.full((len(table), len(self.predictor.classes)), np.nan)
        probabilities[asked] = given
        answered = ~np.isnan(probabilities[:, 0])
        self.predictor.count_unanswered(self._posts, table.filter(asked & ~answered))

        shares = probability_columns(PROBABILITY_PREFIX, self.predictor.classes, probabilities)
        if self.classifier.multi_label:
            answers = self.predictor.indicators(probabilities)
            source, earlier_sources = SOURCE_COLUMN, _column(table, SOURCE_COLUMN)
        else:
            answers = {"label": self.predictor.decide(probabilities)}
            source, earlier_sources = "label_source", label_sources(table)
        for (name, rows), values in zip(gaps.items(), answers.values(), strict=True):
            table = _filled(table, name, values, rows)
        # A probability stands only beside what the model has filled in, and so tells that from a person's.
        filled = gaps.values() if self.classifier.multi_label else [asked] * len(shares)
        for (name, values), rows in zip(shares.items(), filled, strict=True):
            table = _filled(table, name, pc.if_else(rows, values, None), rows & answered)
        names = self.classifier.names_for(table["text"], answered)
        table = with_column(table, source, pc.if_else(answered, names, earlier_sources))
        if weights is None or self.classifier.multi_label:
            return table
        is_outside = np.isnan(weights) | are_by_people(table[source])
        return with_column(table, SAMPLING_WEIGHT, pa.array(weights, mask=is_outside))


def _differ_by_rounding(again: np.ndarray, earlier: np.ndarray) -> bool:
    """In logits, where rounding is as large for a sure answer as for a doubtful one."""
    is_known = ~np.isnan(earlier)
    new, old = (np.log(p / (1 - p)) for p in (one[is_known].clip(1e-3, 1 - 1e-3) for one in (again, earlier)))
    return bool(np.abs(new - old).mean() < _ROUNDING * np.abs(old).mean())


def _column(table: pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
    return as_text(table[name]) if name in table.column_names else pa.nulls(len(table), pa.string())


def _filled(table: pa.Table, name: str, values: pa.Array, rows: np.ndarray) -> pa.Table:
    """`values` in these rows, and what the file had in the others."""
    if name in table.column_names and table[name].null_count < len(table):
        if table[name].type != values.type:
            table, values = with_column(table, name, as_text(table[name])), values.cast(pa.string())
        values = pc.if_else(rows, values, table[name])
    return with_column(table, name, values)
