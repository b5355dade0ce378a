import numpy as np
import pytest
from sklearn import metrics

from elecbert.evaluation.roc import FALSE_ALARM_RATES, class_curves


def test_curves_are_scikit_learns_even_with_tied_scores():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=300)
    scores = (random.random((300, 3)) + 0.4 * np.eye(3)[labels]).round(1)
    curves = class_curves(labels, scores, ["a", "b", "absent"])
    assert list(curves) == ["a", "b"]
    alarms, recalls, _ = metrics.roc_curve(labels == 1, scores[:, 1])
    assert curves["b"]["auc"] == pytest.approx(metrics.auc(alarms, recalls))
    assert curves["b"]["recalls"] == pytest.approx(np.interp(FALSE_ALARM_RATES, alarms, recalls), abs=1e-4)
