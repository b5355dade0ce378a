"""What a family's trainer is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from elecbert.evaluation.metrics import Scores
from elecbert.text.preparation import Preparation
from elecbert.training.data.rows import TrainingData
from elecbert.training.recipes.common import Recipe


@dataclass(frozen=True)
class TrainingJob[AnyRecipe: Recipe]:
    # Split, but not yet prepared or rebalanced.
    data: TrainingData
    recipe: AnyRecipe
    preparation: Preparation
    # A folder that outlasts a crash. What it holds may be resumed if it was made under the same fingerprint.
    checkpoints: Path
    fingerprint: str


@dataclass(frozen=True)
class FittedModel:
    # Writes model.safetensors and config.json to a folder. The config's `elecbert` entry is the second argument.
    save: Callable[[Path, dict[str, Any]], None]
    # On the validation rows, as `validate` gives them.
    scores: Scores
    # With whatever was settled on the way, such as the precision.
    recipe: Recipe
    # Any other fields of `Trained` that the family fills.
    report: dict[str, Any] = field(default_factory=dict)
