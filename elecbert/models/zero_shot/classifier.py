"""Entailment models as a Classifier: how well does a post bear out "the author supports Smith"?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy.special import expit, softmax

from elecbert.common.console import NoteOnce, progress
from elecbert.data.classes import CLASSES_OF_TASK, NEUTRAL
from elecbert.models.classifier import Classifier
from elecbert.models.folder import public_name
from elecbert.models.options import ModelOptions
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS, source_name, writing_of
from elecbert.models.zero_shot.entailment import EntailmentModel
from elecbert.models.zero_shot.hypotheses import (
    CALIBRATIONS,
    CLASS_SHARES,
    HYPOTHESES,
    Calibration,
    calibration_of,
    question_of,
)

# Posts that are saved together: the most that a crash can cost.
_PIECE = 256
# Each model's hidden states are cut or padded to this, so that the features have a width before any is downloaded.
_STATE_WIDTH = 1024


class ZeroShotClassifier(Classifier):
    """A model that is named reads every post. Those for other languages are loaded when a post first needs them."""

    knows_aliases, rounds = False, True

    def __init__(self, model: str, options: ModelOptions) -> None:
        self._task, self._options, self._named, self._note = options.task or "sentiment", options, model, NoteOnce()
        self._by_writing = {} if model else DEFAULT_MODELS[self._task]
        self._models = [model] if model else list(dict.fromkeys(sum(self._by_writing.values(), ())))
        self._loaded: dict[str, EntailmentModel] = {}
        self.weights = self._models[0]
        self.name = source_name([public_name(self.weights)])
        self.classes, self.class_shares = CLASSES_OF_TASK[self._task], CLASS_SHARES.get(self._task)
        self.multi_label, self.reads_target = self._task == "emotions", self._task != "emotions"
        self.n_features = 2 * _STATE_WIDTH * len(self._models)
        weights = self._models, self._by_writing, self._loaded_model(self.weights).stamp
        self.identity = repr((weights, self._task, HYPOTHESES, CALIBRATIONS.read_text(encoding="utf-8")))

    def _loaded_model(self, name: str) -> EntailmentModel:
        if name not in self._loaded:
            self._loaded[name] = EntailmentModel(name, self._options)
        return self._loaded[name]

    def _models_for(self, text: str) -> tuple[str, ...]:
        return (self._named,) if self._named else self._by_writing[writing_of(text)]

    def names_for(self, texts: pa.ChunkedArray, is_answered: np.ndarray) -> str | pa.Array:
        if self._named:
            return self.name
        names = np.full(len(texts), self.name, object)
        of_models = {models: source_name(map(public_name, models)) for models in self._by_writing.values()}
        answered = texts.filter(is_answered).fill_null("").to_pylist()
        of_texts = {text: of_models[self._models_for(text)] for text in set(answered)}
        names[is_answered] = [of_texts[text] for text in answered]
        return pa.array(names, pa.string())

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        with progress("Asking", "post", len(texts)) as bar:
            for piece in self.with_features(texts, targets):
                bar.update(len(piece))
                yield piece[:, : len(self.classes)]

    def with_features(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        """After the probabilities, for each model: the mean of its states over the hypotheses, and their difference."""
        for start in range(0, len(texts), _PIECE):
            yield self._read(texts[start : start + _PIECE], targets[start : start + _PIECE])

    def _read(self, texts: list[str], targets: list[str]) -> np.ndarray:
        alike = defaultdict(list)
        for at, (text, target) in enumerate(zip(texts, targets, strict=True)):
            alike[self._models_for(text), question_of(self._task, target)].append(at)
        probabilities = np.empty((len(texts), len(self.classes)))
        features = np.zeros((len(texts), len(self._models), 2, _STATE_WIDTH))
        for (models, question), rows in alike.items():
            asked = [texts[at] for at in rows], [targets[at] for at in rows], HYPOTHESES[question]
            log_odds, states = zip(*(self._loaded_model(name).read(*asked) for name in models), strict=True)
            scores = self._calibration(models, question).scores(np.array(log_odds))
            probabilities[rows] = (
                expit(scores) if self.multi_label else softmax(np.insert(scores, NEUTRAL, 0, axis=1), axis=1)
            )
            for name, own in zip(models, states, strict=True):
                both = np.stack([own.mean(axis=1), own[:, 0] - own[:, -1]], axis=1)[..., :_STATE_WIDTH]
                features[rows, self._models.index(name), :, : both.shape[-1]] = both
        return np.column_stack([probabilities, features.reshape(len(texts), -1)])

    def _calibration(self, models: tuple[str, ...], question: str) -> Calibration:
        names = list(map(public_name, models))
        if calibration := calibration_of(names, question):
            return calibration
        self._note(
            f"There is no calibration of {' and '.join(names)} for {self._task}, so its probabilities are its own, "
            "and may be too sure. Check it against people's labels with `evaluate`."
        )
        return Calibration([1 / len(models)] * len(models), [0] * len(HYPOTHESES[question]))
