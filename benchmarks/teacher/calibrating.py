"""Scales and shifts, by maximum likelihood on people's labels."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from elecbert.data.classes import EMOTIONS, NEUTRAL
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS
from elecbert.models.zero_shot.hypotheses import HYPOTHESES, Calibration, question_of
from teacher.models import cached_model
from teacher.rows import OTHER_LANGUAGES, rows_of

type Models = tuple[str, ...]
FOR_OTHER_LANGUAGES = [DEFAULT_MODELS["stance"][writing] for writing in ("Latin script", "other script")]
# Each class counts by this power of its share, which is halfway to equal classes: the sets' mixes are far apart.
_BALANCE = 0.5


def log_odds(models: Models, task: str, rows: pd.DataFrame, cache: Path) -> np.ndarray:
    texts, targets = list(rows["text"]), list(rows["target"])
    hypotheses = HYPOTHESES[question_of(task, targets[0])]
    return np.array([cached_model(name, cache).read(texts, targets, hypotheses)[0] for name in models])


def _log_likelihoods(scores: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    if "label" not in rows:
        return log_expit((2 * rows[list(EMOTIONS)].to_numpy() - 1) * scores).sum(axis=1)
    sides = rows["side"].to_numpy()
    scores = np.insert(scores, NEUTRAL, 0 if NEUTRAL in sides else -np.inf, axis=1)
    return log_softmax(scores, axis=1)[np.arange(len(sides)), sides]


def fit(samples: Sequence[pd.DataFrame], odds: Sequence[np.ndarray], balance: float = 0) -> Calibration:
    n_models, _, n_hypotheses = odds[0].shape
    weights = [
        rows.groupby("side")["side"].transform("size").to_numpy() ** -balance if balance else np.ones(len(rows))
        for rows in samples
    ]

    def loss(numbers: np.ndarray) -> float:
        calibration = Calibration(numbers[:n_models].tolist(), numbers[n_models:].tolist())
        return -sum(
            len(rows) * np.average(_log_likelihoods(calibration.scores(own), rows), weights=weight)
            for rows, own, weight in zip(samples, odds, weights, strict=True)
        )

    numbers = minimize(loss, np.zeros(n_models + n_hypotheses)).x.round(2).tolist()
    return Calibration(numbers[:n_models], numbers[n_models:])


def fit_other_languages(models: Models, data: Path, cache: Path, without: Collection[str] = ()) -> Calibration:
    """One calibration serves every question and language, since each has a single data set at most."""
    samples = {name: rows_of(data, name, scoring=False) for name in OTHER_LANGUAGES if name not in without}
    odds = [log_odds(models, OTHER_LANGUAGES[name].task, rows, cache) for name, rows in samples.items()]
    return fit(list(samples.values()), odds, _BALANCE)


def leaving_out(name: str, data: Path, cache: Path) -> dict[Models, Calibration]:
    """Calibrations for other languages that have seen no label from this data set."""
    return {models: fit_other_languages(models, data, cache, [name]) for models in FOR_OTHER_LANGUAGES}
