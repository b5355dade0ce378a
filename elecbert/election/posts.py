"""The reader, for posts about an election."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from elecbert.data.options import ReadOptions
from elecbert.data.reader import PostReader
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election
from elecbert.election.targets import targets_of, without_stale_targets


class Posts(PostReader):
    """Counts what is left out by candidate, and forgets targets that were found under other aliases."""

    def __init__(
        self,
        posts: PostsLike,
        options: ReadOptions,
        *,
        election: Election | None = None,
        about: str | Sequence[str] | None = None,
        **reading: Any,
    ) -> None:
        names = [about] if isinstance(about, str) else about or []
        targets = [election.require_candidate(name) if election else name for name in names]
        super().__init__(posts, options, about=targets, **reading)
        self.election = election

    def __iter__(self) -> Iterator[pa.Table]:
        for table in super().__iter__():
            yield without_stale_targets(table, self.election) if self.election else table

    def _count_by_target(self, rows: pa.Table) -> dict[str, int]:
        if not self.election:
            return super()._count_by_target(rows)
        return dict(zip(self.election.names, targets_of(rows, self.election).sum(axis=0).tolist(), strict=True))
