"""The stages of a run, and when each may touch the study.

The posts and labels are drafts until the model is there, so an earlier run's results stay whole if this one fails or
is stopped. Then they all go at once, before anything of this run's takes their place.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from elecbert.analysis.inspection import inspect_posts
from elecbert.common.api import summary_of
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.files import move_into_place, sha256_of, write_json
from elecbert.common.messages import Message, Option
from elecbert.data.row_counts import RowCounts, columns_line
from elecbert.data.sources import REJECTS_SUFFIX, Source, sources_of
from elecbert.data.writing.overwriting import earlier_output, refuse_to_lose
from elecbert.election.posts import Posts
from elecbert.election.suggestions import check_named
from elecbert.estimation.gold.labels import gold_as_labels
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.vote_share import estimate, voteshare
from elecbert.inference.batches import ClassifiedPosts
from elecbert.inference.corrections import with_corrections_as_labels
from elecbert.inference.prediction import predict
from elecbert.models.classifier import Classifier, ModelLike
from elecbert.models.folder import read_provenance, weights_stamp
from elecbert.models.options import refuse_if_capped
from elecbert.pipeline.labeling import Labeling, NoStudent
from elecbert.pipeline.plan import Plan
from elecbert.pipeline.provenance import run_provenance
from elecbert.pipeline.teacher_sample import RunningEstimate
from elecbert.reporting.destination import Destination
from elecbert.reporting.replication.commands import Commands
from elecbert.reporting.report import Report, report
from elecbert.study.arguments import stored
from elecbert.study.folder import StoredSample, Study
from elecbert.study.labels import labels_among
from elecbert.study.manifest import Stage
from elecbert.study.reading import read_into
from elecbert.training.duration import time_ahead
from elecbert.training.output_folder import RECIPE
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.results import Trained
from elecbert.training.train import train

_OVERWRITE = Message("Give {} to replace it.", Option("overwrite", True))
_VERSIONS = ("elecbert", "pyarrow", "transformers", "torch", "vaderSentiment")


class Stages:
    """Call them in order, with the study locked."""

    def __init__(self, study: Study, plan: Plan, commands: Commands, *, overwrite: bool) -> None:
        self.study, self.plan, self.overwrite = study, plan, overwrite
        self.has_results = bool(read_provenance(study.path("train"))) or "predict" in study.manifest.stages
        if plan.quick and "train" in study.manifest.stages and not overwrite:
            raise ElecbertError(f"{study.folder} holds a full run, which a quick one would replace.", _OVERWRITE)
        self.inputs, self.commands = plan.inputs, commands
        self.learned_from = study.manifest.provenance.get("teacher_learned_from")  # unless it is asked again
        # This run's records of the stages that are still drafts, and where their outputs are.
        self.drafts: dict[str, Stage] = {}
        self.paths: dict[str, Path] = {}
        self.counts = RowCounts()
        self.gold: list[int] = []
        # Coders' labels count for a study without being named, so a run that sets them aside must say so.
        self._without_gold: Any = {"gold": False} if plan.sets_gold_aside else {}
        self.teacher: Classifier | None = None

    def _source(self, stage: str) -> Source:
        return replace(sources_of(self.paths[stage], {})[0], columns=self.counts.columns, is_announced=False)

    def _posts(self, stage: str) -> Posts:
        return Posts(self._source(stage), {}, election=self.plan.election, class_columns=["label"])

    def read(self) -> None:
        """The one pass over the input. Every later stage reads its standard copy."""
        study, plan = self.study, self.plan
        hashes = [one["sha256"] for one in self.inputs]
        about = plan.about and (plan.about, plan.election.aliases)
        fingerprint = _fingerprint(hashes, sorted(plan.reading.items()), about) if all(hashes) else None
        done = study.reusable("read", fingerprint)
        if plan.is_in_place and not (plan.reading or plan.about) and "read" in study.manifest.stages:
            done, self.inputs = study.manifest.stages["read"], study.manifest.inputs
        if done:
            self.drafts["read"], self.paths["read"], self.counts = done, study.path("read"), RowCounts(**done.summary)
            note(columns_line(self.counts.columns))
            return
        options: Any = {"rejects": study.folder / f"posts{REJECTS_SUFFIX}", **plan.reading}
        posts = Posts(plan.sources, options, election=plan.election, about=plan.about, class_columns=["label"])
        read_into(study.draft("read"), posts)
        self.counts, self.paths["read"] = posts.row_counts, study.draft("read")
        self.drafts["read"] = Stage(fingerprint, asdict(self.counts))
        if self.has_results and not self.overwrite and "read" in study.manifest.stages and self._has_changed("read"):
            raise ElecbertError(f"{study.folder} holds a study of other posts.", _OVERWRITE)

    def _has_changed(self, stage: str) -> bool:
        own = self.study.path(stage)
        return self.paths[stage] != own and (not own.exists() or sha256_of(own) != sha256_of(self.paths[stage]))

    def _inspect(self) -> None:
        plan = self.plan
        found = inspect_posts(self._posts("read"))
        note(found.brief())
        if 0 in found.mentions.values() and not (plan.about or "target" in self.counts.columns):
            check_named(plan.election, found.mentions, next(iter(self._posts("read")))["text"])
        if not plan.quick:
            note(time_ahead(self._posts("read"), plan.recipe))

    def _check_outputs(self) -> None:
        if self.overwrite:
            return
        if not self.study.manifest.stages and (share := self.study.path("voteshare")).exists():
            raise ElecbertError(f"{share} is no study's.", _OVERWRITE)
        for stage in ("label", "predict"):
            refuse_to_lose(self.study.path(stage), self._posts("read"))

    def label(self, on_estimate: Callable[[RunningEstimate], object]) -> ClassifiedPosts:
        plan, self.paths["label"] = self.plan, self.study.draft("label")
        self._check_outputs()
        labeling = Labeling(self._posts("read"), plan, self.paths["label"])
        self.teacher = labeling.teacher.classifier if labeling.teacher else None
        # Looking over every post takes a while, and a first share should not wait for it.
        inspect_once = cache(self._inspect)
        if not labeling.draws_sample:
            inspect_once()
        asked = labeling.draws_sample and self._teachers_fingerprint()
        if asked and (kept := self._labels_of_student(asked)):
            return kept

        def show(running: RunningEstimate) -> None:
            on_estimate(running)
            inspect_once()

        labels = labeling.write(show)
        self.learned_from = labeling.learned_from
        inspect_once()
        labels.include(self.counts)
        labels.out = str(self.study.path("label"))
        note(f"{labeling.summary(labels)}\n")
        refuse_if_capped(labels.left_out)
        if plan.recipe.task != "emotions":  # refuses posts, or gold labels, from which no share could come
            estimate(self._posts("label"), plan.specification, plan.settings.weight_column)
        self.drafts["label"] = Stage(sha256_of(self.paths["label"]), summary_of(labels) | {"asked": asked})
        return labels

    def _teachers_fingerprint(self) -> str:
        plan, identity = self.plan, self.teacher and self.teacher.identity
        asking = plan.recipe.labeler, plan.recipe.task, plan.limit, plan.lang, plan.election.aliases
        return _fingerprint(sha256_of(self.paths["read"]), asking, identity)

    def _labels_of_student(self, asked: str) -> ClassifiedPosts | None:
        """Other dates or gold labels would change the teacher's answers, but are no reason to train again."""
        study, done = self.study, self.study.manifest.stages.get("label", Stage())
        summary = dict(done.summary)
        if self.overwrite or "train" not in study.manifest.stages or summary.pop("asked", None) != asked:
            return None
        if not study.path("label").exists() or sha256_of(study.path("label")) != done.fingerprint:
            return None
        self.paths["label"], self.drafts["label"] = study.path("label"), done
        estimate(self._posts("label"), self.plan.specification, self.plan.settings.weight_column)
        if self.plan.specification.gold:
            note(
                Message(
                    "The student is kept. With {}, it and its teacher learn from any new gold labels.",
                    Option("overwrite", True),
                )
            )
        return replace(ClassifiedPosts(**summary), out=str(study.path("label")), election=self.plan.election)

    def train(self) -> Trained | None:
        if self.plan.quick or not self.has_results:
            self._commit()
        if self.plan.quick:
            return None
        plan, model = self.plan, self.study.path("train")
        settings: Any = {"config": plan.recipe, **plan.chat.model_dump()} | (
            {"model": plan.model} if plan.model else {}
        )
        trained = train(
            self._source("label"), model, overwrite=self.overwrite, reuse=True, election=plan.election, **settings
        )
        if self.has_results:
            self._commit()
        self.study.finish(
            "train",
            (read_provenance(model) or {}).get("fingerprint"),
            {"model": load_recipe(model / RECIPE).base_model},
        )
        return trained

    def _commit(self) -> None:
        study, plan, manifest = self.study, self.plan, self.study.manifest
        self._keep_peoples_labels()
        changed = [stage for stage in ("read", "label") if self._has_changed(stage)]
        predictions = ["predict"] * (not study.reusable("predict", self._predictions_fingerprint()))
        if plan.quick:
            manifest.stages.pop("train", None)  # its folder stays, for a full run to find
        study.discard(*changed, *predictions, "voteshare", "report")
        Destination(study.path("report")).clear()
        for stage in changed:
            move_into_place(self.paths[stage], study.path(stage))
        self.paths = {stage: study.path(stage) for stage in self.paths}
        manifest.stages |= self.drafts
        manifest.inputs, manifest.election = self.inputs, plan.election.model_dump(mode="json")
        manifest.recipe, manifest.lang = plan.recipe.model_dump(mode="json"), plan.lang
        manifest.settings, manifest.gold = plan.settings.as_settings(), self.gold
        manifest.result = stored(plan.specification.result) if plan.settings.results is not None else None
        manifest.prior = stored(plan.specification.prior)
        manifest.versions = {name: version(name) for name in _VERSIONS}
        manifest.provenance = run_provenance(plan, self.commands, self.learned_from)
        manifest.save(study.folder)

    def _keep_peoples_labels(self) -> None:
        """Those in the outputs that are about to be replaced too, since their files may be gone."""
        study, plan = self.study, self.plan
        store, origin = study.labels, ", ".join(one["name"] for one in self.inputs)
        labelled, recorded = study.path("label"), study.manifest.stages.get("label", Stage()).fingerprint
        if labelled.exists() and sha256_of(labelled) != recorded:  # edited, or from 0.3.0
            with suppress(ElecbertError):
                earlier = Posts(earlier_output(labelled).sources, {}, class_columns=["label"])
                store.add("posts", str(labelled), labels_among(map(with_corrections_as_labels, earlier)))
        store.add("posts", origin, labels_among(map(with_corrections_as_labels, self._posts("read"))))
        gold, model = plan.settings.gold, plan.settings.gold_model
        if (
            not model
            and isinstance(gold, list)
            and all(isinstance(one, StoredSample) and one.store == store.path for one in gold)
        ):
            self.gold = [one.batch for one in gold]
        elif gold is not None:
            files = gold_as_labels(gold, plan.settings.gold_encoding, plan.reading, model)
            self.gold = [batch for name, labels in files if (batch := store.add("gold", name, labels))]
        if unused := set(study.manifest.gold) - set(self.gold):
            note(f"This run does not use {len(unused)} earlier files of gold labels. They stay in {store.path}.")

    def _predictions_fingerprint(self) -> str:
        student = None if self.plan.quick else weights_stamp(str(self.study.path("train")))
        return _fingerprint(self.drafts["label"].fingerprint, student)

    def predict(self) -> ClassifiedPosts:
        study, fingerprint = self.study, self._predictions_fingerprint()
        if done := study.reusable("predict", fingerprint):
            return replace(ClassifiedPosts(**done.summary), out=str(study.path("predict")), election=self.plan.election)
        model: ModelLike = study.path("train")
        device = self.plan.recipe.device
        if self.plan.quick:
            device = "auto"  # nothing is left for one to do
            lexicon = "vader-exact" if self.plan.recipe.exact else self.plan.recipe.labeler
            model = NoStudent(self.teacher) if self.teacher else lexicon
        predicted = predict(
            self._source("label"),
            model,
            study.path("predict"),
            keep_taught=bool(self.teacher),
            overwrite=True,
            device=device,
        )
        study.finish("predict", fingerprint, summary_of(predicted))
        return replace(predicted, election=self.plan.election)

    def voteshare(self) -> VoteShare:
        shares = voteshare(self.study, **self._without_gold)
        write_json(self.study.path("voteshare"), asdict(shares))
        self.study.finish("voteshare")
        return shares

    def report(self, *, quotes: bool) -> Report:
        written = report(self.study, quotes=quotes, **self._without_gold)
        self.study.finish("report")
        return written


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr((version("elecbert"), parts)).encode()).hexdigest()
