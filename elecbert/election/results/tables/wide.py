"""Tables with a column for each candidate, beside columns for other contestants, totals and anything else."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.tables import unused_name
from elecbert.election.results import headings
from elecbert.election.results.tables.table import Table, is_numeric, numbers


def melt_candidates(table: Table, candidate: Callable[[str], str], wanted: int, *, by_party: bool = False) -> None:
    """A column for each candidate becomes a `candidate` column and a `votes` or `percent` column.

    With `by_party`, the headings are their parties, as in `votes_dem`, and give way to their names.
    """
    rows = table.rows
    owners = {name: candidate(contestant(name).upper() if by_party else contestant(name)) for name in rows}
    numeric = [name for name in rows if is_numeric(rows[name]) or (owners[name] and numbers(rows[name]).any())]
    numeric = [name for name in numeric if not headings.is_other_number(name)]
    shares = [name for name in numeric if headings.is_percent(name) or (numbers(rows[name]) % 1 > 0).any()]
    shares += [name for name in numeric if rows[name].str.contains("%").any()]
    votes = [name for name in numeric if name not in shares]
    for columns in (votes, shares, numeric):
        own = [name for name in columns if owners[name]]
        if len({owners[name] for name in own}) == wanted:
            break
    else:
        return
    are_votes = columns is votes and rows[own].apply(numbers).sum(axis=1).max() > 100
    ids = [name for name in rows if (name not in numeric or _is_label(name)) and not owners[name]]
    values = rows[own].set_axis([owners[name] if by_party else contestant(name) for name in own], axis=1)
    is_count = are_votes or (columns is votes and not any(map(headings.is_poll, rows)))
    if is_count:
        counts = rows[[name for name in votes if name not in ids]].apply(numbers).fillna(0)
        valid = _valid_votes(table, counts, own)
        _refuse_lost_numbers(table, counts, own, valid)
        others = valid - counts[own].sum(axis=1)
        values = values.assign(Others=others.clip(lower=0).astype(int).astype(str))
    table.name_column = unused_name("candidate", ids)
    table.value_column = unused_name("votes" if is_count else "percent", ids)
    stacked = [
        rows[ids].assign(**{table.name_column: name, table.value_column: column}) for name, column in values.items()
    ]
    rows = pd.concat(stacked).sort_index(kind="stable").reset_index(names=unused_name("row", ids)).astype(str)
    table.rows = rows[rows[table.value_column] != ""]


def contestant(heading: str) -> str:
    measure = r"(?i)(?<![a-z])(votes?|count|pct|percent|share|per)(?![a-z])|%|_\d$"
    return re.sub(rf"{measure}|\[\w+\]|{headings.YEAR}", "", heading).strip(" _()")


def _is_label(heading: str) -> bool:
    tests = (headings.is_area, headings.is_code, headings.is_year, headings.is_contest, headings.is_poll)
    return any(test(heading) for test in tests) or "date" in heading.lower()


def _valid_votes(table: Table, counts: pd.DataFrame, own: list[str]) -> pd.Series:
    """The smallest total, known by its heading or as the sum of other columns. With none, all the columns."""
    counts = counts.drop(columns=[name for name in counts if name not in own and headings.counts_for_nobody(name)])
    own_votes, rest = counts[own].sum(axis=1), [name for name in counts if name not in own]
    large = [name for name in rest if counts[name].sum() >= own_votes.sum()]
    if totals := [name for name in large if headings.is_total(name) or _sums_a_run(counts, own, name)]:
        return counts[min(totals, key=lambda name: counts[name].sum())]
    larger = [name for name in large if (counts[name] >= own_votes).all()]
    if larger and table.prefix == "results_":  # a prior is only the candidates' shares of their own votes
        raise ElecbertError(
            f"In {table.origin}, there is no telling whether {listing(larger, 4)} holds votes for someone else, a "
            "total or neither. Add a column `Valid votes`, or remove the columns that are no contestant's votes."
        )
    return counts.sum(axis=1)


def _refuse_lost_numbers(table: Table, counts: pd.DataFrame, own: list[str], valid: pd.Series) -> None:
    """A blank is a candidate who did not stand, unless only such rows fall short of their total."""
    is_blank = table.rows[own] == ""
    has_blank = is_blank.any(axis=1)
    is_short = counts.loc[:, counts.sum() < valid.sum()].sum(axis=1) < valid
    if is_short.any() and not has_blank.all() and not is_short[~has_blank].any():
        row = is_short.idxmax()
        raise ElecbertError(
            f"In {table.origin}, the row {table.rows.loc[row].iloc[0]!r} has no number for "
            f"{listing(is_blank.columns[is_blank.loc[row]])}, and falls short of its total. Write 0 if it is none."
        )


def _sums_a_run(counts: pd.DataFrame, own: list[str], total: str) -> bool:
    """Whether, in nearly every row, `total` is the sum of neighbouring columns that take in the candidates'."""
    parts = counts.drop(columns=total)
    places = parts.columns.get_indexer(pd.Index(own))
    sums = np.column_stack([np.zeros(len(parts)), parts.to_numpy().cumsum(axis=1)])[:500]
    starts, ends = sums[:, : places.min() + 1], sums[:, places.max() + 1 :]
    wanted = counts[total].to_numpy()[:500]
    return any((ends == (start + wanted)[:, None]).mean(axis=0).max() >= 0.9 for start in starts.T)
