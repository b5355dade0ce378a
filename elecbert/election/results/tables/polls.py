"""Polls: many percentages for one candidate and area, which are averaged."""

import datetime

from elecbert.common.errors import ElecbertError
from elecbert.election.results import headings
from elecbert.election.results.tables.contests import days_in
from elecbert.election.results.tables.table import CANDIDATE, Table, each, group_ids


def holds_polls(table: Table) -> bool:
    years = list(filter(headings.is_year, table.columns))
    parties = list(filter(headings.is_party, table.columns))
    has_repeats = table.own.duplicated([CANDIDATE, *table.area_columns, *years, *parties]).any()
    return table.unit != "votes" and (any(map(headings.is_poll, table.columns)) or bool(has_repeats))


def choose_polls(table: Table, day: datetime.date) -> None:
    """Those taken by election day that ask about all the candidates, and so not about other match-ups."""
    for column in table.columns:
        days = days_in(table.rows[column], day)
        if late := [text for text, one in days.items() if one > day]:
            is_late = table.rows[column].isin(late)
            if is_late.all() and not (headings.is_election_day(column) or "end" in column.lower()):
                continue  # such as the day on which the file was made
            table.keep(~is_late, f"{column} up to {day}")
    if table.own.empty:
        raise ElecbertError(f"{table.origin} has no polls from before {day}, the day of the election.")

    own = table.own
    rarest = own[CANDIDATE] == own[CANDIDATE].value_counts().idxmin()
    question = [
        column
        for column in table.columns
        if not headings.is_percent(column) and own[column][rarest].isin(own[column][~rarest].unique()).mean() > 0.95
    ]
    questions = group_ids(table.rows, question)
    answers = each(table.rows[CANDIDATE], lambda name: name or None).where(table.rows[table.value_column] != "")
    is_complete = answers.groupby(questions).transform("nunique") == own[CANDIDATE].nunique()
    if is_complete.any():
        table.rows = table.rows[is_complete & answers.notna()]
    table.choices.append(f"the mean of {table.own[CANDIDATE].value_counts().max():,} polls in all")
