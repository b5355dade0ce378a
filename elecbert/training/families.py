"""The model families. To add one, write its trainer and a line here or a `register_family`.

A trainer is imported when it is first used, so that a classical model never loads torch.
"""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from elecbert.common.errors import ElecbertError
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.sections import (
    ClassicalRecipe,
    NaiveBayesRecipe,
    NetworkRecipe,
    SelfTrainingRecipe,
    TransformerRecipe,
)

if TYPE_CHECKING:
    from elecbert.training.job import FittedModel, TrainingJob

# A string is a "module:name" to import.
type Trainer = Callable[[TrainingJob[Any]], FittedModel] | str


@dataclass(frozen=True)
class Family:
    name: str
    trainer: Trainer
    recipe: type[Recipe]
    # What its files reveal of the training posts, for the model card. It may name keys of the recipe in braces.
    reveals: str = ""
    multi_label: bool = False
    # Whether several processes can train it together.
    distributed: bool = False

    def train(self, job: TrainingJob[Any]) -> FittedModel:
        return (pkgutil.resolve_name(self.trainer) if isinstance(self.trainer, str) else self.trainer)(job)


_TRANSFORMER = "elecbert.training.neural.training:train_transformer"
_NETWORK = "elecbert.training.neural.training:train_network"
_CLASSICAL = "elecbert.training.classical.training:train_classical"
_WORDS = "Its tokenizer lists the words that {min_posts} or more of the posts had, though not their order."
_BUCKETS = "It quotes no post, but its hashed n-grams can show whether a known post was among its own."

BUILT_IN = (
    Family("transformer", _TRANSFORMER, TransformerRecipe, multi_label=True, distributed=True),
    Family("linear", _CLASSICAL, SelfTrainingRecipe, _BUCKETS),
    Family("svm", _CLASSICAL, ClassicalRecipe, _BUCKETS),
    Family("naive-bayes", _CLASSICAL, NaiveBayesRecipe, _BUCKETS),
    Family("xgboost", _CLASSICAL, ClassicalRecipe, _BUCKETS),
    Family("cnn", _NETWORK, NetworkRecipe, _WORDS, multi_label=True, distributed=True),
    Family("bilstm", _NETWORK, NetworkRecipe, _WORDS, multi_label=True, distributed=True),
    Family("cnn-bilstm", _NETWORK, NetworkRecipe, _WORDS, multi_label=True, distributed=True),
)
FAMILIES = {family.name: family for family in BUILT_IN}


def register_family(
    name: str,
    trainer: Trainer,
    recipe: type[Recipe] = Recipe,
    *,
    reveals: str = "",
    multi_label: bool = False,
    distributed: bool = False,
) -> None:
    """Make `name` work as a recipe's `family`. A subclass of `Recipe` gives it keys of its own.

    `trainer` takes a `TrainingJob` and returns a `FittedModel`. If transformers cannot load the folder that it saves,
    add a loader with `register_classifier`.
    """
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise ElecbertError(f"A family's name is lower-case letters, digits and hyphens, which {name!r} is not.")
    if name in (family.name for family in BUILT_IN):
        raise ElecbertError(f"{name!r} is the name of a built-in family.", "Choose another.")
    FAMILIES[name] = Family(name, trainer, recipe, reveals, multi_label, distributed)


def recipe_keys() -> dict[str, tuple[str, ...]]:
    """Every key of any recipe, and the families that have it."""
    keys: dict[str, tuple[str, ...]] = {}
    for family in FAMILIES.values():
        keys |= {key: (*keys.get(key, ()), family.name) for key in family.recipe.model_fields}
    return keys
