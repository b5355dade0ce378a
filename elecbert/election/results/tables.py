"""Small tables of figures, results, priors or counts, with their columns found by their usual names."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from elecbert.data.options import ReadOptions, Request
from elecbert.data.parsing.numbers import parse_number
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import Source
from elecbert.data.tables import as_text
from elecbert.election.definition import Election
from elecbert.election.regions import Gazetteer
from elecbert.errors import ElecbertError, listing

CANDIDATE_NAMES = ("candidate", "candidates", "candidatename", "contestant", "name", "target", "party")
REGION_NAMES = ("region", "state", "province", "district", "constituency", "county", "statecode", "statepo")
RESULT_COLUMNS = {
    "candidate": CANDIDATE_NAMES,
    "region": REGION_NAMES,
    "votes": ("votes", "candidatevotes", "votecount", "popularvote", "vote", "totalvotes", "count", "result"),
    "percent": ("percent", "percentage", "pct", "share", "voteshare", "votepercent"),
}

_TOTAL = re.compile(r"(grand|sub)?total|sum$|all$|(all|valid)votes|votescast|registered|turnout|electorate|margin$")
_NATION = re.compile(r"nation(al|wide)?$|overall$|(grand)?total|all$|usa?$|unitedstates$")
# Rows that differ in one of these are not of one contest.
_CONTESTS = ("sheet", "round", "office")

Row = dict[str, str]


def is_total(name: str) -> bool:
    return bool(_TOTAL.match(name_key(name)))


def figure_rows(
    source: Source,
    names: Mapping[str, tuple[str, ...]],
    election: Election,
    options: ReadOptions,
    encoding_flag: str = "--encoding",
    *,
    heir: Callable[[Row], str | None] | None = None,
) -> list[Row]:
    """Rows as text, under the keys of `names`, each of which lists its column's `name_key`s, best first.

    Every figure matters to the answer, so a broken row is an error here. Totals and notes are skipped. Of several
    years, the election's is kept. For an earlier election's table, `heir` says whom a row stands for now, and the
    last year before this one is kept.
    """

    def refuse(place: str, reason: str, content: str) -> None:
        is_note = not re.search(r"[,;\t|]\W*\d[\d,.%]*\W*$", content) and not election.candidate_called(content)
        if not is_note:
            raise ElecbertError(f"{place} cannot be read: {reason}. A number with commas needs quotes in a CSV.")

    rows: list[Row] = []
    names = {**names, **{column: (column,) for column in ("year", *_CONTESTS)}}
    known = {key for keys in names.values() for key in keys}
    for table in source.tables(Request(options, known, known - {*REGION_NAMES}, refuse, encoding_flag)):
        by_key = {"percent" if "%" in name else name_key(name): name for name in reversed(table.column_names)}
        found = {column: by_key[key] for column, keys in names.items() for key in reversed(keys) if key in by_key}
        if "candidate" not in found:
            raise ElecbertError(
                f"{source.name} needs a `candidate` column. Its columns are {listing(table.column_names)}."
            )
        cells = {column: as_text(table[name]).fill_null("").to_pylist() for column, name in found.items()}
        for values in zip(*cells.values(), strict=True):
            row = dict(zip(cells, map(str.strip, values), strict=True))
            has_figure = any(re.search(r"\d", row[column]) for column in _figure_columns(row))
            is_note = not has_figure and not (heir(row) if heir else election.candidate_called(row["candidate"]))
            if not (is_note or is_total(row["candidate"] or row.get("region", ""))):
                rows.append(row)

    year = str(election.date.year)
    if heir:
        year = max((row["year"] for row in rows if "" < row.get("year", "") < year), default=year)
    if rows and not (rows := [row for row in rows if (row.get("year") or year) == year]):
        raise ElecbertError(f"{source.name} has no rows for {year}, the year of the election.")
    for column in _CONTESTS:
        if len(contests := {row.get(column) for row in rows}) > 1:
            raise ElecbertError(
                f"{source.name} covers more than one {column}: {listing(sorted(map(str, contests)))}. "
                "Save the one that you want as a file of its own."
            )
    return rows


def mapping_rows(votes: Mapping[str, object]) -> list[Row]:
    return [{"candidate": name, "votes": str(figure)} for name, figure in votes.items() if not is_total(name)]


def _figure_columns(row: Row) -> list[str]:
    return [column for column in row if column not in ("candidate", "party", "region", "year", *_CONTESTS)]


def nation_and_regions(rows: list[Row], election: Election) -> tuple[list[Row], dict[str, list[Row]]]:
    """The table's own rows for the whole nation, if it has any, and the others by region ("" where they name none)."""
    groups: dict[str, list[Row]] = {}
    key = ""
    for row in rows:
        if cell := name_key(row.get("region", "")):
            key = cell
        elif key and any(other["candidate"] == row["candidate"] for other in groups[key]):
            key = ""  # an empty cell is under a merged one only until a candidate comes round again
        groups.setdefault(key, []).append(row)

    nation = _nation_among(groups, election)
    national = [] if nation is None else groups.pop(nation)
    spellings = [group[0].get("region", "") for group in groups.values()]
    regions: dict[str, list[Row]] = {}
    for spelling, name, group in zip(spellings, Gazetteer(election).regions(spellings), groups.values(), strict=True):
        regions.setdefault(name or spelling, []).extend(group)
    return national, regions


def _nation_among(groups: dict[str, list[Row]], election: Election) -> str | None:
    def figures(group: list[Row]) -> Counter[tuple[str, str]]:
        sums: Counter[tuple[str, str]] = Counter()
        for row in group:
            if name := election.candidate_called(row["candidate"]):
                for column in set(_figure_columns(row)) - {"percent"}:
                    with suppress(ValueError):  # reported when the figure is used
                        sums[name, column] += round(parse_number(row[column], whole=True))
        return sums

    everywhere = figures([row for group in groups.values() for row in group])
    for key, group in groups.items():
        has_everyone = not election.missing_from(row["candidate"] for row in group)
        is_sum_of_rest = len(groups) > 2 and everywhere and figures(group * 2) == everywhere
        if has_everyone and (not key or _NATION.match(key) or is_sum_of_rest):
            return key
    return None


def require_result_columns(rows: list[Row], origin: str) -> None:
    if not rows or not {"votes", "percent"} & rows[0].keys():
        raise ElecbertError(f"{origin} needs rows with a `candidate` and a `votes` or `percent` column.")


def votes_or_percentages(rows: list[Row], origin: str) -> tuple[np.ndarray, str]:
    """Each row's figure, and whether they are "votes", marked with "%", or "shares" of 1 or of 100."""
    column = "votes" if any(row.get("votes") for row in rows) else "percent"
    cells = [(row.get(column, ""), row["candidate"]) for row in rows]
    has_sign = any("%" in text for text, _ in cells)
    figures = np.array([figure(text, name, origin, whole=column == "votes" and not has_sign) for text, name in cells])
    return figures, "%" if has_sign else "votes" if column == "votes" and not (figures % 1).any() else "shares"


def owners_of(rows: list[Row], election: Election) -> np.ndarray:
    """A row for each candidate and a column for each of `rows`: true where it is theirs."""
    return np.array(election.names)[:, None] == [election.candidate_called(row["candidate"]) or "" for row in rows]


def figure(text: str, candidate: str, origin: str, *, whole: bool) -> float:
    if not text:
        raise ElecbertError(f"In {origin}, a figure for {candidate!r} is empty. Write 0 if it is none.")
    try:
        return parse_number(text, whole=whole)
    except ValueError as error:
        raise ElecbertError(f"In {origin}, for {candidate!r}: {error}.") from None
