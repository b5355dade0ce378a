"""The section on what was left out, and why."""

from collections.abc import Mapping

from elecbert.data.row_counts import RowCounts
from elecbert.estimation.printing import size_lines, unmatched_lines
from elecbert.reporting.content import Chart, Row, Section
from elecbert.reporting.evidence.gathering import Evidence


def omission_section(evidence: Evidence, earlier: Mapping[str, RowCounts | None]) -> Section:
    """`earlier` has the row counts of the stages before this one, where they are known."""
    stages = {name: counts for name, counts in earlier.items() if counts} | {"counting": evidence.row_counts}
    rows: list[Row] = []
    for stage, row_counts in stages.items():
        for reason, count in row_counts.left_out.items():
            named = row_counts.left_out_by_candidate.get(reason, {})
            whose = ", ".join(f"{name} {named[name]:,}" for name in evidence.colours if named.get(name))
            rows.append({"stage": stage, "left out because": reason, "rows": count, "about": whose})
    notes = [f"Rows read: {evidence.row_counts.rows_read:,}" + ". None was left out" * (not rows)]
    notes += [f"Kept, {flaw}: {count:,}" for flaw, count in evidence.row_counts.flawed.items()]
    if share := evidence.share:
        notes += [*size_lines(share), *unmatched_lines(share)]
    caption = (
        "Leaving posts out is not neutral, so they are counted by candidate. A row may be left out of several stages."
    )
    charts = [Chart("left-out", "Rows left out", caption, rows)] if rows else []
    return Section("What was left out", charts, notes)
