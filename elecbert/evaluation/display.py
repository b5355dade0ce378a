"""Scores as a DataFrame, and a result as a notebook shows it."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

from elecbert.evaluation.metrics import Scores

if TYPE_CHECKING:
    import pandas as pd


def scores_frame(models: Mapping[str, Scores]) -> pd.DataFrame:
    """A row for each model: its overall scores, the ends of any intervals, and each class's F1."""
    import pandas as pd

    rows = {name: _flat(scores) for name, scores in models.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def _flat(scores: Scores) -> dict[str, float]:
    row = {key: value for key, value in scores.items() if isinstance(value, int | float)}
    for key, (low, high) in scores.get("intervals", {}).items():
        row |= {f"{key}_low": low, f"{key}_high": high}
    return row | {f"f1_{name}": one["f1"] for name, one in scores["per_class"].items()}


def scores_html(heading: str, frame: pd.DataFrame, notes: list[str]) -> str:
    table = frame.T.to_html(
        float_format=lambda value: f"{value:,.0f}" if value > 1 and value % 1 == 0 else f"{value:.3f}", na_rep=""
    )
    return "".join([f"<p>{escape(heading)}</p>", table, *(f"<p>{escape(line)}</p>" for line in notes)])
