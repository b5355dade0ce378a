"""Folders that were made elsewhere, as entries of the catalogue: studies from the command line, and jobs from 0.3.0."""

import json
from contextlib import suppress
from pathlib import Path

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.study.folder import Study
from elecbert.web.forms import Order
from elecbert.web.storage.catalogue import Catalogue, Entry, new_id
from elecbert.web.storage.jobs import Jobs

_JOB_PREFIX, _JOB_RECORD = "elecbert-job-", "job.json"


def adopt_study(catalogue: Catalogue, folder: Path) -> Entry:
    """The folder stays where it is."""
    if entry := catalogue.at(folder):
        return entry
    if not Study.find(folder):
        raise ElecbertError(
            f"{folder} is no study. `run` makes one.",
            Message("To keep the app's own studies there, give it as {}.", Option("folder")),
        )
    return catalogue.add(Entry(new_id(), folder, folder.name, is_owned=False))


def adopt_jobs(catalogue: Catalogue, jobs: Jobs, earlier_root: Path | None = None) -> None:
    """Each keeps its id, so its address still leads to it. Those in `earlier_root` are moved in with the studies."""
    for record in earlier_root.glob(f"{_JOB_PREFIX}*/{_JOB_RECORD}") if earlier_root else ():
        with suppress(OSError):
            record.parent.move_into(catalogue.root)
    for record in sorted(catalogue.root.glob(f"{_JOB_PREFIX}*/{_JOB_RECORD}")):
        with suppress(OSError, ValueError, KeyError, TypeError):  # 0.3.0 could not have opened it either
            _adopt_job(catalogue, jobs, record)


def _adopt_job(catalogue: Catalogue, jobs: Jobs, record: Path) -> None:
    job, folder = json.loads(record.read_bytes()), record.parent
    (upload,) = (path.name for path in folder.glob("upload.*") if not path.name.endswith(".rejects.jsonl"))
    entry = Entry(job["id"], folder, job["name"], record.stat().st_mtime, None, job["is_sample"])
    entry.files = {upload: job["name"]}
    if job["order"]:
        entry.settings = Order(**job["order"]).as_settings().model_dump(mode="json")
        # One that was under way is found to be interrupted, as after any restart.
        jobs.record(entry.id, "labelled", {"order": job["order"]}, job["state"], job["error"], job["result"])
    catalogue.add(entry)
    record.unlink()
