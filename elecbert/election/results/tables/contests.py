"""Narrowing a table to one contest: what the election file settles is chosen, and what it does not is refused."""

import datetime
import re

import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message
from elecbert.data.parsing.dates import iso_time
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.results import headings
from elecbert.election.results.tables.columns import MANY
from elecbert.election.results.tables.table import CANDIDATE, VALUE, Table, each, group_ids, is_numeric

_GENERAL = re.compile(r"gen(eral)?(election)?$")
_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}|[A-Za-z]{3,}.* \d{4}\b"


def choose_year(table: Table, year: int, *, last_before: int | None = None) -> None:
    """The election's `year`, unless the table has one before `last_before`: then the last of those."""
    for column in table.columns:
        values = table.rows[column]
        if headings.is_year(column):  # a spreadsheet may write 2,030
            values = values.str.replace(r"^([12])\D(\d{3})$", r"\1\2", regex=True)
        years = {value: int(value[:4]) for value in values.unique() if re.fullmatch(r"(19|20)\d\d(\D.*)?", value)}
        is_named = headings.is_year(column) and not re.search(r"(?i)birth|geburt", column)
        are_years = {*values.unique()} - {""} == {value for value in years if not re.search(_DATE, value)}
        if not years or table.is_chosen(column) or column in table.area_columns or headings.is_code(column):
            continue
        if not (is_named or (are_years and len(years) > 1 and _separates(table, column))):
            continue
        chosen = max((one for one in years.values() if one < (last_before or 0)), default=year)
        if chosen not in years.values():
            raise ElecbertError(
                f"{table.origin} has no rows for {year}, the year of the election: {column!r} has "
                f"{listing(sorted(years), 12)}.",
                Message("To use one anyway, give {}.", table.where_option(column, max(years))),
            )
        table.keep(~values.isin([value for value in years if years[value] != chosen]), f"{column}={chosen}")


def choose_day(table: Table, day: datetime.date, *, earlier: bool = False) -> None:
    """Where the same areas voted on several days, election day; or the last day before it."""
    for column in table.columns:
        if table.is_chosen(column) or not (days := days_in(table.rows[column], day)):
            continue
        is_named = headings.is_election_day(column)
        # Days that follow each other are stages of a count, and not rounds.
        is_counting = any(0 < abs((one - day).days) < 6 for one in days.values())
        if not (is_named or (_separates(table, column) and not is_counting)):
            continue
        before = [one for one in days.values() if one < day]
        chosen = max(before, default=day) if earlier else day
        # An election may run over several days, or fall on two by time zone.
        if not any(abs((one - chosen).days) <= 45 for one in days.values()):
            raise ElecbertError(
                f"{table.origin} has no rows for {day}, the day of the election: {column!r} has {listing(days, 12)}.",
                Message("To use one anyway, give {}.", table.where_option(column, next(iter(days)))),
            )
        if chosen in days.values() and _separates(table, column):
            table.keep(table.rows[column].isin([text for text in days if days[text] == chosen]), f"{column}={chosen}")


def days_in(column: pd.Series, near: datetime.date) -> dict[str, datetime.date]:
    """Each value's day if it is a column of dates, with day and month in the order that reads them all."""
    values = [value for value in column.unique() if value]
    if not all(re.search(_DATE, value) for value in values):
        return {}
    readings = []
    for order, day_at in (("dmy", 0), ("mdy", 1)):
        is_possible = not any(
            (parts := re.match(r"(\d\d?)[/.-](\d\d?)[/.-]", value)) and int(parts[2 - day_at]) > 12 for value in values
        )
        times = {value: iso_time(value, order) for value in values} if is_possible else {}  # type: ignore[arg-type]
        if times and all(times.values()):
            readings.append({value: datetime.date.fromisoformat(str(time)[:10]) for value, time in times.items()})
    return min(readings, key=lambda days: min(abs(one - near) for one in days.values()), default={})


def choose_general(table: Table) -> None:
    """The general election rather than its primaries, unless the candidates all did better in one of those."""
    for column in table.columns:
        values = table.rows[column]
        is_general = (
            each(values, lambda value: bool(_GENERAL.match(name_key(value)))) if values.nunique() < 20 else None
        )
        if is_general is None or not is_general.any() or not (headings.is_contest(column) or _separates(table, column)):
            continue
        votes = table.own.groupby([column, CANDIDATE])[VALUE].sum().unstack().dropna()
        general = values[is_general].iloc[0]
        is_runoff = table.own[column].str.contains(r"(?i)run.?off").any()
        if general in votes.index and not is_runoff and (votes <= votes.loc[general]).all(axis=None):
            table.keep(is_general, f"{column}={general}")


def choose_by_candidates(table: Table) -> None:
    """The one office in which the candidates all stand, and in it the rows that are of their kind."""
    for column in table.columns:
        own, values = table.own, table.rows[column]
        standing = own.groupby(column)[CANDIDATE].nunique()
        shared = standing.index[standing == own[CANDIDATE].nunique()]
        if len(shared) != 1 or not shared[0] or (values == shared[0]).all():
            continue
        if headings.is_contest(column):
            # A candidate's other rows must be a namesake's or a second race of theirs, and not this race misspelt.
            is_there, names = own[column] == shared[0], own[table.name_column]
            are_apart = not names[~is_there].isin(names[is_there]).any() or _separates(table, column)
            if are_apart and is_there.mean() >= 0.5 and "" not in standing.index:
                table.keep(values == shared[0], f"{column}={shared[0]}")
        elif len(standing) == 1 and column in table.area_columns:
            table.keep(values == shared[0], f"{column}={shared[0]}")
        elif len(standing) == 1 and len(shared[0]) > 1 and shared[0].lower() not in ("true", "false", "yes", "no"):
            # Under any heading, other rows with as many votes as the contest itself are other contests, or totals.
            votes = table.rows.groupby(column)[VALUE].sum()
            if votes.sum() > 1.8 * votes[shared[0]] and not is_numeric(values) and "" not in votes.index:
                small = votes.index[votes < 0.05 * votes[shared[0]]]
                table.keep(values.isin([shared[0], *small]), f"{column}={shared[0]}")


def refuse_several_contests(table: Table) -> None:
    """Offices, stages and rounds are never added up, even where each has areas of its own."""
    for column in filter(headings.is_contest, table.columns):
        values = table.own[column]
        is_by_area = column in table.area_columns or (column == "sheet" and not _separates(table, column))
        if values[values != ""].nunique() > 1 and not table.is_chosen(column) and not is_by_area:
            raise _several(table, column, table.own)


def drop_copies(table: Table) -> None:
    """A row that is entered twice, differing at most in its own id and its source, counts once."""
    rows = table.rows
    incidental = [name for name in table.columns if _is_row_id(table, name) or rows[name].str.contains("://").any()]
    if table.area_columns:
        is_copy = rows.drop(columns=incidental).duplicated() & (rows[VALUE] > 0)
        table.keep(~is_copy, f"{is_copy.sum():,} repeated rows counted once")


def _is_row_id(table: Table, column: str) -> bool:
    key = name_key(column)
    return column not in table.area_columns and (
        key == "row" or (key in ("id", "index") and table.rows[column].is_unique)
    )


def refuse_namesakes(table: Table, election: Election) -> None:
    """Two spellings in one area are two people, and add up only if the election file gives both."""
    aliases = {name_key(alias) for name, one in election.candidates.items() for alias in (name, *one.aliases)}
    own = table.own
    spellings, places = each(own[table.name_column], name_key), group_ids(own, [CANDIDATE, *table.area_columns])
    is_doubtful = (spellings.groupby(places).transform("nunique") > 1) & ~spellings.isin(aliases)
    if is_doubtful.any():
        first = own[places == places[is_doubtful].iloc[0]].drop_duplicates(table.name_column)
        raise ElecbertError(
            f"In {table.origin}, more than one person matches {first[CANDIDATE].iloc[0]!r}: "
            f"{listing(first[table.name_column])}.",
            Message(
                "Leave out the other, as in {}.",
                table.where_option(table.name_column, own[table.name_column][is_doubtful].iloc[-1], "!="),
            ),
        )


def refuse_repeats(table: Table, parts: list[str]) -> None:
    """A candidate has one row in an area, or one for each of `parts`, such as party lines, which add up."""
    own, place = table.own, [CANDIDATE, *table.area_columns]
    # Each ballot may have people or party lines of its own, so first look at what they would hide.
    for column, share in _explained(table, place).items():
        has_everyone = (own.groupby(column)[CANDIDATE].nunique() == own[CANDIDATE].nunique()).all()
        if column not in parts and share > 0.9 and own[column].nunique() <= MANY and has_everyone:
            raise _several(table, column, own)

    key = [*place, *parts]
    repeats = own[own.duplicated(key, keep=False)]
    if repeats.empty:
        return
    if shares := _explained(table, key):
        column = min(shares, key=lambda one: (shares[one] < 0.4, not headings.is_contest(one), repeats[one].nunique()))
        raise _several(table, column, repeats)
    first = repeats[group_ids(repeats, key) == 0]
    area = ", ".join(filter(None, first[table.area_columns].iloc[0]))
    raise ElecbertError(
        f"{table.origin} has {len(first)} rows for {first[CANDIDATE].iloc[0]!r}{area and f' in {area}'} "
        f"({listing(first[table.name_column] + ': ' + first[table.value_column], 4)}), and no column that tells them "
        "apart. Add one that gives each row's area or contest, or remove the extra rows."
    )


def _explained(table: Table, key: list[str]) -> dict[str, float]:
    """For each column that tells apart rows with the same `key`, the share of such rows that it does."""
    own = table.own
    own = own[own.duplicated(key, keep=False)]
    repeats = own.duplicated(key).sum()
    columns = [name for name in table.columns if repeats and name not in key and not _is_row_id(table, name)]
    columns = [
        name
        for name in columns
        if not (headings.is_votes(name) or headings.is_percent(name)) or not is_numeric(own[name])
    ]
    shares = {name: 1 - own.duplicated([*key, name]).sum() / repeats for name in columns}
    return {name: share for name, share in shares.items() if share > 0}


def _several(table: Table, column: str, rows: pd.DataFrame) -> ElecbertError:
    values = list(rows[column].unique())
    last = [value for value in values if value][-1]
    has_blanks = (table.own[column] == "").any()
    choice = table.where_option(column, last, "!=" if has_blanks else "=")
    if_areas = Message("If they are areas, give {} instead.", table.option("region_column"))
    return ElecbertError(
        f"{table.origin} covers more than one {column}: {listing(values, 12)}. Their votes cannot be added up.",
        Message("Choose, as in {}.", choice),
        *[if_areas] * (not headings.is_contest(column)),
    )


def _separates(table: Table, column: str) -> bool:
    """Whether some candidate has several of its values in one area."""
    key = [CANDIDATE, *(name for name in table.area_columns if name != column)]
    return bool(table.own.drop_duplicates([*key, column]).duplicated(key).any())
