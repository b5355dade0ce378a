"""`elecbert label`."""

import os
import pkgutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.sources import PostsLike
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.inference.batches import BatchClassifier, ClassifiedPosts, classify_posts
from elecbert.inference.labeling.existing_labels import kept_labels
from elecbert.inference.labeling.normalising import NormalisingLabeler
from elecbert.inference.labeling.teacher import Teacher
from elecbert.inference.labeling.vader import VaderLabeler
from elecbert.inference.tasks import task_of_labels, usual_task
from elecbert.models.classifier import ModelLike
from elecbert.models.loading import load_classifier, name_of, task_of
from elecbert.models.options import ModelOptions, ModelSettings
from elecbert.models.registry import kind_of, needs_task
from elecbert.models.vader.classifier import VaderClassifier
from elecbert.study.arguments import takes_study
from elecbert.text.language import tag_is_foreign


@public
@takes_study("read", "label")
def label(
    posts: PostsLike,
    out: PathLike | None = None,
    *,
    labeler: ModelLike = "vader",
    limit: int | None = None,
    exact: bool = False,
    lang: str | None = None,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    wide: bool = False,
    spreadsheet: bool = False,
    escape: bool = True,
    overwrite: bool = False,
    **settings: Unpack[ModelSettings],
) -> ClassifiedPosts:
    """Add `label` and `label_source`, keeping people's labels and replacing another model's.

    `labeler` is a name, a folder, or what `load_model` returns.
    """
    options, reading = ModelOptions.among(settings)
    check_language(lang)
    contest = Election.load(election) if election else None
    reader = Posts(posts, reading, election=contest, about=about, class_columns=["label"], out=out)
    writer = Writer(out, spreadsheet=spreadsheet, escape=escape)
    work_folder = writer.work_folder if kind_of(labeler).is_lexicon else options.cache or writer.work_folder
    options = options.caching_in(writer.path and writer.path.parent)
    classifier = make_labeler(reader, labeler, options, work_folder, limit=limit, exact=exact, english_only=bool(lang))
    return classify_posts(reader, writer, classifier, wide=wide, overwrite=overwrite)


def check_language(lang: str | None) -> None:
    if lang and tag_is_foreign(lang) is not False:
        raise ElecbertError(
            Message("{} keeps only the English posts, so it can only be 'en', not {!r}.", Option("lang"), lang)
        )


def make_labeler(
    posts: Posts,
    labeler: ModelLike,
    options: ModelOptions,
    work_folder: Path | None,
    *,
    limit: int | None,
    exact: bool,
    english_only: bool = False,
) -> BatchClassifier:
    kind, name = kind_of(labeler), name_of(labeler)
    wrong_task = ElecbertError(
        Message("{} has classes of its own, so {} does not apply.", name, Option("task")),
        Message("It goes with {} or llm.", Option("labeler", "zero-shot")),
    )
    is_named = isinstance(labeler, str | os.PathLike)
    if is_named and not kind.takes_task and options.task not in (None, "sentiment" if kind.is_lexicon else "emotions"):
        raise wrong_task
    if kind.is_lexicon and isinstance(lexicon := load_classifier(labeler, options), VaderClassifier):
        exact = exact or lexicon.vader.exact
        return VaderLabeler(posts, exact=exact, drop_foreign=english_only, work_folder=work_folder)
    if limit is not None and limit < 1:
        raise ElecbertError(Message("{} must be at least 1.", Option("limit")))
    if exact:
        raise ElecbertError(
            Message("{} goes with {}, and the labeler is {}.", Option("exact"), Option("labeler", "vader"), name)
        )
    if options.task == "normalise" and is_named and kind.normaliser:
        if limit or english_only:
            options_named = Option("task", "normalise"), Option("max_requests"), Option("limit"), Option("lang")
            raise ElecbertError(Message("{} sends every post. It takes {}, but not {} or {}.", *options_named))
        return NormalisingLabeler(posts, pkgutil.resolve_name(kind.normaliser)(kind.argument_of(labeler), options))
    kept = partial(kept_labels, posts=posts)
    task = options.task if is_named or not kind.takes_task else task_of(load_classifier(labeler, options))
    if task in ("sentiment", "stance") and (theirs := task_of_labels(posts, kept)) not in (None, task):
        raise ElecbertError(
            f"The posts have {theirs} labels, which would be mixed with {task}.",
            Message("Set them aside with {}.", Option("label_column", "")),
        )
    if needs_task(labeler) and not options.task:
        options = options.model_copy(update={"task": usual_task(posts, partial(kept, labeler=name))})
    are_foreign = VaderLabeler(posts, exact=False).are_foreign if english_only else None
    classifier = load_classifier(labeler, options, posts.election)
    if options.task == "emotions" and not classifier.multi_label:
        raise wrong_task
    return Teacher(posts, classifier, limit, work_folder, are_foreign, asks_again=bool(classifier.loaded_with.prompt))
