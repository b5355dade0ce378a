"""`read_posts`: the reading stage on its own."""

from collections.abc import Sequence
from typing import Unpack

from elecbert.common.api import public
from elecbert.common.console import progress
from elecbert.common.files import PathLike
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.post_table import PostTable, index_of
from elecbert.election.posts import Posts
from elecbert.study.arguments import takes_study


@public
@takes_study("read", "label")
def read_posts(
    posts: PostsLike,
    *,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    **reading: Unpack[ReadOptions],
) -> PostTable:
    """Read any input into memory, with standard column names. Later stages take `election` from the result."""
    contest = Election.load(election) if election else None
    return read_into(None, Posts(posts, reading, election=contest, about=about, class_columns=["label"]))


def read_into(out: PathLike | None, posts: Posts) -> PostTable:
    with Writer(out) as writer, progress("Reading", "post") as bar:
        for table in posts.with_row_numbers():
            writer.write(table)
            bar.update(len(table))
    return PostTable(
        **vars(posts.row_counts),
        rows=writer.rows,
        out=str(out) if out else None,
        table=writer.table,
        election=posts.election,
        index=index_of(posts, writer),
    )
