"""Distributed inference.

Each reads all the posts, which costs little beside a model, and answers those whose hash falls to it. So the
copies of a post meet in one process, shards are even however the file is sorted, and machines need no common disk.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike, work_folder_of
from elecbert.common.processes import all_gather, distributed_state
from elecbert.data.tables import text_hashes
from elecbert.data.writing.writer import Writer

_PROBES = 16
_ROUNDING = 0.03  # of a probability, in bf16 on different hardware


def in_shards(answer: Callable[..., np.ndarray], *columns: Sequence[str]) -> np.ndarray:
    """What `answer(*columns)` would be."""
    processes, keys = distributed_state(), text_hashes(*columns)
    _check_all_agree(xxh3_64_intdigest(keys.tobytes()))
    # A model's name or files would not do: the same one may lie in another place on each machine.
    first, *others = all_gather(answer(*(column[:_PROBES] for column in columns)))
    if not all(one.shape == first.shape and np.allclose(one, first, 0, _ROUNDING, equal_nan=True) for one in others):
        raise ElecbertError("The processes give different answers. Give each machine the same model and options.")
    owners = keys % np.uint64(processes.num_processes)
    own = np.flatnonzero(owners == processes.process_index).tolist()
    shards = np.concatenate(all_gather(answer(*([column[row] for row in own] for column in columns))))
    return shards[np.argsort(owners, kind="stable").argsort()]


def _check_all_agree(digest: int | None) -> None:
    if len(set(all_gather(digest))) > 1:
        raise ElecbertError("The processes are reading different posts. Give each machine the same files and options.")


class DistributedWriter(Writer):
    """The first process writes. Each keeps its answers in a work folder of its own until the output is whole."""

    def __init__(self, out: PathLike | None, *, spreadsheet: bool, escape: bool) -> None:
        super().__init__(out, spreadsheet=spreadsheet, escape=escape)
        rank = distributed_state().process_index
        self._is_idle = bool(rank and self.path)
        if rank and self.path:
            self.work_folder = work_folder_of(self.path.with_name(f"{self.path.name}.{rank}"))

    def write(self, table: pa.Table) -> None:
        if not self._is_idle:
            super().write(table)

    def _finish(self) -> None:
        _check_all_agree(None)  # that there are no more
        if not self._is_idle:
            super()._finish()
        all_gather(None)
