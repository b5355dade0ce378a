"""What training leaves: a model to save, and the record that `train` returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from elecbert.common.console import columns
from elecbert.common.errors import ElecbertError
from elecbert.data.row_counts import RowCounts
from elecbert.evaluation.display import scores_frame, scores_html
from elecbert.evaluation.metrics import Scores, score_rows, scored_against
from elecbert.evaluation.multi_label_metrics import multi_label_rows
from elecbert.models.folder import read_provenance

if TYPE_CHECKING:
    import pandas as pd

METRICS, RECIPE = "metrics.json", "recipe.yaml"


@dataclass(kw_only=True)
class Trained(RowCounts):
    """What `train` returns, and metrics.json holds. `best` scores the model that was kept."""

    model: str
    classes: list[str]
    train_rows: dict[str, int]
    rebalanced_rows: dict[str, int]
    train_label_sources: dict[str, int]
    validation_label_sources: dict[str, int]
    best: Scores
    majority: Scores
    synthetic: bool
    seconds: float
    family: str = "transformer"
    epochs: list[Scores] = field(default_factory=list, repr=False)
    processes: int = 1
    unpadded: bool = False
    url: str | None = None
    question: str | None = None
    self_labelled_rows: dict[str, int] | None = None
    without_self_training: Scores | None = None
    study: dict[str, Any] = field(default_factory=dict, repr=False)

    def __fspath__(self) -> str:
        """So that it goes wherever a model's folder does."""
        return self.model

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """The record in a model's folder, if training here left one."""
        if not (read_provenance(folder) and (folder / METRICS).exists()):
            return None
        try:
            return cls(**json.loads((folder / METRICS).read_bytes()), model=str(folder))
        except ValueError, TypeError:
            raise ElecbertError(f"{folder / METRICS} is damaged, or is not this release's.") from None

    @property
    def multi_label(self) -> bool:
        return "jaccard" in self.best

    def compared(self) -> dict[str, Scores]:
        """The model's scores, and those of what it should beat."""
        scores = {f"epoch {self.best['epoch']:g}" if self.epochs else self.family: self.best}
        if self.without_self_training:
            scores["without self-training"] = self.without_self_training
        scores[f"always {self.majority['class']}"] = self.majority
        return scores

    def score_rows(self) -> list[list[str]]:
        return (multi_label_rows if self.multi_label else score_rows)(self.compared())

    def to_frame(self) -> pd.DataFrame:
        """Validation scores: a row for the model that was kept, and one for each baseline."""
        return scores_frame(self.compared())

    def _repr_html_(self) -> str:
        return scores_html(self._heading(), self.to_frame(), [*self.lines(), self._whereabouts()])

    def _heading(self) -> str:
        posts = "synthetic validation posts" if self.synthetic else "validation posts"
        return f"{self.best['n']:,} {posts}, {scored_against(self.validation_label_sources)}"

    def _whereabouts(self) -> str:
        return f"The model is in {self.model}" + (f", and at {self.url}" if self.url else "")

    def __str__(self) -> str:
        guessed = ", ".join(f"{name} {count:,}" for name, count in (self.self_labelled_rows or {}).items())
        return "\n".join(
            [
                *self._study_lines(),
                self._heading(),
                columns(self.score_rows()),
                *[f"Self-training labelled: {guessed}"] * bool(guessed),
                *self.lines(),
                self._whereabouts(),
            ]
        )

    def _study_lines(self) -> list[str]:
        if not self.study:
            return []
        crossed = self.study["cross_validation"]
        name, first = next(iter(crossed.items()))
        matrix = [
            [f"truly {label}", *(f"{row[one]:,}" for one in self.classes)] for label, row in first["confusion"].items()
        ]
        return [
            f"On the training posts alone, {scored_against(self.train_label_sources)}",
            columns(score_rows(self.study["ngrams"])),
            "Accuracy by alpha: " + ", ".join(f"{alpha} {value:.3f}" for alpha, value in self.study["alphas"].items()),
            "\nRepeated cross-validation, uncalibrated",
            columns(score_rows(crossed)),
            columns([[name, *self.classes], *matrix]),
            *(
                f"Commonest in {label}: {', '.join(list(words)[:10])}"
                for label, words in self.study["top_words"].items()
            ),
            "",
        ]
