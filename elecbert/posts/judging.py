"""The loop that labelling and prediction share: read a batch, add judgements, spread them over targets, write."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from elecbert.console import progress
from elecbert.errors import ElecbertError
from elecbert.posts.columns import count_values
from elecbert.posts.sources import refuse_to_replace
from elecbert.posts.table import Posts
from elecbert.posts.tally import Tally
from elecbert.posts.targets import column_per_target, row_per_target
from elecbert.posts.writing import Writer


@dataclass(kw_only=True)
class Judged(Tally):
    """What `label` and `predict` return. `table` holds the rows when they were not written to a file."""

    judge: str
    rows: int
    classes: dict[str, int]
    out: str | None
    table: pa.Table | None = field(repr=False)

    def __str__(self) -> str:
        total = sum(self.classes.values())
        shares = ", ".join(f"{name} {count:,} ({count / total:.1%})" for name, count in self.classes.items())
        written = [f"Wrote {self.rows:,} rows to {self.out}"] if self.out else []
        return "\n".join(
            [f"{self.rows_read:,} rows, by {self.judge}: {shares or 'none judged'}", *self.lines(), *written]
        )


def judge_posts(
    posts: Posts,
    writer: Writer,
    judge: Callable[[pa.Table], pa.Table],
    *,
    name: str,
    columns: Sequence[str],
    wide: bool,
) -> Judged:
    """`judge` adds `columns` to a batch; the first of them holds the class."""
    if wide and not posts.election:
        raise ElecbertError("--wide makes columns for each candidate, so it needs --election.")
    if writer.path:
        refuse_to_replace(posts.sources, writer.path)
    classes: Counter[str] = Counter()
    with writer, progress("Reading", "post") as bar:
        for batch in posts:
            table = judge(batch)
            classes.update(count_values(table[columns[0]]))
            if posts.election:
                table = (
                    column_per_target(table, posts.election, columns) if wide else row_per_target(table, posts.election)
                )
            writer.write(table)
            bar.total = round(posts.tally.rows_read / posts.share_read) if posts.share_read else None
            bar.update(len(batch))
    return Judged(
        **vars(posts.tally),
        judge=name,
        rows=writer.rows,
        classes=dict(sorted(classes.items())),
        out=str(writer.path) if writer.path else None,
        table=writer.table,
    )
