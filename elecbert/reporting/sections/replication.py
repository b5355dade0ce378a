"""The last sections: the methods in a paragraph, and the record by which others can repeat the study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from elecbert.data.sources import Source
from elecbert.reporting.content import Chart, Section
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.replication.commands import Commands
from elecbert.reporting.replication.methods import Methods
from elecbert.reporting.replication.record import Record, Student, commands_of
from elecbert.study.folder import Study


def closing_sections(
    evidence: Evidence,
    classifiers: Classifiers,
    study: Study | None,
    sources: Sequence[Source],
    asked: Mapping[str, Any],
) -> list[Section]:
    """`asked` are the arguments of `report` that decide its numbers."""
    commands = commands_of(study, "report", asked) if study else Commands()
    if not study:
        commands.add("report", commands.name_posts(sources), asked)
    student = (
        Student.read(Path(classifiers.maker).expanduser()) if classifiers.maker and classifiers.is_confirmed else None
    )
    share, observations = evidence.share, evidence.observations
    record = Record.of(study, commands, observations, evidence.row_counts, share, student)
    methods = share and Methods(share, observations, evidence.rule, record, student, study)
    return [Section("Methods", notes=[str(methods)])] * bool(methods) + [_record_section(record)]


def _record_section(record: Record) -> Section:
    tables = [
        Chart(
            "record-files", "Files", "Those in the commands. A file with the same hash is the same file.", record.files
        ),
        Chart(
            "record-counts", "Counts at each filter", "A post about two candidates may have two rows.", record.counts
        ),
        Chart("record-models", "Models", "A revision is a commit on the Hub, or a digest of the files.", record.models),
    ]
    notes = [f"Estimated with elecbert {record.estimated_with}."]
    if record.versions:
        notes.append(f"Classified with {', '.join(map(' '.join, record.versions.items()))}.")
    if record.seeds:
        notes.append(f"Seeds: {'; '.join('{seed} for {step}'.format(**one) for one in record.seeds)}.")
    charts = [table for table in tables if table.rows]
    return Section("Replication record", charts, [*notes, *record.gaps], commands=record.commands)
