"""The section on the input: which columns were read, and what was left out and why."""

from collections.abc import Iterator

from elecbert.common.errors import listing
from elecbert.data.row_counts import RowCounts
from elecbert.estimation.results.printing import size_lines
from elecbert.estimation.results.share import VoteShare
from elecbert.reporting.content import Chart, Row, Section
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.training.publishing.privacy import public_reason

_ROLES = {"created_at": "date", "lang": "language"}


def data_section(evidence: Evidence, labeling: RowCounts | None, classifiers: Classifiers) -> Section:
    """`labeling` has the row counts of a run's first stage, which read the user's own file."""
    stages = {
        "labelling": labeling,
        "training": classifiers.trained,
        "testing": classifiers.tested,
        "counting": evidence.row_counts,
    }
    rows = [row for stage, counts in stages.items() if counts for row in _left_out(stage, counts, evidence)]
    notes = [f"Rows read: {(labeling or evidence.row_counts).rows_read:,}" + ". None was left out" * (not rows)]
    if columns := (labeling and labeling.columns) or evidence.row_counts.columns:
        used = "; ".join(f"{_ROLES.get(role, role)} from “{name}”" for role, name in columns.items())
        notes.append(f"Columns used: {used}")
    notes += _turned_off(evidence)
    notes += [f"Kept, {flaw}: {count:,}" for flaw, count in evidence.row_counts.flawed.items()]
    if share := evidence.share:
        notes += [*size_lines(share), *_unmatched(share, evidence)]
    caption = (
        "Leaving posts out is not neutral, so they are counted by candidate. A row may be left out of several stages."
    )
    return Section("The data", [Chart("left-out", "Rows left out", caption, rows)] if rows else [], notes)


def _left_out(stage: str, row_counts: RowCounts, evidence: Evidence) -> Iterator[Row]:
    for reason, count in row_counts.left_out.items():
        named = row_counts.left_out_by_candidate.get(reason, {})
        whose = ", ".join(f"{name} {named[name]:,}" for name in evidence.colours if named.get(name))
        yield {"stage": stage, "left out because": public_reason(reason), "rows": count, "about": whose}


def _turned_off(evidence: Evidence) -> Iterator[str]:
    if evidence.observations.based_on == "counts" or not len(evidence.mentions):
        return
    if not evidence.facts["dated_percent"]:
        yield "With no dates, there are no charts over time" + ", and no cut at election day" * bool(evidence.share)
    if not evidence.facts["authored_percent"]:
        yield "With no authors, each post counts as a person, and no check can find the accounts that post most"


def _unmatched(share: VoteShare, evidence: Evidence) -> Iterator[str]:
    """These are free text, ids of posts and targets, so only regions that are shown anyway are named."""
    public = evidence.regions_shown | set(share.forecast.regions if share.forecast else ())
    for what, names in share.unmatched.items():
        named = [name for name in names if name in public]
        yield f"{what}: {len(names):,}" + f" ({listing(named, 8)})" * bool(named)
