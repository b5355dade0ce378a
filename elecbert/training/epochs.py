"""The paper's metrics for one epoch, through `evaluate`."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np
from scipy.special import log_softmax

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


def epoch_metrics(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Scores:
    """`weights` are the decision rule's."""
    scores = PaperMetrics(keep_in_memory=True).compute(
        predictions=(logits + np.log(weights)).argmax(axis=1), references=labels, classes=classes
    )
    loss = -log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean()
    return {"validation_loss": float(loss), **scores}


def describe_epoch(epoch: Epoch) -> str:
    per_class = ", ".join(f"{name} {scores['f1']:.3f}" for name, scores in epoch["per_class"].items())
    return (
        f"Epoch {epoch['epoch']:g}: loss {epoch['train_loss']:.3f} training, "
        f"{epoch['validation_loss']:.3f} validation; "
        f"accuracy {epoch['accuracy']:.3f}, precision {epoch['macro_precision']:.3f}, "
        f"recall {epoch['macro_recall']:.3f}, F1 {epoch['macro_f1']:.3f} ({per_class})"
    )
