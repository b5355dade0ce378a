"""The default teacher, with each model's answers kept on disk, so that another calibration costs no more reading."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from elecbert.common.config import Task
from elecbert.inference.cache import PredictionCache
from elecbert.models.folder import config_of
from elecbert.models.options import ModelOptions
from elecbert.models.zero_shot.classifier import ZeroShotClassifier
from elecbert.models.zero_shot.entailment import EntailmentModel
from elecbert.models.zero_shot.hypotheses import Calibration

_PIECE = 64


class CachedModel(EntailmentModel):
    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder, self.stamp = name, folder, (name, None, [], "fp32")

    @cached_property
    def _model(self) -> EntailmentModel:
        return EntailmentModel(self._name, ModelOptions(precision="fp32"))

    def read(
        self, texts: Sequence[str], targets: Sequence[str], hypotheses: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        def score(texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
            for at in range(0, len(texts), _PIECE):
                log_odds, states = self._model.read(texts[at : at + _PIECE], targets[at : at + _PIECE], hypotheses)
                yield np.column_stack([log_odds, states.reshape(len(states), -1)])

        size = len(hypotheses)
        width = size * (1 + config_of(self._name)["hidden_size"])
        rows = PredictionCache(score, width, [self._name, hypotheses], self._folder, np.float32)(texts, targets)
        return rows[:, :size].astype(float), rows[:, size:].reshape(len(rows), size, -1)


cached_model = cache(CachedModel)


class Teacher(ZeroShotClassifier):
    def __init__(self, task: Task, folder: Path, calibrations: Mapping[tuple[str, ...], Calibration]) -> None:
        """`calibrations` take the place of the shipped ones."""
        self._folder, self._calibrations = folder, calibrations
        super().__init__("", ModelOptions(task=task))

    def _loaded_model(self, name: str) -> EntailmentModel:
        return cached_model(name, self._folder)

    def _calibration(self, models: tuple[str, ...], question: str) -> Calibration:
        return self._calibrations.get(models) or super()._calibration(models, question)

    def answers(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and the features."""
        found = np.concatenate(list(self.with_features(list(rows["text"]), list(rows["target"]))))
        return found[:, :3], found[:, 3:]
