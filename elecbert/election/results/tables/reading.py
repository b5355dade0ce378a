"""The steps in order: lay the table out, find its columns, choose the contest, and add up what adds up."""

from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import pandas as pd

from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.results import headings
from elecbert.election.results.names import Names
from elecbert.election.results.parties import Successors
from elecbert.election.results.prior import unmatched
from elecbert.election.results.returns import Entry, Returns, TableOptions, number
from elecbert.election.results.tables import areas, columns, contests, layout, polls
from elecbert.election.results.tables.table import (
    CANDIDATE,
    VALUE,
    Table,
    apply_where,
    each,
    group_ids,
    is_numeric,
    read_table,
)
from elecbert.errors import ElecbertError, listing


def read_returns(source: Any, election: Election, options: TableOptions) -> Returns:
    names = Names(election)
    table = _laid_out(source, "--results-", election, options, names.candidate)
    _mark(table, names.candidate)
    _require_everyone(table, election)
    columns.read_values(table, election.date.year)
    table.area_columns = columns.area_columns(table)
    contests.choose_year(table, election.date.year)
    contests.choose_day(table, election.date)
    _narrow(table)

    table.is_by_party = headings.is_party(table.name_column)
    _mark(table, names.identify(table.own[table.name_column], table.origin, parties=table.is_by_party).get)
    _require_everyone(table, election)
    contests.choose_by_candidates(table)
    contests.refuse_several_contests(table)
    return _added_up(table, election)


def read_prior_returns(source: Any, election: Election, options: TableOptions) -> Returns:
    names, successors = Names(election), Successors(election)
    table = _laid_out(source, "--prior-", election, options, successors.by_name)
    _mark(table, names.candidate)
    has_everyone = table.own[CANDIDATE].nunique() == len(election.names)
    by_name = table.name_column
    _mark_successors(table, successors, election)
    columns.read_values(table, election.date.year - 1)
    table.area_columns = columns.area_columns(table)
    if polls.holds_polls(table):
        contests.choose_year(table, election.date.year, last_before=election.date.year + 1)
        _narrow(table)
        if has_everyone:  # a poll's other Democrats are other match-ups
            table.name_column = by_name
            _mark(table, names.most_frequent(table.rows[by_name]).get)
        contests.refuse_several_contests(table)
        polls.choose_polls(table, election.date)
        return _averaged(table, election)

    contests.choose_year(table, election.date.year, last_before=election.date.year)
    contests.choose_day(table, election.date, earlier=True)
    _narrow(table)
    _mark_successors(table, successors, election)
    contests.refuse_several_contests(table)
    return _added_up(table, election)


def _laid_out(
    source: Any, flag: str, election: Election, options: TableOptions, candidate: Callable[[str], str]
) -> Table:
    table = read_table(source, flag, options, candidate)
    layout.fill_merged(table)
    apply_where(table)
    if not options.candidate_column:
        layout.stack_blocks(table)
        layout.melt_candidates(table, candidate, len(election.names))
    layout.join_names(table)
    table.name_column = columns.name_column(table, candidate)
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
        by_name = names.map(_nominees(names, by_party)).fillna(by_name)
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
            f"{listing(_leading_names(table), 12)}. Add the table's spelling to the candidate's aliases, or choose "
            f"another column with {table.flag}candidate-column."
        )


def _leading_names(table: Table) -> list[str]:
    return [name for name in table.rows[table.name_column].value_counts().index if name]


def _added_up(table: Table, election: Election) -> Returns:
    is_count = table.unit == "votes"
    spellings = table.rows[table.name_column]
    is_total = each(spellings, headings.names_no_contestant) & (table.rows[CANDIDATE] == "")
    for column in table.columns:  # a row with no name may say what it is in another column
        is_total |= (spellings == "") & each(
            table.rows[column].where(spellings == "", ""), headings.names_no_contestant
        )
    table.rows = table.rows[~is_total]
    parts = _additive_columns(table)

    national = areas.choose_level(table, election) if table.area_columns else None
    contests.drop_copies(table)
    contests.refuse_repeats(table, parts)
    if not table.is_by_party:
        contests.refuse_namesakes(table, election)
    region = areas.region_column(table, election)
    national = _first(national, areas.split_nation(table, election, region))
    if is_count:
        areas.drop_totals(table, parts)
    areas.drop_districts(table, election, region)
    if is_count and not table.own.empty:
        areas.drop_subareas(table)
        national = _first(national, areas.split_nation(table, election, region))
    if national is not None:
        table.rows = table.rows[table.rows[VALUE].notna()]
        national = _without_totals(table, national, parts)

    places = group_ids(table.own, table.area_columns).nunique()
    regions: dict[str, list[Entry]] = {}
    if region:
        by_region = areas.region_names(table.rows[region], election)
        regions = {name: _entries(table, rows) for name, rows in table.rows.groupby(by_region, sort=False) if name}
        if not is_count and places > len(regions):
            regions = {}
        _refuse_misspellings(table, regions, election, has_nation=national is not None)
    read = [f"{table.value_column!r} by {table.name_column!r}", *table.choices]
    if national is not None:
        return Returns(
            table.origin, table.unit, _entries(table, national), regions, False, [*read, "its national rows"]
        )
    entries = _entries(table, table.rows) if is_count or places == 1 else None
    return Returns(
        table.origin, table.unit, entries, regions, True, read + [f"{places:,} areas added up"] * (places > 1)
    )


def _first(one: pd.DataFrame | None, other: pd.DataFrame | None) -> pd.DataFrame | None:
    return other if one is None else one


def _without_totals(table: Table, national: pd.DataFrame, parts: list[str]) -> pd.DataFrame:
    nation = replace(table, rows=national, area_columns=[], choices=[])
    areas.drop_totals(nation, parts)
    return nation.rows


def _additive_columns(table: Table) -> list[str]:
    """Party lines, write-ins and modes of voting; for a party, its several people."""

    def adds_up(name: str) -> bool:
        if table.is_by_party and headings.is_person(name) and not is_numeric(table.rows[name]):
            return True
        return headings.is_party(name) or headings.is_write_in(name) or headings.is_mode(name)

    return [table.name_column, *(name for name in table.columns if name not in table.area_columns and adds_up(name))]


def _averaged(table: Table, election: Election) -> Returns:
    region = areas.region_column(table, election)
    table.area_columns = [region] if region else []
    national = areas.split_nation(table, election, region) if region else table.rows
    areas.drop_districts(table, election, region)

    def means(rows: pd.DataFrame) -> list[Entry]:
        counts = rows[CANDIDATE].value_counts()
        return [one._replace(value=one.value / counts[one.candidate]) for one in _entries(table, rows)]

    groups = table.rows.groupby(areas.region_names(table.rows[region], election), sort=False) if region else []
    regions = {name: means(rows) for name, rows in groups if name}
    read = [f"{table.value_column!r} by {table.name_column!r}", *table.choices]
    return Returns(table.origin, table.unit, None if national is None else means(national), regions, False, read)


def _entries(table: Table, rows: pd.DataFrame) -> list[Entry]:
    """Rows with no number are notes or units, unless they are a candidate's or hold a digit."""
    unread = rows[rows[VALUE].isna()]
    for name, candidate, text in unread[[table.name_column, CANDIDATE, table.value_column]].itertuples(index=False):
        if candidate and text.upper() in ("", "NA"):
            raise ElecbertError(
                f"In {table.origin}, a number for {name!r} is empty. Write 0 if it is none, or leave out such rows "
                f"with {table.where_flag(table.value_column, text, '!=')}."
            )
        if candidate or any(map(str.isdigit, text)):
            number(text, name, table.origin, whole=True)
    sums = rows.groupby([table.name_column, CANDIDATE], sort=False)[VALUE].sum()
    return [Entry(name, candidate, value) for (name, candidate), value in sums.items()]


def _refuse_misspellings(table: Table, regions: dict[str, list[Entry]], election: Election, has_nation: bool) -> None:
    """A name found only where a candidate is missing is probably theirs, if it looks like it or polls as they do."""
    found_in: dict[str, set[str]] = {name: set() for name in election.names}
    is_large = set()
    for region, entries in regions.items():
        total = sum(entry.value for entry in entries)
        for entry in entries:
            found_in.setdefault(entry.candidate or entry.name, set()).add(region)
            if entry.value > 0.1 * total:
                is_large.add(entry.name)
    may_be_regional = has_nation or table.is_by_party
    for name in election.names:
        for stranger in sorted(found_in.keys() - {*election.names, ""}):
            if not (found_in[name] and found_in[stranger].isdisjoint(found_in[name])):
                continue
            is_alike = SequenceMatcher(None, name_key(stranger), name_key(name)).ratio() >= 0.8
            if is_alike or (stranger in is_large and not may_be_regional and len(is_large) < 50):
                raise ElecbertError(
                    f"In {table.origin}, {listing(sorted(found_in[stranger]), 3)} has {stranger!r} but no {name!r}. "
                    f"Add that spelling to their aliases, or add a row with 0 for {name}."
                )
