"""The Trainer's metrics, as `evaluate` modules. They are local: `evaluate.load` would run a script from the Hub."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from elecbert.evaluation.metrics import Scores, score
from elecbert.evaluation.multi_label_metrics import score_multi_label
from elecbert.training.validation import Scorers

type Epoch = dict[str, Any]


class ClassificationMetrics(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return _info("Accuracy, precision, recall and F1, overall and for each class.", predictions="int8")

    def _compute(self, predictions: Sequence[int], references: Sequence[int], classes: Sequence[str]) -> Scores:
        return score(np.asarray(references[:]), np.asarray(predictions[:]), classes)


class MultiLabelMetrics(evaluate.Metric):
    """Takes probabilities and indicators flattened, row after row, which `evaluate` stores fastest."""

    def _info(self) -> evaluate.MetricInfo:
        return _info("Jaccard, F1, AUC and Hamming loss, overall and for each label.", predictions="float64")

    def _compute(
        self, predictions: Sequence[float], references: Sequence[int], thresholds: np.ndarray, classes: Sequence[str]
    ) -> Scores:
        indicators, probabilities = (np.reshape(flat[:], (-1, len(classes))) for flat in (references, predictions))
        return score_multi_label(indicators, probabilities, thresholds, classes)


def _info(description: str, predictions: str) -> evaluate.MetricInfo:
    features = datasets.Features({"predictions": datasets.Value(predictions), "references": datasets.Value("int8")})
    return evaluate.MetricInfo(description=description, citation="", features=features)


def _single_label(labels: np.ndarray, predictions: np.ndarray, classes: Sequence[str]) -> Scores:
    metric = ClassificationMetrics(keep_in_memory=True)
    return metric.compute(predictions=predictions, references=labels, classes=classes)


def _multi_label(
    indicators: np.ndarray, probabilities: np.ndarray, thresholds: np.ndarray, classes: Sequence[str]
) -> Scores:
    return MultiLabelMetrics(keep_in_memory=True).compute(
        predictions=probabilities.ravel(), references=indicators.ravel(), thresholds=thresholds, classes=classes
    )


THROUGH_EVALUATE = Scorers(_single_label, _multi_label)


def describe_epoch(epoch: Epoch) -> str:
    per_class = ", ".join(f"{name} {scores['f1']:.3f}" for name, scores in epoch["per_class"].items())
    if "jaccard" in epoch:
        per_class = f"Jaccard {epoch['jaccard']:.3f}, Hamming loss {epoch['hamming_loss']:.3f}"
    return (
        f"Epoch {epoch['epoch']:g}: loss {epoch['train_loss']:.3f} training, "
        f"{epoch['validation_loss']:.3f} validation; "
        f"accuracy {epoch['accuracy']:.3f}, precision {epoch['macro_precision']:.3f}, "
        f"recall {epoch['macro_recall']:.3f}, F1 {epoch['macro_f1']:.3f} ({per_class})"
    )
