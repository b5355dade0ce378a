"""An encoder on the best device, run over any number of texts, in the fastest precision that gives the same answers."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import Any

import numpy as np

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.models.folder import hub_revision, public_name, weights_stamp
from elecbert.models.options import ModelOptions
from elecbert.models.transformer.encoder import Encoder, Tokens
from elecbert.models.transformer.hardware import best_device, faster_precisions, resolve_precision
from elecbert.models.transformer.runtime import neural_runtime

# Texts that are sorted by length together, and then saved: the most that a crash can cost.
_PIECE = 2048
_SAMPLE = 64  # texts that a faster precision is checked on; a multiple of any task's readings
# As shares of the logits' standard deviation over those texts.
_MOST_ERROR, _MOST_BIAS = 0.05, 0.015
# In a narrower model the matrix products are too small a part of the time.
_NARROWEST = 256


class Runner:
    """A call with `is_bulk` is part of a job that is long enough to pay for checking a faster precision."""

    def __init__(self, name: str, options: ModelOptions, *, favour_speed: bool = False, readings: int = 1) -> None:
        """Each post will come so many `readings` times in a row, with other questions."""
        self._readings = readings
        self._name, self._batch_size, device = name, options.batch_size, best_device(options.device)
        # On a GPU, a job that is too short for a check takes no time in fp32 either.
        precision = resolve_precision(options.precision, device, favour_speed=favour_speed and device.type == "cpu")
        encoder = Encoder.load(name, unpadded=options.unpadded, device=device.type).to(device)
        self.config, self._precision = encoder.model.config, precision
        self._reference = self._fastest = encoder.in_precision(precision)
        may_choose = options.precision == "auto" and getattr(self.config, "hidden_size", 0) >= _NARROWEST
        faster = faster_precisions(device, precision) if may_choose else []
        self._untried = [one for one in faster if one != "int8" or encoder.unpadded]
        self._sample: list[tuple[str, str, Any]] = []  # with the reference's logits
        self.stamp = (name, hub_revision(name), weights_stamp(name), precision, *self._untried)

    def logits(
        self,
        texts: Sequence[str],
        questions: Sequence[str],
        on_batch: Callable[[int], object] | None = None,
        *,
        is_bulk: bool = False,
    ) -> Iterator[np.ndarray]:
        """In pieces. Each is tokenised while the one before it runs, so that a GPU need not wait."""
        encoder = self._encoder_for(texts, questions, is_bulk)

        def tokenized(start: int) -> Tokens:
            return encoder.tokenize(texts[start : start + _PIECE], questions[start : start + _PIECE])

        # torch's thread count is set for the thread that enters the runtime first, so that must be this one.
        with neural_runtime, ThreadPoolExecutor(1) as pool:
            for tokens in pool.map(tokenized, range(0, len(texts), _PIECE), buffersize=1):
                yield self._checked(encoder.logits(tokens, on_batch, self._batch_size))

    def logits_and_states(
        self, texts: Sequence[str], questions: Sequence[str], layer: int, *, is_bulk: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """A teacher is asked a little at a time, so its answers before the job is known to be long serve the check."""
        encoder = self._encoder_for(texts, questions, is_bulk)
        logits, states = encoder.logits_and_states(encoder.tokenize(texts, questions), layer, self._batch_size)
        self._add_to_sample(texts, questions, logits)
        return self._checked(logits), states

    def _add_to_sample(self, texts: Sequence[str], questions: Sequence[str], logits: np.ndarray) -> None:
        self._sample += list(zip_longest(texts, questions, logits, fillvalue=""))[: _SAMPLE - len(self._sample)]

    def _encoder_for(self, texts: Sequence[str], questions: Sequence[str], is_bulk: bool) -> Encoder:
        if is_bulk and self._untried:
            if missing := _SAMPLE - len(self._sample):
                first = texts[:missing], questions[:missing]
                self._add_to_sample(*first, *self.logits(*first))
            self._fastest, self._untried = self._first_that_agrees(), []
        return self._fastest if is_bulk else self._reference

    def _faster_encoders(self) -> Iterator[tuple[str, Encoder]]:
        for precision in self._untried:
            if precision != "int8":
                yield precision, self._reference.in_precision(precision)
                continue
            quantized = self._reference.in_precision("fp32").quantized()
            if self._readings > 1:
                yield "int8 with shared lower layers", quantized.sharing_prefixes(self._readings)
            yield precision, quantized

    def _first_that_agrees(self) -> Encoder:
        reference = self._precision
        texts, questions, expected = zip(*self._sample, strict=True)
        tokens = self._reference.tokenize(texts, questions if any(questions) else ())
        for precision, faster in self._faster_encoders():
            logits = faster.logits(tokens, batch_size=len(texts))  # int8 is calibrated by its first batch
            by_post = len(texts) // self._readings, -1  # or opposite biases in two readings would cancel
            if agrees(logits.reshape(by_post), np.reshape(expected, by_post)):
                said = "Running {} in {}, which agrees with {} on a sample of these posts. {} turns this off."
                note(Message(said, public_name(self._name), precision, reference, Option("precision", reference)))
                return faster
        return self._reference

    def _checked(self, logits: np.ndarray) -> np.ndarray:
        if not np.isfinite(logits).all():
            raise ElecbertError(f"{self._name} gives scores that are not numbers; its weights are damaged.")
        return logits.astype(float)


def agrees(logits: np.ndarray, expected: np.ndarray) -> bool:
    """By logits, since classes are too coarse a check on a small sample.

    Noise changes the class of a few posts near a boundary, both ways. A bias would move a share, so it is held tighter.
    """
    errors, spread = logits - expected, np.sqrt(expected.var(axis=0).mean())
    error, bias = (np.sqrt(np.square(one).mean()) for one in (errors, errors.mean(axis=0)))
    return bool(error < _MOST_ERROR * spread and bias < _MOST_BIAS * spread)
