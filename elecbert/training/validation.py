"""From a model's raw scores on the validation rows to its calibration, its decisions and how good those are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from elecbert.common.config import Decision
from elecbert.evaluation.metrics import Scores, score
from elecbert.evaluation.multi_label_metrics import jaccard, score_multi_label
from elecbert.evaluation.roc import class_curves
from elecbert.inference.predictor import decision_weights
from elecbert.training.calibration import calibrate, calibrate_each
from elecbert.training.data.rows import TrainingData


class Scorers(NamedTuple):
    single_label: Callable[[np.ndarray, np.ndarray, Sequence[str]], Scores]
    multi_label: Callable[[np.ndarray, np.ndarray, np.ndarray, Sequence[str]], Scores]


# Importing `evaluate` would load torch, which a classical model does without.
_DIRECT = Scorers(score, score_multi_label)


def validate(
    logits: np.ndarray,
    data: TrainingData,
    decision: Decision,
    class_weights: np.ndarray | None = None,
    scorers: Scorers = _DIRECT,
) -> Scores:
    """Scores the model as it would be saved. `class_weights` is each class's total in training, if rebalanced."""
    real, labels = data.train.class_shares(), data.validation.labels
    taught = real if class_weights is None else class_weights
    tilt = np.log(real.clip(1e-6) / (taught / taught.sum(axis=-1, keepdims=True)).clip(1e-6))
    calibration = (calibrate_each if data.multi_label else calibrate)(logits, data.validation.soft_labels, tilt)
    logits = calibration.apply(logits)
    if data.multi_label:
        loss = -log_expit(np.where(labels, logits, -logits)).sum(axis=1).mean()
        scores = scorers.multi_label(labels, expit(logits), choose_thresholds(labels, expit(logits)), data.classes)
    else:
        loss = -log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean()
        predictions = (logits + np.log(decision_weights(decision, real))).argmax(axis=1)
        scores = scorers.single_label(labels, predictions, data.classes)
        scores["roc"] = class_curves(labels, log_softmax(logits, axis=1), data.classes)
    return {"validation_loss": float(loss), **scores, "calibration": calibration._asdict()}


def choose_thresholds(indicators: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """One for each label, between what is best for its own F1 and what is best for the rows' Jaccard.

    With calibrated probabilities, a label's F1 is highest at a threshold of half that F1 (Lipton, Elkan and
    Narayanaswamy, 2014). For a rare label that is so low that its false alarms spoil other rows: Jaccard wants one
    threshold for all. It counts double in the choice, since macro-F1 hangs on the few rows of the rarest labels.
    """
    indicators, grid = indicators.astype(bool), np.arange(1, 11) / 20

    def f1(thresholds: np.ndarray | float) -> np.ndarray:
        predicted = probabilities >= thresholds
        return 2 * (indicators & predicted).sum(axis=0) / (indicators.sum(axis=0) + predicted.sum(axis=0)).clip(1)

    def mean_jaccard(thresholds: np.ndarray | float) -> float:
        return jaccard(indicators, probabilities >= thresholds).mean()

    halves = np.max([f1(threshold) for threshold in grid], axis=0) / 2
    choices = np.where(
        indicators.any(axis=0), np.linspace(halves.clip(grid[0]), max(grid[::-1], key=mean_jaccard), 5), 0.5
    )
    return max(choices, key=lambda one: f1(one).mean() + 2 * mean_jaccard(one))
