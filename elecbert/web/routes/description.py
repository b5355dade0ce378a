"""A study as the page shows it."""

import json
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from elecbert.common.command_line import command_line
from elecbert.common.errors import ElecbertError
from elecbert.study.coded_items import FEWEST_GOLD_POSTS
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.web.routes.downloads import file_names, stage_downloads
from elecbert.web.storage.catalogue import Entry
from elecbert.web.storage.jobs import Job, Json
from elecbert.web.work.estimating import ELECTION_FILE, TOPICS_FILE
from elecbert.web.work.inputs import settings_of, tables_of
from elecbert.web.workbench import Workbench, basis_of

_SHARE_KEYS = ("shares", "intervals", "posts", "cautions", "interval_covers", "result")
_NO_GROUPS = ("text", "id", "post_id", "author", "created_at", "region", "location", "target", "label", "label_source")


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
    options = bench.report_options(entry)
    return listed(bench, entry) | {
        "is_busy": bool(job and job.is_under_way),
        "folder": str(entry.folder),
        **basis_of(entry),
        "job": job and _job(bench, job),
        "has_sample": bool(Coding.latest(study.labels)),
        "has_model": bool(study.own_model()),
        # A quick run of the teacher takes little time again. With a student, that would have to be trained anew.
        "can_learn": (study.manifest.recipe or {}).get("labeler") == bench.offers.teacher and not study.own_model(),
        "share": _share(study),
        "estimate": estimated
        and estimated.request["order"] | {"is_outdated": estimated.request["basis"] != basis_of(entry)},
        "report": {
            "options": options,
            "columns": _columns(study),
            "is_outdated": _is_outdated(bench, study, estimated, reported),
            "version": study.path("report").stat().st_mtime if study.path("report").exists() else None,
        },
        "commands": _commands(entry, estimated, options),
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


def _columns(study: Study) -> list[str]:
    """Those by which posts might be grouped."""
    with suppress(OSError, pa.ArrowException):
        return [name for name in pq.read_schema(study.path("read")).names if name not in _NO_GROUPS]
    return []


def _commands(entry: Entry, estimated: Job | None, options: Json) -> list[str]:
    folder, lines = entry.folder, []
    if estimated and estimated.result:
        then = replace(entry, **estimated.request["basis"])
        settings = settings_of(then)
        run = {"election": folder / ELECTION_FILE, "out": folder, "overwrite": True, **estimated.result["options"]}
        run = {key: value for key, value in run.items() if value is not False}
        posts = [str(folder / place) for place in then.files] or [str(folder)]
        lines.append(command_line("run", posts, run | dict(settings.options()) | tables_of(then, settings)))
    if isinstance(options.get("topics"), dict):
        options = options | {"topics": folder / TOPICS_FILE}
    counting = {key: value for key, value in options.items() if key != "quotes"}
    return [*lines, command_line("voteshare", [str(folder)], counting), command_line("report", [str(folder)], options)]


def _is_outdated(bench: Workbench, study: Study, estimated: Job | None, reported: Job | None) -> bool:
    """Whether labels have come in since the report was drawn, or a run drew it without the model or the options."""
    if "predict" not in study.manifest.stages:
        return False
    # Pages ask every second, and `has_gold` would read the whole sample.
    coding = study.coding
    has_labels = coding and (coding.count_labelled() >= FEWEST_GOLD_POSTS or coding.workbooks())
    revision = list(coding.revision) if coding and has_labels else None
    if reported and reported.result and reported.id > (estimated.id if estimated else 0):
        return bool(revision) and revision != reported.result["revision"]
    lacks_model = estimated and bench.offers.folder_of(estimated.request["order"]["model"])
    lacks_options = reported and reported.request["order"]
    return bool(lacks_model or lacks_options or revision or "report" not in study.manifest.stages)
