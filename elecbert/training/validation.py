"""From a model's raw scores on the validation rows to its calibration, its decisions and how good those are."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from elecbert.config import Decision
from elecbert.evaluation.metrics import Scores, score
from elecbert.evaluation.multi_label import jaccard, score_marks
from elecbert.evaluation.roc import class_curves
from elecbert.models.predictor import decision_weights
from elecbert.training.calibration import calibrate, calibrate_each
from elecbert.training.rows import TrainingData

Scorer = Callable[[np.ndarray, np.ndarray, Sequence[str]], Scores]


def validate(
    logits: np.ndarray, data: TrainingData, taught: np.ndarray, decision: Decision, scorer: Scorer = score
) -> Scores:
    """Scores the model as it would be saved. `taught` is how much each class weighed in training, after rebalancing."""
    real, labels = data.train.class_shares(), data.validation.labels
    tilt = np.log(real.clip(1e-6) / (taught / taught.sum(axis=-1, keepdims=True)).clip(1e-6))
    calibration = (calibrate_each if data.multi_label else calibrate)(logits, data.validation.goals, tilt)
    logits = calibration.apply(logits)
    if data.multi_label:
        loss = -log_expit(np.where(labels, logits, -logits)).sum(axis=1).mean()
        scores = score_marks(labels, expit(logits), choose_thresholds(labels, expit(logits)), data.classes)
    else:
        loss = -log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean()
        scores = scorer(labels, (logits + np.log(decision_weights(decision, real))).argmax(axis=1), data.classes)
        scores["roc"] = class_curves(labels, log_softmax(logits, axis=1), data.classes)
    return {"validation_loss": float(loss), **scores, "calibration": calibration._asdict()}


def choose_thresholds(marks: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """One for each label, aiming at macro-F1 and Jaccard together.

    With calibrated probabilities, a label's F1 is highest at a threshold of half that F1 (Lipton, Elkan and
    Narayanaswamy, 2014), which is steadier than the best point on a few rows. For a rare label that is so low that
    its false alarms spoil other rows, so one floor is chosen for all.
    """
    marks, grid = marks.astype(bool), np.arange(1, 11) / 20

    def f1(thresholds: np.ndarray | float) -> np.ndarray:
        predicted = probabilities >= thresholds
        return 2 * (marks & predicted).sum(axis=0) / (marks.sum(axis=0) + predicted.sum(axis=0)).clip(1)

    halves = np.where(marks.any(axis=0), np.max([f1(threshold) for threshold in grid], axis=0) / 2, 0.5)
    choices = [halves.clip(min=floor) for floor in grid]
    return max(choices, key=lambda one: f1(one).mean() + jaccard(marks, probabilities >= one).mean())
