"""The rows of one contest as its returns: votes are added up, and polls are averaged."""

from dataclasses import replace
from difflib import SequenceMatcher

import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.election.results import headings
from elecbert.election.results.returns import Entry, Returns, number
from elecbert.election.results.tables import areas, contests
from elecbert.election.results.tables.table import (
    CANDIDATE,
    VALUE,
    Table,
    each,
    group_ids,
    is_numeric,
)


def added_up(table: Table, election: Election) -> Returns:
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


def averaged(table: Table, election: Election) -> Returns:
    region = areas.region_column(table, election)
    table.area_columns = [region] if region else []
    national = areas.split_nation(table, election, region) if region else table.rows
    areas.drop_districts(table, election, region)
    if national is None and region and table.is_chosen(region) and table.rows[region].nunique() == 1:
        is_a_region = Gazetteer(election).located(table.rows[region].iloc[0])
        national, region = (None, region) if is_a_region else (table.rows, None)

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
                f"In {table.origin}, a number for {name!r} is empty.",
                "Write 0 if it is none.",
                Message("Or leave out such rows with {}.", table.where_option(table.value_column, text, "!=")),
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
