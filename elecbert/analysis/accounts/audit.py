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
from elecbert.data.options import ReadOptions, split_options
from elecbert.data.reader import PostReader
from elecbert.data.sources import PostsLike, refuse_to_replace
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.estimation.counting.rule import DayLike
from elecbert.study.arguments import election_of
from elecbert.study.folder import Study

_LONGEST_WINDOW = 366 * DAY // SECOND


class AuditOptions(ReadOptions, total=False):
    method: str
    since: DayLike
    until: DayLike
    drop_retweets: bool
    drop_copies: bool
    weight_column: str | None
    gold: PostsLike  # False sets a study's aside
    gold_model: str | None
    gold_encoding: str | None


@public
def audit(
    posts: PostsLike,
    election: ElectionLike | None = None,
    *,
    window: float | None = None,
    out: PathLike | None = None,
    edges: PathLike | None = None,
    overwrite: bool = False,
    about: str | Sequence[str] | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Find coordinated and high-volume accounts. With predictions, also give the share with and without them.

    `window` is in seconds. `out` gets a row for each account, and `edges` the networks for a graph tool. `options`
    say how to read the posts and, as for `voteshare`, how to count them.
    """
    within = _milliseconds(window)
    for unknown in options.keys() - AuditOptions.__annotations__.keys():
        raise ElecbertError(f"Unknown option {unknown!r}.")
    study = Study.find(posts)
    contest = Election.load(election) if election else election_of(study or posts)
    reading, counting = split_options(options)
    if counting and not contest:
        raise ElecbertError(
            Message("{} is for a share, which needs {}.", Option(next(iter(counting))), Option("election"))
        )
    reader = Posts(
        study.source("read", "label") if study else posts,
        reading,
        election=contest,
        about=about,
        class_columns=["prediction", "label"] if contest and not study else [],
        out=out,
    )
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
    if contest and len(contest.names) > 1:
        from elecbert.analysis.accounts.shares import add_shares  # the estimators take a while to import

        add_shares(found, study or reader, contest, about, options)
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
