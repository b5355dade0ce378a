"""An encoder on the best device, run over any number of texts."""

from collections.abc import Callable, Sequence

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.models.folder import hub_revision, weights_stamp
from elecbert.models.options import ModelOptions
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import autocast, best_device, resolve_precision


class Runner:
    def __init__(self, name: str, options: ModelOptions, *, favour_speed: bool = False) -> None:
        self._name, self._batch_size, self._device = name, options.batch_size, best_device(options.device)
        self._precision = resolve_precision(options.precision, self._device, favour_speed=favour_speed)
        self._encoder = Encoder.load(name, unpadded=options.unpadded, device=self._device.type).to(self._device)
        self.config = self._encoder.model.config
        self.stamp = (name, hub_revision(name), weights_stamp(name), self._precision)

    def logits(
        self, texts: Sequence[str], questions: Sequence[str], on_batch: Callable[[int], object] | None = None
    ) -> np.ndarray:
        with autocast(self._device, self._precision):
            logits = self._encoder.logits(self._encoder.tokenize(texts, questions), on_batch, self._batch_size)
        return self._checked(logits)

    def logits_and_states(
        self, texts: Sequence[str], questions: Sequence[str], layer: int
    ) -> tuple[np.ndarray, np.ndarray]:
        with autocast(self._device, self._precision):
            tokens = self._encoder.tokenize(texts, questions)
            logits, states = self._encoder.logits_and_states(tokens, layer, self._batch_size)
        return self._checked(logits), states

    def _checked(self, logits: np.ndarray) -> np.ndarray:
        if not np.isfinite(logits).all():
            raise ElecbertError(f"{self._name} gives scores that are not numbers; its weights are damaged.")
        return logits.astype(float)
