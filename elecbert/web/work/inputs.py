"""A study's files and settings, as arguments for the library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from elecbert.common.errors import ElecbertError
from elecbert.data.options import ReadOptions
from elecbert.data.sources import REJECTS_SUFFIX, Source
from elecbert.election.definition import NO_ELECTION_DAY, Election
from elecbert.study.folder import Study
from elecbert.web.forms import OWN, SAMPLE, StudySettings, shipped_election
from elecbert.web.limits import Limits
from elecbert.web.storage.catalogue import Entry
from elecbert.web.work.upload import Upload


def settings_of(entry: Entry) -> StudySettings:
    if entry.settings is not None:
        return StudySettings(**entry.settings)
    if entry.is_sample:
        return StudySettings.of(SAMPLE, shipped_election(SAMPLE))
    return StudySettings.of(OWN, Study(entry.folder).election)


@dataclass(frozen=True)
class Inputs:
    folder: Path
    uploads: list[Upload]  # with none, the posts are the study's own copy
    reading: ReadOptions
    election: Election | None
    tables: dict[str, Any]  # `results` and `prior`, and the rows to take from each

    @classmethod
    def of(cls, entry: Entry, limits: Limits) -> Self:
        settings = settings_of(entry)
        election = settings.contest(Study(entry.folder).election if settings.election == OWN else None)
        return cls(entry.folder, uploads_of(entry, limits), settings.options(), election, tables_of(entry, settings))

    def check_tables(self) -> None:
        """The day picks a table's rows. Without it, the election's own result could pass for its prior."""
        if self.tables and self.election and self.election.date == NO_ELECTION_DAY:
            raise ElecbertError("Give the election day, which says what rows of a result or a prior to use.")

    def sources(self) -> list[Source]:
        return [upload.source() for upload in self.uploads] or [Study(self.folder).source("read", "label")]

    def reading_aside(self) -> ReadOptions:
        """For a look at the posts that is no run. Its broken rows do not go into the working directory."""
        return self.reading | {"rejects": self.folder / f".preview{REJECTS_SUFFIX}"}


def tables_of(entry: Entry, settings: StudySettings) -> dict[str, Any]:
    files: dict[str, Any] = {kind: str(entry.folder / place) for kind, place in entry.tables.items()}
    return files | {f"{kind}_where": where for kind in files if (where := getattr(settings, f"{kind}_where"))}


def uploads_of(entry: Entry, limits: Limits) -> list[Upload]:
    return [Upload(entry.folder / place, name, limits) for place, name in entry.files.items()]
