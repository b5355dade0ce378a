import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from elecbert.data.classes import SENTIMENT
from elecbert.evaluation.bootstrap import bootstrap
from elecbert.evaluation.metrics import score


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 2)), min_size=1, max_size=30))
def test_scores_equal_scikit_learns(pairs):
    labels, predictions = np.array(pairs).T
    ours, options = score(labels, predictions, SENTIMENT), {"labels": np.unique(labels), "zero_division": 0}
    theirs = metrics.precision_recall_fscore_support(labels, predictions, average="macro", **options)[:3]
    assert [ours[f"macro_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(theirs)
    assert ours["weighted_f1"] == pytest.approx(metrics.f1_score(labels, predictions, average="weighted", **options))


def test_intervals_cover_the_true_score():
    random = np.random.default_rng(0)

    def draw(rows):
        labels = random.choice(3, rows, p=[0.5, 0.3, 0.2])
        return labels, np.where(random.random(rows) < 0.6, labels, random.integers(0, 3, rows))

    truth = score(*draw(500_000), SENTIMENT)["macro_f1"]
    covered = 0
    for _ in range(200):
        labels, predictions = draw(375)
        one, same = bootstrap(labels, [predictions, predictions], 3)
        low, high = one["intervals"]["macro_f1"]
        covered += low <= truth <= high
    assert 0.91 <= covered / 200 <= 0.985
    assert same["difference"]["macro_f1"] == [0, 0]
