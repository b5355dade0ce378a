"""Small tables of figures, results or counts, with their columns found by their usual names."""

import re
from collections import Counter
from collections.abc import Mapping

from elecbert.election import Election
from elecbert.errors import ElecbertError, listing
from elecbert.posts.columns import as_text
from elecbert.posts.options import ReadOptions, Request
from elecbert.posts.sources import Source
from elecbert.spellings import name_key, parse_number

CANDIDATE_NAMES = ("candidate", "candidates", "candidatename", "contestant", "name", "target", "party")
REGION_NAMES = ("region", "state", "province", "district", "constituency", "county")

_TOTAL = re.compile(r"(grand|sub)?total|sum$|all$|(all|valid)votes|votescast|registered|turnout|electorate|margin$")
_NATION = re.compile(r"nation(al|wide)?$|overall$|(grand)?total|all$")
# Rows that differ in one of these are not of one contest.
_CONTESTS = ("sheet", "round", "office")

Row = dict[str, str]


def is_total(name: str) -> bool:
    return bool(_TOTAL.match(name_key(name)))


def figure_rows(
    source: Source, names: Mapping[str, tuple[str, ...]], election: Election, options: ReadOptions
) -> list[Row]:
    """Rows as text, under the keys of `names`, each of which lists its column's `name_key`s, best first.

    Every figure matters to the answer, so a broken row is an error here. Totals and notes are skipped.
    """

    def refuse(place: str, reason: str, content: str) -> None:
        is_note = not re.search(r"[,;\t|]\W*\d[\d,.%]*\W*$", content) and not election.candidate_called(content)
        if not is_note:
            raise ElecbertError(f"{place} cannot be read: {reason}. A number with commas needs quotes in a CSV.")

    rows: list[Row] = []
    names = {**names, **{column: (column,) for column in ("year", *_CONTESTS)}}
    known = {key for keys in names.values() for key in keys}
    for table in source.tables(Request(options, known, known - {*REGION_NAMES}, refuse)):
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
            is_note = not has_figure and not election.candidate_called(row["candidate"])
            if not (is_note or is_total(row["candidate"])):
                rows.append(row)

    year = str(election.date.year)
    if rows and not (rows := [row for row in rows if (row.get("year") or year) == year]):
        raise ElecbertError(f"{source.name} has no rows for {year}, the year of the election.")
    for column in _CONTESTS:
        if len(contests := {row.get(column) for row in rows}) > 1:
            raise ElecbertError(
                f"{source.name} covers more than one {column}: {listing(sorted(map(str, contests)))}. "
                "Save the one that you want as a file of its own."
            )
    return _national_rows(rows, election) or rows


def _figure_columns(row: Row) -> list[str]:
    return [column for column in row if column not in ("candidate", "region", "year", *_CONTESTS)]


def _national_rows(rows: list[Row], election: Election) -> list[Row]:
    """The rows for the whole nation, where a table has those as well as its regions'."""
    regions: dict[str, list[Row]] = {}
    region = ""
    for row in rows:
        if cell := name_key(row.get("region", "")):
            region = cell
        elif region and any(other["candidate"] == row["candidate"] for other in regions[region]):
            region = ""  # an empty cell is under a merged one only until a candidate comes round again
        regions.setdefault(region, []).append(row)

    def figures(group: list[Row]) -> Counter[tuple[str, str]]:
        sums: Counter[tuple[str, str]] = Counter()
        for row in group:
            if name := election.candidate_called(row["candidate"]):
                for column in set(_figure_columns(row)) - {"percent"}:
                    sums[name, column] += int(re.sub(r"\D", "", row[column]) or 0)
        return sums

    everywhere = figures(rows)
    for region, group in regions.items():
        has_everyone = not election.missing_from(row["candidate"] for row in group)
        is_sum_of_rest = len(regions) > 2 and everywhere and figures(group * 2) == everywhere
        if has_everyone and (not region or _NATION.match(region) or is_sum_of_rest):
            return group
    return []


def figure(text: str, candidate: str, origin: str, *, whole: bool) -> float:
    if not text:
        raise ElecbertError(f"In {origin}, a figure for {candidate!r} is empty. Write 0 if it is none.")
    try:
        return parse_number(text, whole=whole)
    except ValueError as error:
        raise ElecbertError(f"In {origin}, for {candidate!r}: {error}.") from None
