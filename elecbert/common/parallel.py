"""Pure-Python work over many texts, on all cores."""

import os
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

_WORTH_SENDING = 2000  # rows
_IDLE_SECONDS = 30  # after which a worker gives its memory back


def own_cores() -> int:
    """This process's share, where a launcher has started several on the machine."""
    from joblib import cpu_count

    return max(1, cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))


class ParallelMap:
    """Starts workers once it has been given `worth_it_from` rows in all. A file of long rows comes in small batches."""

    def __init__(self, worth_it_from: int) -> None:
        self._rows_to_go = worth_it_from

    def __call__(self, work: Callable[..., np.ndarray], *columns: Sequence[str]) -> np.ndarray:
        """`work(*columns)`, for work that gives a row for each of theirs."""
        rows = len(columns[0])
        self._rows_to_go -= rows
        if self._rows_to_go > 0 or rows < _WORTH_SENDING:
            return work(*columns)
        # joblib's loky workers, unlike multiprocessing's, need no `__main__` guard in the user's script.
        from joblib import Parallel, delayed

        cores = own_cores()
        size = -(-rows // cores)
        pool = Parallel(
            cores, max_nbytes=None, idle_worker_timeout=_IDLE_SECONDS, initializer=_end_with, initargs=(os.getpid(),)
        )
        chunks = ([column[start : start + size] for column in columns] for start in range(0, rows, size))
        return np.concatenate(pool(delayed(work)(*chunk) for chunk in chunks))


def _end_with(parent: int) -> None:
    """Workers would otherwise outlive a killed command by minutes, holding its pipes open."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
