"""The replication record: versions, commands, hashes, revisions, seeds and counts, and what is not known of them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from elecbert.data.labels import GIVEN, LLM
from elecbert.data.row_counts import RowCounts
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.results.share import VoteShare
from elecbert.models.folder import public_name, read_provenance
from elecbert.models.provenance import is_by_lexicon, made_by, without_digest
from elecbert.reporting.replication.commands import STUDY, Commands
from elecbert.study.folder import Study
from elecbert.training.publishing.privacy import HIDDEN, public_reason, public_source
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.results import RECIPE, Trained

LEFT_OUT, UNLABELLED = "left out: ", "not labelled: "


@dataclass(frozen=True)
class Student:
    """A model from `train` that made predictions."""

    trained: Trained
    base: str | None
    base_revision: str | None
    seed: int | None
    versions: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (trained := Trained.read(folder)):
            return None
        recipe = load_recipe(folder / RECIPE) if (folder / RECIPE).is_file() else None
        versions = folder / "versions.json"
        return cls(
            trained,
            public_name(recipe.base_model) if recipe and recipe.base_model else None,
            (read_provenance(folder) or {}).get("base_revision"),
            recipe.seed if recipe else None,
            json.loads(versions.read_bytes()) if versions.is_file() else {},
        )

    def made(self, source: str) -> bool:
        """0.3.0 wrote no source."""
        return not source or made_by(self.trained.model, source) is not False


@dataclass
class Record:
    estimated_with: str  # the release of elecbert
    versions: dict[str, str] = field(default_factory=dict)  # when the posts were classified
    commands: list[str] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)
    models: list[dict[str, Any]] = field(default_factory=list)
    seeds: list[dict[str, Any]] = field(default_factory=list)
    counts: list[dict[str, Any]] = field(default_factory=list)
    # What the record lacks, in sentences.
    gaps: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        study: Study | None,
        commands: Commands,
        observations: Observations,
        counted: RowCounts,
        share: VoteShare | None,
        student: Student | None,
    ) -> Self:
        run = study.manifest.provenance if study else {}
        record = cls(
            version("elecbert"),
            (student.versions if student else {})
            | (study.manifest.versions if study else {})
            | run.get("versions", {}),
            commands.lines,
            commands.files,
            _models(observations, share, student, run.get("revisions", {})),
            list(_seeds(run, share, student)),
            list(_counts(study, counted, share)),
        )
        record.gaps = list(record._gaps(study))
        return record

    def reasons(self, kind: str) -> str:
        """Those for which rows were `LEFT_OUT` or `UNLABELLED`, each with its count."""
        counts = [one for one in self.counts if one["count"].startswith(kind)]
        return "; ".join(f"{one['count'].removeprefix(kind)} ({one['rows']:,})" for one in counts)

    def _gaps(self, study: Study | None) -> Iterator[str]:
        if not study:
            yield "These posts are no study, so the commands that read and classified them are not known."
        elif not self.commands or self.commands[0].split()[2] == STUDY:
            yield "The release that made this study did not record its command or the hashes of its inputs."
        if (release := self.versions.get("elecbert", self.estimated_with)) != self.estimated_with:
            yield f"elecbert {release} classified the posts. Its shares may differ from these."
        if unhashed := [one["name"] for one in self.files if not one["sha256"]]:
            yield f"There is no hash of what was not given as a file: {', '.join(unhashed)}."
        if any(HIDDEN in line for line in self.commands):
            yield f"{HIDDEN} stands for an address, or for a value that may name somebody."
        if study and study.coding and study.has_gold:
            yield "The coders' labels are kept in the study's folder, so the commands use them only in that folder."
        if unknown := [one["model"] for one in self.models if not one["revision"]]:
            yield f"No revision is known for {', '.join(unknown)}."


def commands_of(study: Study, command: str, options: Mapping[str, Any]) -> Commands:
    """Those that made a study, and then `command` if its `options` change anything."""
    stored = study.manifest.provenance
    commands = Commands(list(stored.get("commands", [])), list(stored.get("files", [])))
    if any(value is not None for value in options.values()):
        commands.add(command, [STUDY], options)
    return commands


def _models(
    observations: Observations, share: VoteShare | None, student: Student | None, revisions: Mapping[str, str]
) -> list[dict[str, Any]]:
    sources = dict.fromkeys(filter(None, observations.sources.names), "classified posts")
    if student:
        sources |= {
            name: "labelled the training posts" for name in student.trained.train_label_sources if name not in sources
        }
    found: dict[str, tuple[str, str | None]] = {}
    for source, role in sources.items():
        if (public := public_source(source)) == GIVEN or is_by_lexicon(public):  # VADER goes by its package's version
            continue
        digest = public.removeprefix(without_digest(public)).lstrip("@")
        kind, _, names = without_digest(public).partition(":")
        for name in [names or kind] if kind == LLM else names.split("+"):
            found.setdefault(name, (role, f"weights {digest}" if digest else revisions.get(name)))
    rows = [(name, *rest) for name, rest in found.items()]
    if student and student.base:
        rows.append((student.base, "was fine-tuned", student.base_revision))
    rows += [(name, "gave the gold labels", None) for name in (share.gold.models if share and share.gold else ())]
    return [{"model": name, "role": role, "revision": revision} for name, role, revision in rows]


def _seeds(run: Mapping[str, Any], share: VoteShare | None, student: Student | None) -> Iterator[dict[str, Any]]:
    if "teacher_seed" in run and share and share.teacher_sample:
        yield {"step": "the teacher's sample", "seed": run["teacher_seed"]}
    if student and student.seed is not None:
        yield {"step": "the split and the training", "seed": student.seed}
    for seed in share.gold.seeds if share and share.gold else ():
        yield {"step": "the gold sample", "seed": seed}


def _counts(study: Study | None, counted: RowCounts, share: VoteShare | None) -> Iterator[dict[str, Any]]:
    def row(stage: str, what: str, rows: int) -> dict[str, Any]:
        return {"stage": stage, "count": what, "rows": rows}

    # The labelling stage's counts include those of reading.
    if study and (labelled := study.row_counts("label")):
        read = study.row_counts("read") or RowCounts()
        yield row("reading", "read", labelled.rows_read)
        for reason, rows in labelled.left_out.items():
            if reason in read.left_out:
                yield row("reading", LEFT_OUT + public_reason(reason), rows)
            elif reason.startswith("not drawn"):
                yield row("labelling", "outside the teacher's sample", rows)
            else:
                yield row("labelling", UNLABELLED + public_reason(reason), rows)
    yield row("counting", "read", counted.rows_read)
    for reason, rows in counted.left_out.items():
        yield row("counting", LEFT_OUT + public_reason(reason), rows)
    if share:
        yield row("counting", "mentions that count", share.posts)
