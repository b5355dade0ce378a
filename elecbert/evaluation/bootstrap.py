"""95 % intervals for scores, and for the differences between models on the same rows."""

from collections.abc import Sequence

import numpy as np

from elecbert.evaluation.metrics import Scores, confusion, confusion_metrics

_RESAMPLES = 2000
_METRICS = ("accuracy", "macro_recall", "macro_f1")


def bootstrap(labels: np.ndarray, predictions: Sequence[np.ndarray], classes: int) -> list[Scores]:
    """For each model, `intervals`, and those of its `difference` from the first.

    Rows with the same label and the same answers are interchangeable, so a resample is a multinomial draw over
    the kinds of row, and a million rows cost no more than a hundred.
    """
    kinds, counts = np.unique(np.column_stack([labels, *predictions]), axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(labels), counts / len(labels), _RESAMPLES)
    resampled = []
    for model in range(1, kinds.shape[1]):
        matrix_of_kind = np.stack([confusion(kind[:1], kind[model, None], classes) for kind in kinds])
        resampled.append(confusion_metrics(np.tensordot(draws.astype(float), matrix_of_kind, 1)))

    def interval(values: np.ndarray) -> list[float]:
        return np.percentile(values, [2.5, 97.5]).tolist()

    return [
        {
            "intervals": {name: interval(one[name]) for name in _METRICS},
            "difference": {name: interval(one[name] - resampled[0][name]) for name in _METRICS},
        }
        for one in resampled
    ]
