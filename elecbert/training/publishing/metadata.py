"""A model card's metadata, by which the Hub finds and shows the model."""

from pathlib import Path
from typing import Any

from elecbert.models.folder import CARD, hub_file, public_name
from elecbert.training.publishing.card_edits import Card
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.sections import TransformerRecipe
from elecbert.training.results import Trained

TAGS = ["elecbert", "elections"]
_TASK = "text-classification"
_METRICS = {"accuracy": ("accuracy", "Accuracy"), "jaccard": ("jaccard", "Jaccard"), "macro_f1": ("f1", "Macro-F1")}


def model_metadata(recipe: Recipe, trained: Trained, languages: list[str], against: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {
        "pipeline_tag": _TASK,
        "library_name": "transformers" if isinstance(recipe, TransformerRecipe) else "elecbert",
        "tags": TAGS,
        "language": languages,
        "license": "unknown",
    }
    if base := recipe.base_model:
        metadata |= _license_of(base)
        if public_name(base) == base and not Path(base).exists():
            metadata["base_model"] = base
    posts = f"Held-out {'synthetic' if trained.synthetic else 'election'} posts, {against}"
    result = {
        "task": {"type": _TASK},
        "dataset": {"type": "elecbert-validation", "name": posts, "split": "validation"},
        "metrics": [
            {"type": kind, "name": name, "value": round(float(trained.best[key]), 4)}
            for key, (kind, name) in _METRICS.items()
            if trained.best.get(key) is not None
        ],
    }
    if not languages:
        del metadata["language"]
    return metadata | {"model-index": [{"name": f"elecbert-{recipe.family}", "results": [result]}]}


def _license_of(base: str) -> dict[str, Any]:
    """A fine-tuned model is bound by its base's license. For any other, only its author can choose one."""
    try:
        theirs = Card.parse(hub_file(base, CARD).read_bytes()).metadata
    except Exception:  # no card or no network, which must not cost a finished model
        return {}
    return {key: theirs[key] for key in ("license", "license_name", "license_link") if key in theirs}
