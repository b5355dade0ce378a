"""Small tables of figures, results or counts, with their columns found by their usual names."""

import re
from collections.abc import Iterator, Mapping

from elecbert.election import Election
from elecbert.errors import ElecbertError, listing
from elecbert.posts.columns import as_text
from elecbert.posts.options import ReadOptions, Request
from elecbert.posts.sources import Source
from elecbert.spellings import name_key, parse_number

CANDIDATE_NAMES = ("candidate", "candidates", "candidatename", "contestant", "name", "target", "party")
REGION_NAMES = ("region", "state", "province", "district", "constituency")

_TOTALS = {"total", "totals", "sum", "all", "grandtotal", "subtotal", "totalvotes", "validvotes", "totalvalidvotes"}


def is_total(name: str) -> bool:
    return name_key(name) in _TOTALS


def figure_rows(
    source: Source, names: Mapping[str, tuple[str, ...]], election: Election, options: ReadOptions
) -> Iterator[dict[str, str]]:
    """Rows as text, under the keys of `names`, each of which lists its column's `name_key`s, best first.

    Every figure matters to the answer, so a broken row is an error here. Totals and notes are skipped.
    """

    def refuse(place: str, reason: str, content: str) -> None:
        is_note = not re.search(r"[,;\t|]\W*\d[\d,.%]*\W*$", content) and not election.candidate_called(content)
        if not is_note:
            raise ElecbertError(f"{place} cannot be read: {reason}. A number with commas needs quotes in a CSV.")

    known = {key for keys in names.values() for key in keys}
    for table in source.tables(Request(options, known, known - {*REGION_NAMES}, refuse)):
        by_key = {"percent" if name.strip() == "%" else name_key(name): name for name in reversed(table.column_names)}
        found = {column: by_key[key] for column, keys in names.items() for key in reversed(keys) if key in by_key}
        if "candidate" not in found:
            raise ElecbertError(
                f"{source.name} needs a `candidate` column. Its columns are {listing(table.column_names)}."
            )
        cells = {column: as_text(table[name]).fill_null("").to_pylist() for column, name in found.items()}
        for values in zip(*cells.values(), strict=True):
            row = dict(zip(cells, map(str.strip, values), strict=True))
            has_figure = any(re.search(r"\d", row[column]) for column in row.keys() - {"candidate", "region"})
            is_note = not has_figure and not election.candidate_called(row["candidate"])
            if not (is_note or is_total(row["candidate"]) or is_total(row.get("region", ""))):
                yield row


def figure(text: str, candidate: str, origin: str, *, whole: bool) -> float:
    if not text:
        raise ElecbertError(f"In {origin}, a figure for {candidate!r} is empty. Write 0 if it is none.")
    try:
        return parse_number(text, whole=whole)
    except ValueError as error:
        raise ElecbertError(f"In {origin}, for {candidate!r}: {error}.") from None
