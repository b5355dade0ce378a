"""What every model looks like to the rest of the package."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from elecbert.common.config import Decision
from elecbert.common.files import PathLike
from elecbert.models.folder import weights_digest
from elecbert.models.options import ModelOptions

if TYPE_CHECKING:
    import pyarrow as pa

    from elecbert.election.definition import Election


class Classifier(ABC):
    """A subclass needs `classes` and `probabilities`. The rest have defaults."""

    # Sentiments or stances such as ("negative", "neutral", "positive"); any names if it is `multi_label`.
    classes: tuple[str, ...]
    # What `label_source` calls it.
    name: str = ""
    # The folder or Hub name that holds its weights, if it has any.
    weights: str | None = None
    # Changes whenever the answers might, so that a resumed run never mixes two models. None caches nothing on disk.
    identity: str | None = None
    # Whether its answers may differ slightly from run to run, with the precision.
    rounds: bool = False
    reads_target: bool = False
    # A model that has not learned this election cannot know who "BBM" is, so it is asked about "BBM".
    knows_aliases: bool = True
    # Whether a post may be in any number of the classes, and not in exactly one.
    multi_label: bool = False
    # For those: the probability from which each class counts as present, if not a half.
    thresholds: Sequence[float] | None = None
    # The share of each class that its probabilities assume, if known.
    class_shares: Sequence[float] | None = None
    decision: Decision = "accuracy"
    # The languages that it learned from, as codes such as "en". If there are any, it is not asked about posts in
    # others, unless it is `multilingual`: pretrained on many languages, so that what it learned carries over.
    languages: Sequence[str] = ()
    multilingual: bool = False
    no_answer_reason: str = "no answer"
    # The name and options that it was loaded with. The registry sets these.
    loaded_from: str | None = None
    loaded_with: ModelOptions = ModelOptions()

    @abstractmethod
    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        """Yields a row for each text and a column for each class, in order and in pieces. NaN where it cannot tell.

        An empty target asks about the post as a whole.
        """

    def names_for(self, texts: pa.ChunkedArray, is_answered: np.ndarray) -> str | pa.Array:
        """Its `name`, or one for each text if that depends on the text."""
        return self.name

    def for_election(self, election: Election | None) -> Classifier:
        """Itself, or a copy that knows the candidates."""
        return self

    @cached_property
    def prediction_source(self) -> str:
        """Cached, because the files of a loaded model may change or go."""
        return self.name + (f"@{weights_digest(self.weights)}" if self.weights else "")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {', '.join(self.classes)}>"


class FittedEstimator(Protocol):
    """Such as `PostClassifier`."""

    @property
    def classifier_(self) -> Classifier: ...


type ModelLike = PathLike | Classifier | FittedEstimator
