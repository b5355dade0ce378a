"""A table of how many posts are negative, neutral and positive about each candidate, read like a table of votes."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import Source
from elecbert.election.definition import Election
from elecbert.election.results.headings import CANDIDATE_NAMES, REGION_NAMES, names_no_contestant
from elecbert.election.results.returns import TableOptions, number
from elecbert.election.results.tables import areas, contests, layout
from elecbert.election.results.tables.table import CANDIDATE, VALUE, Table, apply_where, each, numbers, read_table


def counts_by_region(
    source: Source, election: Election, options: ReadOptions, polarities: Mapping[str, tuple[str, ...]]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """For each region ("" for none), a row for each candidate and a column for each polarity. Also each row's name."""
    stated = TableOptions(where=options.get("where"))
    table = read_table(source, "", stated, election.candidate_called, chain(*polarities.values()), options)
    layout.fill_merged(table)
    apply_where(table)
    if not (name_column := _usual(table, CANDIDATE_NAMES)):
        raise ElecbertError(f"{table.origin} needs a `candidate` column. Its columns are {listing(table.columns)}.")
    region, columns = _usual(table, REGION_NAMES), [_usual(table, names) for names in polarities.values()]
    table.name_column, table.area_columns = name_column, [region] if region else []

    names = table.rows[name_column]
    table.rows[CANDIDATE] = each(names, lambda name: election.candidate_called(name) or "")
    table.rows[VALUE] = sum(numbers(table.rows[column]).fillna(0) for column in columns if column)
    is_other = (table.rows[VALUE] > 0) & (names != "") & ~each(names, names_no_contestant)
    table.rows = table.rows[(table.rows[CANDIDATE] != "") | is_other]
    contests.choose_year(table, election.date.year)
    contests.refuse_several_contests(table)
    spellings = table.rows[name_column].tolist()

    def counted(rows: pd.DataFrame) -> np.ndarray:
        counts = np.zeros((len(election.names), len(columns)))
        for row in rows[rows[CANDIDATE] != ""].to_dict("records"):
            negative, neutral, positive = (row.get(column, "") for column in columns)
            texts = negative, neutral or "0", positive  # only mention volume needs the neutral ones
            values = [number(text, row[name_column], table.origin, whole=True) for text in texts]
            if any(value % 1 for value in values):
                raise ElecbertError(f"In {table.origin}, {row[name_column]!r} has no whole counts of posts.")
            counts[election.names.index(row[CANDIDATE])] += values
        return counts

    if not region or table.own.empty:
        return {"": counted(table.rows)}, spellings
    national = areas.split_nation(table, election, region)
    groups = table.rows.groupby(areas.region_names(table.rows[region], election), sort=False)
    by_region = {name: counted(rows) for name, rows in groups}
    if national is not None:  # what the regions leave of it is from nowhere in particular
        by_region[""] = counted(national) - sum(by_region[name] for name in by_region if name)
        if (by_region[""] < 0).any():
            raise ElecbertError(f"In {table.origin}, the regions add up to more than the national counts.")
    return by_region, spellings


def _usual(table: Table, names: tuple[str, ...]) -> str | None:
    by_key = {name_key(name): name for name in reversed(table.columns)}
    return next((by_key[key] for key in names if key in by_key), None)
