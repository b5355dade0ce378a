"""The models on offer. A process loads each once, and a request can only choose among them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.data.classes import is_stance
from elecbert.data.labels import MODEL, ZERO_SHOT
from elecbert.data.tables import unused_name
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.classifier_error import measured_error
from elecbert.inference.prediction import PredictionColumns
from elecbert.inference.predictor import Predictor
from elecbert.models.classifier import Classifier
from elecbert.models.folder import public_name, read_provenance
from elecbert.models.loading import load_classifier
from elecbert.models.options import ChatOptions, ModelOptions
from elecbert.pipeline.plan import DEFAULT_RECIPE
from elecbert.study.folder import Study
from elecbert.web.forms import Estimate

STUDENT = "this study's student"


@dataclass(frozen=True)
class Model:
    """A model's name and options, which are small enough to hand to a worker."""

    source: str
    options: ModelOptions
    version: int = 0  # it changes when a study trains another model into the same folder

    @property
    def folders(self) -> list[Path]:
        """Where it is kept, which no message may tell."""
        path = Path(self.source.rpartition(":")[2])
        return [path.parent] if path.is_dir() and path.parent.name else []

    def classifier(self, election: Election | None = None) -> Classifier:
        return _loaded(self.source, self.options.model_dump_json(), self.version).for_election(election)

    def for_posts(self, posts: Posts) -> PredictionColumns:
        return PredictionColumns(
            posts, Predictor(self.classifier(posts.election), posts.election, self.options.decision)
        )


@cache
def _loaded(source: str, options: str, _version: int) -> Classifier:
    classifier = load_classifier(source, ModelOptions.model_validate_json(options))
    _ = classifier.prediction_source  # while its files are the ones that were loaded
    return classifier


@dataclass
class Offer:
    name: str
    model: Model
    _turn: Lock = field(default_factory=Lock)

    @property
    def needs_target(self) -> bool:
        classifier = self.model.classifier()
        return classifier.reads_target and not classifier.multi_label and is_stance(classifier.classes)

    def description(self) -> dict[str, Any]:
        classifier = self.model.classifier()
        task = "emotions" if classifier.multi_label else "stance" if is_stance(classifier.classes) else "sentiment"
        return {
            "name": self.name,
            "judges": task,
            "classes": classifier.classes,
            "reads_target": classifier.reads_target,
            "needs_target": self.needs_target,
            "why_silent": classifier.no_answer_reason,
            "error": _measured(self.model.source),
        }

    def predict(self, texts: list[str], target: str | None) -> list[dict[str, Any]]:
        """The columns that `elecbert predict` adds, for each text."""
        if self.needs_target and not target:
            raise ElecbertError(f"{self.name} classifies stance, which is toward somebody. Give a target.")
        if not texts:
            return []
        posts = Posts([{"text": text, "target": target} for text in texts], {})
        classify = self.model.for_posts(posts)
        with self._turn:  # a tokenizer cannot be shared between threads
            return [row for table in posts for row in classify(table).select(classify.columns).to_pylist()]


class Offers:
    """`teacher` makes a study's estimate by default. Only a job loads it."""

    def __init__(self, sources: Iterable[PathLike], options: ModelOptions, teacher: str = ZERO_SHOT) -> None:
        self.teacher, self._options = teacher, options
        self._by_name: dict[str, Offer] = {}
        for source in dict.fromkeys([*map(str, sources), "vader"]):
            model = Model(source, options)
            name = unused_name(model.classifier().name.removeprefix(f"{MODEL}:"), self._by_name)
            self._by_name[name] = Offer(name, model)
            Predictor(model.classifier(), decision=options.decision)  # refuses a decision that it cannot make
        self["vader"].predict(["Lorem ipsum dolor sit amet"], None)  # so that no request waits for its word lists

    def __getitem__(self, name: str | None) -> Offer:
        if name and name not in self._by_name:
            raise ElecbertError(f"There is no model {listing([name])} here. The models are {listing(self._by_name)}.")
        return self._by_name[name or next(iter(self._by_name))]

    @property
    def folders(self) -> list[Path]:
        return [folder for offer in self._by_name.values() for folder in offer.model.folders]

    def descriptions(self) -> list[dict[str, Any]]:
        return [offer.description() for offer in self._by_name.values()]

    def teacher_description(self) -> dict[str, Any]:
        return {
            "error": _measured(self.teacher),
            "name": None if self.teacher == ZERO_SHOT else public_name(self.teacher),
        }

    def run_options(self, order: Estimate) -> dict[str, Any]:
        """The arguments of `run` for a study's estimate."""
        if order.model and self[order.model].description()["judges"] == "emotions":
            raise ElecbertError(f"{order.model} classifies emotions, and a share needs sentiment or stance.")
        source = self[order.model].model.source if order.model else self.teacher
        chat = self._options.model_dump(include={*ChatOptions.model_fields, "device"}, exclude_defaults=True)
        return {"quick": order.quick, "config": DEFAULT_RECIPE, "labeler": source, **chat}

    def folder_of(self, name: str | None) -> str | None:
        """Where an offered model is kept, if it is a folder that elecbert trained."""
        source = self._by_name[name].model.source if name in self._by_name else ""
        return source if source and read_provenance(Path(source)) else None

    def for_study(self, name: str | None, folder: Path) -> Model:
        """An offered model, or the one that the study trained."""
        if name == STUDENT and (student := Study(folder).own_model()):
            return Model(str(student), ModelOptions(), student.joinpath("config.json").stat().st_mtime_ns)
        return self[name].model


def _measured(source: str) -> dict[str, Any] | None:
    error = measured_error(source)
    return {"points": error.mean_absolute_error, "pairs": error.pairs} if error else None
