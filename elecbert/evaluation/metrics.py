"""Scores for one label a post, from confusion matrices.

Tests hold them equal to scikit-learn's. Importing that would double the time to score VADER, and the bootstrap needs
thousands of matrices at once.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from elecbert.data.labels import are_by_people, whose_labels
from elecbert.models.provenance import is_by_lexicon

type Scores = dict[str, Any]


def confusion(labels: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """A row for each label, a column for each prediction, and a last column for a prediction of -1: no answer."""
    pairs = labels.astype(int) * (classes + 1) + predictions % (classes + 1)
    return np.bincount(pairs, minlength=classes * (classes + 1)).reshape(classes, -1)


def confusion_metrics(matrices: np.ndarray) -> dict[str, np.ndarray]:
    """Of one confusion matrix, or of each in a stack. Macro averages run over the classes that the labels have."""
    right, actual, predicted = matrices.diagonal(0, -2, -1), matrices.sum(-1), matrices.sum(-2)[..., :-1]
    by_class = {
        "precision": right / predicted.clip(1),
        "recall": right / actual.clip(1),
        "f1": 2 * right / (actual + predicted).clip(1),
    }
    return by_class | {
        "accuracy": right.sum(-1) / actual.sum(-1),
        **{f"macro_{name}": values.mean(-1, where=actual > 0) for name, values in by_class.items()},
        "weighted_f1": (by_class["f1"] * actual).sum(-1) / actual.sum(-1),
    }


def score(labels: np.ndarray, predictions: np.ndarray, classes: Sequence[str]) -> Scores:
    """Both are positions in `classes`; a prediction of -1 is no answer, and wrong."""
    matrix = confusion(labels, predictions, len(classes))
    found, present = confusion_metrics(matrix), np.unique(labels)
    return {
        "n": len(labels),
        **{name: float(value) for name, value in found.items() if not value.ndim},
        "per_class": {
            classes[at]: {name: float(values[at]) for name, values in found.items() if values.ndim}
            | {"n": int(matrix[at].sum()), "predicted": int(matrix[:, at].sum())}
            for at in present
        },
        "confusion": {
            classes[at]: dict(zip([*classes, "no answer"], matrix[at].tolist(), strict=True)) for at in present
        },
    }


def majority_baseline(labels: np.ndarray, classes: Sequence[str]) -> Scores:
    """The scores of always giving the commonest label."""
    commonest = int(np.bincount(labels).argmax())
    return {"class": classes[commonest]} | score(labels, np.full_like(labels, commonest), classes)


def scored_against(sources: Mapping[str, int]) -> str:
    machines = np.array(list(sources))[~are_by_people(pa.array(list(sources), pa.string()))]
    labeler = "VADER" if all(map(is_by_lexicon, machines)) else "a model"
    return f"against {whose_labels(sources)}" + f"; agreement with {labeler} is not accuracy" * bool(len(machines))


def score_rows(scores: Mapping[str, Scores]) -> list[list[str]]:
    """A heading, then a row for each named set of scores."""
    classes = next(iter(scores.values()))["per_class"]
    keys = {"accuracy": "accuracy", "precision": "macro_precision", "recall": "macro_recall", "macro-F1": "macro_f1"}
    rows = [["", *keys, *(f"F1 {name}" for name in classes)]]
    for name, one in scores.items():
        values = [*(one[key] for key in keys.values()), *(one["per_class"][c]["f1"] for c in classes)]
        rows.append([name, *(f"{value:.3f}" for value in values)])
    return rows
