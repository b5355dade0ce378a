"""Counting every vote once, in tables that mix the nation, its regions, their districts and subtotals."""

import re
from functools import cache

import numpy as np
import pandas as pd

from elecbert.common.errors import listing
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.election.results import headings
from elecbert.election.results.headings import REGION_NAMES
from elecbert.election.results.tables.columns import MANY
from elecbert.election.results.tables.table import CANDIDATE, VALUE, Table, each, group_ids, is_numeric

_TOTAL = re.compile(
    r"(?i)^$|\b(sub)?totals?\b|^(overall|(state|county|nation)wide|(ins)?gesamt)$"
    r"|^all( (count|precinct|district|state|region|ward|area|mode|method|vot)\w*)?$"
)
_NATION = re.compile(r"(nation(al|wide)?|overall|all|usa?|unitedstates(ofamerica)?)$|(grand|us|national)?total")
_NUMBERED_PART = re.compile(r"(?i)(\D+?)(?:['’]s)?[\s,(–-]+(?:(?:cd|cong\w*|dist\w*)[\s.-]*)*\d+(?:st|nd|rd|th)?\b.*")


def choose_level(table: Table, election: Election) -> pd.DataFrame | None:
    """Where a column gives each row's level of area, keeps the regions' level and returns the nation's rows."""
    own = table.own
    for column in table.columns:
        if column in table.area_columns and not (headings.is_kind(column) or headings.is_level(column)):
            continue
        if not 1 < own[column].nunique() < MANY:
            continue
        areas = group_ids(own, [name for name in table.area_columns if name != column])
        sizes = areas.groupby(own[column]).nunique().sort_values()
        votes = own.groupby([column, CANDIDATE])[VALUE].sum().unstack(fill_value=0)
        is_whole = (votes >= 0.995 * votes.max()).all(axis=1)
        are_apart = sizes.sum() == areas.nunique() and sizes.is_unique
        if not (headings.is_level(column) or (is_whole.all() and are_apart)):
            continue
        top = sizes.index[0]
        has_nation = sizes[top] == 1 and (is_whole[top] or table.unit != "votes")
        levels = [level for level in sizes.index[int(has_nation) :] if has_nation or is_whole[level]] or [top]
        chosen = max(levels, key=lambda level: _best_column(own[own[column] == level], table, election)[1])
        national = table.rows[table.rows[column] == top] if has_nation else None
        table.keep(table.rows[column] == chosen, f"regions from {column}={chosen}")
        return national
    return None


def region_column(table: Table, election: Election) -> str | None:
    return table.stated_column("region") or _best_column(table.own, table, election)[0]


def _best_column(own: pd.DataFrame, table: Table, election: Election) -> tuple[str | None, int]:
    """The column of areas that names the most of the election's regions, and how many. Else the usual, or coarsest."""
    gazetteer = Gazetteer(election)

    def listed(column: str) -> int:
        values = list(own[column].unique())
        is_worth_it = gazetteer.listed and not is_numeric(own[column]) and len(values) < 2000
        return len({*gazetteer.regions(values)} & {*gazetteer.listed}) if is_worth_it else 0

    def merit(column: str) -> tuple[bool, int, bool, bool, int, int]:
        key, size = name_key(column), own[column].nunique()
        rank = REGION_NAMES.index(key) if key in REGION_NAMES else len(REGION_NAMES)
        is_name = not (is_numeric(own[column]) or headings.is_code(column) or headings.is_kind(column))
        return size > 1, listed(column), is_name, (own[column] != "").mean() > 0.5, -rank, -size

    column = max(table.area_columns, key=merit, default=None)
    return column, listed(column) if column else 0


def split_nation(table: Table, election: Election, region: str | None) -> pd.DataFrame | None:
    """Takes out and returns the rows of an area that is the nation, by its name or by being the sum of the rest."""
    if not region:
        return None
    areas = group_ids(table.rows, table.area_columns)
    votes = _votes_by_area(table, areas)
    rest, is_long = votes.sum() - votes, len(votes) > MANY
    keys = each(table.rows[region], name_key).groupby(areas).first()[votes.index]
    is_largest = ((votes >= 0.9 * rest) | (votes == 0) | (votes == votes.max()) & is_long).all(axis=1) & votes.any(
        axis=1
    )
    may_be_nation = keys.isin(["", name_key(election.country or "")])
    is_nation = (each(keys, _NATION.match).notna() | may_be_nation & is_largest) & ~keys.duplicated(keep=False)
    if table.unit != "votes":
        is_nation |= keys == ""
    elif len(votes) > 2:  # it may hold a few votes from abroad too
        is_nation |= np.isclose(votes, rest, rtol=0.05 if is_long else 1e-9, atol=0).all(axis=1)
    if not is_nation.any():
        return None
    is_national = areas == is_nation.idxmax()
    national, table.rows = table.rows[is_national], table.rows[~is_national]
    return national if {*national[CANDIDATE]} >= {*votes.columns} else None


def _votes_by_area(table: Table, areas: pd.Series) -> pd.DataFrame:
    own = table.own
    return own.groupby([areas[own.index], CANDIDATE])[VALUE].sum().unstack(fill_value=0)


def drop_totals(table: Table, parts: list[str]) -> None:
    """Of a row that says `Total` or is blank and the rows that it sums up, keeps one or the other."""
    for column in [*parts, *table.area_columns]:
        rows = table.rows
        is_total = each(rows[column], lambda value: bool(_TOTAL.search(value)))
        if column in parts and not headings.is_mode(column):  # a line with no party is a write-in, and no total
            is_total &= rows[column] != ""
        is_own = rows[CANDIDATE] != ""
        if not (is_total & is_own).any() or is_total[is_own].all():
            continue
        # The larger areas are those that totals share with other rows.
        wider = [
            name
            for name in table.area_columns
            if name != column
            and rows[name][is_total].isin(rows[name][~is_total].unique()).mean() >= 0.05
            and (column in parts or (rows[name][is_total] != "").any())
        ]
        is_line = column in parts and not headings.is_mode(column)
        groups = group_ids(rows, [*wider, CANDIDATE] if is_line else wider)
        votes = rows[VALUE].where(is_own, 0)
        total, rest = (votes.where(side, 0).groupby(groups).transform("sum") for side in (is_total, ~is_total))
        places = group_ids(rows, table.area_columns).where(is_total).groupby(groups).transform("nunique")
        is_labelled = (is_total & (rows[column] != "")).groupby(groups).transform("any")
        is_sum = (places == 1) & (rest > 0) & (is_labelled | (total >= 0.98 * rest))
        # A total larger than its parts has votes that they lack.
        is_dropped = is_sum & (is_total != (total > rest))
        table.keep(~is_dropped, f"totals in {column} counted once")


def drop_districts(table: Table, election: Election, region: str | None) -> None:
    """Leaves out `Maine CD-1` beside `Maine`, and the US territories, which have no vote, beside the states."""
    if not region:
        return
    names = [name for name in table.own[region].unique() if name]
    states, territories = _us_places()
    is_us = 2 * sum(name_key(name) in states for name in names) >= len(names)
    is_us &= name_key(election.country or "us") in ("us", "usa", "unitedstates", "unitedstatesofamerica")
    spelt = states if is_us else {}
    present = {spelt.get(name_key(name), name_key(name)) for name in names}
    listed = {name_key(name) for name in election.regions}

    def is_left_out(name: str) -> bool:
        whole = name_key(part[1]) if (part := _NUMBERED_PART.fullmatch(name)) else ""
        is_territory = is_us and name_key(name) in territories
        return name_key(name) not in listed and (is_territory or spelt.get(whole, whole) in present)

    left_out = [name for name in table.rows[region].unique() if name and is_left_out(name)]
    table.keep(~table.rows[region].isin(left_out), f"without {listing(sorted(left_out), 6)}")


@cache
def _us_places() -> tuple[dict[str, str], dict[str, str]]:
    """The names of the states and of the territories, under the `name_key`s of their names and codes."""
    import us

    def by_key(places: list[us.states.State]) -> dict[str, str]:
        return {name_key(spelling): place.name for place in places for spelling in (place.name, place.abbr)}

    return by_key([*us.STATES, us.states.DC]), by_key(us.TERRITORIES) | {"usvirginislands": "Virgin Islands"}


def drop_subareas(table: Table) -> None:
    """Where no column gives the level, leaves out runs of areas that add up to the one above or below them."""
    areas = group_ids(table.rows, table.area_columns)
    by_area = _votes_by_area(table, areas)
    votes = by_area.to_numpy()
    if len(votes) < 3:
        return
    is_part = max(_summed_runs(votes), _summed_runs(votes[::-1])[::-1], _second_listing(votes), key=np.sum)
    # Small areas add up by chance, but not a tenth of all the votes.
    if votes[is_part].sum() >= 0.1 * votes.sum():
        table.keep(~areas.isin(by_area.index[is_part]), f"without {is_part.sum():,} areas that lie in others")


def _summed_runs(votes: np.ndarray) -> np.ndarray:
    """True for the rows of each run that adds up to the row before it."""
    sums = votes.cumsum(axis=0)
    ends = {tuple(row): at for at, row in enumerate(sums)}
    runs = [(at, ends.get(tuple(sums[at] + row), at)) for at, row in enumerate(votes) if row.any()]
    is_part = np.zeros(len(votes), bool)
    if any(end > at + 1 for at, end in runs):  # two equal areas alone show nothing
        for at, end in runs:
            is_part[at + 1 : end + 1] |= not is_part[at]
    return is_part


def _second_listing(votes: np.ndarray) -> np.ndarray:
    """True for the longer half of a table that lists all its regions and all its districts one after the other."""
    halves = np.flatnonzero((2 * votes.cumsum(axis=0) == votes.sum(axis=0)).all(axis=1))
    is_after = np.arange(len(votes)) > (halves[0] if len(halves) else len(votes))
    if not len(halves) or len(votes) < 6 or 2 * is_after.sum() == len(votes):
        return np.zeros(len(votes), bool)
    return is_after if is_after.mean() > 0.5 else ~is_after


def region_names(values: pd.Series, election: Election) -> pd.Series:
    """The election's name for each area, or else the table's."""
    spellings = [value for value in values.unique() if value]
    names = dict(zip(spellings, Gazetteer(election).regions(spellings), strict=True))
    is_county = name_key(str(values.name)).startswith("county") and 2 * [*names.values()].count(None) > len(names)
    if is_county:  # Delaware County is not Delaware
        names = {
            value: f"{value} County" if name in _us_places()[0].values() else name for value, name in names.items()
        }
    return each(values, lambda value: names.get(value) or value)
