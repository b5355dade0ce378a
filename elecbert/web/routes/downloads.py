"""What can be downloaded from a study."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from flask import Response, abort, send_file

from elecbert.reporting.destination import Destination
from elecbert.study.folder import Study
from elecbert.web.access import RESULT_POLICY
from elecbert.web.storage.catalogue import Entry
from elecbert.web.storage.jobs import Job
from elecbert.web.work.downloads import zip_figures
from elecbert.web.work.estimating import write_extra
from elecbert.web.work.labeled_file import RESULTS
from elecbert.web.work.upload import extension_of
from elecbert.web.workbench import Workbench

_STAGES = {"report": "report", "figures": "report", "predictions": "predict", "voteshare": "voteshare"}
_EXTRAS = {"accounts": "accounts.xlsx", "archive": "replication.zip"}


def stage_downloads(study: Study) -> list[str]:
    return [kind for kind, stage in _STAGES.items() if stage in study.manifest.stages and study.path(stage).is_file()]


def study_download(bench: Workbench, entry: Entry, kind: str) -> Response:
    """The output of the study's run, or else of the job that labelled its files."""
    study = Study(entry.folder)
    if kind in _EXTRAS and "predict" in study.manifest.stages:
        with TemporaryDirectory() as folder:
            path = Path(folder, _EXTRAS[kind])
            bench.reader.call(write_extra, entry.folder, kind, bench.report_options(entry), path)
            return attachment(io.BytesIO(path.read_bytes()), f"{entry.name}-{path.name}")
    if kind not in stage_downloads(study):
        return labeled_download(bench, entry, kind)
    path = study.path(_STAGES[kind])
    if kind != "figures":
        return attachment(path, f"{entry.name}-{path.name}")
    zip_figures(Destination(path).charts, archive := io.BytesIO())
    return attachment(io.BytesIO(archive.getvalue()), f"{entry.name}-figures.zip")


def labeled_download(bench: Workbench, entry: Entry, kind: str) -> Response:
    job = bench.jobs.latest(entry.id, "labelled", "done")
    place = job and job.result and job.result["downloads"].get(kind)
    if not (job and place and (path := entry.folder / RESULTS / place).is_file()):
        abort(404, "This upload has no such result, or not yet.")
    name = file_names(entry, job)[int(kind.partition("-")[2] or 1) - 1]
    return attachment(path, f"{name[: -len(extension_of(name))]}-{path.name}")


def file_names(entry: Entry, job: Job) -> list[str]:
    """Those that the job was given. A job from 0.3.0 does not say."""
    return list(job.request.get("basis", vars(entry))["files"].values())


def attachment(content: Path | IO[bytes], name: str) -> Response:
    """A report is shown rather than saved."""
    response = send_file(
        content,
        "application/gzip" if name.endswith(".gz") else None,  # or a browser would unpack it on the way
        as_attachment=not name.endswith(".html"),
        download_name=" ".join(name.split()),
    )
    response.headers["Content-Security-Policy"] = RESULT_POLICY
    return response
