"""What `evaluate` returns: models side by side."""

from dataclasses import dataclass

from elecbert.common.console import columns
from elecbert.data.classes import NEGATIVE, POLARITY, POSITIVE
from elecbert.data.row_counts import RowCounts
from elecbert.evaluation.metrics import Scores, scored_against

_TARGETS_SHOWN = 12


@dataclass(kw_only=True)
class Evaluation(RowCounts):
    """`accuracy`, `macro_f1` and `macro_recall` are the first model's; `models` has everything for each."""

    n: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    label_sources: dict[str, int]
    models: dict[str, Scores]
    majority: Scores

    def __str__(self) -> str:
        scores = self.models | {f"always {self.majority['class']}": self.majority}
        rows = [["", *scores], *([heading, *values] for heading, values in _table_rows(list(scores.values())))]
        notes = ["Intervals are 95 %, from resampling the rows."]
        if [POLARITY[name] for name in self.majority["per_class"]] == [NEGATIVE, POSITIVE]:
            notes.append("Every label takes a side, so each model chose between the two sides.")
        for name, one in self.models.items():
            if one["unanswered"]:
                notes.append(f"{name} gave no answer for {one['unanswered']:,} posts, counted as wrong")
        heading = f"{self.n:,} rows, {scored_against(self.label_sources)}"
        return "\n".join([heading, columns(rows), "", *notes, *self.lines()])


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
