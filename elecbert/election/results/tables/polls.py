"""Polls: many percentages for one candidate and area, which are averaged."""

import datetime
import re

import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.election.results import headings
from elecbert.election.results.tables.contests import days_in
from elecbert.election.results.tables.table import CANDIDATE, VALUE, Table, each, group_ids

_NOT_ASKED = r"(?i)|[-–—?]+|n/?a|nan|null"
# Tables of polls also list the results before and after them, and their own average.
_NO_POLL = r"(?i)(?:\b(?:election|results?|average)|wahl)(?:\W+\d{4})?(?:\[\w+\])?$"


def holds_polls(table: Table) -> bool:
    years = list(filter(headings.is_year, table.columns))
    parties = list(filter(headings.is_party, table.columns))
    has_repeats = table.own.duplicated([CANDIDATE, *table.area_columns, *years, *parties]).any()
    return table.unit != "votes" and (any(map(headings.is_poll, table.columns)) or bool(has_repeats))


def choose_polls(table: Table, day: datetime.date) -> None:
    """Those taken by election day that ask about all the candidates, and so not about other match-ups."""
    _drop_other_rows(table)
    for column in table.columns:
        ends = _last_days(table.rows[column])
        if late := [text for text, one in days_in(ends, day).items() if one > day]:
            is_late = ends.isin(late)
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
    is_asked = ~table.rows[table.value_column].str.fullmatch(_NOT_ASKED)
    answers = each(table.rows[CANDIDATE], lambda name: name or None).where(is_asked)
    counts = answers.groupby(questions).transform("nunique")
    is_complete = counts == own[CANDIDATE].nunique()
    if is_complete.any():
        if partial := questions[~is_complete & (counts > 0)].nunique():
            table.choices.append(f"without {partial:,} that lack a number for a candidate")
        table.rows = table.rows[is_complete & answers.notna()]
        _refuse_mixed_scales(table, questions)
    table.choices.append(f"the mean of {table.own[CANDIDATE].value_counts().max():,} polls in all")


def _drop_other_rows(table: Table) -> None:
    """Results and averages among the polls, and subgroups: `Likely Voters - Democrat` beside `Likely Voters`."""
    for column in table.columns:
        values = table.rows[column]
        is_other = values.str.contains(_NO_POLL) & headings.is_poll(column)
        if headings.is_population(column):
            is_other |= values.str.extract(r"^(.+?)(?: [-–]|:) ", expand=False).isin(values.unique())
        if not (is_other.all() or table.is_chosen(column)):
            table.keep(~is_other, f"without {listing(values[is_other].unique(), 3)}")


def _last_days(column: pd.Series) -> pd.Series:
    """The end of fieldwork such as `1–3 July 2030` or `July 1–3, 2030`. Empty where there is no year."""

    def last(text: str) -> str:
        text = re.sub(r"\[\w+\]", "", text)
        text = re.sub(r"^(\D+ )\d\d? ?[-–] ?(?=\d\d?, )", r"\1", text)
        text = re.sub(r"^.*(?:–| - | to )\s*|^\d\d?-(?=\d\d? )", "", text)
        return text if re.search(r"\d{4}|\d[/.-]\w+[/.-]\d", text) else ""

    ends = each(column, last)
    return ends if 2 * (ends != "").sum() > (column != "").sum() else column


def _refuse_mixed_scales(table: Table, questions: pd.Series) -> None:
    sums = table.rows[VALUE].groupby(questions).sum()
    if ((sums > 0) & (sums <= 1)).any() and sums.min() * 30 < sums.max() and sums.max() > 30:
        raise ElecbertError(f"In {table.origin}, some polls are shares of 1 and some of 100. Write them all alike.")
