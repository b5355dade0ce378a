"""Other layouts as one row for each candidate and area: merged cells, split names, and candidates side by side."""

import re
from collections import Counter
from collections.abc import Callable

import pandas as pd

from elecbert.data.tables import unused_name
from elecbert.election.results import headings
from elecbert.election.results.tables.table import Table, each, is_numeric


def fill_merged(table: Table) -> None:
    """A spreadsheet writes a merged area or year once, above blanks. Blanks among repeated values are real."""
    for name in table.rows:
        column = table.rows[name]
        is_blank = column == ""
        if not (headings.is_area(name) or headings.is_year(name)) or is_blank.iloc[0] or not is_blank.any():
            continue
        if (column == column.shift())[~is_blank].any() or is_blank.mean() < 1 / 3:
            continue
        # The last block may run on into national rows, which are blank too. It is no longer than the others.
        blocks = (~is_blank).cumsum()
        is_last = blocks == blocks.iloc[-1]
        is_past_end = pd.Series(False, index=column.index)
        for other in filter(headings.is_person, table.rows):
            is_repeat = pd.DataFrame({"block": blocks, "name": table.rows[other]}).duplicated()
            if not is_repeat[~is_last].any():
                is_past_end |= (is_repeat & (table.rows[other] != "")).cummax()
        table.rows[name] = column.mask(is_blank).ffill().mask(is_past_end, "")


def join_names(table: Table) -> None:
    """Given names go in front of surnames, so that namesakes can be told apart."""
    given = [name for name in table.rows if headings.is_given_name(name)]
    surnames = [name for name in table.rows if headings.is_surname(name)]
    if len(given) == len(surnames) == 1:
        table.rows[surnames[0]] = (table.rows.pop(given[0]) + " " + table.rows[surnames[0]]).str.strip()


def split_parties(table: Table, candidate: Callable[[str], str]) -> None:
    """Hundreds of names such as `Ina Varnell (Harvest)`, in an election between parties, give a column of parties."""
    names = table.rows[table.name_column]
    matched = each(names, candidate)
    if names[matched != ""].nunique() < 20 or (matched != "").mean() < 0.2 or headings.is_party(table.name_column):
        return
    parties = pd.Series("", index=names.index)
    for name in {*matched} - {""}:
        spellings = [one.split() for one in names[matched == name].unique()]
        endings = Counter(" ".join(words[at:]) for words in spellings for at in range(1, len(words)))
        label = max((one for one, count in endings.items() if count > 0.7 * len(spellings)), key=len, default="")
        if candidate(label) != name or len(spellings) < 3:
            return
        parties[names.str.endswith(f" {label}")] = name
    table.name_column = unused_name("party", list(table.rows))
    table.rows[table.name_column] = parties


def stack_blocks(table: Table) -> bool:
    """Name, votes, name, votes and so on along each row, under numbered headings or none after the first block."""
    names = list(table.rows)
    stems = ["" if re.fullmatch(r"[A-Z]{1,3}", name) else re.sub(r"[\W_]*\d+$", "", name) for name in names]
    kinds = [is_numeric(table.rows[name]) if (table.rows[name] != "").any() else None for name in names]
    for width in range(2, min(len(names) // 2, 20) + 1):
        start = len(names) - width
        while start >= width and all(
            stems[at] in ("", stems[at - width]) and kinds[at] in (None, kinds[at - width])
            for at in range(start, start + width)
        ):
            start -= width
        block = stems[start : start + width]
        if start + width < len(names) and all(block) and any(map(headings.is_votes, block)) and False in kinds[start:]:
            blocks = [
                table.rows[names[:start] + names[at : at + width]].set_axis(names[:start] + block, axis=1)
                for at in range(start, len(names), width)
            ]
            stacked = pd.concat(blocks).sort_index(kind="stable").reset_index(drop=True)
            table.rows = stacked[(stacked[block] != "").any(axis=1)]
            return True
    return False


def drop_other_years(table: Table, wanted: range) -> None:
    """Of columns of numbers such as `Votes 2026` and `Votes 2030`, keeps those of the last year that is `wanted`."""
    names = [name for name in table.rows if not (headings.is_area(name) or headings.is_code(name))]
    years = {name: int(found[0]) for name in names if (found := re.search(headings.YEAR, name))}
    years = {name: year for name, year in years.items() if is_numeric(table.rows[name])}
    latest = max((year for year in years.values() if year in wanted), default=None)
    if not table.options.votes_column:
        table.rows = table.rows.drop(columns=[name for name, year in years.items() if year != latest])
