"""`elecbert predict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.common.processes import process_count
from elecbert.data.classes import POLARITY
from elecbert.data.indicators import SOURCE_COLUMN, columns_for
from elecbert.data.labels import SAMPLING_WEIGHT, STUDENT_PREFIX, are_by_people, label_sources, teachers_probability
from elecbert.data.sources import PostsLike
from elecbert.data.tables import unused_name, with_column
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.election.wide import without_predictions
from elecbert.inference.batches import ClassifiedPosts, classify_posts
from elecbert.inference.distributed import DistributedWriter
from elecbert.inference.predictor import Predictor, probability_columns
from elecbert.inference.tasks import usual_task
from elecbert.models.classifier import ModelLike
from elecbert.models.loading import load_classifier, name_of
from elecbert.models.options import ModelOptions, ModelSettings
from elecbert.models.provenance import held_out_keys
from elecbert.models.registry import kind_of, needs_task
from elecbert.study.arguments import takes_study
from elecbert.text.copies import copy_keys


@public
@takes_study("read", "label")
def predict(
    posts: PostsLike,
    model: ModelLike,
    out: PathLike | None = None,
    *,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    wide: bool = False,
    spreadsheet: bool = False,
    escape: bool = True,
    overwrite: bool = False,
    keep_taught: bool = False,
    **settings: Unpack[ModelSettings],
) -> ClassifiedPosts:
    """Add `prediction`, `p_<class>` and `prediction_source`, keeping the rows in order.

    `model` is a name, a folder, or what `load_model` returns.
    """
    options, reading = ModelOptions.among(settings)
    reader = Posts(posts, reading, election=Election.load(election) if election else None, about=about, out=out)
    is_distributed = process_count() > 1
    if is_distributed and kind_of(model).sends_requests:
        raise ElecbertError(
            Message("Each process would spend {} again.", Option("max_requests")),
            Message("Use one, and raise {}.", Option("concurrency")),
        )
    writer = (DistributedWriter if is_distributed else Writer)(out, spreadsheet=spreadsheet, escape=escape)
    if writer.path and writer.path.suffix == ".json" and writer.path.resolve().parent == Path(name_of(model)).resolve():
        raise ElecbertError(f"{out} could replace a file of the model's. Write it outside {name_of(model)}.")
    if needs_task(model) and not options.task:
        options = options.model_copy(update={"task": usual_task(reader)})
    classifier = load_classifier(model, options.caching_in(writer.path and writer.path.parent), reader.election)
    work_folder = options.cache or writer.work_folder
    predictor = Predictor(classifier, reader.election, options.decision, work_folder, distributed=is_distributed)
    return classify_posts(
        reader, writer, PredictionColumns(reader, predictor, keep_taught), wide=wide, overwrite=overwrite
    )


class PredictionColumns:
    def __init__(self, posts: Posts, predictor: Predictor, keep_taught: bool = False) -> None:
        self._posts, self._predictor = posts, predictor
        self._keeps_taught = keep_taught and not predictor.classifier.multi_label
        self.name, self.reads_target = predictor.classifier.name, predictor.classifier.reads_target
        self._source = predictor.classifier.prediction_source
        self._held_out = held_out_keys(predictor.classifier.weights if self._keeps_taught else None)
        self.counted = predictor.classes if predictor.classifier.multi_label else ("prediction",)
        valence = ("prediction",) * predictor.has_valence
        self.columns = (*self.counted, *valence, *(f"p_{name}" for name in predictor.classes))

    def __call__(self, table: pa.Table) -> pa.Table:
        held_out: dict[str, pa.Array] = {}
        if self._keeps_taught:
            probabilities, sources, held_out = self._taught_or_predicted(table)
        else:
            probabilities = self._predictor(table)
            sources = self._sources(table, ~np.isnan(probabilities[:, 0]))
        self._predictor.count_unanswered(self._posts, table.filter(np.isnan(probabilities[:, 0])))
        if self._predictor.classifier.multi_label:
            added = self._predictor.indicators(probabilities)
            if self._predictor.has_valence:
                added["prediction"] = self._predictor.valence(probabilities)
            added[SOURCE_COLUMN] = pc.if_else(np.isnan(probabilities[:, 0]), None, self.name)
            table = self._with_own_labels_aside(table)
        else:
            added = {"prediction": self._predictor.decide(probabilities)}
        added |= probability_columns("p_", self._predictor.classes, probabilities)
        added["prediction_source"] = pc.if_else(np.isnan(probabilities[:, 0]), None, sources)
        if "prediction" in added:
            table = without_predictions(table)
        table = table.drop_columns(
            [STUDENT_PREFIX + name for name in POLARITY if STUDENT_PREFIX + name in table.column_names]
        )
        for name, values in (added | held_out).items():
            table = with_column(table, name, values)
        return table

    def _sources(self, table: pa.Table, is_answered: np.ndarray) -> str | pa.Array:
        names = self._predictor.classifier.names_for(table["text"], is_answered)
        return self._source if isinstance(names, str) else pc.if_else(pc.equal(names, self.name), self._source, names)

    def _with_own_labels_aside(self, table: pa.Table) -> pa.Table:
        """Labels for the same classes are kept under other names, with their source. Earlier predictions are not."""
        found = columns_for(table, self.counted)
        own = [name for label, name in found.items() if f"p_{label}" not in table.column_names]
        own += [SOURCE_COLUMN] * (bool(own) and SOURCE_COLUMN in table.column_names)
        return table.rename_columns({name: unused_name(f"original_{name}", table.column_names) for name in own})

    def _taught_or_predicted(self, table: pa.Table) -> tuple[np.ndarray, pa.Array, dict[str, pa.Array]]:
        """A teacher's answers are better than its student's, and already paid for.

        Where they are a sample, the student also answers those that it did not learn from, which shows how it errs.
        """
        probabilities = np.column_stack([teachers_probability(table, name) for name in self._predictor.classes])
        is_taught = (probabilities.sum(axis=1) > 0) & ~are_by_people(label_sources(table))
        probabilities[is_taught] /= probabilities[is_taught].sum(axis=1, keepdims=True)
        probabilities[~is_taught] = self._predictor(table.filter(~is_taught))
        sources, held_out = pc.if_else(is_taught, label_sources(table), self._sources(table, ~is_taught)), {}
        if SAMPLING_WEIGHT in table.column_names and len(self._held_out):
            rows = np.flatnonzero(is_taught)
            rows = rows[np.isin(copy_keys(table["text"].take(rows)), self._held_out)]
            students = np.full_like(probabilities, np.nan, dtype=float)
            students[rows] = self._predictor(table.take(rows))
            held_out = probability_columns(STUDENT_PREFIX, self._predictor.classes, students)
        return probabilities.astype(float), sources, held_out
