"""`elecbert report`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Unpack

from elecbert.common.api import public
from elecbert.common.files import PathLike
from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import REJECTS_SUFFIX, PostsLike
from elecbert.election.definition import Election, ElectionLike
from elecbert.estimation.options import ShareAndReadOptions, ShareSettings, study_options
from elecbert.estimation.results.blocks import as_html
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.vote_share import classified_posts
from elecbert.models.classifier import ModelLike
from elecbert.models.loading import by_name, name_of, resolved
from elecbert.reporting.content import Row, Section
from elecbert.reporting.destination import PAGE, Destination
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.gathering import Evidence, gather
from elecbert.reporting.evidence.vocabulary import masked_posts
from elecbert.reporting.page import page
from elecbert.reporting.plotting.rendering import render
from elecbert.reporting.sections.accounts import Accounts, account_cautions, accounts_section, examine_accounts
from elecbert.reporting.sections.breakdown import region_section, time_section
from elecbert.reporting.sections.comparisons import change_section, group_section, topic_section
from elecbert.reporting.sections.data import data_section
from elecbert.reporting.sections.discussion import discussion_section
from elecbert.reporting.sections.finding import finding
from elecbert.reporting.sections.replication import closing_sections
from elecbert.reporting.sections.support import forecast_section, support_section
from elecbert.reporting.sections.training import comparison_section, training_section
from elecbert.reporting.sections.words import quote_section, word_section
from elecbert.study.arguments import election_of
from elecbert.study.folder import Study


@dataclass
class Report:
    """`figures` is the folder that holds `files`. `voteshare` is None where the posts give no share."""

    page: str
    figures: str
    files: list[str]
    finding: str
    cautions: list[str]
    accounts: str | None  # how concentrated the posts are, and how many accounts are flagged
    voteshare: VoteShare | None = field(repr=False)
    html: str = field(repr=False, metadata={"is_summary": False})

    @property
    def whereabouts(self) -> str:
        return f"The report is {self.page}, and its charts are in {self.figures}"

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.finding, *self.cautions, self.accounts, self.whereabouts]))

    def _repr_html_(self) -> str:
        """The page is in a frame, to keep its styles apart. The rest is for viewers that remove frames."""
        frame = f'<iframe title="The report" sandbox srcdoc="{escape(self.html)}" width="100%" height="600"></iframe>'
        return as_html([self.finding, self.whereabouts], self.cautions) + frame


@public
def report(
    posts: PostsLike,
    out: PathLike | None = None,
    *,
    election: ElectionLike | None = None,
    model: ModelLike | Sequence[ModelLike] | None = None,
    test: PostsLike = None,
    about: str | Sequence[str] | None = None,
    title: str | None = None,
    quotes: bool = False,
    pdf: bool = False,
    **options: Unpack[ShareAndReadOptions],
) -> Report:
    """One HTML page about predictions, labels, counts or a study, with its charts and numbers beside it.

    A `model` is credited with the predictions that say it made them. None is applied, except to the labelled posts
    in `test`. A search for a quoted post finds its author, so `quotes` is for pages that stay private.
    `options` are those of `voteshare`.
    """
    models = [resolved(one) for one in by_name(model).values()]
    study = Study.find(posts)
    given: dict[str, Any] = dict(options)
    asked = {"election": election, "about": about, "model": models or None, "test": test, **options}
    destination = Destination(out or (study.path("report") if study else PAGE))
    is_in_study = study and destination.page.resolve().parent == study.folder.resolve()
    with study.locked() if study and is_in_study else nullcontext():
        own_model, labeling = None, None
        own_election = election_of(study or posts)
        if study:
            given = study_options(study, given | {"election": election}) | given
            posts = study.source("predict")
            # Whichever are named, it is the study's model that made its predictions.
            if own_model := study.own_model():
                models = [own_model, *(one for one in models if Path(name_of(one)).resolve() != own_model.resolve())]
            labeling = study.row_counts("label")
        election = election or own_election
        settings, reading = ShareSettings.among(given)
        reading.setdefault("rejects", f"{destination.page}{REJECTS_SUFFIX}")
        reader = classified_posts(posts, Election.load(election) if election else None, about, reading)
        destination.check_free(reader.sources)
        classifiers = Classifiers.of(models, test, reader.election, reading)
        evidence = gather(reader, settings, [about] if isinstance(about, str) else about or [])
        classifiers = classifiers.credited(evidence.sources, first_is_the_runs=bool(own_model))
        accounts = examine_accounts(reader, study, evidence)
        sections = _sections(evidence, classifiers, labeling, accounts, quotes=quotes)
        sections += closing_sections(evidence, classifiers, study, reader.sources, asked)
        files = _files(sections, ["svg", "pdf"] if pdf else ["svg"])
        found = finding(evidence, classifiers)
        found.cautions.extend(account_cautions(accounts))
        title = title or (reader.election and reader.election.name) or "Report on the posts"
        html = page(title, found, sections, files, evidence.colours)
        destination.write(html, files)
    cautions = [*found.warnings, *found.cautions]
    return Report(
        str(destination.page),
        str(destination.charts),
        list(files),
        found.headline,
        cautions,
        accounts.summary() if accounts else None,
        evidence.share,
        html,
    )


def _sections(
    evidence: Evidence, classifiers: Classifiers, labeling: RowCounts | None, accounts: Accounts | None, *, quotes: bool
) -> list[Section]:
    posts = masked_posts(evidence.corpus, evidence.election)
    sections = [
        support_section(evidence),
        forecast_section(evidence),
        time_section(evidence),
        change_section(evidence),
        region_section(evidence),
        group_section(evidence),
        topic_section(evidence),
        accounts_section(accounts, evidence),
        discussion_section(evidence),
        word_section(evidence, posts),
        quote_section(evidence, posts if quotes else []),
        training_section(classifiers),
        comparison_section(classifiers),
        data_section(evidence, labeling, classifiers),
    ]
    return list(filter(None, sections))


def _files(sections: Sequence[Section], formats: Sequence[str]) -> dict[str, bytes | Sequence[Row]]:
    files: dict[str, bytes | Sequence[Row]] = {}
    for chart in (chart for section in sections for chart in section.charts):
        if chart.draw:
            files |= {f"{chart.name}.{kind}": content for kind, content in render(chart.draw, formats).items()}
        files[f"{chart.name}.csv"] = chart.rows
    return files
