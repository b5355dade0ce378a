"""ROC curves, at few enough points to keep with a model's scores."""

from collections.abc import Sequence

import numpy as np

from elecbert.evaluation.metrics import Scores

# Closer together near 0, where a curve is steep.
FALSE_ALARM_RATES = np.linspace(0, 1, 26) ** 2


def roc_curves(indicators: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, Scores]:
    """For each column that has both answers: its `auc`, and its `recalls` at each of `FALSE_ALARM_RATES`."""
    return {
        name: _curve(column, scores)
        for name, column, scores in zip(classes, indicators.T.astype(bool), probabilities.T, strict=True)
        if column.any() and not column.all()
    }


def class_curves(labels: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, Scores]:
    """Each class against the rest. `labels` are positions in `classes`."""
    return roc_curves(labels[:, None] == np.arange(len(classes)), probabilities, classes)


def _curve(indicators: np.ndarray, scores: np.ndarray) -> Scores:
    rank = np.unique(-scores, return_inverse=True)[1]  # equal scores pass a threshold together
    alarms, recalls = (
        np.append(0, np.bincount(rank, side).cumsum() / side.sum()) for side in (~indicators, indicators)
    )
    return {
        "auc": float(np.trapezoid(recalls, alarms)),
        "recalls": np.interp(FALSE_ALARM_RATES, alarms, recalls).round(4).tolist(),
    }
