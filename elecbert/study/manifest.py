"""study.json: what a study was made from, and which of its stages are finished."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from elecbert.common.errors import ElecbertError
from elecbert.common.files import write_json
from elecbert.common.messages import Message, Option

FORMAT_VERSION = 1
MANIFEST = "study.json"
# What 0.3.0 left in a run's folder instead. It has no version.
RUN_RECORD = "elecbert-run.json"

# The stages in order, and the file or folder that each leaves.
OUTPUTS = {
    "read": "study-posts.parquet",
    "label": "labelled.parquet",
    "train": "model",
    "predict": "predictions.parquet",
    "voteshare": "voteshare.json",
    "report": "report.html",
}


@dataclass
class Stage:
    # A hash of all that its output depends on. The output is reused only while that is the same.
    fingerprint: str | None = None
    summary: dict[str, Any] = field(default_factory=dict)


@dataclass
class Manifest:
    format_version: int = FORMAT_VERSION
    inputs: list[dict[str, Any]] = field(default_factory=list)
    election: dict[str, Any] | None = None
    recipe: dict[str, Any] | None = None
    lang: str | None = None
    # Keyword arguments of `voteshare` and `report`, so that they count as the run did.
    settings: dict[str, Any] = field(default_factory=dict)
    # As they were read, since their files may move.
    result: dict[str, Any] | None = None
    prior: dict[str, Any] | None = None
    # The batches in the label store that its run had as gold labels. Coders' labels count without being listed.
    gold: list[int] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    # The commands that made it, their files' hashes, and its teacher's revision and seed, with no paths.
    provenance: dict[str, Any] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)

    @property
    def input_hashes(self) -> list[str | None]:
        return [one["sha256"] for one in self.inputs]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the folder is no study."""
        path = next((folder / name for name in (MANIFEST, RUN_RECORD) if (folder / name).is_file()), None)
        if not path:
            is_run = (folder / OUTPUTS["predict"]).is_file() and (folder / OUTPUTS["train"]).is_dir()
            return cls._of_run(folder, {}) if is_run else None
        try:
            stored = json.loads(path.read_bytes())
            return cls._of_study(path, stored) if path.name == MANIFEST else cls._of_run(folder, stored)
        except ValueError, TypeError, KeyError, AttributeError:
            raise ElecbertError(
                f"{path} is damaged, or is not elecbert's.", Message("Move it away, and give {}.", Option("election"))
            ) from None

    @classmethod
    def _of_study(cls, path: Path, stored: dict[str, Any]) -> Self:
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise ElecbertError(
                f"{path} is in study format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade elecbert."
            )
        stored["stages"] = {name: Stage(**stage) for name, stage in stored["stages"].items()}
        return cls(**stored)

    @classmethod
    def _of_run(cls, folder: Path, record: dict[str, Any]) -> Self:
        stages = {name: Stage() for name, output in OUTPUTS.items() if (folder / output).exists()}
        if "label" in stages:
            stages["label"].summary = record.get("labelling") or {}
        settings = record.get("settings", {})
        return cls(election=record.get("election"), settings=settings, result=record.get("result"), stages=stages)

    def save(self, folder: Path) -> None:
        write_json(folder / MANIFEST, asdict(self))
        (folder / RUN_RECORD).unlink(missing_ok=True)


def is_stage_output(path: Path) -> bool:
    return path.name in OUTPUTS.values() and any(path.with_name(name).is_file() for name in (MANIFEST, RUN_RECORD))
