import numpy as np

from elecbert.data.classes import SENTIMENT
from elecbert.evaluation.metrics import score
from elecbert.evaluation.multi_label_metrics import score_multi_label
from elecbert.training.neural.metrics import THROUGH_EVALUATE


def test_evaluates_storage_changes_no_score():
    rng = np.random.default_rng(0)
    single = (*rng.integers(3, size=(2, 50)), SENTIMENT)
    assert THROUGH_EVALUATE.single_label(*single) == score(*single)
    multi = (rng.integers(2, size=(50, 3)), rng.random((50, 3)), rng.random(3), ["joy", "fear", "Smith"])
    assert THROUGH_EVALUATE.multi_label(*multi) == score_multi_label(*multi)
