"""A classifier whose hidden states people's labels can be fitted to."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

import numpy as np


@runtime_checkable
class HasFeatures(Protocol):
    classes: tuple[str, ...]
    n_features: int

    def with_features(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        """As `Classifier.probabilities`, with `n_features` more columns."""
