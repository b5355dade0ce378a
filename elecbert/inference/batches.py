"""The loop that labelling and prediction share: read a batch, classify it for each target, write."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

from elecbert.common.console import progress
from elecbert.common.errors import CutShort, ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY
from elecbert.data.labels import SAMPLING_WEIGHT, STUDENT_PREFIX
from elecbert.data.sources import refuse_to_replace
from elecbert.data.tables import as_text, count_values
from elecbert.data.writing.overwriting import refusal, refuse_to_lose
from elecbert.data.writing.writer import Writer
from elecbert.election.post_table import PostTable, index_of
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_target
from elecbert.election.wide import column_per_target
from elecbert.inference.corrections import class_keys, corrections_in, with_corrections_as_labels
from elecbert.study.manifest import is_stage_output


class BatchClassifier(Protocol):
    name: str
    reads_target: bool
    # The columns that it adds, and those among them whose values are worth counting.
    columns: tuple[str, ...]
    counted: tuple[str, ...]

    def __call__(self, table: pa.Table) -> pa.Table: ...


@dataclass(kw_only=True)
class ClassifiedPosts(PostTable):
    """What `label` and `predict` return."""

    judge: str  # the classifier's name
    classes: dict[str, int]

    def __str__(self) -> str:
        total = sum(self.classes.values())
        is_one_each = self.classes.keys() <= POLARITY.keys()
        shares = ", ".join(
            f"{name} {count:,}" + (f" ({count / total:.1%})" if is_one_each else "")
            for name, count in self.classes.items()
        )
        written = [f"Wrote {self.rows:,} rows to {self.out}"] if self.out else []
        return "\n".join(
            [f"{self.rows_read:,} rows, by {self.judge}" + f": {shares}" * bool(shares), *self.lines(), *written]
        )


def batches_for(posts: Posts, *, reads_target: bool) -> Iterator[pa.Table]:
    """A classifier that reads the target gets a post once for each. Any other gets it once."""
    for batch in map(with_corrections_as_labels, posts):
        yield row_per_target(batch, posts.election) if reads_target and posts.election else batch


def classified_batches(posts: Posts, classifier: BatchClassifier) -> Iterator[pa.Table]:
    return map(classifier, batches_for(posts, reads_target=classifier.reads_target))


def classify_posts(
    posts: Posts, writer: Writer, classifier: BatchClassifier, *, wide: bool, overwrite: bool
) -> ClassifiedPosts:
    if wide and not posts.election:
        raise ElecbertError(
            Message("{} makes columns for each candidate.", Option("wide")), Message("Give {}.", Option("election"))
        )
    corrected = np.zeros(0, np.uint64)
    if writer.path:
        refuse_to_replace(posts.sources, writer.path)
        if not overwrite and writer.path.is_file() and writer.path.stat().st_size:
            if is_stage_output(writer.path):
                raise refusal(writer.path, "belongs to a study, whose other files would no longer agree with it")
            refuse_to_lose(writer.path, posts)
            corrected = corrections_in(writer.path)
    classes: Counter[str] = Counter()
    with writer, progress("Reading", "post") as bar:
        for table in classified_batches(posts.with_row_numbers(), classifier):
            classes.update(_counts(table, classifier.counted))
            if wide:  # a post's one row cannot say for which candidate it was drawn
                of_sample = [name for name in table.column_names if name.startswith((SAMPLING_WEIGHT, STUDENT_PREFIX))]
                table = table.drop_columns(of_sample)
            if election := posts.election:
                table = (
                    column_per_target(table, election, classifier.columns) if wide else row_per_target(table, election)
                )
            writer.write(table)
            corrected = np.setdiff1d(corrected, class_keys(table)) if len(corrected) else corrected
            bar.total = round(posts.row_counts.rows_read / posts.share_read) if posts.share_read else None
            bar.update(posts.row_counts.rows_read - bar.n)
        # Only now is it known that they are not this model's own answers, or labels that the input has too.
        if writer.path and len(corrected):
            raise CutShort(*refusal(writer.path, f"has {len(corrected):,} rows that were corrected by hand").args)
    return ClassifiedPosts(
        **vars(posts.row_counts),
        judge=classifier.name,
        rows=writer.rows,
        classes=dict(sorted(classes.items())),
        out=str(writer.path) if writer.path else None,
        table=writer.table,
        election=posts.election,
        index=index_of(posts, writer),
    )


def _counts(table: pa.Table, columns: tuple[str, ...]) -> dict[str, int]:
    """Of the classes in one column, or of the ones in each of several."""
    if len(columns) == 1:
        return count_values(table[columns[0]])
    return {column: count_values(as_text(table[column])).get("1", 0) for column in columns}
