"""A study on disk. It has one writer at a time, and a reader never meets the outputs of two runs together."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike, exclusive
from elecbert.common.messages import Message, Option
from elecbert.data.options import Request
from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import Source, sources_of
from elecbert.election.definition import Election
from elecbert.study.coding import Coding
from elecbert.study.labels import STORE, LabelStore, sample_row
from elecbert.study.manifest import OUTPUTS, Manifest, Stage

_WORK = ".elecbert"


@dataclass
class StoredSample(Source):
    store: Path | None = None
    batch: int = 0


class Study:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser()
        self.manifest = Manifest.read(self.folder) or Manifest()
        self.labels = LabelStore(self.folder / STORE)
        self._is_locked = False

    @classmethod
    def find(cls, posts: Any) -> Self | None:
        """The study that `posts` names, alone or as a list of one, if it names one."""
        only = posts[0] if isinstance(posts, list | tuple) and len(posts) == 1 else posts
        if isinstance(only, cls):
            return only
        # A list of one string is a post.
        if not (isinstance(only, os.PathLike) or isinstance(posts, str)):
            return None
        folder = Path(only).expanduser()
        return cls(folder) if os.path.isdir(folder) and Manifest.read(folder) else None  # noqa: PTH112, which raises on a long name

    @property
    def election(self) -> Election | None:
        return Election.load(self.manifest.election) if self.manifest.election else None

    @property
    def recipe(self) -> dict[str, Any] | Path | None:
        beside_the_model = self.path("train") / "recipe.yaml"
        return self.manifest.recipe or (beside_the_model if beside_the_model.is_file() else None)

    def path(self, stage: str) -> Path:
        return self.folder / OUTPUTS[stage]

    def draft(self, stage: str) -> Path:
        """Where a stage writes while the study's own output must stay."""
        return self.folder / _WORK / OUTPUTS[stage]

    def own_model(self) -> Path | None:
        """Unless somebody has since trained another into its place."""
        trained, config = self.manifest.stages.get("train"), self.path("train") / "config.json"
        is_own = trained and config.is_file() and (trained.fingerprint or "") in config.read_text(encoding="utf-8")
        return self.path("train") if is_own else None

    def row_counts(self, stage: str) -> RowCounts | None:
        summary = self.manifest.stages.get(stage, Stage()).summary
        known = {one.name: summary[one.name] for one in fields(RowCounts) if one.name in summary}
        return RowCounts(**known) if known else None

    def source(self, *stages: str) -> Source:
        """The output of the first of `stages` that is finished."""
        if not (stage := next((one for one in stages if one in self.manifest.stages), None)):
            raise ElecbertError(
                f"The study in {self.folder} has no {OUTPUTS[stages[0]]} yet: its run is still going, or was stopped. "
                "The same `run` resumes it."
            )
        if not self.path(stage).is_file():
            raise ElecbertError(f"{self.path(stage)} is missing. The same `run` makes it again.")
        (file,) = sources_of(self.path(stage), {})

        def read(request: Request) -> Iterator[pa.Table]:
            yield from file.read(request)
            # A writer changes the manifest before it touches an output.
            now = self.manifest if self._is_locked else Manifest.read(self.folder) or Manifest()
            if now.stages.get(stage) != self.manifest.stages.get(stage):
                raise ElecbertError("a run replaced it while it was being read. Try again when that has finished.")

        counts = self.row_counts("read")
        return replace(file, read=read, columns=counts.columns if counts else None, is_announced=not self._is_locked)

    @property
    def coding(self) -> Coding | None:
        """The sample of these posts that coders work through, if one has been drawn."""
        return Coding.latest(self.labels, self.manifest.input_hashes)

    @property
    def has_gold(self) -> bool:
        return bool(self.gold_sample())

    def gold_sample(self) -> list[StoredSample]:
        """Each file of gold labels that the study uses, as it stood when it was given, and the coders' labels."""
        kinds = dict(map(tuple, self.labels.rows("select id, kind from batches")))
        if not kinds.keys() >= set(self.manifest.gold):
            raise ElecbertError(
                f"The gold labels are gone from {self.labels.path}.",
                Message("Give {}, or {}.", Option("gold"), Option("gold", False)),
            )
        files = [self.stored_file(batch) for batch in self.manifest.gold if kinds[batch] == "gold"]
        return [*files, *self._coded_gold()]

    def _coded_gold(self) -> list[StoredSample]:
        if not (coding := self.coding):
            return []
        sources = list(map(self.stored_file, coding.workbooks()))
        rows = coding.gold_rows()
        return [*sources, self._stored("the coders' labels", coding.sample, rows)] if rows else sources

    def stored_file(self, batch: int) -> StoredSample:
        labels = self.labels.table(batch).to_pylist()
        return self._stored(labels[0]["origin"], batch, [sample_row(row, row["details"]) for row in labels])

    def _stored(self, name: str, batch: int, rows: list[dict[str, Any]]) -> StoredSample:
        return StoredSample(name, lambda _: iter([pa.Table.from_pylist(rows)]), store=self.labels.path, batch=batch)

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """For whatever writes into the folder. A second writer is refused at once."""
        if self._is_locked:
            yield self
            return
        is_new, work = not self.folder.exists(), self.folder / _WORK
        with exclusive(work, self.folder):
            self.manifest, self._is_locked = Manifest.read(self.folder) or Manifest(), True
            try:
                yield self
            finally:
                self._is_locked = False
                for stage in ("read", "label"):
                    self.draft(stage).unlink(missing_ok=True)
                # A run that was refused leaves nothing behind.
                if not self.manifest.stages and [path.name for path in work.iterdir()] in ([], ["lock"]):
                    shutil.rmtree(work, ignore_errors=True)
                    if is_new and not any(self.folder.iterdir()):
                        self.folder.rmdir()

    def discard(self, *stages: str) -> None:
        """First from the manifest, and then from the disk, the last stage first."""
        for stage in stages:
            self.manifest.stages.pop(stage, None)
        self.manifest.save(self.folder)
        for stage in reversed(stages):
            self.path(stage).unlink(missing_ok=True)

    def finish(self, stage: str, fingerprint: str | None = None, summary: dict[str, Any] | None = None) -> None:
        self.manifest.stages[stage] = Stage(fingerprint, summary or {})
        self.manifest.save(self.folder)

    def reusable(self, stage: str, fingerprint: str | None) -> Stage | None:
        done = self.manifest.stages.get(stage)
        return done if done and fingerprint and done.fingerprint == fingerprint and self.path(stage).exists() else None


def model_in(name: PathLike) -> PathLike:
    """A study's folder stands for its model."""
    study = Study.find(name)
    return study.path("train") if study else name
