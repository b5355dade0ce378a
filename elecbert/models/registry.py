"""The kinds of classifier, found by name (`vader`), prefix (`llm:NAME`) or a saved folder's `model_type`.

Each is imported when it is first loaded. To add one, write a `Classifier` and a line here or a `register_classifier`.
"""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass

from elecbert.common.errors import ElecbertError
from elecbert.data.labels import LLM, MODEL, ZERO_SHOT
from elecbert.models.classifier import Classifier, ModelLike
from elecbert.models.folder import CLASSICAL
from elecbert.models.options import ModelOptions

# Called with what follows the colon, or with the folder or Hub name. A string is a "module:name" to import.
type Loader = Callable[[str, ModelOptions], Classifier] | str


@dataclass(frozen=True)
class ClassifierKind:
    name: str
    loader: Loader
    # Whether `name:ARGUMENT` names one too.
    takes_argument: bool = False
    # Whether it answers whichever task it is asked. Other models have classes of their own.
    takes_task: bool = False
    # Whether it calls a service, so that each answer may cost money.
    sends_requests: bool = False
    # A word list: it costs nothing, ignores the target, and has no probabilities for a student to learn.
    is_lexicon: bool = False
    # Whether its argument is a folder or a Hub name. With no argument, it has defaults.
    has_weights: bool = False
    # Whether it reads a post once for each hypothesis.
    is_entailment: bool = False
    # The "module:name" of what rewrites posts, if it can do the task `normalise`.
    normaliser: str | None = None

    def argument_of(self, model: ModelLike) -> str:
        return str(model) if self is SAVED else str(model).partition(":")[2]

    def load(self, argument: str, options: ModelOptions) -> Classifier:
        return (pkgutil.resolve_name(self.loader) if isinstance(self.loader, str) else self.loader)(argument, options)


# Any other name is a folder or a Hub name, and a `model_type` that is not in MODEL_TYPES is transformers' to load.
SAVED = ClassifierKind(MODEL, "elecbert.models.transformer.classifier:TransformerClassifier", has_weights=True)
MODEL_TYPES = {CLASSICAL: ClassifierKind(CLASSICAL, "elecbert.models.classical.classifier:ClassicalClassifier")}
BUILT_IN = (
    ClassifierKind("vader", "elecbert.models.vader.classifier:load", is_lexicon=True),
    ClassifierKind("vader-exact", "elecbert.models.vader.classifier:load_exact", is_lexicon=True),
    ClassifierKind(
        ZERO_SHOT,
        "elecbert.models.zero_shot.classifier:ZeroShotClassifier",
        takes_argument=True,
        takes_task=True,
        has_weights=True,
        is_entailment=True,
    ),
    ClassifierKind(
        LLM,
        "elecbert.models.llm.classifier:LlmClassifier",
        takes_argument=True,
        takes_task=True,
        sends_requests=True,
        normaliser="elecbert.models.llm.classifier:Normaliser",
    ),
)
KINDS = {kind.name: kind for kind in BUILT_IN}


def register_classifier(
    name: str, loader: Loader, *, saved: bool = False, takes_task: bool = False, sends_requests: bool = False
) -> None:
    """Make `name` and `name:ARGUMENT` work as a `model` or `labeler`, through `loader(ARGUMENT, options)`.

    With `saved`, `name` is the `model_type` in a folder's config.json, and the loader is given the folder.
    Its labels have the source `model:name`, so that no program takes them for people's, with or without this call.
    """
    if not re.fullmatch(r"\w[\w-]+", name):
        raise ElecbertError(f"A classifier's name is two or more letters, digits and hyphens, which {name!r} is not.")
    if name in (MODEL, CLASSICAL, *(kind.name for kind in BUILT_IN)):
        raise ElecbertError(f"{name!r} is the name of a built-in classifier.", "Choose another.")
    (MODEL_TYPES if saved else KINDS)[name] = ClassifierKind(
        name, loader, takes_argument=True, takes_task=takes_task, sends_requests=sends_requests
    )


def kind_of(model: ModelLike) -> ClassifierKind:
    """Told by the name alone, with no look at the disk or the Hub."""
    model = getattr(model, "classifier_", model)
    written = model.loaded_from if isinstance(model, Classifier) else model
    if not isinstance(written, str):
        return SAVED
    name, colon, _ = written.partition(":")
    kind = KINDS.get(name, SAVED)
    return kind if kind.takes_argument or not colon else SAVED


def needs_task(model: ModelLike) -> bool:
    """A loaded model has been given its task."""
    return isinstance(model, str) and kind_of(model).takes_task
