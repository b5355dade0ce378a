"""A flag for each key of a recipe, grouped by the model families that have it."""

from argparse import ArgumentParser

from elecbert.cli.flags import settings_flags
from elecbert.common.config import CONFIGS
from elecbert.training.families import FAMILIES, recipe_keys

_RECIPES = ", ".join(sorted(path.stem for path in (CONFIGS / "recipes").glob("*.yaml")))


def recipe_flags(parser: ArgumentParser, *, shows_defaults: bool = True, named: bool = True) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace a model that is already there")
    if named:
        parser.add_argument("--config", help=f"a recipe, which the flags below override: a YAML file, or {_RECIPES}")
    default = " (default: transformer)" if shows_defaults else ""
    parser.add_argument("--family", choices=FAMILIES, help=f"the kind of model{default}")
    keys = recipe_keys()
    for families in dict.fromkeys(keys.values()):
        title = "recipe" if len(families) == len(FAMILIES) else f"recipe, for {', '.join(families)}"
        others = {"family", *(key for key in keys if keys[key] != families)}
        settings_flags(parser, title, FAMILIES[families[0]].recipe, without=others, shows_defaults=shows_defaults)
