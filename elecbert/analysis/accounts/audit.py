"""`elecbert audit`."""

from collections.abc import Sequence
from typing import Unpack

from elecbert.analysis.accounts.activity import DAY, SECOND
from elecbert.analysis.accounts.coordination import NETWORK_WINDOW
from elecbert.analysis.accounts.detection import audit_posts
from elecbert.analysis.accounts.outputs import edge_tables, refuse_to_lose
from elecbert.analysis.accounts.results import Audit
from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.options import ReadOptions
from elecbert.data.reader import PostReader
from elecbert.data.sources import PostsLike, refuse_to_replace
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import ElectionLike
from elecbert.study.arguments import takes_study

_LONGEST_WINDOW = 366 * DAY // SECOND


@public
@takes_study("read", "label")
def audit(
    posts: PostsLike,
    election: ElectionLike | None = None,
    *,
    window: float | None = None,
    out: PathLike | None = None,
    edges: PathLike | None = None,
    overwrite: bool = False,
    about: str | Sequence[str] | None = None,
    **options: Unpack[ReadOptions],
) -> Audit:
    """Find coordinated and high-volume accounts. With predictions, also give the share with and without them.

    `window` is in seconds. `out` gets a row for each account, and `edges` the networks for a graph tool.
    """
    within = _milliseconds(window)
    reader = PostReader(posts, options, out=out)
    account_writer, edge_writer = Writer(out), Writer(edges)
    _check_outputs(reader, account_writer, edge_writer, overwrite=overwrite)

    found, activity = audit_posts(reader, within, for_edges=bool(edges))
    if not found.accounts:
        raise ElecbertError(
            "An audit needs each post's author, and these posts have none.",
            Message("If a column has them, give {}.", Option("author_column")),
        )
    if (window or edges) and not activity.has_clock.any():
        raise ElecbertError(
            "These posts have no times to the minute, so none can be said to be within a window of another.",
            Message("Give {}, or leave out {}.", Option("created_at_column"), Option("window" if window else "edges")),
        )
    if edges:
        with edge_writer:
            for table in edge_tables(activity, within or NETWORK_WINDOW):
                edge_writer.write(table)
        found.edges = str(edges)
    if out:
        with account_writer:
            account_writer.write(found.table)
        found.out = str(out)
    return found


def _milliseconds(window: float | None) -> int | None:
    if window is not None and not (isinstance(window, int | float) and 1 <= window <= _LONGEST_WINDOW):
        raise ElecbertError(Message("{} must be from 1 to {:,} seconds.", Option("window"), _LONGEST_WINDOW))
    return None if window is None else round(window * SECOND)


def _check_outputs(reader: PostReader, *writers: Writer, overwrite: bool) -> None:
    paths = [writer.path.resolve() for writer in writers if writer.path]
    if len({*paths}) < len(paths):
        raise ElecbertError(Message("Give {} and {} different files.", Option("out"), Option("edges")))
    refuse_to_replace(reader.sources, *paths)
    for path in [] if overwrite else paths:
        refuse_to_lose(path)
