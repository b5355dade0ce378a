"""`elecbert voteshare`."""

from collections.abc import Sequence
from typing import Unpack

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.estimation.archive.reading import Archive
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.options import ShareAndReadOptions, ShareSettings, study_options
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.share_analysis import ShareAnalysis
from elecbert.estimation.specification import Specification
from elecbert.study.arguments import takes_study


@public
@takes_study("predict", settings=study_options)
def voteshare(
    posts: PostsLike,
    election: ElectionLike | None = None,
    *,
    about: str | Sequence[str] | None = None,
    **options: Unpack[ShareAndReadOptions],
) -> VoteShare:
    """Support among posters, from predictions, labels or counts; with `prior`, a forecast; and the errors of both.

    `posts` may be an archive from `export`.
    """
    if archive := Archive.find(posts):
        return archive.voteshare(election=election, about=about, **options)
    settings, reading = ShareSettings.among(options)
    contest = load_contest(election)
    spec = settings.specification(contest, reading)
    return estimate(classified_posts(posts, contest, about, reading), spec, settings.weight_column)


def estimate(reader: Posts, spec: Specification, weight_column: str | None = None) -> VoteShare:
    """For a caller that has already checked the specification."""
    observations = read_observations(reader, weight_column, regions=spec.needs_regions, by=spec.by, topics=spec.topics)
    return ShareAnalysis(observations, spec).summarise()


def classified_posts(
    posts: PostsLike, contest: Election | None, about: str | Sequence[str] | None, options: ReadOptions
) -> Posts:
    return Posts(
        posts, options, election=contest, about=about, class_columns=["prediction", "label"], text_optional=True
    )


def load_contest(election: ElectionLike | None) -> Election:
    if election is None:
        raise ElecbertError("A vote share needs an election.", Message("Give {}.", Option("election")))
    contest = Election.load(election)
    if len(contest.names) < 2:
        raise ElecbertError("A vote share needs an election with at least two candidates.")
    return contest
