"""What every model looks like to the rest of the package, and how a `--model` becomes one."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa

from elecbert.classes import SENTIMENT
from elecbert.config import Precision
from elecbert.election import Election
from elecbert.files import PathLike
from elecbert.posts.columns import is_blank
from elecbert.posts.memo import Memo
from elecbert.vader.scoring import Vader, polarity


class Classifier(Protocol):
    name: str
    classes: tuple[str, ...]
    # Changes whenever the answers might, so that a resumed run never mixes two models.
    identity: str

    def probabilities(self, texts: list[str]) -> Iterator[np.ndarray]:
        """A row for each text and a column for each class, in order and in pieces. NaN where it cannot tell."""
        ...


class VaderClassifier:
    """VADER has no probabilities: all the weight is on its label."""

    classes: tuple[str, ...] = SENTIMENT

    def __init__(self, vader: Vader) -> None:
        self._vader = vader
        self.name, self.identity = vader.name, repr(vader)

    def probabilities(self, texts: list[str]) -> Iterator[np.ndarray]:
        compounds = self._vader.compounds(texts, english_only=not self._vader.exact)
        yield np.where(np.isnan(compounds)[:, None], np.nan, np.eye(3)[polarity(compounds)])


def load_classifier(
    model: PathLike,
    *,
    election: Election | None = None,
    class_map: str | Mapping[str, str | None] | None = None,
    batch_size: int | None = None,
    precision: Precision = "auto",
) -> Classifier:
    if model in ("vader", "vader-exact"):
        return VaderClassifier(Vader.for_election(election, exact=model == "vader-exact"))
    from elecbert.models.transformer import TransformerClassifier

    return TransformerClassifier(str(model), class_map=class_map, batch_size=batch_size, precision=precision)


class Predictor:
    """A classifier applied to batches of posts, each distinct text once."""

    def __init__(self, classifier: Classifier, work_folder: Path | None = None) -> None:
        self.classes = classifier.classes
        self._memo = Memo(classifier.probabilities, len(self.classes), classifier.identity, work_folder)

    def __call__(self, posts: pa.Table) -> tuple[pa.Array, np.ndarray]:
        """The likeliest class and the probabilities; null and NaN for an empty post or one with no answer."""
        readable = ~np.asarray(is_blank(posts["text"]))
        probabilities = np.full((len(posts), len(self.classes)), np.nan)
        probabilities[readable] = self._memo(posts["text"].filter(readable).to_pylist())
        likeliest = pa.array(probabilities.argmax(axis=1), mask=np.isnan(probabilities[:, 0]))
        return pa.array(self.classes).take(likeliest), probabilities
