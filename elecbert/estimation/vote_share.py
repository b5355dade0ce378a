"""`elecbert voteshare`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from elecbert.classes import SENTIMENT
from elecbert.console import columns
from elecbert.election import Election, ElectionLike
from elecbert.errors import ElecbertError, listing, plain_errors
from elecbert.estimation.estimators import error_summary, paper_support, percentages, wilson_intervals
from elecbert.estimation.results import shares_as_cast
from elecbert.estimation.support import read_support
from elecbert.posts.labels import whose_labels
from elecbert.posts.options import ReadOptions
from elecbert.posts.sources import PostsLike
from elecbert.posts.table import Posts
from elecbert.posts.tally import Tally

_ERRORS = {"mae": "MAE", "rmse": "RMSE", "mae_as_cast": "MAE as cast", "rmse_as_cast": "RMSE as cast"}


@dataclass(kw_only=True)
class VoteShare(Tally):
    """Shares are percentages, and errors are points: the share less the result. With no result they are None."""

    method: str
    based_on: str
    label_sources: dict[str, int]
    shares: dict[str, float]
    intervals: dict[str, list[float]]
    counts: dict[str, dict[str, int]]
    posts_naming_several: int | None
    baselines: dict[str, dict[str, Any]]
    result: dict[str, float] | None = None
    result_as_cast: dict[str, float] | None = None
    errors: dict[str, float] | None = None
    errors_as_cast: dict[str, float] | None = None
    mae: float | None = None
    rmse: float | None = None
    mae_as_cast: float | None = None
    rmse_as_cast: float | None = None

    def __str__(self) -> str:
        basis = {"prediction": "a model's predictions", "counts": "a table of counts"}.get(self.based_on)
        against = {
            "result": self.result,
            "error": self.errors,
            "as cast": self.result_as_cast,
            "error ": self.errors_as_cast,
        }
        shown = {heading: figures for heading, figures in against.items() if figures}
        rows = [["", "posts", "share", "95% interval", *shown]]
        for name, share in self.shares.items():
            low, high = self.intervals[name]
            figures = [format(one[name], "+.2f" if "error" in heading else ".2f") for heading, one in shown.items()]
            rows.append(
                [name, f"{sum(self.counts[name].values()):,}", f"{share:.2f}", f"{low:.1f} to {high:.1f}", *figures]
            )
        lines = [
            f"Support among these posts, by the paper's rule, from {basis or whose_labels(self.label_sources)}",
            columns(rows),
            "",
        ]
        if self.result:
            methods = {"paper's rule": vars(self)} | {
                name.replace("_", " "): one for name, one in self.baselines.items()
            }
            scored = [[name, *(f"{one[key]:.2f}" for key in _ERRORS)] for name, one in methods.items()]
            lines += [columns([["", *_ERRORS.values()], *scored]), ""]
        lines.append("The interval is sampling error only. Posters are not voters, and the judgements have errors too.")
        if self.posts_naming_several:
            lines.append(f"Posts that name several candidates, and count for each: {self.posts_naming_several:,}")
        return "\n".join([*lines, *self.lines()])


@plain_errors()
def voteshare(
    posts: PostsLike,
    election: ElectionLike,
    *,
    results: Any = None,
    results_encoding: str | None = None,
    method: str = "paper",
    about: str | Sequence[str] | None = None,
    **options: Unpack[ReadOptions],
) -> VoteShare:
    """Each candidate's share of support in predictions, labels or counts, and its error against the result."""
    if method != "paper":
        raise ElecbertError(f"Unknown method {method!r}: the method is 'paper'.")
    contest = load_contest(election)
    as_cast = shares_as_cast(contest, results, results_encoding or options.get("encoding"))
    reader = Posts(
        posts, options, election=contest, about=about, judgements=["prediction", "label"], text_optional=True
    )
    return estimate(reader, contest, as_cast)


def estimate(reader: Posts, contest: Election, as_cast: np.ndarray | None) -> VoteShare:
    support = read_support(reader, contest)
    backing = paper_support(support.counts)
    if not backing.sum():
        raise ElecbertError(
            f"No post takes a side on {listing(contest.names)}, so there is no share. Check the election file's "
            "aliases, or say whom the posts are about with --about."
        )

    def by_name(figures: np.ndarray) -> dict[str, Any]:
        return dict(zip(contest.names, figures.tolist(), strict=True))

    def scored(shares: np.ndarray) -> dict[str, Any]:
        return {"shares": by_name(shares)} | ({} if as_cast is None else error_summary(shares, as_cast))

    shares = percentages(backing)
    against_result: dict[str, Any] = {}
    if as_cast is not None:
        for suffix, result in (("", percentages(as_cast)), ("_as_cast", as_cast)):
            against_result |= {f"result{suffix}": by_name(result), f"errors{suffix}": by_name(shares - result)}
    return VoteShare(
        **vars(reader.tally),
        **scored(shares),
        **against_result,
        method="paper",
        based_on=support.based_on,
        label_sources=support.label_sources,
        intervals=by_name(wilson_intervals(backing)),
        counts={name: dict(zip(SENTIMENT, row, strict=True)) for name, row in by_name(support.counts).items()},
        posts_naming_several=support.posts_naming_several,
        baselines={
            "equal_shares": scored(percentages(np.ones(len(shares)))),
            "mention_volume": scored(percentages(support.counts.sum(axis=1))),
        },
    )


def load_contest(election: ElectionLike) -> Election:
    contest = Election.load(election)
    if len(contest.names) < 2:
        raise ElecbertError("A vote share needs an election with at least two candidates.")
    return contest
