"""`elecbert run` and `elecbert demo`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from elecbert import synthetic
from elecbert.common.api import public
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.options import split_options
from elecbert.data.sources import PostsLike
from elecbert.election.definition import ElectionLike
from elecbert.estimation.options import ShareOptions, ShareSettings
from elecbert.estimation.results.share import VoteShare
from elecbert.inference.batches import ClassifiedPosts
from elecbert.models.options import ChatOptions
from elecbert.pipeline.plan import Plan
from elecbert.pipeline.provenance import run_commands
from elecbert.pipeline.stages import Stages
from elecbert.pipeline.teacher_sample import RunningEstimate
from elecbert.reporting.report import Report
from elecbert.study.folder import Study
from elecbert.training.families import recipe_keys
from elecbert.training.recipes.loading import RecipeLike
from elecbert.training.results import Trained
from elecbert.training.train import TrainSettings

if TYPE_CHECKING:
    import pandas as pd


class RunSettings(TrainSettings, ShareOptions, total=False):
    """The keyword arguments of `train` and of `voteshare`. `drop_copies` is the recipe's."""


@dataclass
class Run:
    out: str
    label: ClassifiedPosts
    train: Trained | None  # a quick run has no student
    predict: ClassifiedPosts
    voteshare: VoteShare
    report: Report

    def __str__(self) -> str:
        caution = synthetic.CAUTION * (synthetic.CAUTION in self.report.cautions)
        student = (self.train, self.predict) if self.train else ()
        parts = (*student, self.voteshare, caution, self.report.accounts, self.report.whereabouts)
        return "\n\n".join(str(part) for part in parts if part)

    def to_frame(self) -> pd.DataFrame:
        return self.voteshare.to_frame()

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


@public
def run(
    posts: PostsLike,
    election: ElectionLike | None = None,
    out: PathLike | None = None,
    *,
    config: RecipeLike | None = None,
    about: str | Sequence[str] | None = None,
    lang: str | None = None,
    quick: bool = False,
    on_estimate: Callable[[RunningEstimate], object] | None = None,
    quotes: bool = False,
    overwrite: bool = False,
    **options: Unpack[RunSettings],
) -> Run:
    """Read, label, fine-tune, predict, estimate and report, in the study folder `out`: `posts-study` for `posts.csv`.

    A teacher reads a random sample, and `on_estimate` is given the share as it goes, which is otherwise printed. With
    `quick`, it stops when more posts would hardly narrow the interval, and nothing is trained.

    `options` are keys of the recipe, reading options, and those of `voteshare`. Given a study as `posts`, it runs
    on that study's posts, and its folder, election, recipe and settings stand in for any that are left out.
    """
    reading, settings = split_options(options)
    chat, settings = ChatOptions.among(settings)
    overrides = {key: settings.pop(key) for key in recipe_keys() if key in settings}
    share_options, unknown = ShareSettings.split(settings)
    overrides |= unknown  # for the recipe to refuse
    origin = Study.find(posts)
    study = _study_at(out, origin, posts)
    with study.locked():
        plan = Plan.of(
            origin or posts, study, election, config, overrides, reading, share_options, about, lang, chat, quick
        )
        given = {"election": election, "about": about, "lang": lang, "config": config, "quick": quick, **options}
        stages = Stages(study, plan, run_commands(study, origin, plan, given, overwrite), overwrite=overwrite)
        stages.read()
        labels = stages.label(on_estimate or (lambda running: note(str(running))))
        trained = stages.train()
        predicted = stages.predict()
        return Run(str(study.folder), labels, trained, predicted, stages.voteshare(), stages.report(quotes=quotes))


def _study_at(out: PathLike | None, origin: Study | None, posts: PostsLike) -> Study:
    if origin and (not out or Path(out).resolve() == origin.folder.resolve()):
        return origin
    named = posts if isinstance(posts, list | tuple) else [Path(posts) if isinstance(posts, str) else posts]
    if not out and not (named and isinstance(named[0], Path) and named[0].name.strip(".-")):
        raise ElecbertError("A run needs a folder for its study.", Message("Give {}.", Option("out")))
    folder = Path(out or f"{named[0].name.strip('.').partition('.')[0]}-study")
    if folder.is_file():
        raise ElecbertError(f"{folder} is a file.", Message("Give a folder for {}.", Option("out")))
    # From then on, the folder would stand for the study's copy of the posts and not for its files.
    if any(isinstance(one, Path) and one.expanduser().resolve() == folder.resolve() for one in named):
        raise ElecbertError(
            f"{folder} is also the input. Give the study a folder of its own, such as {folder / 'study'}."
        )
    return Study(folder)


@public
def demo(out: PathLike = "elecbert-demo", *, overwrite: bool = False, **options: Unpack[RunSettings]) -> Run:
    """`run` on the bundled sample, from VADER's labels to a small encoder."""
    note(synthetic.CAUTION)
    return run(synthetic.POSTS, synthetic.ELECTION, out, config="demo", overwrite=overwrite, **options)
