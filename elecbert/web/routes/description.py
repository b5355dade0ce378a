"""A study as the page shows it."""

import json
from contextlib import suppress
from pathlib import Path

from elecbert.common.errors import ElecbertError
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.web.routes.downloads import file_names, stage_downloads
from elecbert.web.storage.catalogue import Entry
from elecbert.web.storage.jobs import Job, Json
from elecbert.web.work.estimating import ELECTION_FILE
from elecbert.web.work.inputs import Inputs, settings_of
from elecbert.web.workbench import Workbench, basis_of

_SHARE_KEYS = ("shares", "intervals", "posts", "cautions", "interval_covers", "result")


def listed(bench: Workbench, entry: Entry) -> Json:
    """It shows no share, because coders pass through the list."""
    about = {key: getattr(entry, key) for key in ("id", "name", "created", "expires", "is_owned", "is_sample")}
    with suppress(ElecbertError):  # a damaged study is still listed, and explains itself when it is opened
        study = Study(entry.folder)
        about["candidates"] = [name for name, _ in settings_of(entry).candidates]
        about["labels"] = coding.count_labelled() if (coding := Coding.latest(study.labels)) else 0
        about["has_estimate"] = "voteshare" in study.manifest.stages
    return about | {"is_busy": bench.jobs.is_busy(entry.id)}


def described(bench: Workbench, entry: Entry) -> Json:
    job = bench.jobs.latest(entry.id)  # first, so that all the rest is at least as new
    estimated, reported, labelled = (
        bench.jobs.latest(entry.id, kind, "done") for kind in ("estimate", "report", "labelled")
    )
    study = Study(entry.folder)
    reported = reported if reported and reported.id > (estimated.id if estimated else 0) else None
    return listed(bench, entry) | {
        "is_busy": bool(job and job.is_under_way),
        "folder": str(entry.folder),
        **basis_of(entry),
        "job": job and _job(bench, job),
        "has_sample": bool(Coding.latest(study.labels)),
        "has_model": bool(study.own_model()),
        "share": _share(study),
        "estimate": estimated and _estimate(bench, entry, estimated),
        "report": {
            "options": reported.request["order"] if reported else {},
            "is_outdated": _is_outdated(bench, study, estimated, reported),
            "version": study.path("report").stat().st_mtime if study.path("report").exists() else None,
        },
        "downloads": stage_downloads(study),
        "labelled": labelled and labelled.result and labelled.result | _labelled(entry, labelled),
    }


def _job(bench: Workbench, job: Job) -> Json:
    about = {key: getattr(job, key) for key in ("id", "kind", "state", "progress", "error")}
    return about | {"order": job.request["order"], "ahead": bench.jobs.ahead_of(job)}


def _labelled(entry: Entry, job: Job) -> Json:
    return {"id": job.id, "model": job.request["order"].get("model"), "files": file_names(entry, job)}


def _share(study: Study) -> Json | None:
    with suppress(FileNotFoundError):
        if "voteshare" in study.manifest.stages:
            share = json.loads(study.path("voteshare").read_bytes())
            return {key: share.get(key) for key in _SHARE_KEYS} | {"labels": (share.get("gold") or {}).get("labels")}
    return None


def _estimate(bench: Workbench, entry: Entry, job: Job) -> Json:
    """With the arguments of the `run` that repeats it."""
    then = Entry(**vars(entry) | job.request["basis"])
    inputs, result = Inputs.of(then, bench.limits), job.result or {}
    options = {"election": entry.folder / ELECTION_FILE, "out": entry.folder, **inputs.reading, **inputs.tables}
    return {
        **job.request["order"],
        "is_outdated": job.request["basis"] != basis_of(entry),
        "posts": [str(upload.path) for upload in inputs.uploads] or [str(entry.folder)],
        "options": {key: str(one) if isinstance(one, Path) else one for key, one in options.items()}
        | result["options"],
    }


def _is_outdated(bench: Workbench, study: Study, estimated: Job | None, reported: Job | None) -> bool:
    """Whether labels have come in since the report was drawn, or it has yet to be told of the model."""
    if "predict" not in study.manifest.stages:
        return False
    revision = list(coding.revision) if (coding := study.coding) else None
    if reported:
        return revision != (reported.result or {})["revision"] and study.has_gold
    lacks_model = estimated and bench.offers.folder_of(estimated.request["order"]["model"])
    return bool(lacks_model or (coding and study.has_gold) or "report" not in study.manifest.stages)
