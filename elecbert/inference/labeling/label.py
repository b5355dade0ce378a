"""`elecbert label`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.data.labels import LLM
from elecbert.data.sources import PostsLike
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.inference.batches import BatchClassifier, ClassifiedPosts, classify_posts
from elecbert.inference.labeling.earlier import kept_labels
from elecbert.inference.labeling.teacher import Teacher
from elecbert.inference.labeling.vader import VaderLabeler
from elecbert.inference.tasks import task_of_labels, usual_task
from elecbert.models.classifier import VADERS, load_classifier, takes_task
from elecbert.models.options import ChatOptions, ModelOptions
from elecbert.study.arguments import takes_study
from elecbert.text.language import tag_is_foreign
from elecbert.training.recipe import Recipe


@public
@takes_study("read", "label")
def label(
    posts: PostsLike,
    out: PathLike | None = None,
    *,
    labeler: PathLike = "vader",
    limit: int | None = None,
    exact: bool = False,
    lang: str | None = None,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    wide: bool = False,
    spreadsheet: bool = False,
    escape: bool = True,
    overwrite: bool = False,
    **settings: Any,
) -> ClassifiedPosts:
    """Add `label` and `label_source`, keeping people's labels and replacing another model's.

    `settings` are model and reading options.
    """
    options, reading = ModelOptions.among(settings)
    if lang and tag_is_foreign(lang) is not False:
        raise ElecbertError(f"VADER reads only English, so --lang can only be 'en', not {lang!r}.")
    contest = Election.load(election) if election else None
    reader = Posts(posts, reading, election=contest, about=about, class_columns=["label"], out=out)
    writer = Writer(out, spreadsheet=spreadsheet, escape=escape)
    work_folder = writer.work_folder if labeler in VADERS else options.cache or writer.work_folder
    options = options.caching_in(writer.path and writer.path.parent)
    judge = _labeler(reader, labeler, options, work_folder, limit=limit, exact=exact, english_only=bool(lang))
    return classify_posts(reader, writer, judge, wide=wide, overwrite=overwrite)


def labeler_of_recipe(posts: Posts, recipe: Recipe, chat: ChatOptions, work_folder: Path | None) -> BatchClassifier:
    options = ModelOptions(**chat.model_dump(), task=recipe.task)
    return _labeler(posts, recipe.labeler, options, work_folder, limit=recipe.limit, exact=recipe.exact)


def _labeler(
    posts: Posts,
    labeler: PathLike,
    options: ModelOptions,
    work_folder: Path | None,
    *,
    limit: int | None,
    exact: bool,
    english_only: bool = False,
) -> BatchClassifier:
    wrong_task = ElecbertError(f"{labeler} has classes of its own. --task goes with --labeler zero-shot or llm.")
    if not takes_task(labeler) and options.task not in (None, "sentiment" if labeler in VADERS else "emotions"):
        raise wrong_task
    if labeler in VADERS:
        exact = exact or labeler == "vader-exact"
        return VaderLabeler(posts, exact=exact, drop_foreign=english_only, work_folder=work_folder)
    if limit is not None and limit < 1:
        raise ElecbertError("--limit must be at least 1.")
    if exact:
        raise ElecbertError(f"--exact goes with --labeler vader, and the labeler is {labeler}.")
    kind, _, model = str(labeler).partition(":")
    if options.task == "normalise" and kind == LLM:
        if limit or english_only:
            raise ElecbertError(
                "--task normalise sends every post. It takes --max-requests, but not --limit or --lang."
            )
        from elecbert.inference.labeling.normalising import Normalising
        from elecbert.models.llm.classifier import Normaliser

        return Normalising(posts, Normaliser(model, options))
    kept = partial(kept_labels, posts=posts)
    if options.task in ("sentiment", "stance") and (theirs := task_of_labels(posts, kept)) not in (None, options.task):
        raise ElecbertError(
            f"The posts have {theirs} labels, which would be mixed with {options.task}. Set them aside with "
            "--label-column ''."
        )
    if takes_task(labeler) and not options.task:
        options = options.model_copy(update={"task": usual_task(posts, partial(kept, labeler=str(labeler)))})
    are_foreign = VaderLabeler(posts, exact=False).are_foreign if english_only else None
    classifier = load_classifier(labeler, options, posts.election)
    if options.task == "emotions" and not classifier.multi_label:
        raise wrong_task
    return Teacher(posts, classifier, limit, work_folder, are_foreign, asks_again=bool(options.prompt))
