"""`elecbert voteshare`."""

from collections.abc import Sequence
from typing import Any

from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.election.results.result import Result
from elecbert.errors import ElecbertError, plain_errors
from elecbert.estimation.choices import Choices
from elecbert.estimation.estimator import Estimator, Question
from elecbert.estimation.reading import read_judgements
from elecbert.estimation.rule import Rule
from elecbert.estimation.summary import VoteShare


@plain_errors()
def voteshare(
    posts: PostsLike, election: ElectionLike, *, about: str | Sequence[str] | None = None, **settings: Any
) -> VoteShare:
    """Support among posters, from predictions, labels or counts; with `prior`, a forecast; and the errors of both.

    `settings` are the fields of `Choices`, and reading options.
    """
    choices, options = Choices.among(settings)
    contest = load_contest(election)
    question = choices.question(contest, options)
    reader = judged_posts(posts, contest, about, options)
    return Estimator(
        read_judgements(reader, choices.weight_column, regions=question.needs_regions), question
    ).summarise()


def estimate(reader: Posts, contest: Election, result: Result | None, rule: Rule) -> VoteShare:
    """For a caller that has already checked the election, its result and the rule."""
    question = Question(contest, rule, result)
    return Estimator(read_judgements(reader, regions=question.needs_regions), question).summarise()


def judged_posts(
    posts: PostsLike, contest: Election | None, about: str | Sequence[str] | None, options: ReadOptions
) -> Posts:
    return Posts(posts, options, election=contest, about=about, judgements=["prediction", "label"], text_optional=True)


def load_contest(election: ElectionLike) -> Election:
    contest = Election.load(election)
    if len(contest.names) < 2:
        raise ElecbertError("A vote share needs an election with at least two candidates.")
    return contest
