"""The labelling stage of a run: a lexicon reads every post, and a teacher a weighted random sample."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from elecbert.common.console import worded
from elecbert.data.writing.writer import Writer
from elecbert.election.posts import Posts
from elecbert.inference.batches import BatchClassifier, ClassifiedPosts, classify_posts
from elecbert.inference.labeling.label import check_language, make_labeler
from elecbert.inference.labeling.teacher import NOT_DRAWN, Teacher
from elecbert.models.classifier import Classifier
from elecbert.models.options import ModelOptions
from elecbert.models.registry import kind_of
from elecbert.pipeline.plan import Plan
from elecbert.pipeline.teacher_sample import RunningEstimate, SampledTexts


class Labeling:
    def __init__(self, posts: Posts, plan: Plan, out: Path) -> None:
        self._posts, self._plan, self._writer, recipe = posts, plan, Writer(out), plan.recipe
        check_language(plan.lang)
        is_lexicon = kind_of(recipe.labeler).is_lexicon
        # The recipe's task is the model's, and VADER has only one.
        options = ModelOptions(**plan.model_settings, task=None if is_lexicon else recipe.task)
        folder = self._writer.work_folder if is_lexicon else options.cache
        self._labeler: BatchClassifier = make_labeler(
            posts, recipe.labeler, options, folder, limit=plan.limit, exact=recipe.exact, english_only=bool(plan.lang)
        )
        self.teacher = self._labeler if isinstance(self._labeler, Teacher) else None
        self.learned_from: str | None = None
        self.texts_read: int | None = None  # if they are only a sample
        self.draws_sample = bool(
            self.teacher and not self.teacher.classifier.multi_label and (plan.limit or plan.quick)
        )

    def write(self, on_estimate: Callable[[RunningEstimate], object]) -> ClassifiedPosts:
        plan = self._plan
        if self.teacher and self.draws_sample:
            sample = SampledTexts(self._posts.again(), self.teacher, plan.specification, plan.settings.weight_column)
            if sample.is_needed:
                sample.read(plan.limit, plan.chat.cache, on_estimate, quick=plan.quick)
                self.learned_from, self.texts_read = sample.learned_from, sample.texts_read
                # A post is drawn for one of its candidates, even where the teacher takes no notice of which.
                self.teacher.sample, self.teacher.reads_target = sample, True
        return classify_posts(self._posts, self._writer, self._labeler, wide=False, overwrite=True)

    def summary(self, labels: ClassifiedPosts) -> str:
        """A sample's counts of classes are unweighted, and would pass for those of all the posts."""
        if not (self.teacher and self.texts_read):
            return str(labels)
        left_out = {reason: counts for reason, counts in labels.left_out.items() if reason != worded(NOT_DRAWN)}
        read = f"{self.teacher.classifier.name} read {self.texts_read:,} distinct posts, drawn at random."
        return "\n".join([read, *replace(labels, left_out=left_out).lines()])


class NoStudent(Classifier):
    """In a quick run, the posts that the teacher did not read get no prediction."""

    def __init__(self, teacher: Classifier) -> None:
        self.name, self.classes, self.no_answer_reason = teacher.name, teacher.classes, worded(NOT_DRAWN)

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        yield np.full((len(texts), len(self.classes)), np.nan)
