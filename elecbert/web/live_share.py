"""The share beside the coders. It is worked out in one process, once for all of them, and never holds up a label."""

from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from elecbert.common.errors import ElecbertError
from elecbert.estimation.coding.stopping import LabelingProgress
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.web.work.coding import measure
from elecbert.web.worker import Worker


@dataclass(frozen=True)
class LiveShare:
    progress: LabelingProgress | None = None
    error: ElecbertError | None = None
    is_current: bool = True


class LiveShares:
    def __init__(self, worker: Worker) -> None:
        self._worker, self._busy = worker, Lock()
        self._latest: dict[Path, tuple[object, LiveShare]] = {}

    def of(self, study: Study, coding: Coding) -> LiveShare:
        """While another request is waiting for the worker, this one gets the last answer instead."""
        if "predict" not in study.manifest.stages or study.coding != coding:  # the estimate has yet to finish
            return LiveShare()
        wanted_width = coding.settings.wanted_width
        key = coding.revision, wanted_width, study.manifest
        known, share = self._latest.get(study.folder, (None, LiveShare()))
        if known == key or not self._busy.acquire(blocking=False):
            return replace(share, is_current=known == key)
        try:
            share = LiveShare(self._worker.call(measure, study.folder, wanted_width))
        except ElecbertError as error:
            share = LiveShare(error=error)
        finally:
            self._busy.release()
        self._latest[study.folder] = key, share
        return share
