"""Other layouts as one row for each candidate and area: merged cells, split names, and candidates side by side."""

import re
from collections import Counter
from collections.abc import Callable

import pandas as pd

from elecbert.data.tables import unused_name
from elecbert.election.results import headings
from elecbert.election.results.tables.table import Table, each, is_numeric, numbers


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


def stack_blocks(table: Table) -> None:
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
            return


def melt_candidates(table: Table, candidate: Callable[[str], str], wanted: int) -> None:
    """A column for each candidate becomes a `candidate` column and a `votes` or `percent` column."""
    rows = table.rows
    numeric = [name for name in rows if is_numeric(rows[name]) and not headings.is_other_number(name)]
    shares = [name for name in numeric if headings.is_percent(name) or (numbers(rows[name]) % 1 > 0).any()]
    shares += [name for name in numeric if rows[name].str.contains("%").any()]
    votes = [name for name in numeric if name not in shares]
    for columns in (votes, shares, numeric):
        own = [name for name in columns if candidate(_contestant(name))]
        if len({candidate(_contestant(name)) for name in own}) == wanted:
            break
    else:
        return
    are_votes = columns is votes and rows[own].apply(numbers).sum(axis=1).max() > 100
    ids = [name for name in rows if name not in numeric or _is_label(name)]
    ids = [name for name in ids if name not in own and not candidate(_contestant(name))]
    values = rows[own].set_axis([_contestant(name) for name in own], axis=1)
    if columns is votes:
        others = _other_votes(rows, own, [name for name in votes if name not in own + ids])
        values = values.assign(Others=others.clip(lower=0).astype(int).astype(str))
    table.name_column = unused_name("candidate", ids)
    is_count = are_votes or (columns is votes and not any(map(headings.is_poll, rows)))
    table.value_column = unused_name("votes" if is_count else "percent", ids)
    stacked = [
        rows[ids].assign(**{table.name_column: name, table.value_column: column}) for name, column in values.items()
    ]
    rows = pd.concat(stacked).sort_index(kind="stable").reset_index(names=unused_name("row", ids)).astype(str)
    table.rows = rows[rows[table.value_column] != ""]


def _contestant(heading: str) -> str:
    return re.sub(r"(?i)(?<![a-z])(votes?|pct|percent|share|per)(?![a-z])|%|_\d+$", "", heading).strip(" _()")


def _is_label(heading: str) -> bool:
    tests = (headings.is_area, headings.is_code, headings.is_year, headings.is_contest, headings.is_poll)
    return any(test(heading) for test in tests) or "date" in heading.lower()


def _other_votes(rows: pd.DataFrame, own: list[str], rest: list[str]) -> pd.Series:
    """The smallest total less the candidates' votes; with no total, the other columns of votes."""
    own_votes = rows[own].apply(numbers).sum(axis=1)
    votes = {name: numbers(rows[name]).fillna(0) for name in rest}
    totals = [one for name, one in votes.items() if headings.is_total(name) and one.sum() >= own_votes.sum()]
    if totals:
        return min(totals, key=pd.Series.sum) - own_votes
    below = own_votes
    for one in sorted(votes.values(), key=pd.Series.sum):
        if one.sum() >= below.sum() and (one >= below).all() and len(rows) > 5:  # a total under another name
            break
        below = below + one
    return below - own_votes
