"""`elecbert voteshare`."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from elecbert.console import note
from elecbert.election import Election, ElectionLike
from elecbert.errors import ElecbertError, listing, plain_errors
from elecbert.estimation.forecasting import Assumptions
from elecbert.estimation.gold import read_gold
from elecbert.estimation.groups import GROUPINGS
from elecbert.estimation.intervals import normalised
from elecbert.estimation.prior import read_prior
from elecbert.estimation.reading import read_judgements
from elecbert.estimation.results import Result, read_result
from elecbert.estimation.rule import DayLike, Rule
from elecbert.estimation.study import Question, Study
from elecbert.estimation.summary import VoteShare
from elecbert.posts.options import ReadOptions
from elecbert.posts.sources import PostsLike
from elecbert.posts.table import Posts


@plain_errors()
def voteshare(
    posts: PostsLike,
    election: ElectionLike,
    *,
    about: str | Sequence[str] | None = None,
    method: str = "authors",
    since: DayLike = None,
    until: DayLike = None,
    drop_retweets: bool = False,
    drop_copies: bool = False,
    weight_column: str | None = None,
    by: str | Sequence[str] | None = None,
    gold: Any = None,
    gold_encoding: str | None = None,
    width: float | None = None,
    prior: Any = None,
    prior_encoding: str | None = None,
    post_weight: float | None = None,
    gap: float | None = None,
    drift: float | None = None,
    results: Any = None,
    results_encoding: str | None = None,
    **options: Unpack[ReadOptions],
) -> VoteShare:
    """Support among posters, from predictions, labels or counts; with `prior`, a forecast; and the errors of both."""
    groupings = [by] if isinstance(by, str) else list(dict.fromkeys(by or []))
    if unknown := [one for one in groupings if one not in GROUPINGS]:
        raise ElecbertError(f"Cannot group by {listing(unknown)}: the choices are {listing(GROUPINGS)}.")
    if prior is None and (post_weight, gap, drift) != (None, None, None):
        raise ElecbertError("--post-weight, --gap and --drift shape a forecast, which needs --prior.")
    if width is not None and (gold is None or not 0 < width <= 100):
        raise ElecbertError("--width is the wanted width of an interval, in points above 0, and needs --gold.")
    if gold is not None and method == "volume":
        raise ElecbertError("Mention volume uses no classifier, so --gold has nothing to correct.")

    contest, encoding = load_contest(election), options.get("encoding")
    question = Question(
        contest,
        Rule.of(contest, method, since, until, drop_retweets, drop_copies),
        read_result(contest, results, results_encoding or encoding),
        by=groupings,
        gold=None if gold is None else read_gold(gold, contest, gold_encoding or encoding, options.get("label_map")),
        width=width or Question.width,
        prior=None if prior is None else read_prior(contest, prior, prior_encoding or encoding),
        assumed=Assumptions.of(drift, gap, post_weight),
    )
    known, result = question.prior, question.result
    if known and result and np.allclose(known.national, normalised(result.national), rtol=0, atol=1e-7):
        note("The prior is the same as the result, so the forecast's errors show nothing.")
    judgements = read_judgements(
        judged_posts(posts, contest, about, options), weight_column, regions=question.needs_regions
    )
    if question.gold and judgements.based_on == "counts":
        raise ElecbertError("--gold needs the posts that were labelled, and this is a table of counts.")
    return Study(judgements, question).summarise()


def estimate(reader: Posts, contest: Election, result: Result | None, rule: Rule) -> VoteShare:
    """For a caller that has already checked the election, its result and the rule."""
    question = Question(contest, rule, result)
    return Study(read_judgements(reader, regions=question.needs_regions), question).summarise()


def judged_posts(posts: PostsLike, contest: Election, about: str | Sequence[str] | None, options: ReadOptions) -> Posts:
    return Posts(posts, options, election=contest, about=about, judgements=["prediction", "label"], text_optional=True)


def load_contest(election: ElectionLike) -> Election:
    contest = Election.load(election)
    if len(contest.names) < 2:
        raise ElecbertError("A vote share needs an election with at least two candidates.")
    return contest
