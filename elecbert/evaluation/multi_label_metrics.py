"""The emotion paper's metrics, for labels that a post may have any number of."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from elecbert.data.classes import VALENCE
from elecbert.evaluation.metrics import Scores, confusion_metrics
from elecbert.evaluation.roc import roc_curves

_RESAMPLES = 1000
HEADINGS = {"jaccard": "Jaccard", "macro_f1": "macro-F1", "micro_f1": "micro-F1"} | {
    "macro_auc": "mean AUC",
    "hamming_loss": "Hamming loss",
}


def jaccard(indicators: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Of each row, for the bootstrap. One with no label, and none predicted, is wholly right."""
    either = (indicators | predicted).sum(axis=1)
    return np.where(either, (indicators & predicted).sum(axis=1) / either.clip(1), 1)


def score_multi_label(
    indicators: np.ndarray, probabilities: np.ndarray, thresholds: np.ndarray, classes: Sequence[str]
) -> Scores:
    """Over all the labels, and in `groups` over the emotions and the rest apart: a name is easier than a feeling."""
    is_emotion = np.isin(classes, list(VALENCE))
    curves = roc_curves(indicators, probabilities, classes)

    def scored(which: np.ndarray) -> Scores:
        names = np.array(classes)[which].tolist()
        aucs = {name: curves[name]["auc"] if name in curves else None for name in names}
        return _score(indicators[:, which].astype(bool), probabilities[:, which], np.asarray(thresholds)[which], aucs)

    groups = {"emotions": is_emotion, "candidates and other labels": ~is_emotion}
    apart = {name: scored(which) for name, which in groups.items()} if 0 < is_emotion.mean() < 1 else {}
    return scored(np.ones(len(classes), dtype=bool)) | {"groups": apart, "roc": curves}


def _score(
    indicators: np.ndarray, probabilities: np.ndarray, thresholds: np.ndarray, aucs: Mapping[str, float | None]
) -> Scores:
    from sklearn import metrics  # late, so that scoring VADER never waits for it

    predicted, occurs = probabilities >= thresholds, indicators.any(axis=0)
    # scikit-learn would take a lone column for a binary problem, so it is given an empty one besides.
    true, answered = (np.pad(one, [(0, 0), (0, 1)]) for one in (indicators, predicted))
    among: dict[str, Any] = {"y_true": true, "y_pred": answered, "labels": range(len(aucs))}
    *by_label, _ = metrics.precision_recall_fscore_support(**among, zero_division=0)
    found = dict(zip(("precision", "recall", "f1"), by_label, strict=True))
    matrices = metrics.multilabel_confusion_matrix(**among)
    per_class = {
        name: {key: float(values[at]) for key, values in found.items()}
        | {"accuracy": float(matrices[at].trace() / len(true)), "auc": aucs[name], "threshold": float(thresholds[at])}
        | dict(zip(("tn", "fp", "fn", "tp"), matrices[at].ravel().tolist(), strict=True))
        for at, name in enumerate(aucs)
    }
    known = [auc for auc in aucs.values() if auc is not None]
    return {
        "n": len(indicators),
        "jaccard": float(metrics.jaccard_score(true, answered, average="samples", zero_division=1)),
        "accuracy": float(metrics.accuracy_score(true, answered)),
        **{f"macro_{key}": _mean(values[occurs]) for key, values in found.items()},
        "micro_f1": float(metrics.f1_score(**among, average="micro", zero_division=0)),
        "macro_auc": _mean(known) if known else None,
        "hamming_loss": float((indicators != predicted).mean()),
        "hamming_loss_at": {f"0.{n}": float((indicators != (probabilities >= n / 10)).mean()) for n in range(1, 10)},
        "per_class": per_class,
    }


def _mean(values: Sequence[float] | np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else 0.0


def _row_confusions(indicators: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each row and label, a confusion matrix of that one answer."""
    return np.eye(6, dtype=bool)[3 * indicators + predicted].reshape(*indicators.shape, 2, 3)


def multi_label_intervals(indicators: np.ndarray, predicted: np.ndarray) -> dict[str, list[float]]:
    """95 %, from resampling the rows."""
    kinds, counts = np.unique(np.hstack([indicators, predicted]), axis=0, return_counts=True)
    indicators, predicted = np.hsplit(kinds.astype(bool), 2)
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES).astype(np.float32)
    f1 = confusion_metrics(np.tensordot(draws, _row_confusions(indicators, predicted), 1))["f1"][..., 1]
    resampled = {
        "jaccard": draws @ jaccard(indicators, predicted) / counts.sum(),
        "macro_f1": f1[:, indicators.any(axis=0)].sum(axis=1) / max(indicators.any(axis=0).sum(), 1),
    }
    return {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in resampled.items()}


def multi_label_baseline(indicators: np.ndarray, classes: Sequence[str]) -> Scores:
    """The scores of giving each label its commoner value."""
    commoner = np.broadcast_to(indicators.mean(axis=0) > 0.5, indicators.shape).astype(float)
    name = ", ".join(np.array(classes)[commoner[0] > 0]) or "nothing"
    return {"class": name} | score_multi_label(indicators, commoner, np.full(len(classes), 0.5), classes)


def formatted(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def multi_label_rows(scores: Mapping[str, Scores]) -> list[list[str]]:
    """A heading, then a row for each named set of scores and for each of its groups."""
    rows = [["", *HEADINGS.values()]]
    for name, whole in scores.items():
        for heading, one in ({name: whole} | {f"  {group}": part for group, part in whole["groups"].items()}).items():
            rows.append([heading, *(formatted(one[key]) for key in HEADINGS)])
    return rows
