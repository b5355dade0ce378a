"""Any Hugging Face sentiment or stance model as a Classifier."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import softmax

from elecbert.classes import POLARITY, class_named, scale_of
from elecbert.config import Precision
from elecbert.console import progress
from elecbert.errors import ElecbertError, listing
from elecbert.models.encoder import Encoder
from elecbert.models.folder import weights_stamp
from elecbert.models.hardware import autocast, best_device, resolve_precision, use_every_core
from elecbert.posts.labels import parse_class_map

# Texts that are sorted by length together, and then saved: the most that a crash can cost.
_PIECE = 2048


class TransformerClassifier:
    def __init__(
        self,
        name: str,
        *,
        class_map: str | Mapping[str, str | None] | None = None,
        batch_size: int | None = None,
        precision: Precision = "auto",
    ) -> None:
        if batch_size is not None and batch_size < 1:
            raise ElecbertError("--batch-size must be at least 1.")
        use_every_core()
        self.name = name
        self._device = best_device()
        self._precision = resolve_precision(precision, self._device, training=False)
        self._batch_size = batch_size
        self._encoder = Encoder.load(name).to(self._device)
        config = self._encoder.model.config
        outputs = _output_classes(name, [config.id2label[i] for i in range(config.num_labels)], class_map)
        self.classes = tuple(sorted(set(outputs), key=POLARITY.__getitem__))
        # Several outputs may make one class, as "very negative" and "negative" do.
        self._outputs_to_classes = np.equal.outer(outputs, self.classes).astype(float)
        self.identity = repr(
            (name, getattr(config, "_commit_hash", None), weights_stamp(name), outputs, self._precision)
        )

    def probabilities(self, texts: list[str]) -> Iterator[np.ndarray]:
        with progress("Predicting", "post", len(texts)) as bar:
            for start in range(0, len(texts), _PIECE):
                token_ids = self._encoder.tokenize(texts[start : start + _PIECE])
                logits = np.empty((len(token_ids), len(self._outputs_to_classes)))
                with autocast(self._device, self._precision):
                    for positions, batch in self._encoder.sorted_logits(token_ids, self._batch_size):
                        logits[positions] = batch
                        bar.update(len(positions))
                if not np.isfinite(logits).all():
                    raise ElecbertError(f"{self.name} gives scores that are not numbers; its weights are damaged.")
                yield softmax(logits, axis=1) @ self._outputs_to_classes


def _output_classes(model: str, labels: list[str], class_map: str | Mapping[str, str | None] | None) -> list[str]:
    """The class that each output stands for. A number says nothing: models order their classes as they like."""
    stated = {label.casefold(): name for label, name in parse_class_map(class_map or {}, "--class-map").items()}
    names = []
    for label in map(str, labels):
        word = label.casefold().removeprefix("very ")
        names.append(stated.get(label.casefold()) or (class_named(word) if word.isalpha() else None))
    if unknown := [label for label, name in zip(labels, names, strict=True) if name is None]:
        raise ElecbertError(
            f"{model} calls its classes {listing(labels)}, and does not say what {listing(unknown)} stands for. "
            f"Look at its model card, then say so for each, as in --class-map '{unknown[0]}=negative,...'."
        )
    scale = scale_of(filter(None, names))
    return [scale[POLARITY[name]] for name in names if name]
