"""The paper's metrics for one epoch, through `evaluate`."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from elecbert.evaluation.metrics import Scores, score

Epoch = dict[str, Any]


class PaperMetrics(evaluate.Metric):
    """Defined here because `evaluate.load` downloads a script from the Hub and runs it."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Accuracy, precision, recall and F1, overall and for each class.",
            citation="",
            features=datasets.Features({"predictions": datasets.Value("int8"), "references": datasets.Value("int8")}),
        )

    def _compute(self, predictions: Sequence[int], references: Sequence[int], classes: Sequence[str]) -> Scores:
        return score(np.asarray(references[:]), np.asarray(predictions[:]), classes)


def paper_metrics(labels: np.ndarray, predictions: np.ndarray, classes: Sequence[str]) -> Scores:
    return PaperMetrics(keep_in_memory=True).compute(predictions=predictions, references=labels, classes=classes)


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
