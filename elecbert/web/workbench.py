"""The app's parts, put together: its studies, its jobs and its workers."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO, Any

from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.common.files import sha256_of
from elecbert.web.forms import Estimate, Order
from elecbert.web.limits import Limits
from elecbert.web.models import Offers
from elecbert.web.storage.catalogue import Catalogue, Entry, plain_stem
from elecbert.web.storage.jobs import Job, Jobs, Json, Kind, Progress
from elecbert.web.wording import in_plain_words
from elecbert.web.work.estimating import estimate, rewrite_report
from elecbert.web.work.inputs import Inputs, settings_of
from elecbert.web.work.labeled_file import label_files
from elecbert.web.work.upload import extension_of
from elecbert.web.worker import Worker

_UPLOADS = "uploads"


class Workbench:
    def __init__(self, root: Path, limits: Limits, offers: Offers) -> None:
        self.limits, self.offers, self.catalogue = limits, offers, Catalogue(root, limits)
        self.jobs = Jobs(self.catalogue.database, limits.max_queue, self._work)
        # Only workers read files. These two answer a waiting page, so they take no jobs.
        self.reader, self.counter = Worker(), Worker(in_background=True)

    def close(self) -> None:
        self.jobs.close()
        self.reader.close()
        self.counter.close()

    def resume(self) -> None:
        """Estimates that a restart cut short carry on from the teacher's cache."""
        jobs = [self.jobs.latest(entry.id) for entry in reversed(list(self.catalogue))]
        cut_short = [job for job in jobs if job and (job.kind, job.state) == ("estimate", "interrupted")]
        for job in cut_short[: self.limits.max_queue]:
            self.jobs.start(job.study, job.kind, job.request)

    def delete(self, entry: Entry) -> None:
        self.jobs.cancel(entry.id)
        self.catalogue.delete(entry)

    def delete_expired(self) -> None:
        for entry in self.catalogue:
            if entry.expires and entry.expires < time.time() and not self.jobs.is_busy(entry.id):
                self.catalogue.delete(entry)

    def keep(self, entry: Entry, name: str, content: IO[bytes]) -> str:
        """Store an upload, and return its place in the study's folder."""
        (folder := entry.folder / _UPLOADS).mkdir(exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                path = folder / f"{plain_stem(name)}{f'-{number}' * (number > 1)}{extension_of(name)}"
                path.touch(exist_ok=False)
                break
        try:
            with plain_errors(), path.open("wb") as file:
                shutil.copyfileobj(content, file)
            self.limits.check_archive(path)
        except ElecbertError as error:
            path.unlink(missing_ok=True)
            raise error.within(name) from None
        return f"{_UPLOADS}/{path.name}"

    def add_files(self, entry: Entry, files: Iterable[tuple[str, IO[bytes]]]) -> Entry:
        """All of them or none. A new study that is left with none is deleted."""
        added: dict[str, str] = {}
        try:
            seen = {sha256_of(entry.folder / place): name for place, name in entry.files.items()}
            for name, content in files:
                added[place := self.keep(entry, name, content)] = name
                if (digest := sha256_of(entry.folder / place)) in seen:
                    raise ElecbertError(f"{name} is the same as {seen[digest]}, and its posts would count twice.")
                seen[digest] = name
        except BaseException:
            for place in added:
                (entry.folder / place).unlink()
            if not entry.files:
                self.catalogue.delete(entry)
            raise
        with self.catalogue.editing(entry.id) as entry:
            entry.files |= added
        return entry

    def start(self, entry: Entry, kind: Kind, **request: Any) -> None:
        """The job is of the study as it is now, whatever is changed while it waits."""
        self.jobs.start(entry.id, kind, request | {"basis": basis_of(entry)})

    def report_options(self, entry: Entry) -> Json:
        """Those with which the report was last drawn. They outlast a new estimate."""
        return job.request["order"] if (job := self.jobs.latest(entry.id, "report", "done")) else {}

    def reworded(self, error: ElecbertError) -> str:
        return in_plain_words(error, [self.catalogue.root, *self.offers.folders])

    def _work(self, worker: Worker, job: Job) -> Json:
        entry, tell = self.catalogue[job.study], Progress(self.catalogue.database, job.id)
        vars(entry).update(job.request["basis"])
        try:
            if job.kind == "report":
                return worker.call(rewrite_report, entry.folder, self._with_model(job), tell)
            inputs = Inputs.of(entry, self.limits)
            if job.kind == "estimate":
                options = self.offers.run_options(Estimate(**job.request["order"]))
                return worker.call(estimate, inputs, options, tell)
            model = self.offers.for_study(Order(**job.request["order"]).model, entry.folder)
            return worker.call(label_files, inputs, model, job.request["with_report"], tell)
        except ElecbertError as error:
            raise ElecbertError(self.reworded(error)) from None
        finally:
            if entry.expires:
                with self.catalogue.editing(entry.id) as now:
                    now.expires = now.expires and self.limits.expiry()

    def _with_model(self, job: Job) -> Json:
        """A model that was trained elsewhere is named, so that the report has its scores and learning curve."""
        made = self.jobs.latest(job.study, "estimate", "done")
        return job.request["order"] | {"model": made and self.offers.folder_of(made.request["order"]["model"])}


def basis_of(entry: Entry) -> Json:
    """All of a study that its estimate depends on."""
    return {"files": entry.files, "tables": entry.tables, "settings": settings_of(entry).model_dump(mode="json")}
