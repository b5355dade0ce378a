"""What a run is asked to do. Whatever can be checked is checked here, before the hours of training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from elecbert.common.errors import ElecbertError
from elecbert.common.files import sha256_of
from elecbert.common.messages import Message, Option
from elecbert.data.options import ReadOptions, split_options
from elecbert.data.sources import PostsLike, Source, refuse_to_replace, sources_of
from elecbert.election.definition import Election, ElectionLike
from elecbert.estimation.options import ShareSettings, study_options
from elecbert.estimation.specification import Specification
from elecbert.estimation.vote_share import load_contest
from elecbert.models.options import ChatOptions
from elecbert.reporting.destination import Destination
from elecbert.study.arguments import election_of
from elecbert.study.folder import Study
from elecbert.study.manifest import OUTPUTS
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.loading import RecipeLike, load_recipe
from elecbert.training.train import check_machine

DEFAULT_RECIPE = "student"


@dataclass(frozen=True)
class Plan:
    sources: list[Source]
    inputs: list[dict[str, Any]]  # each one's name and hash
    reading: ReadOptions
    about: str | Sequence[str] | None
    lang: str | None
    election: Election
    recipe: Recipe
    chat: ChatOptions
    settings: ShareSettings
    specification: Specification
    # Whether the posts are the study's own copy.
    is_in_place: bool
    quick: bool
    # The most that a teacher reads. A quick run's is not kept in the recipe, where it would starve a later student.
    limit: int | None
    # The encoder that the user named, which is then kept whatever the language of the posts.
    model: Any
    sets_gold_aside: bool

    @property
    def model_settings(self) -> dict[str, Any]:
        return self.chat.model_dump() | {"device": self.recipe.device}

    @classmethod
    def of(
        cls,
        posts: PostsLike | Study,
        study: Study,
        election: ElectionLike | None,
        config: RecipeLike | None,
        overrides: dict[str, Any],
        reading: ReadOptions,
        share_options: dict[str, Any],
        about: str | Sequence[str] | None,
        lang: str | None,
        chat: ChatOptions,
        quick: bool,
    ) -> Self:
        origin = posts if isinstance(posts, Study) else None
        usual = None if overrides.get("exact") else DEFAULT_RECIPE
        named = config or (origin and origin.recipe) or usual
        recipe = load_recipe(named, **overrides)
        limit = recipe.limit
        if quick:
            recipe = load_recipe(named, **{key: value for key, value in overrides.items() if key != "limit"})
            if recipe.task == "emotions":
                raise ElecbertError(Message("{} estimates a share from stance or sentiment.", Option("quick", True)))
        else:
            check_machine(recipe)
        if config and load_recipe(config) == load_recipe("paper"):
            share_options = {"method": "paper"} | share_options
        if origin:
            ruled_out, own = split_options(study_options(origin, share_options | {"election": election}))
            reading, share_options, lang = ruled_out | reading, own | share_options, lang or origin.manifest.lang
        contest = load_contest(election or election_of(posts))

        sources = [origin.source("read", "label")] if origin else sources_of(posts, reading, study.folder)
        if origin is not study:
            refuse_to_replace(sources, *map(study.path, OUTPUTS))
        Destination(study.path("report")).check_free(sources)
        inputs = [{"name": one.name, "sha256": one.path and sha256_of(one.path)} for one in sources]
        hashes = [[one["sha256"] for one in some] for some in (inputs, study.manifest.inputs)]
        if "gold" not in share_options and all(hashes[0]) and hashes[0] == hashes[1] and study.has_gold:
            share_options = share_options | {"gold": study.gold_sample()}

        settings = ShareSettings.among(share_options)[0]
        specification = settings.specification(contest, reading)
        chat = chat.caching_in(study.folder / "cache")  # so that a second run does not ask the teacher again
        return cls(
            sources,
            inputs,
            reading,
            about,
            lang,
            contest,
            recipe,
            chat,
            settings,
            specification,
            origin is study,
            quick,
            limit,
            overrides.get("model"),
            share_options.get("gold") is False,
        )
