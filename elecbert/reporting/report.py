"""`elecbert report`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import REJECTS_SUFFIX, PostsLike
from elecbert.election.definition import Election, ElectionLike
from elecbert.errors import plain_errors
from elecbert.estimation.choices import Choices
from elecbert.estimation.summary import VoteShare
from elecbert.estimation.vote_share import judged_posts
from elecbert.files import PathLike
from elecbert.reporting.breakdown import region_section, time_section
from elecbert.reporting.destination import PAGE, Destination
from elecbert.reporting.evidence import Evidence, gather
from elecbert.reporting.exhibits import Row, Section
from elecbert.reporting.finding import finding
from elecbert.reporting.judges import Judges
from elecbert.reporting.learning import comparison_section, training_section
from elecbert.reporting.omissions import omission_section
from elecbert.reporting.page import page
from elecbert.reporting.rendering import render
from elecbert.reporting.run_record import PREDICTIONS, RunRecord
from elecbert.reporting.support import forecast_section, support_section
from elecbert.reporting.talk import talk_section
from elecbert.reporting.vocabulary import masked_posts
from elecbert.reporting.words import quote_section, word_section


@dataclass
class Report:
    """`figures` is the folder that holds `files`. `voteshare` is None where the posts give no share."""

    page: str
    figures: str
    files: list[str]
    finding: str
    cautions: list[str]
    voteshare: VoteShare | None = field(repr=False)

    @property
    def whereabouts(self) -> str:
        return f"The report is {self.page}, and its figures are in {self.figures}"

    def __str__(self) -> str:
        return "\n".join([self.finding, *self.cautions, self.whereabouts])


@plain_errors()
def report(
    posts: PostsLike,
    out: PathLike | None = None,
    *,
    election: ElectionLike | None = None,
    model: PathLike | Sequence[PathLike] | None = None,
    test: PostsLike = None,
    about: str | Sequence[str] | None = None,
    title: str | None = None,
    quotes: bool = True,
    pdf: bool = False,
    **settings: Any,
) -> Report:
    """One HTML page about predictions, labels, counts or a run's folder, with its figures and numbers beside it.

    The first `model` is the one that made the predictions; none is applied, except to the labelled posts in `test`.
    `settings` are those of `voteshare`.
    """
    models = [model] if isinstance(model, str | os.PathLike) else model or []
    if run := RunRecord.find(posts):
        # The run's result is in the order of its own candidates.
        settings = run.settings | ({} if election else {"results": run.result}) | settings
        posts, election, models = run.folder / PREDICTIONS, election or run.election, run.with_own_first(models)
    destination = Destination(out or (run.folder / PAGE if run else PAGE))
    choices, options = Choices.among(settings)
    contest = Election.load(election) if election else None
    options.setdefault("rejects", f"{destination.page}{REJECTS_SUFFIX}")
    reader = judged_posts(posts, contest, about, options)
    destination.check_free(reader.sources)

    judges = Judges.of(models, test, contest, options)
    evidence = gather(reader, choices)
    sections = _sections(evidence, judges, run.labelling if run else None, quotes=quotes)
    files = _files(sections, ["svg", "pdf"] if pdf else ["svg"])
    found = finding(evidence, judges)
    title = title or (contest and contest.name) or "Report on the posts"
    destination.write(page(title, found, sections, files, evidence.colours), files)
    return Report(
        str(destination.page), str(destination.figures), list(files), found.headline, found.cautions, evidence.share
    )


def _sections(evidence: Evidence, judges: Judges, labelling: RowCounts | None, *, quotes: bool) -> list[Section]:
    posts = masked_posts(evidence.survey, evidence.election)
    sections = [
        support_section(evidence),
        forecast_section(evidence),
        time_section(evidence),
        region_section(evidence),
        talk_section(evidence),
        word_section(evidence, posts),
        quote_section(evidence, posts if quotes else []),
        training_section(judges),
        comparison_section(judges),
        omission_section(evidence, {"labelling": labelling, "training": judges.trained, "testing": judges.tested}),
    ]
    return list(filter(None, sections))


def _files(sections: Sequence[Section], formats: Sequence[str]) -> dict[str, bytes | Sequence[Row]]:
    files: dict[str, bytes | Sequence[Row]] = {}
    for exhibit in (exhibit for section in sections for exhibit in section.exhibits):
        if exhibit.chart:
            files |= {f"{exhibit.name}.{kind}": content for kind, content in render(exhibit.chart, formats).items()}
        files[f"{exhibit.name}.csv"] = exhibit.rows
    return files
