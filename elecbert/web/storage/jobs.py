"""Slow work on a study: its record in the database, and the queue that runs it.

A server holds a study's lock while a job of that study is queued or running. The system frees it if the server dies,
which is how an unfinished job is known after a restart, even where several servers share the folder.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from threading import RLock
from typing import Any, Literal, get_args

from filelock import BaseFileLock, FileLock, Timeout
from flask import abort

from elecbert.common.errors import ElecbertError
from elecbert.web.storage.database import Database
from elecbert.web.worker import Worker

INTERRUPTED = "The app was stopped before this was finished. Your file is still here: start it again."

type Json = dict[str, Any]
Kind = Literal["estimate", "report", "labelled"]
State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]


@dataclass
class Job:
    id: int
    study: str
    kind: Kind
    request: Json
    state: State
    progress: Json | None = None
    error: str | None = None
    result: Json | None = None

    @property
    def is_under_way(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Progress:
    """How a worker says how far it has come. Each call changes only the keys that it gives."""

    database: Database
    job: int

    def __call__(self, **progress: Any) -> None:
        changes = ", ?, json(?)" * len(progress)
        statement = f"update jobs set progress = json_set(coalesce(progress, '{{}}'){changes})"
        values = [one for key, value in progress.items() for one in (f"$.{key}", json.dumps(value))]
        if not self.database.execute(f"{statement} where id = ? and state = 'running'", *values, self.job).rowcount:
            raise ElecbertError("The job was cancelled.")


class Jobs:
    """Each kind of job has a queue and a worker of its own, so that a report never waits for a model to train."""

    def __init__(self, database: Database, max_queue: int, work: Callable[[Worker, Job], Json]) -> None:
        self._database, self._max_queue, self._work = database, max_queue, work
        self._queues = {kind: ThreadPoolExecutor(1) for kind in get_args(Kind)}
        self._workers = {kind: Worker(in_background=kind == "estimate") for kind in get_args(Kind)}
        self._guard = RLock()
        self._under_way: dict[int, tuple[Job, BaseFileLock]] = {}  # in the order in which they came

    def latest(self, study: str, kind: Kind | None = None, state: State | None = None) -> Job | None:
        query = "select * from jobs where study = ?1 and kind = coalesce(?2, kind) and state = coalesce(?3, state)"
        with self._guard:
            for row in self._database.rows(f"{query} order by id desc limit 1", study, kind, state):
                job = _job(row)
                if job.is_under_way and job.id not in self._under_way and (lock := self._lock(study)):
                    self._end(job, "interrupted", error=INTERRUPTED)
                    lock.release()
                    return _job(self._database.rows("select * from jobs where id = ?", job.id)[0])
                return job
        return None

    def is_busy(self, study: str) -> bool:
        return bool((job := self.latest(study)) and job.is_under_way)

    def ahead_of(self, job: Job) -> int:
        with self._guard:
            queue = [one.id for one, _ in self._under_way.values() if one.kind == job.kind]
        return queue.index(job.id) if job.id in queue else 0

    def start(self, study: str, kind: Kind, request: Json) -> None:
        with self._guard:
            if len(self._under_way) >= self._max_queue:
                abort(503, f"The queue is full, at its limit of {self._max_queue:,}. Try again in a while.")
            self.latest(study)  # marks one that a crash left behind
            lock = self._lock(study) or abort(409, "This study is already being worked on. Wait, or cancel that.")
            try:
                job = self.record(study, kind, request, "queued")
            except BaseException:
                lock.release()
                raise
            self._under_way[job.id] = job, lock
            self._queues[kind].submit(self._run, job)

    def record(
        self, study: str, kind: Kind, request: Json, state: State, error: str | None = None, result: Json | None = None
    ) -> Job:
        statement = "insert into jobs values (null, ?, ?, ?, ?, null, ?, ?)"
        added = self._database.execute(statement, study, kind, json.dumps(request), state, error, json.dumps(result))
        return Job(added.lastrowid or 0, study, kind, request, state, None, error, result)

    def cancel(self, study: str) -> None:
        """A job that another server runs stops when it next reports its progress."""
        with self._guard:
            if (job := self.latest(study)) and job.is_under_way:
                self._end(job, "cancelled")
                if job.id in self._under_way and job.state == "running":
                    self._workers[job.kind].interrupt()
                self._release(job)

    def close(self) -> None:
        """What is under way stays so in the database, for the next server to find."""
        with self._guard:
            under_way, self._under_way = self._under_way, {}
        for kind, queue in self._queues.items():
            queue.shutdown(wait=False, cancel_futures=True)
            self._workers[kind].close()
        for _, lock in under_way.values():
            lock.release()

    def _run(self, job: Job) -> None:
        outcome: Json = {"state": "interrupted", "error": INTERRUPTED}
        try:
            with self._guard:
                if job.id not in self._under_way:
                    return
                self._database.execute("update jobs set state = 'running' where id = ? and state = 'queued'", job.id)
            outcome = {"state": "done", "result": self._work(self._workers[job.kind], job)}
        except (ElecbertError, OSError) as error:
            outcome = {"state": "failed", "error": getattr(error, "strerror", str(error))}
        finally:
            with self._guard:
                if job.id in self._under_way:
                    with suppress(ElecbertError):  # with no record of its end, it counts as interrupted
                        self._end(job, **outcome)
                    self._release(job)

    def _end(self, job: Job, state: State, error: str | None = None, result: Json | None = None) -> None:
        statement = "update jobs set state = ?, error = ?, result = ? where id = ? and state in ('queued', 'running')"
        self._database.execute(statement, state, error, json.dumps(result), job.id)

    def _release(self, job: Job) -> None:
        if held := self._under_way.pop(job.id, None):
            held[1].release()

    def _lock(self, study: str) -> BaseFileLock | None:
        lock = FileLock(self._database.root / ".locks" / study, thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return lock
        return None


def _job(row: Any) -> Job:
    return Job(**dict(row) | {key: json.loads(row[key] or "null") for key in ("request", "progress", "result")})
