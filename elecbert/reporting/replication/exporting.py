"""`elecbert export`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pyarrow as pa
import yaml

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.election.definition import Election
from elecbert.election.prior_forms import PriorFile
from elecbert.estimation.archive.groupings import public_topics
from elecbert.estimation.archive.layout import FORMAT_VERSION, data_files, write_zip
from elecbert.estimation.archive.reading import Archive
from elecbert.estimation.archive.writing import archive_files
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.inputs.topics import Topics
from elecbert.estimation.options import ShareOptions, ShareSettings, study_options
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.share_analysis import ShareAnalysis
from elecbert.estimation.vote_share import classified_posts, load_contest
from elecbert.reporting.replication.commands import ELECTION_FILE, RECIPE_FILE, TOPICS_FILE
from elecbert.reporting.replication.ids import shareable_ids
from elecbert.reporting.replication.methods import Methods
from elecbert.reporting.replication.record import Record, Student, commands_of
from elecbert.study.folder import Study
from elecbert.training.publishing.card import public_settings
from elecbert.training.recipes.loading import load_recipe

if TYPE_CHECKING:
    import pandas as pd

_README = """\
# Replication archive

This archive, in format {version}, has the labels, settings and results of an elecbert study, and any ids of posts.
It has no text and no names of accounts.
`elecbert voteshare ARCHIVE.zip` computes the share and its intervals again from it alone.

## Methods

{methods}

## Commands

{commands}

record.json has the versions, the files' hashes, the models' revisions, the seeds and the counts at each filter.
{gaps}"""


@dataclass
class Exported:
    """`voteshare` is computed from the archive. `ids` is how many of the `mentions` have their post's id in it."""

    out: str
    format_version: int
    files: list[str]
    mentions: int
    ids: int
    methods: str
    record: Record = field(repr=False)
    voteshare: VoteShare = field(repr=False)

    def __fspath__(self) -> str:
        return self.out

    def to_frame(self) -> pd.DataFrame:
        return self.voteshare.to_frame()

    def __str__(self) -> str:
        shares = ", ".join(f"{name} {share:.2f}" for name, share in self.voteshare.shares.items())
        gold = self.voteshare.gold
        labels = f" and {gold.labels:,} {gold.called}" if gold else ""
        lines = [
            f"Wrote {self.mentions:,} mentions{labels} to {self.out}, with no text or names.",
            f"From the archive alone, the shares are {shares}, as in the study.",
        ]
        if self.ids:
            lines.append(
                f"{self.ids:,} mentions have their post's id, by which the post and its author can be looked up."
            )
        else:
            lines.append("It has no ids of posts: they were withheld, or the posts have none that name nobody.")
        return "\n".join([*lines, *self.record.gaps])


@public
def export(
    study: PathLike, out: PathLike = "replication.zip", *, ids: bool = True, **options: Unpack[ShareOptions]
) -> Exported:
    """A study's ids, labels, settings and results, with no text or names. `voteshare` takes the archive.

    `options` are those of `voteshare`, where they are to differ from the study's. Without `ids`, nobody can look the
    posts up.
    """
    if not (found := Study.find(study)):
        raise ElecbertError(f"{study} is no study.", Message("Give the folder that `run` had as {}.", Option("out")))
    path = _destination(Path(out))
    settings, reading = ShareSettings.among(study_options(found, options) | dict(options))
    contest = load_contest(found.election)
    spec = settings.specification(contest, reading)
    batches: list[pa.Array] = []
    observations = read_observations(
        classified_posts(found.source("predict"), contest, None, reading),
        settings.weight_column,
        regions=True,
        by=spec.by,
        topics=spec.topics,
        on_batch=lambda table: batches.append(shareable_ids(table) if ids else pa.nulls(len(table), pa.string())),
    )
    post_ids = pa.chunked_array(batches, pa.string())
    own = ShareAnalysis(observations, spec).summarise()
    files = archive_files(observations, settings, spec, post_ids)
    share = Archive(files).voteshare()
    _check_same(own, share)

    student = Student.read(model) if (model := found.own_model()) else None
    record = Record.of(found, commands_of(found, "voteshare", options), observations, share, share, student)
    methods = str(Methods(share, observations, spec.rule, record, student, found))
    files = {"README.md": _readme(methods, record)} | files | _settings(found, contest, spec.topics)
    files |= {"voteshare.json": _json(asdict(share)), "record.json": _json(asdict(record))}
    write_zip(path, files)
    with_id = len(observations) - post_ids.take(observations.row).null_count
    return Exported(str(path), FORMAT_VERSION, list(files), len(observations), with_id, methods, record, share)


def _destination(path: Path) -> Path:
    if path.suffix.lower() != ".zip":
        raise ElecbertError(Message("An archive's name ends in .zip, and {} is {}.", Option("out"), path))
    if path.exists() and not (path.is_file() and data_files(path)):
        raise ElecbertError(
            f"{path} is no replication archive, and would be replaced.", Message("Give another {}.", Option("out"))
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _check_same(own: VoteShare, archived: VoteShare) -> None:
    """An estimator of the user's own may go by something that an archive does not hold."""
    numbers = [np.column_stack([list(one.shares.values()), list(one.intervals.values())]) for one in (own, archived)]
    if not np.allclose(numbers[0], numbers[1], rtol=0, atol=1e-4):
        raise ElecbertError(
            "This study's share cannot be computed without its text or names, so it cannot be exported."
        )


def _settings(study: Study, election: Election, topics: Topics | None) -> dict[str, bytes]:
    stated = election.model_dump(mode="json", exclude_defaults=True)
    if isinstance(election.prior, PriorFile):
        stated["prior"]["file"] = Path(election.prior.file).name
    files = {ELECTION_FILE: stated} | (
        {RECIPE_FILE: public_settings(load_recipe(study.recipe))} if study.recipe else {}
    )
    files |= {TOPICS_FILE: public_topics(topics)} if topics else {}
    return {name: yaml.safe_dump(keys, allow_unicode=True, sort_keys=False).encode() for name, keys in files.items()}


def _readme(methods: str, record: Record) -> bytes:
    return _README.format(
        version=FORMAT_VERSION,
        methods=methods,
        commands="\n".join(f"    {line}" for line in record.commands) or "None was recorded.",
        gaps="".join(f"\n{gap}\n" for gap in record.gaps),
    ).encode()


def _json(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()
