"""From a flat file and keyword arguments to the recipe of one family: defaults < file < keywords."""

import os
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from elecbert.common.config import Settings, locate, read_yaml, validate
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.training.families import FAMILIES, Family, recipe_keys
from elecbert.training.recipes.common import Recipe

# The name of a shipped recipe, a YAML file, its keys, or a recipe itself.
type RecipeLike = PathLike | Mapping[str, Any] | Recipe

# Release 0.3.0 stored every family's keys with a model, whichever family it was.
_STORED_TOGETHER = {"model", "epochs", "batch_size", "schedule", "compile", "word_ngrams", "alpha", "search"}


class _AnyKeys(Settings):
    model_config = ConfigDict(extra="allow", defer_build=True)

    family: str = "transformer"


def load_recipe(config: RecipeLike | None = None, **overrides: Any) -> Recipe:
    recipe = _read(config)
    given = {key: _as_in_a_file(value) for key, value in overrides.items() if value is not None}
    family, given = _family_and_keys({"family": recipe.family} | given, "the options")
    own, known = family.recipe.model_fields, recipe_keys()
    if "epochs" in given and "cpu_max_steps" in own:  # whoever asks for epochs has accepted the wait
        given.setdefault("cpu_max_steps", None)
    # Another family leaves the file's own section behind, except that a switch which is on is never dropped unasked.
    keys = {key: value for key, value in recipe if key in own or value is True} | given
    loaded = _validated(family, {k: v for k, v in keys.items() if k in own or k not in known or v is not False})
    from_file, on_top = (getattr(one, "training_arguments", None) for one in (recipe, loaded))
    if from_file and on_top:  # they override the file's one by one, as any other keys do
        return _validated(family, dict(loaded) | {"training_arguments": from_file | on_top})
    return loaded


def _as_in_a_file(value: Any) -> Any:
    """A recipe is stored with its model, so a path or a loaded model stands in it as a name."""
    value = getattr(getattr(value, "classifier_", value), "loaded_from", None) or value
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _read(config: RecipeLike | None) -> Recipe:
    if isinstance(config, Recipe):
        config = dict(config)
    if config and isinstance(config, str | os.PathLike):
        origin, values = str(config), read_yaml(locate(config, "recipes"))
    else:
        origin, values = "the recipe", config or {}
    family, keys = _family_and_keys(values, origin)
    foreign = (recipe_keys().keys() & keys.keys()) - family.recipe.model_fields.keys()
    unused = foreign if keys.keys() >= _STORED_TOGETHER else {key for key in foreign if _is_default(key, keys[key])}
    return _validated(family, {key: value for key, value in keys.items() if key not in unused}, origin)


def _family_and_keys(values: Any, origin: str) -> tuple[Family, dict[str, Any]]:
    """The keys in their standard spelling, with their values still untyped."""
    found = validate(_AnyKeys, values, origin)
    if found.family not in FAMILIES:
        raise ElecbertError(f"In {origin}: family {found.family!r} is not one of {listing(FAMILIES)}.")
    return FAMILIES[found.family], dict(found)


def _is_default(key: str, value: Any) -> bool:
    field: Any = FAMILIES[recipe_keys()[key][0]].recipe.model_fields[key]
    try:
        return TypeAdapter(field.annotation).validate_python(value) == field.default
    except ValidationError:
        return False


def _validated(family: Family, keys: dict[str, Any], origin: str = "the options") -> Recipe:
    known = recipe_keys()
    for key in keys:
        if family.name not in (owners := known.get(key, [family.name])):
            named = Option(key) if origin == "the options" else f"In {origin}: {key}"
            raise ElecbertError(
                Message("{} does not apply to the family {}, only to {}.", named, family.name, ", ".join(owners)),
                "Leave it out, or choose another family.",
            )
    if str(keys.get("task")).strip().lower() == "emotions" and not family.multi_label:
        able = ", ".join(one.name for one in FAMILIES.values() if one.multi_label)
        raise ElecbertError(f"In {origin}: task emotions needs a multi-label family ({able}), not {family.name}.")
    return validate(family.recipe, keys, origin)
