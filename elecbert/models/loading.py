"""How a name, a folder or a fitted estimator becomes a Classifier."""

import copy
import os
from collections.abc import Sequence
from typing import Unpack

import pyarrow as pa

from elecbert.common.api import public
from elecbert.common.config import validate
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.classes import SENTIMENT, STANCE, is_stance
from elecbert.data.labels import MODEL, are_by_people
from elecbert.election.definition import Election
from elecbert.models.classifier import Classifier, ModelLike
from elecbert.models.folder import config_of, public_name, without_path
from elecbert.models.options import LoadSettings, ModelOptions
from elecbert.models.registry import BUILT_IN, MODEL_TYPES, SAVED, kind_of, needs_task
from elecbert.study.folder import model_in


@public
def load_model(model: ModelLike, **settings: Unpack[LoadSettings]) -> Classifier:
    """Load a model once, to pass wherever its name could go: `vader`, `zero-shot`, `llm`, a folder or a Hub name."""
    options = validate(ModelOptions, settings, "the options")
    if needs_task(model) and not options.task:
        raise ElecbertError(
            f"{model} answers whichever task it is loaded for.",
            Message("Give {} for vote shares, or 'sentiment' or 'emotions'.", Option("task", "stance")),
        )
    classifier = copy.copy(load_classifier(model, options))
    classifier.decision = options.decision or classifier.decision
    _ = classifier.prediction_source  # while its files are the ones that were loaded
    return classifier


def load_classifier(
    model: ModelLike, options: ModelOptions | None = None, election: Election | None = None
) -> Classifier:
    options, model = options or ModelOptions(), resolved(model)
    if options.task == "normalise" and needs_task(model):
        raise ElecbertError(
            Message("{} rewrites posts, so it is only for `label` with a chat model.", Option("task", "normalise"))
        )
    classifier = _reused(model, options) if isinstance(model, Classifier) else _loaded(model, options)
    _check_classes(classifier)
    return classifier.for_election(election)


def resolved(model: ModelLike) -> PathLike | Classifier:
    """An estimator stands for its classifier, and a study's folder for its model."""
    model = getattr(model, "classifier_", model)
    if isinstance(model, Classifier):
        return model
    if isinstance(model, str | os.PathLike):
        return model_in(model) if kind_of(model) is SAVED else model
    if hasattr(model, "fit"):
        raise ElecbertError(
            f"This {type(model).__name__} cannot be used as a model.", "Give a PostClassifier, and fit it first."
        )
    raise ElecbertError(f"A model is a name, a folder or what `load_model` returns, not this {type(model).__name__}.")


def name_of(model: ModelLike) -> str:
    model = getattr(model, "classifier_", model)
    return (model.loaded_from or model.name or type(model).__name__) if isinstance(model, Classifier) else str(model)


def by_name(models: ModelLike | Sequence[ModelLike] | None) -> dict[str, ModelLike]:
    """Each distinct model once. Loaded models that share a name are numbered."""
    several = models if isinstance(models, Sequence) and not isinstance(models, str) else [models] if models else []
    named: dict[str, ModelLike] = {}
    for model in several:
        is_path = isinstance(model, str | os.PathLike)
        if (name := name_of(model)) in named and (is_path or model is named[name]):
            continue
        named[f"{name} ({len(named) + 1})" if name in named else name] = model
    return named


def task_of(classifier: Classifier) -> str:
    return "emotions" if classifier.multi_label else "stance" if is_stance(classifier.classes) else "sentiment"


def registered_source(model: PathLike) -> str:
    """The `label_source` of a kind from `register_classifier`."""
    kind = kind_of(model)
    return ":".join(filter(None, [MODEL, kind.name, without_path(kind.argument_of(model))]))


def _loaded(model: PathLike, options: ModelOptions) -> Classifier:
    kind = kind_of(model)
    classifier = _saved(str(model), options) if kind is SAVED else kind.load(kind.argument_of(model), options)
    if not isinstance(classifier, Classifier):
        raise ElecbertError(f"The loader of {model} returned a {type(classifier).__name__}, which is no Classifier.")
    if kind is SAVED:
        classifier.name = f"{MODEL}:{public_name(str(model))}"
    elif kind not in BUILT_IN:
        classifier.name = registered_source(model)
        # Two kinds, or two arguments of one, must not share a prediction cache.
        classifier.identity = classifier.identity and repr((model, options.task, classifier.identity))
    # A path that is spelled like a kind, as Path("vader") is, stays a path.
    classifier.loaded_from = os.path.join(os.curdir, model) if kind_of(str(model)) is not kind else str(model)  # noqa: PTH118
    classifier.loaded_with = options
    return classifier


def _saved(model: str, options: ModelOptions) -> Classifier:
    config = config_of(model)
    classifier = MODEL_TYPES.get(config.get("model_type", ""), SAVED).load(model, options)
    ours = config.get("elecbert", {})
    if ours.get("languages"):  # release 0.3.0 recorded none
        classifier.languages, classifier.multilingual = tuple(ours["languages"]), ours.get("multilingual", False)
        classifier.no_answer_reason = "not in the model's language"
    return classifier


def _reused(classifier: Classifier, options: ModelOptions) -> Classifier:
    own = classifier.loaded_with.model_dump() | {"task": task_of(classifier)}
    for key, value in options.model_dump(exclude={"decision", "cache"}, exclude_defaults=True).items():
        if value != own[key]:
            raise ElecbertError(
                Message("{} is already loaded, so {} cannot apply to it.", name_of(classifier), Option(key, value)),
                "Give that option to `load_model`.",
            )
    if classifier.loaded_from and kind_of(classifier).sends_requests:
        # It holds no weights, and each call needs its own allowance of requests and its own cache of replies.
        client = _loaded(classifier.loaded_from, classifier.loaded_with.caching_in(options.cache))
        client.decision = classifier.decision
        return client
    if are_by_people(pa.array([classifier.name]))[0]:  # made by hand, not through the registry
        classifier = copy.copy(classifier)
        classifier.name = f"{MODEL}:{name_of(classifier)}"
    return classifier


def _check_classes(classifier: Classifier) -> None:
    classes = list(getattr(classifier, "classes", ()))
    is_on_a_scale = any(set(classes) <= set(scale) for scale in (SENTIMENT, STANCE))
    if not classes or len(set(classes)) < len(classes) or not (is_on_a_scale or classifier.multi_label):
        raise ElecbertError(
            f"The classes of {classifier.name} are {listing(classes) or 'missing'}. They should be among "
            f"{listing(SENTIMENT)} or among {listing(STANCE)}, unless it is multi-label.",
            "If it is a PostClassifier, fit it again with `label_map`.",
        )
