"""The steps in order: lay the table out, find its columns, choose the contest, and add up what adds up."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.results import headings
from elecbert.election.results.names import Names
from elecbert.election.results.parties import Successors
from elecbert.election.results.returns import Returns, TableOptions, unmatched
from elecbert.election.results.tables import aggregation, columns, contests, headers, layout, polls, wide
from elecbert.election.results.tables.table import (
    CANDIDATE,
    VALUE,
    Table,
    apply_where,
    each,
    read_table,
)


def read_returns(source: Any, election: Election, options: TableOptions) -> Returns:
    names = Names(election)
    year = election.date.year
    table = _laid_out(source, "results_", election, options, names.candidate, range(year, year + 1))
    _mark(table, names.candidate)
    _require_everyone(table, election)
    columns.read_values(table)
    table.area_columns = columns.area_columns(table)
    contests.choose_year(table, year)
    contests.choose_day(table, election.date)
    _narrow(table)

    table.is_by_party = headings.is_party(table.name_column)
    spellings = names.without_strays(table.own.groupby(table.name_column, sort=False)[VALUE].sum().to_dict())
    _mark(table, names.identify(spellings, table.origin, parties=table.is_by_party).get)
    _require_everyone(table, election)
    contests.choose_by_candidates(table)
    contests.refuse_several_contests(table)
    return aggregation.added_up(table, election)


def read_prior_returns(source: Any, election: Election, options: TableOptions) -> Returns:
    names, successors = Names(election), Successors(election)
    table = _laid_out(source, "prior_", election, options, successors.by_name, range(election.date.year))
    _mark(table, names.candidate)
    has_everyone = table.own[CANDIDATE].nunique() == len(election.names)
    by_name = table.name_column
    _mark_successors(table, successors, election)
    columns.read_values(table)
    table.area_columns = columns.area_columns(table)
    if polls.holds_polls(table):
        contests.choose_year(table, election.date.year, last_before=election.date.year + 1)
        _narrow(table)
        if has_everyone:  # a poll's other Democrats are other match-ups
            table.name_column = by_name
            _mark(table, names.most_frequent(table.rows[by_name]).get)
        contests.refuse_several_contests(table)
        polls.choose_polls(table, election.date)
        return aggregation.averaged(table, election)

    contests.choose_year(table, election.date.year, last_before=election.date.year)
    contests.choose_day(table, election.date, earlier=True)
    _narrow(table)
    _mark_successors(table, successors, election)
    contests.refuse_several_contests(table)
    return aggregation.added_up(table, election)


def _laid_out(
    source: Any, prefix: str, election: Election, options: TableOptions, candidate: Callable[[str], str], years: range
) -> Table:
    table = _read(source, prefix, options, candidate)
    layout.fill_merged(table)
    apply_where(table)
    layout.drop_other_years(table, years)
    if not options.candidate_column:
        layout.stack_blocks(table)
        wide.melt_candidates(table, candidate, len(election.names))
        if not table.name_column and not any(map(headings.is_person, table.rows)):
            wide.melt_candidates(table, Successors(election).by_party, len(election.names), by_party=True)
    layout.join_names(table)
    table.name_column = columns.name_column(table, candidate)
    layout.split_parties(table, candidate)
    return table


def _read(source: Any, prefix: str, options: TableOptions, candidate: Callable[[str], str]) -> Table:
    read = partial(read_table, source, prefix, options, candidate)

    def under_short_header() -> Table | None:
        """One that names only the first of each row's blocks, so that rows look broken or it looks like a title."""
        with suppress(ElecbertError):
            if layout.stack_blocks(table := read(header_rows=1)):
                return table
        return None

    try:
        table = read()
    except ElecbertError:
        if stacked := under_short_header():
            return stacked
        raise
    if headers.has_gaps(table.rows):
        with suppress(ElecbertError):
            if (rows := headers.under_merged_headings(read(header_rows=0).rows, candidate)) is not None:
                return replace(table, rows=rows)
        return under_short_header() or table
    return table


def _mark(table: Table, candidate: Callable[[str], str | None]) -> None:
    table.rows = table.rows.assign(**{CANDIDATE: each(table.rows[table.name_column], lambda one: candidate(one) or "")})


def _mark_successors(table: Table, successors: Successors, election: Election) -> None:
    """By party, else by name."""
    rows = table.rows
    parties = [each(rows[name], successors.by_party) for name in rows if headings.is_party(name)]
    nobody = pd.Series("", index=rows.index)
    by_party = max([nobody, *parties], key=lambda found: (found[found != ""].nunique(), (found != "").sum()))
    people = [name for name in table.columns if name_key(name) in headings.CANDIDATE_NAMES[:-1]]
    if people and headings.is_party(table.name_column) and not table.options.candidate_column:
        table.name_column = people[0]
    names = rows[table.name_column]
    by_name = each(names, successors.by_name)
    table.is_by_party = bool((by_party != "").any())
    if VALUE in rows:  # the contest is chosen
        by_name = by_name.mask(by_name.isin(by_party.unique()), "")
        by_name = by_name.mask(names.isin(successors.namesakes(names[by_name != ""], table.origin)), "")
        nominees = _nominees(names, by_party)
        by_name = by_name.mask(names.isin(nominees), names.replace(nominees))
    table.rows = rows.assign(**{CANDIDATE: by_party.where(by_party != "", by_name)})
    if missing := [name for name in election.names if name not in {*table.own[CANDIDATE].unique()}]:
        raise unmatched(missing, _leading_names(table), table.origin)


def _nominees(names: pd.Series, by_party: pd.Series) -> dict[str, str]:
    """The people who have most of a party's rows. Their lines for other parties are that party's too."""
    shares = names[by_party != ""].groupby(by_party).value_counts(normalize=True)
    return {name: party for party, name in shares.index[shares > 0.5] if name}


def _narrow(table: Table) -> None:
    contests.choose_general(table)
    contests.choose_by_candidates(table)


def _require_everyone(table: Table, election: Election) -> None:
    if missing := [name for name in election.names if name not in {*table.own[CANDIDATE].unique()}]:
        within = f" where {', '.join(table.choices)}" if table.choices else ""
        raise ElecbertError(
            f"{table.origin} has no result for {listing(missing)}{within}. Its column {table.name_column!r} names "
            f"{listing(_leading_names(table), 12)}.",
            "Add the table's spelling to the candidate's aliases.",
            Message("Or choose another column with {}.", table.option("candidate_column")),
        )


def _leading_names(table: Table) -> list[str]:
    return [name for name in table.rows[table.name_column].value_counts().index if name]
