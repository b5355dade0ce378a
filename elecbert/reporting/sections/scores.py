"""Charts of how well models agree with labels, on validation posts or on a test file."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from elecbert.evaluation.metrics import Scores
from elecbert.evaluation.roc import FALSE_ALARM_RATES
from elecbert.reporting.content import Chart, Row
from elecbert.reporting.palette import series_colours
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series

ONE_LABEL = {"macro_f1": "macro-F1", "accuracy": "accuracy", "macro_recall": "macro-recall"}
MANY_LABELS = {"macro_f1": "macro-F1", "jaccard": "Jaccard", "micro_f1": "micro-F1"}
_DECIMALS = 3


def metrics_of(scores: Scores) -> dict[str, str]:
    return MANY_LABELS if "jaccard" in scores else ONE_LABEL


def comparison(name: str, title: str, caption: str, models: Mapping[str, Scores]) -> Chart:
    metrics = metrics_of(next(iter(models.values())))
    has_intervals = any("intervals" in one for one in models.values())

    def interval(scores: Scores, key: str) -> list[float | None]:
        return scores.get("intervals", {}).get(key, [None, None])

    rows: list[Row] = [
        {"model": model, "metric": heading, "score": scores[key]}
        | (dict(zip(("low", "high"), interval(scores, key), strict=True)) if has_intervals else {})
        for model, scores in models.items()
        for key, heading in metrics.items()
    ]
    series = [
        Series(
            heading,
            colour,
            [one[key] for one in models.values()],
            np.array([interval(one, key) for one in models.values()], float).tolist() if has_intervals else None,
        )
        for key, (heading, colour) in zip(metrics, series_colours(metrics.values()).items(), strict=True)
    ]
    kind = plots.dots if has_intervals else partial(plots.bars, form=".3f")
    return Chart(name, title, caption, rows, partial(kind, names=list(models), series=series, axis="score"), _DECIMALS)


def in_detail(prefix: str, caption: str, scores: Scores) -> Iterator[Chart]:
    """One model's mistakes. `caption` says on which posts, and against whose labels."""
    if "confusion" in scores:
        yield _confusion(f"{prefix}-confusion", caption, scores["confusion"])
    if scores.get("roc"):
        yield _roc(f"{prefix}-roc", caption, scores["roc"])
    if losses := scores.get("hamming_loss_at"):
        rows = [{"threshold": float(at), "Hamming loss": loss} for at, loss in losses.items()]
        series = [
            Series(name, colour, list(losses.values())) for name, colour in series_colours(["Hamming loss"]).items()
        ]
        labels = ("threshold for every label", "share of answers that are wrong")
        draw = partial(plots.lines, x=list(map(float, losses)), series=series, axes_labels=labels, from_zero=True)
        yield Chart(f"{prefix}-hamming-loss", "Hamming loss by threshold", caption, rows, draw, _DECIMALS)
    rows = [{"class": name, **its_scores} for name, its_scores in scores["per_class"].items()]
    yield Chart(f"{prefix}-classes", "Scores by class", caption, rows, decimals=_DECIMALS)


def _confusion(name: str, caption: str, confusion: Mapping[str, Mapping[str, int]]) -> Chart:
    answers = list(next(iter(confusion.values())))
    if not any(row[answers[-1]] for row in confusion.values()):
        answers.pop()  # "no answer"
    rows: list[Row] = [{"label": label} | {one: row[one] for one in answers} for label, row in confusion.items()]
    counts = np.array([[row[one] for one in answers] for row in rows])
    draw = partial(plots.matrix, names=list(confusion), answers=answers, counts=counts)
    return Chart(name, "Confusion matrix", caption, rows, draw)


def _roc(name: str, caption: str, curves: Mapping[str, Scores]) -> Chart:
    colours = series_colours(curves)
    series = [Series(f"{one} {curve['auc']:.2f}", colours[one], curve["recalls"]) for one, curve in curves.items()]
    rows = [
        {"class": one, "AUC": curve["auc"], "false positive rate": rate, "true positive rate": recall}
        for one, curve in curves.items()
        for rate, recall in zip(FALSE_ALARM_RATES.tolist(), curve["recalls"], strict=True)
    ]
    labels = ("false positive rate", "true positive rate")
    draw = partial(plots.lines, x=FALSE_ALARM_RATES, series=series, axes_labels=labels, diagonal=True)
    return Chart(name, "ROC curves", f"Each class against the rest, with its AUC. {caption}", rows, draw, _DECIMALS)
