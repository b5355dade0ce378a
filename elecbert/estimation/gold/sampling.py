"""`elecbert sample`: a random sample for people to label, drawn so that `voteshare` can use it as gold labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pyarrow as pa

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.author_lists import AuthorsLike
from elecbert.data.options import ReadOptions
from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import PostsLike
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.estimation.counting.groups import group_keys, nothing_to_group, votes_by
from elecbert.estimation.counting.rule import CountingRule, DayLike
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.estimators import DEFAULT_METHOD
from elecbert.estimation.gold.codebook import write_for_coders
from elecbert.estimation.gold.labels import COPIES_COLUMN, FRAME_COLUMN, PROBABILITY_COLUMN, SEED_COLUMN
from elecbert.estimation.inputs.groupings import factors, groupings_of, need_regions
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.inputs.topics import TopicsLike, read_topics
from elecbert.estimation.results.blocks import Block, as_html, as_text
from elecbert.estimation.stats.intervals import normalised
from elecbert.estimation.stats.sampling import draw, inclusion_probabilities, sequential_poisson_order
from elecbert.study.arguments import counting_settings, takes_study

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN, _CHARACTERS_SHOWN = 5, 300


@dataclass(kw_only=True)
class Sampled(RowCounts):
    out: str
    rows: int
    drawn_from: int
    seed: int
    table: pa.Table = field(repr=False, metadata={"is_summary": False})

    def to_frame(self) -> pd.DataFrame:
        """The rows as they were drawn, with an empty `label`. Once that is filled in, it can be given as `gold`."""
        return self.table.to_pandas()

    def __str__(self) -> str:
        return as_text(self._sentences())

    def _repr_html_(self) -> str:
        first = self.table[:_ROWS_SHOWN].select(["id", "target", "text"])
        rows = [[(value or "")[:_CHARACTERS_SHOWN] for value in row.values()] for row in first.to_pylist()]
        return as_html([*self._sentences(), [first.column_names, *rows]])

    def _sentences(self) -> list[Block]:
        return [
            f"Wrote {self.rows:,} of {self.drawn_from:,} rows to {self.out}, drawn with seed {self.seed}",
            *self.lines(),
            Message("Fill in `label` from the top down, then give the file to `voteshare` as {}.", Option("gold")),
        ]


class SampleOptions(ReadOptions, total=False):
    """The keyword arguments of `sample`. Those that say which posts count are also `voteshare`'s."""

    n: int
    election: ElectionLike | None
    about: str | Sequence[str] | None
    seed: int
    by: str | Sequence[str] | None
    topics: TopicsLike
    method: str
    since: DayLike
    until: DayLike
    drop_retweets: bool
    drop_copies: bool
    exclude_authors: AuthorsLike
    weight_column: str | None


@public
def sample(posts: PostsLike, out: PathLike, **options: Unpack[SampleOptions]) -> Sampled:
    """`draw_sample`, written to a file for people to label."""
    writer, path = Writer(out, spreadsheet=True), Path(out).expanduser()
    if path.exists():
        raise ElecbertError(f"{out} is already there, and may hold people's labels.", "Write to another name.")
    drawn = draw_sample(posts, path, **options)
    if path.suffix.lower() == ".xlsx":
        write_for_coders(drawn.table, path)
    else:
        with writer:
            writer.write(drawn.table)
    return drawn


@takes_study("predict", "read", "label", settings=counting_settings)
def draw_sample(
    posts: PostsLike,
    out: Path | None = None,
    *,
    n: int = 300,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    seed: int = 0,
    by: str | Sequence[str] | None = None,
    topics: TopicsLike = None,
    method: str = DEFAULT_METHOD,
    since: DayLike = None,
    until: DayLike = None,
    drop_retweets: bool = False,
    drop_copies: bool = False,
    exclude_authors: AuthorsLike = None,
    weight_column: str | None = None,
    **options: Unpack[ReadOptions],
) -> Sampled:
    """Draw `n` distinct (text, target) pairs, each with a probability in proportion to its copies' weight in the share.

    With `by` or `topics`, half of them are spread evenly over the groups instead. It writes nothing to `out`, but
    broken rows go beside it.
    """
    if n < 1 or seed < 0:
        raise ElecbertError(Message("{} must be 1 or more, and {} 0 or more.", Option("n"), Option("seed")))
    contest = Election.load(election) if election else None
    rule = CountingRule.of(contest, method, since, until, drop_retweets, drop_copies, exclude_authors)
    dictionary = read_topics(topics) if topics else None
    groupings = groupings_of(by, has_topics=bool(dictionary))
    if need_regions(groupings) and not contest:
        raise ElecbertError(
            Message("{} needs an election, which says what the regions are.", Option("by", "region")),
            Message("Give {}.", Option("election")),
        )
    reader = Posts(posts, options, election=contest, about=about, out=out)
    observations = read_observations(
        reader, weight_column, regions=need_regions(groupings), by=groupings, topics=dictionary
    )
    rule.check_dates(observations)
    rows = rule.rows(observations, reader.row_counts)
    reader.row_counts.add_left_out(
        "empty", observations.names, observations.count(rows[~observations.has_text[rows]]).tolist()
    )
    rows = rows[observations.has_text[rows]]
    if not len(rows):
        raise ElecbertError(f"There is nothing to sample. {'. '.join(reader.row_counts.lines())}.")

    drawn, probabilities, copies = _draw(Votes(observations, rule.method, rows), n, seed, groupings)
    found = rows_at(reader.again(), observations.row[rows[drawn]], ["post_id", "text"])
    table = pa.table(
        {
            "id": found["post_id"],
            "target": pa.array([name or None for name in observations.names], pa.string()).take(
                observations.candidate[rows[drawn]]
            ),
            "text": found["text"],
            "label": pa.nulls(len(drawn), pa.string()),
            PROBABILITY_COLUMN: probabilities,
            FRAME_COLUMN: np.full(len(drawn), len(rows)),
            SEED_COLUMN: pa.repeat(str(seed), len(drawn)),
            COPIES_COLUMN: copies,
        }
    )
    return Sampled(
        **vars(reader.row_counts), out=str(out or ""), rows=len(table), drawn_from=len(rows), seed=seed, table=table
    )


def _draw(votes: Votes, n: int, seed: int, groupings: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each text drawn: the place of one of its copies, that row's own probability, and the number of copies.

    Any first part is a smaller sample of the same design, so the texts that weigh most come early.
    """
    random = np.random.default_rng(seed)
    keys, text, copies = np.unique(votes.observations.text_keys(votes.rows), return_inverse=True, return_counts=True)
    weights, sizes = np.bincount(text, votes.weight), np.bincount(text, allocation(votes, groupings))
    # Each text's row is drawn by its weight, so the rows are a probability sample by themselves.
    order = np.lexsort([random.exponential(size=len(text)) / votes.weight, text])
    row = order[np.cumsum(copies) - copies]
    probabilities = inclusion_probabilities(sizes, n)
    if groupings:
        strata = [group_keys(votes.observations, votes.rows[row], one)[0] for by in groupings for one in factors(by)]
        drawn = draw(probabilities, random, strata)
        drawn = drawn[sequential_poisson_order(keys[drawn], (sizes / probabilities)[drawn], seed + 1)]
    else:  # as the teacher's sample is drawn, so that it has read these posts
        drawn = sequential_poisson_order(keys, sizes, seed)[:n]
    own_part = (votes.weight[row[drawn]] / weights[drawn]).clip(max=1)
    return row[drawn], probabilities[drawn] * own_part, copies[drawn]


def allocation(votes: Votes, groupings: Sequence[str]) -> np.ndarray:
    """Each row's part of the sample. With groups, half is as the whole would want it and half as they would.

    So no estimate's variance is more than doubled, and a post that is in no group can still be drawn.
    """
    if not groupings:
        return votes.weight
    parts = normalised(votes.weight) * len(groupings)
    for by in groupings:
        if not (groups := [group for _, group in votes_by(votes, by)]):
            raise nothing_to_group(by)
        for group in groups:
            parts[np.searchsorted(votes.rows, group.rows)] += normalised(group.weight) / len(groups)
    return parts


def rows_at(posts: Posts, places: np.ndarray, columns: list[str]) -> pa.Table:
    wanted, position = np.unique(places, return_inverse=True)
    pieces, start = [], 0
    for table in posts:
        here = wanted[(start <= wanted) & (wanted < start + len(table))]
        pieces.append(table.select(columns).take(here - start))
        start += len(table)
    return pa.concat_tables(pieces).take(position)
