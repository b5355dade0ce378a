"""Uploads and what becomes of them. A job is a private folder with a name that cannot be guessed.

A server holds a job's lock while it is queued or running. The system frees it if the server dies, which is how
an unfinished job is known after a restart, even where several servers share the folder.
"""

import json
import re
import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any, Literal

from filelock import BaseFileLock, FileLock, Timeout
from flask import abort

from elecbert.common.errors import ElecbertError
from elecbert.common.files import write_json
from elecbert.web.limits import Limits

RECORD, PROGRESS = "job.json", "progress.json"
INTERRUPTED = "The app was stopped before this was finished. Your file is still here: start it again."

_PREFIX = "elecbert-job-"
_ID_BYTES = 16
_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")


@dataclass
class Job:
    id: str
    name: str
    expires: float
    is_sample: bool = False
    state: Literal["uploaded", "queued", "running", "done", "failed", "interrupted"] = "uploaded"
    order: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    result: dict[str, Any] | None = None

    @property
    def is_under_way(self) -> bool:
        return self.state in ("queued", "running")


class Jobs:
    def __init__(self, root: Path, limits: Limits) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root, self.limits = root, limits
        self._guard = RLock()
        self._under_way: dict[str, BaseFileLock] = {}  # in the order of the queue
        self._queue = ThreadPoolExecutor(1)
        self._is_closed = False

    def folder(self, job: Job) -> Path:
        return self.root / f"{_PREFIX}{job.id}"

    def create(self, name: str, *, is_sample: bool = False) -> Job:
        with self._guard:
            if len(self._folders()) >= self.limits.max_jobs:
                abort(503, f"The app keeps {self.limits.max_jobs:,} uploads at once, and is full. Try again later.")
            job = Job(secrets.token_hex(_ID_BYTES), name, self._expiry(time.time()), is_sample)
            self.folder(job).mkdir(mode=0o700, parents=True)
            self._save(job)
        return job

    def __getitem__(self, job_id: str) -> Job:
        return self._find(job_id) or abort(404, "There is no such upload. It may have expired, or been deleted.")

    def _find(self, job_id: str) -> Job | None:
        with self._guard:
            if not _ID.fullmatch(job_id):
                return None
            try:
                job = Job(**json.loads((self.root / f"{_PREFIX}{job_id}" / RECORD).read_bytes()))
            except (OSError, ValueError, TypeError):
                return None
            if job.is_under_way and job.id not in self._under_way and (lock := self._lock(job)):
                lock.release()
                job.state, job.error = "interrupted", INTERRUPTED
            if time.time() < job.expires or job.is_under_way:
                return job
            self.delete(job)
            return None

    def status(self, job: Job) -> dict[str, Any]:
        with self._guard:
            ahead = list(self._under_way).index(job.id) if job.id in self._under_way else 0
        progress = None
        with suppress(FileNotFoundError):
            progress = json.loads((self.folder(job) / PROGRESS).read_bytes()) if job.state == "running" else None
        return asdict(job) | {"ahead": ahead, "progress": progress}

    def start(self, job: Job, order: dict[str, Any], work: Callable[[], dict[str, Any]]) -> None:
        with self._guard:
            if len(self._under_way) >= self.limits.max_queue:
                abort(503, f"The queue is full, at its limit of {self.limits.max_queue:,}. Try again in a while.")
            self._under_way[job.id] = self._lock(job) or abort(409, "This file is already being worked on.")
            job.state, job.order, job.error, job.result = "queued", order, None, None
            try:
                (self.folder(job) / PROGRESS).unlink(missing_ok=True)
                self._save(job)
            except OSError:
                self._under_way.pop(job.id).release()
                raise
            self._queue.submit(self._run, job, work)

    def _run(self, job: Job, work: Callable[[], dict[str, Any]]) -> None:
        try:
            job.state = "running"
            self._save(job)
            job.result, job.state = work(), "done"
        except (ElecbertError, OSError) as error:
            job.state, job.error = "failed", getattr(error, "strerror", str(error))
        finally:
            self._finish(job)

    def _finish(self, job: Job) -> None:
        with self._guard, suppress(OSError):  # with no record of its end, it counts as interrupted
            lock = self._under_way.pop(job.id, None)
            try:
                if not (self.folder(job) / RECORD).exists():  # deleted while it ran
                    self.delete(job)
                elif not self._is_closed:
                    job.expires = self._expiry(time.time())
                    self._save(job)
            finally:
                if lock:
                    lock.release()

    def delete(self, job: Job) -> None:
        """A job that is under way stops at its next step."""
        with self._guard:
            (self.folder(job) / RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.folder(job), ignore_errors=True)
            if lock := self._under_way.pop(job.id, None):
                lock.release()

    def delete_expired(self) -> None:
        """Also any folder that a crash has left with no record."""
        for folder in self._folders():
            with self._guard, suppress(OSError):
                if (
                    not self._find(folder.name.removeprefix(_PREFIX))
                    and self._expiry(folder.stat().st_mtime) < time.time()
                ):
                    shutil.rmtree(folder)

    def close(self) -> None:
        self._is_closed = True
        self._queue.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            while self._under_way:
                self._under_way.popitem()[1].release()

    def _folders(self) -> list[Path]:
        return list(self.root.glob(f"{_PREFIX}*"))

    def _lock(self, job: Job) -> BaseFileLock | None:
        lock = FileLock(self.folder(job) / "lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return lock
        return None

    def _expiry(self, last_used: float) -> float:
        return last_used + 3600 * self.limits.keep_hours

    def _save(self, job: Job) -> None:
        with self._guard:
            write_json(self.folder(job) / RECORD, asdict(job))
