"""`elecbert evaluate`: models against a file's labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import NEGATIVE, NEUTRAL, POLARITY, POSITIVE, VALENCE, scale_of
from elecbert.data.indicators import columns_for
from elecbert.data.labels import label_sources, polarities
from elecbert.data.options import BATCH_ROWS
from elecbert.data.sources import PostsLike
from elecbert.data.tables import count_values
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_label, target_names
from elecbert.election.wide import labelled_row_per_target
from elecbert.evaluation.bootstrap import bootstrap
from elecbert.evaluation.metrics import Scores, majority_baseline, score
from elecbert.evaluation.multi_label import evaluate_multi_label
from elecbert.evaluation.results import Evaluation, MultiLabelEvaluation
from elecbert.evaluation.roc import class_curves
from elecbert.inference.predictor import Predictor
from elecbert.inference.tasks import task_of_labels
from elecbert.models.classifier import ModelLike
from elecbert.models.loading import by_name, load_classifier
from elecbert.models.options import ModelOptions, ModelSettings, refuse_if_capped
from elecbert.models.provenance import shares_trained_on
from elecbert.models.registry import needs_task
from elecbert.study.arguments import takes_study

_MOST_TARGETS = 50  # scored one by one, the commonest first


@public
@takes_study("read", "label")
def evaluate(
    gold: PostsLike,
    model: ModelLike | Sequence[ModelLike],
    *,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    **settings: Unpack[ModelSettings],
) -> Evaluation | MultiLabelEvaluation:
    """Score one or more models against `label`, or against 0/1 columns."""
    if not model:
        raise ElecbertError("Give at least one model.")
    options, reading = ModelOptions.among(settings)
    contest = Election.load(election) if election else None
    reader = Posts(gold, reading, election=contest, about=about, class_columns=["label"])
    models, given = by_name(model), options
    if not options.task and any(map(needs_task, models.values())):
        first = next(iter(reader.again()))
        has_indicators = "label" not in first.column_names and columns_for(first, VALENCE)
        options = options.model_copy(
            update={"task": "emotions" if has_indicators else task_of_labels(reader) or "sentiment"}
        )
    predictors = {
        name: Predictor(
            load_classifier(one, (options if needs_task(one) else given).caching_in(Path()), contest),
            contest,
            options.decision,
            options.cache,
        )
        for name, one in models.items()
    }
    kinds = {predictor.classifier.multi_label for predictor in predictors.values()}
    if len(kinds) > 1:
        raise ElecbertError("Multi-label models cannot be compared with those that give a post one class.")
    if kinds == {True}:
        return evaluate_multi_label(reader, predictors)

    rows = _labelled_rows(reader)
    labels, classes = polarities(rows["label"]), scale_of(pc.unique(rows["label"]).to_pylist())
    takes_sides = set(np.unique(labels)) == {NEGATIVE, POSITIVE}
    answers = [_answers(predictor, rows, takes_sides=takes_sides) for predictor in predictors.values()]
    majority = majority_baseline(labels, classes)
    commonest = np.full_like(labels, POLARITY[majority["class"]])
    targets = target_names(rows, contest)
    *scores, baseline = _compare(labels, targets, [*answers, (commonest, np.eye(3)[commonest])], classes)
    return Evaluation(
        **vars(reader.row_counts),
        **{key: scores[0][key] for key in ("n", "accuracy", "macro_f1", "macro_recall")},
        label_sources=count_values(rows["label_source"]),
        models=dict(zip(predictors, scores, strict=True)),
        trained_on=shares_trained_on({name: one.classifier.weights for name, one in predictors.items()}, rows["text"]),
        majority=majority | baseline,
    )


def _labelled_rows(reader: Posts) -> pa.Table:
    batches = []
    for batch in reader:
        table = labelled_row_per_target(batch, reader.election)
        if "label" not in table.column_names:
            raise ElecbertError(
                "There is no `label` column to score against.", Message("Name it with {}.", Option("label_column"))
            )
        table = reader.without_blank(reader.without_blank(table, "text", "empty"), "label", "no label")
        needed = ("post_id", "text", "lang", "label", "target", "target_source")
        kept = [name for name in needed if name in table.column_names]
        table = table.select(kept).append_column("label_source", label_sources(table))
        batches.append(table.cast(pa.schema((name, pa.string()) for name in table.column_names)))
    rows = row_per_label(pa.concat_tables(batches, promote_options="default"))
    if not len(rows):
        raise ElecbertError("No post has both a text and a label.")
    return rows


def _answers(predictor: Predictor, rows: pa.Table, *, takes_sides: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each row's predicted polarity, or -1, and the probability of each polarity."""
    sides = np.array([POLARITY[name] for name in predictor.classes])
    batches = (rows.slice(start, BATCH_ROWS) for start in range(0, len(rows), BATCH_ROWS))
    probabilities = np.concatenate(list(map(predictor, batches)))
    refuse_if_capped([predictor.classifier.no_answer_reason])
    if takes_sides:  # whoever gave these labels could not say "neutral" either
        probabilities[:, sides == NEUTRAL] = 0
    return polarities(predictor.decide(probabilities)), np.nan_to_num(probabilities) @ np.eye(3)[sides]


def _compare(
    labels: np.ndarray, targets: pa.Array, answers: Sequence[tuple[np.ndarray, np.ndarray]], classes: Sequence[str]
) -> list[Scores]:
    def scored(rows: np.ndarray) -> list[Scores]:
        predictions = [predicted[rows] for predicted, _ in answers]
        intervals = bootstrap(labels[rows], predictions, len(classes))
        return [
            score(labels[rows], predicted, classes) | spread | {"shares": shares(rows, predicted, probabilities)}
            for predicted, spread, (_, probabilities) in zip(predictions, intervals, answers, strict=True)
        ]

    def shares(rows: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray) -> Scores:
        """Among the rows that got an answer."""
        answered, totals = predicted[predicted >= 0], probabilities[rows]
        totals = (totals / totals.sum(axis=1, keepdims=True).clip(1e-12)).sum(axis=0)
        return {
            name: {
                "true": float(np.mean(labels[rows] == side)),
                "predicted": float(np.sum(answered == side) / max(len(answered), 1)),
                "probability": float(totals[side] / max(len(answered), 1)),
            }
            for side, name in enumerate(classes)
        }

    counts = count_values(targets.filter(pc.not_equal(targets, "")))
    commonest = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_TARGETS]
    per_target = {name: scored(np.asarray(pc.equal(targets, name))) for name in commonest}
    return [
        overall
        | {"unanswered": int(np.sum(answers[at][0] < 0))}
        | {"roc": class_curves(labels, answers[at][1], classes)}
        | {"per_target": {name: scores[at] for name, scores in per_target.items()}}
        for at, overall in enumerate(scored(np.ones(len(labels), dtype=bool)))
    ]
