"""`evaluate` for multi-label models: against the 0/1 columns that the file and every model have."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.indicators import columns_for, indicator_sources, read_indicators
from elecbert.data.tables import count_values
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_post
from elecbert.evaluation.metrics import Scores
from elecbert.evaluation.multi_label_metrics import (
    multi_label_baseline,
    multi_label_intervals,
    score_multi_label,
)
from elecbert.evaluation.results import MultiLabelEvaluation
from elecbert.inference.predictor import Predictor
from elecbert.models.options import refuse_if_capped
from elecbert.models.provenance import shares_trained_on


def evaluate_multi_label(reader: Posts, predictors: Mapping[str, Predictor]) -> MultiLabelEvaluation:
    first, *others = predictors.values()
    shared = [name for name in first.classes if all(name in other.classes for other in others)]
    classes: list[str] = []
    batches, batch_indicators = [], []
    for table in reader:
        found = columns_for(table, shared)
        if not found or list(found) != (classes := classes or list(found)):
            raise ElecbertError(f"To score against, each input needs the same 0/1 columns, among {listing(shared)}.")
        table = reader.without_blank(row_per_post(table), "text", "empty")
        indicators = read_indicators(table, list(found.values()))
        is_labelled = ~np.isnan(indicators[:, 0])
        reader.leave_out("no label", table.filter(~is_labelled))
        batches.append(pa.table({"text": table["text"], "source": indicator_sources(table)}).filter(is_labelled))
        batch_indicators.append(indicators[is_labelled])
    indicators = np.concatenate(batch_indicators)
    if not len(indicators):
        raise ElecbertError("No post has both a text and a label.")

    models: dict[str, Scores] = {}
    for name, predictor in predictors.items():
        at = [predictor.classes.index(label) for label in classes]
        answers, thresholds = np.concatenate(list(map(predictor, batches)))[:, at], predictor.thresholds[at]
        refuse_if_capped([predictor.classifier.no_answer_reason])
        models[name] = score_multi_label(indicators, np.nan_to_num(answers), thresholds, classes) | {
            "intervals": multi_label_intervals(indicators, answers >= thresholds),
            "unanswered": int(np.isnan(answers[:, 0]).sum()),
        }
    rows = pa.concat_tables(batches)
    keys = ("n", "accuracy", "macro_f1", "macro_recall", "jaccard", "macro_auc", "hamming_loss")
    return MultiLabelEvaluation(
        **vars(reader.row_counts),
        **{key: next(iter(models.values()))[key] for key in keys},
        label_sources=count_values(rows["source"]),
        models=models,
        trained_on=shares_trained_on({name: one.classifier.weights for name, one in predictors.items()}, rows["text"]),
        majority=multi_label_baseline(indicators, classes),
    )
