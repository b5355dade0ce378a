"""How a function that takes posts takes a study or an earlier stage's result, with the settings that come with it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import wraps
from typing import Any

import numpy as np

from elecbert.election.definition import Election
from elecbert.election.post_table import PostTable
from elecbert.election.results.prior import Prior
from elecbert.election.results.result import Result
from elecbert.study.folder import Study

# Those of a study's settings that decide which posts count, and how much.
COUNTING = ("method", "since", "until", "drop_retweets", "drop_copies", "exclude_authors", "weight_column")


def takes_study[**Arguments, Returned](
    *stages: str, settings: Callable[[Study, Mapping[str, Any]], dict[str, Any]] = lambda *_: {}
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """The first argument may be a study, for the output of the first of `stages` that it has.

    The election of a study or of a stage's result, and what `settings` gives, stand in for arguments that are left out.
    """

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        names = list(inspect.signature(function).parameters)

        @wraps(function)
        def call(*positional: Any, **named: Any) -> Returned:
            given = dict(zip(names, positional, strict=False)) | named
            posts = given.get(names[0])
            if study := Study.find(posts):
                given = settings(study, given) | given | {names[0]: study.source(*stages)}
            if "election" not in given and (election := election_of(study or posts)):
                given["election"] = election
            return function(**given)  # type: ignore[call-arg]

        return call

    return decorate


def election_of(posts: Any) -> Election | None:
    """The election that comes with a study, or with what a stage returned."""
    first = posts[0] if isinstance(posts, list | tuple) and posts else posts
    return first.election if isinstance(first, Study | PostTable) else None


def counting_settings(study: Study, _: Mapping[str, Any]) -> dict[str, Any]:
    stored = study.manifest.settings
    return {key: value for key, value in stored.items() if key in COUNTING or key.endswith("_column")}


def share_settings(study: Study, given: Mapping[str, Any]) -> dict[str, Any]:
    """What the run estimated with. Its result and prior are in the order of its own candidates."""
    manifest, own = study.manifest, study.election
    settings = dict(manifest.settings)
    other = Election.load(given["election"]) if given.get("election") else None
    has_same_candidates = not other or (own and other.names == own.names)
    if manifest.result and has_same_candidates and not (other and other.results):
        settings["results"] = restored(Result, manifest.result)
    if manifest.prior and has_same_candidates and not (other and own and other.prior != own.prior):
        settings["prior"] = restored(Prior, manifest.prior)
    if "gold" not in given and (gold := study.gold_sample()):
        settings["gold"] = gold
    in_effect = settings | dict(given)
    unused = ["width"] * (in_effect.get("gold", False) is False)
    unused += ["post_weight", "gap", "drift"] * (in_effect.get("prior", False) is False)
    return {key: value for key, value in settings.items() if key not in unused}


def stored(shares: Result | Prior | None) -> dict[str, Any] | None:
    """As JSON can hold it."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(inner) for key, inner in value.items()}
        return value.tolist() if isinstance(value, np.ndarray) else value

    return {one.name: plain(getattr(shares, one.name)) for one in fields(shares)} if shares else None


def restored(kind: type[Result] | type[Prior], stored: dict[str, Any]) -> Result | Prior:
    arrays: dict[str, Any] = {
        key: np.array(stored[key]) for key in ("national", "electorates") if stored.get(key) is not None
    }
    arrays["regions"] = {name: np.array(shares) for name, shares in stored["regions"].items()}
    return kind(**stored | arrays)
