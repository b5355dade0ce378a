"""Any recipe as a scikit-learn classifier."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from elecbert.common.config import Precision
from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.common.files import PathLike
from elecbert.data.classes import POLARITY, SENTIMENT
from elecbert.data.labels import MODEL
from elecbert.inference.predictor import decision_weights
from elecbert.models.classifier import Classifier, ModelLike
from elecbert.models.folder import CONFIG, config_of, hub_file, public_name
from elecbert.models.loading import load_model, name_of
from elecbert.models.options import Device, ModelOptions
from elecbert.models.registry import MODEL_TYPES, SAVED
from elecbert.study.folder import model_in
from elecbert.training.data.arrays import LabelMap, Labels, table_of_posts, training_data
from elecbert.training.families import recipe_keys
from elecbert.training.output_folder import OutputFolder, model_files
from elecbert.training.recipes.keywords import RecipeSettings
from elecbert.training.recipes.loading import RecipeLike, load_recipe
from elecbert.training.recipes.preparation import preparation_of
from elecbert.training.results import RECIPE, Trained
from elecbert.training.train import train_and_save


class PostClassifier(ClassifierMixin, BaseEstimator):
    """`config` is a recipe. Any of its keys can be given as a keyword, and searched over.

    Posts are strings, or a table with `text` and perhaps `target`. Labels are one for each post, or for a multi-label
    model a 0/1 column for each class. Labels such as 0 and 1 are learned as they are. The commands take such a
    model only if `label_map` says which side each label takes.

    Once fitted, it has `classes_`, the loaded `classifier_`, and `trained_`, which is what `train` would return.
    """

    def __init__(
        self, config: RecipeLike | None = None, *, label_map: LabelMap | None = None, **recipe: Unpack[RecipeSettings]
    ) -> None:
        self.config, self.label_map = config, label_map
        self._overrides: dict[str, Any] = dict(recipe)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep=False) | self._overrides

    def __getattr__(self, name: str) -> Any:
        """A recipe key that was given is an attribute, as every scikit-learn parameter is."""
        if name in (overrides := vars(self).get("_overrides", {})):
            return overrides[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - {"config", "label_map", *recipe_keys()}):
            raise ValueError(f"Invalid parameter {unknown[0]!r} for estimator PostClassifier.")
        own = {name: params.pop(name) for name in ("config", "label_map") if name in params}
        self._overrides = self._overrides | params
        return super().set_params(**own)

    def fit(self, X: Any, y: Any) -> Self:
        """As `train` does, it holds out `validation_share` of the posts to calibrate the probabilities."""
        is_multi_label = np.ndim(y) == 2 and np.shape(y)[1] > 1
        recipe = load_recipe(self.config, **self._overrides | ({"task": "emotions"} if is_multi_label else {}))
        if recipe.task == "emotions" and not is_multi_label:
            recipe = recipe.model_copy(update={"task": None, "label_columns": ()})
        labels = Labels.of(y, self.label_map, recipe.label_columns)
        data, row_counts = training_data(table_of_posts(X), labels, recipe)
        with plain_errors(), tempfile.TemporaryDirectory(prefix="elecbert-") as scratch:
            folder = OutputFolder(Path(scratch, recipe.family))
            train_and_save(
                data, row_counts, recipe, preparation_of(recipe), folder, spellings=list(labels.spellings.values())
            )
            self._open_own_copy(recipe.family, _contents(folder.path))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row for each post, and a column for each of `classes_`."""
        check_is_fitted(self)
        table, classifier = table_of_posts(X), self.classifier_
        texts, targets = table["text"].to_pylist(), table["target"].to_pylist()
        if not classifier.reads_target:
            targets = [""] * len(texts)
        elif not all(targets) and not set(classifier.classes) <= set(SENTIMENT):
            raise ElecbertError(
                f"This model's classes are toward somebody, and {targets.count(''):,} posts have no target.",
                "Give a table with the columns `text` and `target`.",
            )
        with plain_errors():
            pieces = list(classifier.probabilities(texts, targets)) if texts else []
        return np.concatenate([np.empty((0, len(self.classes_))), *pieces])[:, self._columns]

    def predict(self, X: Any) -> np.ndarray:
        """The class that the recipe's `decision` chooses, or for a multi-label model 0 or 1 for each class."""
        probabilities, classifier = self.predict_proba(X), self.classifier_
        if classifier.multi_label:
            return (probabilities >= np.array(classifier.thresholds or 0.5)).astype(int)
        weights = decision_weights(classifier.decision, classifier.class_shares or np.ones(len(self.classes_)))
        return self.classes_[(probabilities * weights[self._columns]).argmax(axis=1)]

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """As a model folder, which `predict`, `evaluate` and `publish` also take."""
        check_is_fitted(self)
        with plain_errors():
            OutputFolder(Path(folder).expanduser()).copy_from(self._folder, overwrite=overwrite)

    @classmethod
    def load(
        cls,
        folder: ModelLike,
        *,
        class_map: str | dict[str, str | None] | None = None,
        device: Device | None = None,
        precision: Precision | None = None,
    ) -> Self:
        """A model folder, a study or a Hub model. `class_map` says what classes such as LABEL_0 stand for."""
        given = os.fspath(folder) if isinstance(folder, str | os.PathLike) else name_of(folder)
        name = str(model_in(Path(given).expanduser() if given.startswith("~") else given))
        estimator = cls(Path(name, RECIPE).resolve()) if Path(name, RECIPE).is_file() else cls(model=name)
        estimator.set_params(**{key: value for key, value in (("device", device), ("precision", precision)) if value})
        with plain_errors():
            estimator._open(name, class_map)
        return estimator

    def _open(self, name: str, class_map: str | dict[str, str | None] | None) -> None:
        ours = config_of(name).get("elecbert", {})
        running: Any = {key: self._overrides.get(key) or "auto" for key in ("device", "precision")}
        spellings = dict(zip(ours["classes"], ours["spellings"], strict=True)) if "spellings" in ours else {}
        if class_map or ours.get("thresholds") or set(spellings) <= set(POLARITY):
            self.classifier_ = load_model(name, class_map=class_map, **running)
        else:
            self.classifier_ = _without_sides(name, tuple(spellings), running)
        self._folder, self._class_map = hub_file(name, CONFIG).parent.resolve(), class_map
        self.trained_ = Trained.read(self._folder)

        labels = [spellings.get(one, one) for one in self.classifier_.classes]
        classes = np.array(labels, dtype=object if any(isinstance(label, str) for label in labels) else None)
        # scikit-learn's metrics take the columns of probabilities to be in the labels' sorted order.
        self._columns = np.arange(len(classes)) if self.classifier_.multi_label else np.argsort(classes)
        self.classes_ = classes[self._columns]

    def _open_own_copy(self, name: str, files: dict[str, bytes], class_map: Any = None) -> None:
        """In a temporary folder, which lasts as long as `classifier_` does."""
        folder = Path(tempfile.mkdtemp(prefix="elecbert-"), name)
        folder.mkdir()
        for file, content in files.items():
            (folder / file).write_bytes(content)
        self._open(str(folder), class_map)
        weakref.finalize(self.classifier_, shutil.rmtree, folder.parent, ignore_errors=True)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's files, so that it works in another process."""
        state = {"params": self.get_params()}
        if hasattr(self, "classifier_"):
            state["model"] = {"name": self._folder.name, "files": _contents(self._folder), "class_map": self._class_map}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        PostClassifier.__init__(self, **state["params"])
        if "model" in state:
            self._open_own_copy(**state["model"])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.classifier_tags.multi_label = True
        return tags


def _without_sides(folder: str, classes: tuple[str, ...], running: dict[str, Any]) -> Classifier:
    """A transformer loads only onto the scale from against to for, so classes that take no side borrow it."""
    options = ModelOptions(class_map=dict(zip(classes, SENTIMENT, strict=False)), **running)
    classifier = MODEL_TYPES.get(config_of(folder)["model_type"], SAVED).load(folder, options)
    classifier.name, classifier.classes = f"{MODEL}:{public_name(folder)}", classes
    return classifier


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in model_files(folder)}
