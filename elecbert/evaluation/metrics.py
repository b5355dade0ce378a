"""The one place where predictions are scored against labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from elecbert.posts.labels import whose_labels

Scores = dict[str, Any]


def score(labels: np.ndarray, predictions: np.ndarray, classes: Sequence[str]) -> Scores:
    """Both are positions in `classes`; a prediction of -1 is no answer, and wrong.

    Macro averages run over the classes that the labels have.
    """
    present = np.unique(labels)
    precision, recall, f1, support = precision_recall_fscore_support(
        labels, predictions, labels=present, zero_division=0
    )
    return {
        "n": len(labels),
        "accuracy": float(np.mean(labels == predictions)),
        "macro_precision": float(precision.mean()),
        "macro_recall": float(recall.mean()),
        "macro_f1": float(f1.mean()),
        "weighted_f1": float(np.average(f1, weights=support)),
        "per_class": {
            classes[index]: {
                "precision": float(precision[at]),
                "recall": float(recall[at]),
                "f1": float(f1[at]),
                "n": int(support[at]),
                "predicted": int(np.sum(predictions == index)),
            }
            for at, index in enumerate(present)
        },
    }


def majority_baseline(labels: np.ndarray, classes: Sequence[str]) -> Scores:
    """The scores of always giving the commonest label."""
    commonest = int(np.bincount(labels).argmax())
    return {"class": classes[commonest]} | score(labels, np.full_like(labels, commonest), classes)


def scored_against(sources: Mapping[str, int]) -> str:
    caution = "; agreement with VADER is not accuracy" if any(name.startswith("vader") for name in sources) else ""
    return f"against {whose_labels(sources)}{caution}"


def score_rows(scores: Mapping[str, Scores]) -> list[list[str]]:
    """A heading, then a row for each named set of scores."""
    classes = next(iter(scores.values()))["per_class"]
    keys = {"accuracy": "accuracy", "precision": "macro_precision", "recall": "macro_recall", "macro-F1": "macro_f1"}
    rows = [["", *keys, *(f"F1 {name}" for name in classes)]]
    for name, one in scores.items():
        figures = [*(one[key] for key in keys.values()), *(one["per_class"][c]["f1"] for c in classes)]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    return rows
