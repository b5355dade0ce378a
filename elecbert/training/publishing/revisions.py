"""Which version of a pretrained model was used. A name on the Hub may stand for other weights tomorrow."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from elecbert.common.errors import ElecbertError
from elecbert.models.folder import CONFIG, public_name, weights_digest
from elecbert.models.registry import kind_of
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS
from elecbert.training.recipes.common import Recipe


def revision_of(model: str) -> str | None:
    """A digest of a folder's weights, or the Hub commit that was last loaded. It asks the network for nothing."""
    if Path(model).is_dir():
        try:
            return f"weights {weights_digest(model)}"
        except ElecbertError:
            return None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, CONFIG)
    return f"commit {Path(cached).parent.name}" if isinstance(cached, str) else None


def labeler_revisions(labeler: str) -> dict[str, str]:
    """By public name, for each model that the labeler may have loaded."""
    kind = kind_of(labeler)
    if not kind.has_weights:
        return {}
    defaults = {name for by_writing in DEFAULT_MODELS.values() for names in by_writing.values() for name in names}
    models = [named] if (named := kind.argument_of(labeler)) else sorted(defaults)
    return {public_name(model): revision for model in models if (revision := revision_of(model))}


def origin_record(recipe: Recipe) -> dict[str, Any]:
    """What a model records about where it came from."""
    return {"release": version("elecbert"), "base_revision": recipe.base_model and revision_of(recipe.base_model)}
