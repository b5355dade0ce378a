"""Which columns hold the names, the votes and the areas."""

import re
from collections.abc import Callable

import pandas as pd

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message
from elecbert.data.parsing.strings import name_key
from elecbert.election.results import headings
from elecbert.election.results.headings import CANDIDATE_NAMES, PERCENT_NAMES, VOTES_NAMES
from elecbert.election.results.tables.table import CANDIDATE, VALUE, Table, group_ids, is_numeric, numbers

# No election has this many ballots, rounds or stages, so a column with more values than this holds areas.
MANY = 8


def name_column(table: Table, candidate: Callable[[str], str]) -> str:
    """The one whose values name the most candidates. Among equals, the best heading, and then the fullest."""

    def merit(name: str) -> tuple[int, int, bool, float, int, int]:
        values = [value for value in table.rows[name].unique() if "://" not in value]
        key = name_key(name)
        rank = -CANDIDATE_NAMES.index(key) if key in CANDIDATE_NAMES else -len(CANDIDATE_NAMES)
        is_named = headings.is_person(name) or headings.is_party(name)
        matches = list(filter(None, map(candidate, values)))
        return len({*matches}), rank, is_named, round((table.rows[name] != "").mean(), 1), -len(matches), len(values)

    if column := table.name_column or table.stated_column("candidate"):
        return column
    texts = [name for name in table.rows if not is_numeric(table.rows[name])]
    is_place = {name: headings.is_area(name) and table.rows[name].nunique() > 100 for name in texts}
    return max([name for name in texts if not is_place[name]] or table.rows, key=merit)


def read_values(table: Table) -> None:
    """Finds the column of votes, or else of percentages, and parses it."""
    column = table.value_column or table.stated_column("votes") or _votes_column(table) or _percent_column(table)
    if not column:
        raise ElecbertError(
            f"{table.origin} needs a `votes` or `percent` column. Its columns are {listing(table.columns)}.",
            Message("Choose one with {}.", table.option("votes_column")),
        )
    texts = table.rows[column]
    has_sign = texts.str.contains("%").any() or "%" in column
    is_share = has_sign or headings.is_percent(column)
    table.value_column = column
    table.rows = table.rows.assign(**{VALUE: numbers(texts, whole=not is_share)})
    is_share = is_share or (table.own[VALUE] % 1 > 0).any()
    table.unit = "%" if texts.str.contains("%").any() else "shares" if is_share else "votes"


def _votes_column(table: Table) -> str | None:
    own = table.own
    filled = [name for name in table.columns if (own[name] != "").any()]
    by_key = {name_key(name): name for name in reversed(filled) if not headings.is_percent(name)}
    if usual := next((by_key[key] for key in VOTES_NAMES if key in by_key), None):
        rounds = [name for name in filled if headings.is_votes(name) and headings.is_later_round(name)]
        if others := [name for name in filled if name == f"{usual}_2" or (name in rounds and is_numeric(own[name]))]:
            raise _several_columns(table, "votes", [usual, *others])
        return usual
    counts = {name: numbers(own[name]) for name in filled if _may_count_votes(name) and is_numeric(own[name])}
    counts = {name: one for name, one in counts.items() if one.notna().any() and not _is_shared(own, name)}
    # A few hundred under a bare "Result" or "Total" are as likely seats or percentages.
    counts = {
        name: one for name, one in counts.items() if name_key(name) not in ("result", "total") or one.sum() >= 1000
    }
    named = {name: one for name, one in counts.items() if headings.is_votes(name)}
    # Seats and places on the ballot are small numbers.
    pool = named or {name: one for name, one in counts.items() if one.max() >= 1000 and not (one % 1).any()}
    if len(pool) < 2:
        return next(iter(pool), None)

    largest = max(pool, key=lambda name: pool[name].sum())
    parts = [one.fillna(0) for name, one in counts.items() if name != largest and (name in pool or not named)]
    totals = [name for name in pool if headings.is_total(name)]
    if (sum(parts) == pool[largest].fillna(0)).all() or all(one.equals(pool[largest]) for one in pool.values()):
        return largest
    if len(totals) == 1 and pool[totals[0]].sum() >= 0.9 * pool[largest].sum():
        return totals[0]
    raise _several_columns(table, "votes", list(pool))


def _several_columns(table: Table, kind: str, columns: list[str]) -> ElecbertError:
    return ElecbertError(
        f"In {table.origin}, the {kind} could be in {listing(columns)}.",
        Message("Choose with {}.", table.option("votes_column")),
    )


def _may_count_votes(heading: str) -> bool:
    is_place = headings.is_area(heading) and not headings.is_votes(heading)
    tests = (headings.is_percent, headings.is_other_number, headings.is_code, headings.is_year, headings.is_contest)
    return not (is_place or any(test(heading) for test in tests))


def _is_shared(own: pd.DataFrame, column: str) -> bool:
    """Whether the candidates have the same values, as they do for their area and its total, and not for their votes."""
    sharers = own.groupby(column)[CANDIDATE].transform("nunique")
    counts = own.groupby([column, CANDIDATE])[CANDIDATE].transform("size")
    is_even = counts * sharers == own.groupby(column)[CANDIDATE].transform("size")
    return bool(((sharers > 1) & is_even).mean() > 0.6)


def _percent_column(table: Table) -> str | None:
    own = table.own
    shares = [name for name in table.columns if headings.is_percent(name) or own[name].str.endswith("%").any()]
    shares = [name for name in shares if not headings.is_other_number(name) and (own[name] != "").any()]
    usual = [name for name in shares if name_key(name) in PERCENT_NAMES]
    if len(shares) > 1 and not usual:
        raise _several_columns(table, "shares", shares)
    return next(iter(usual or shares), None)


def area_columns(table: Table) -> list[str]:
    """Those whose headings say so, and text columns with many values, each of which lies in one larger area."""
    own, stated = table.own, table.stated_column("region")
    areas = [name for name in table.columns if name == stated or _is_area_heading(name, own[name])]
    others = (headings.is_contest, headings.is_poll, headings.is_party, headings.is_mode, headings.is_code)
    unknown = [
        name
        for name in table.columns
        if name not in areas and not any(test(name) for test in others) and own[name].nunique() > MANY
    ]
    few = [[name] for name in table.columns if name not in areas and 1 < own[name].nunique() <= MANY]
    for name in sorted(unknown, key=lambda name: own[name].nunique()):
        # A label such as "Ohio, round 2" would pass for an area, and hide the column that holds the round.
        if any(not own.duplicated([CANDIDATE, *areas, *more]).any() for more in [[], *few]):
            break
        values = own[name][own[name] != ""]
        is_words = values.str.contains(r"[^\W\d_]{3}").mean() > 0.5 and not values.str.contains(r"://|\d{4}").any()
        places = group_ids(own, [name, *areas]).nunique()
        has_everyone = (own.groupby(name)[CANDIDATE].nunique() > 1).mean() > 0.5
        if is_words and has_everyone and group_ids(own, areas).nunique() < places < 1.2 * own[name].nunique():
            areas.append(name)
    return areas


def _is_area_heading(heading: str, values: pd.Series) -> bool:
    is_number = headings.is_votes(heading) or headings.is_percent(heading) or headings.is_other_number(heading)
    if is_number and is_numeric(values) and not re.search(r"(?i)code|n(umber|um[eé]ro)|(\b|_)id\b", heading):
        return False
    is_other = "candida" in heading.lower() or headings.is_mode(heading) or headings.is_election_day(heading)
    return (headings.is_area(heading) or name_key(heading) == "electorate") and not is_other
