"""VADER as a Classifier."""

from collections.abc import Iterator

import numpy as np

from elecbert.data.classes import SENTIMENT
from elecbert.election.definition import Election
from elecbert.models.classifier import Classifier
from elecbert.models.options import ModelOptions
from elecbert.models.vader.scoring import Vader, polarity


class VaderClassifier(Classifier):
    """VADER has no probabilities: all the weight is on its label."""

    classes: tuple[str, ...] = SENTIMENT
    class_shares = (1 / 3,) * 3
    no_answer_reason = "not English"

    def __init__(self, vader: Vader) -> None:
        self.vader, self.identity = vader, repr(vader)
        self.name = self.loaded_from = vader.name

    def for_election(self, election: Election | None) -> VaderClassifier:
        return VaderClassifier(Vader.for_election(election, exact=self.vader.exact))

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        compounds = self.vader.compounds(texts, english_only=not self.vader.exact)
        yield np.where(np.isnan(compounds)[:, None], np.nan, np.eye(3)[polarity(compounds)])


def load(_: str, options: ModelOptions) -> VaderClassifier:
    return VaderClassifier(Vader())


def load_exact(_: str, options: ModelOptions) -> VaderClassifier:
    return VaderClassifier(Vader(exact=True))
