"""What every model looks like to the rest of the package, and how a `--model` becomes one."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from elecbert.common.config import Decision
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.data.classes import SENTIMENT
from elecbert.data.labels import LLM, ZERO_SHOT
from elecbert.election.definition import Election
from elecbert.models.folder import CLASSICAL, config_of
from elecbert.models.options import ModelOptions
from elecbert.models.vader.scoring import Vader, polarity
from elecbert.study.folder import model_in

VADERS = ("vader", "vader-exact")


class Classifier(Protocol):
    # What `label_source` calls it.
    name: str
    # The folder or Hub name that holds its weights, if it has any.
    weights: str | None = None
    classes: tuple[str, ...]
    # Changes whenever the answers might, so that a resumed run never mixes two models. None keeps no answers.
    identity: str | None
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
    why_silent: str = "no answer"

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        """A row for each text and a column for each class, in order and in pieces. NaN where it cannot tell.

        An empty target asks about the post as a whole.
        """
        ...


class VaderClassifier(Classifier):
    """VADER has no probabilities: all the weight is on its label."""

    classes: tuple[str, ...] = SENTIMENT
    class_shares = (1 / 3,) * 3
    why_silent = "not English"

    def __init__(self, vader: Vader) -> None:
        self._vader = vader
        self.name, self.identity = vader.name, repr(vader)

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        compounds = self._vader.compounds(texts, english_only=not self._vader.exact)
        yield np.where(np.isnan(compounds)[:, None], np.nan, np.eye(3)[polarity(compounds)])


def takes_task(model: PathLike) -> bool:
    """Whether it answers whatever it is asked. Other models have classes of their own."""
    return isinstance(model, str) and model.partition(":")[0] in (ZERO_SHOT, LLM)


def load_classifier(
    model: PathLike, options: ModelOptions | None = None, election: Election | None = None
) -> Classifier:
    options, model = options or ModelOptions(), model_in(model)
    kind, _, name = str(model).partition(":")
    if model in VADERS:
        return VaderClassifier(Vader.for_election(election, exact=model == "vader-exact"))
    if not takes_task(model):
        if (config := config_of(str(model))).get("model_type") == CLASSICAL:
            from elecbert.models.classical.classifier import ClassicalClassifier

            return ClassicalClassifier(str(model), config)
        from elecbert.models.transformer.classifier import TransformerClassifier

        return TransformerClassifier(str(model), options)
    if options.task == "normalise":
        raise ElecbertError("--task normalise rewrites posts, so it goes with `elecbert label --labeler llm`.")
    if kind == LLM:
        from elecbert.models.llm.classifier import LlmClassifier

        return LlmClassifier(name, options)
    from elecbert.models.zero_shot.classifier import ZeroShotClassifier

    return ZeroShotClassifier(name, options)
