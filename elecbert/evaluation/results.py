"""What `evaluate` returns: models side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from elecbert.common.console import columns
from elecbert.data.classes import NEGATIVE, POLARITY, POSITIVE
from elecbert.data.row_counts import RowCounts
from elecbert.evaluation.display import scores_frame, scores_html
from elecbert.evaluation.metrics import Scores, scored_against
from elecbert.evaluation.multi_label_metrics import HEADINGS, formatted, multi_label_rows
from elecbert.models.provenance import MOST_TRAINED_ON

if TYPE_CHECKING:
    import pandas as pd

_TARGETS_SHOWN = 12
_PER_LABEL = ("threshold", "accuracy", "precision", "recall", "f1", "auc")


@dataclass(kw_only=True)
class _Comparison(RowCounts):
    """`accuracy` and the other scores are the first model's; `models` has everything for each."""

    n: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    label_sources: dict[str, int]
    models: dict[str, Scores]
    majority: Scores
    # For each model that was trained or validated on any of these posts, the share of them.
    trained_on: dict[str, float]

    def compared(self) -> dict[str, Scores]:
        return self.models | {f"always {self.majority['class']}": self.majority}

    def to_frame(self) -> pd.DataFrame:
        """A row for each model, and one for the majority baseline."""
        return scores_frame(self.compared())

    def _repr_html_(self) -> str:
        return scores_html(self._heading("rows"), self.to_frame(), self._notes())

    def _heading(self, unit: str) -> str:
        seen = (
            f"These are no test scores for {name}, which has seen {share:.0%} of the posts in training."
            for name, share in self.trained_on.items()
            if share > MOST_TRAINED_ON
        )
        return "\n".join([f"{self.n:,} {unit}, {scored_against(self.label_sources)}", *seen])

    def _notes(self) -> list[str]:
        return self.lines()


@dataclass(kw_only=True)
class Evaluation(_Comparison):
    def __str__(self) -> str:
        scores = self.compared()
        rows = [["", *scores], *([heading, *values] for heading, values in _table_rows(list(scores.values())))]
        return "\n".join([self._heading("rows"), columns(rows), "", *self._notes()])

    def _notes(self) -> list[str]:
        notes = ["Intervals are 95 %, from resampling the rows."]
        if [POLARITY[name] for name in self.majority["per_class"]] == [NEGATIVE, POSITIVE]:
            notes.append("Every label takes a side, so each model chose between the two sides.")
        for name, one in self.models.items():
            if one["unanswered"]:
                notes.append(f"{name} gave no answer for {one['unanswered']:,} posts, counted as wrong")
        return notes + self.lines()


@dataclass(kw_only=True)
class MultiLabelEvaluation(_Comparison):
    """`accuracy` needs all of a row's labels to be right."""

    jaccard: float
    macro_auc: float | None
    hamming_loss: float

    def __str__(self) -> str:
        parts = [self._heading("posts")]
        parts.append(columns(multi_label_rows(self.compared())))
        for name, scores in self.models.items():
            rows = [[name, *_PER_LABEL, "tp", "fp", "fn", "tn"]]
            for label, one in scores["per_class"].items():
                counts = [f"{one[key]:,}" for key in rows[0][-4:]]
                rows.append([f"  {label}", *(formatted(one[key]) for key in _PER_LABEL), *counts])
            losses = ", ".join(f"{at} {loss:.3f}" for at, loss in scores["hamming_loss_at"].items())
            spreads = ", ".join(
                f"{HEADINGS[k]} {low:.3f} to {high:.3f}" for k, (low, high) in scores["intervals"].items()
            )
            parts += ["", columns(rows), f"  Hamming loss by threshold: {losses}", f"  95 % intervals: {spreads}"]
            if scores["unanswered"]:
                parts.append(f"  No answer for {scores['unanswered']:,} posts, counted as having no label")
        return "\n".join([*parts, *self.lines()])


def _table_rows(models: list[Scores]) -> list[tuple[str, list[str]]]:
    first, blank = models[0], [""] * len(models)
    names = {"accuracy": "accuracy", "macro_recall": "macro-recall", "macro_f1": "macro-F1"}
    rows = [(heading, [_with_interval(one, key) for one in models]) for key, heading in names.items()]
    leads = ["{:+.3f} to {:+.3f}".format(*one["difference"]["macro_f1"]) for one in models[1:]]
    rows.append(("  less the first's", ["", *leads]))
    for target, scores in list(first["per_target"].items())[:_TARGETS_SHOWN]:
        values = [_with_interval(one["per_target"][target], "macro_f1") for one in models]
        rows.append((f"  {target[:30]} ({scores['n']:,})", values))

    rows.append(("precision, recall, F1", blank))
    for name in first["per_class"]:
        rows.append(
            (f"  {name}", ["{precision:.3f} {recall:.3f} {f1:.3f}".format(**m["per_class"][name]) for m in models])
        )

    rows.append(("share: answers, probability", blank))
    for name, shares in first["shares"].items():
        values = ["{predicted:.1%} {probability:6.1%}".format(**one["shares"][name]) for one in models]
        rows.append((f"  {name}, truly {shares['true']:.1%}", values))

    answers = list(first["shares"])
    width = len(f"{first['n']:,}")
    rows.append((f"answers: {', '.join(answers)}", blank))
    for name in first["confusion"]:
        values = [" ".join(f"{one['confusion'][name][answer]:{width},}" for answer in answers) for one in models]
        rows.append((f"  truly {name}", values))
    return rows


def _with_interval(scores: Scores, key: str) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(scores[key], *scores["intervals"][key])
