"""`elecbert report`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from elecbert.election import Election, ElectionLike
from elecbert.errors import plain_errors
from elecbert.estimation.choices import Choices
from elecbert.estimation.summary import VoteShare
from elecbert.estimation.vote_share import judged_posts
from elecbert.files import PathLike
from elecbert.posts.sources import REJECTS_SUFFIX, PostsLike
from elecbert.reporting.destination import Destination
from elecbert.reporting.evidence import gather
from elecbert.reporting.exhibits import Finding
from elecbert.reporting.page import page


@dataclass
class Report:
    page: str
    figures: str
    finding: str
    voteshare: VoteShare | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.finding}\nThe report is {self.page}, and its figures are in {self.figures}"


@plain_errors()
def report(
    posts: PostsLike,
    out: PathLike,
    *,
    election: ElectionLike | None = None,
    model: PathLike | Sequence[PathLike] | None = None,
    about: str | Sequence[str] | None = None,
    title: str | None = None,
    **settings: Any,
) -> Report:
    choices, options = Choices.among(settings)
    destination = Destination(out)
    options.setdefault("rejects", f"{destination.page}{REJECTS_SUFFIX}")
    reader = judged_posts(posts, Election.load(election) if election else None, about, options)
    destination.check_free(reader.sources)
    evidence = gather(reader, choices)
    finding = Finding(evidence.why_no_share or "Support among posters", str(evidence.share or "").splitlines(), [])
    destination.write(page(title or "Report", finding, [], {}, evidence.colours), {})
    return Report(str(destination.page), str(destination.figures), finding.headline, evidence.share)
