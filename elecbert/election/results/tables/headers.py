"""Headers of several rows, in which a merged heading spans the same few columns again and again."""

import re
from collections.abc import Callable

import pandas as pd

from elecbert.data.tables import distinct_names, unused_name
from elecbert.election.results import headings
from elecbert.election.results.tables.table import numbers
from elecbert.election.results.tables.wide import contestant


def has_gaps(rows: pd.DataFrame) -> bool:
    """Whether some headings are blank or repeated. Those are read as letters, or with a number after them."""
    return "sheet" not in rows and any(re.fullmatch(r"[A-Z]{1,2}|.+_2", name) for name in rows)


def under_merged_headings(grid: pd.DataFrame, candidate: Callable[[str], str]) -> pd.DataFrame | None:
    """The rows of `grid` under one row of headings, or None if it has only one.

    The row that names contestants, or else the last, stays the header. The others become a column, `heading`.
    """
    opening = grid.head(30)
    start = int((opening.apply(numbers).notna().sum(axis=1) > 1).argmax())
    levels = opening[:start][(opening[:start] != "").sum(axis=1) > 1]
    if len(levels) < 2:
        return None
    labels, rows = _spread(levels.to_numpy().tolist()), grid[start:].reset_index(drop=True)
    kept = max(reversed(range(len(levels))), key=lambda at: len({candidate(contestant(one[at])) for one in labels}))
    blocks: dict[str, dict[str, pd.Series]] = {}
    shared = []
    for label, (_, column) in zip(labels, rows.items(), strict=True):
        block = " ".join(part for at, part in enumerate(label) if part and at != kept)
        if len({*label} - {""}) > 1:
            blocks.setdefault(block, {})[label[kept]] = column
        else:
            shared.append(column.rename(max(label) or column.name))
    if not any(len(block) > 1 for block in blocks.values()):
        return None
    ids = pd.DataFrame(dict(zip(distinct_names(str(column.name) for column in shared), shared, strict=True)))
    name = unused_name("heading", list(ids))
    stacked = [ids.assign(**{name: block}, **blocks[block]) for block in _of_votes(list(blocks))]
    return pd.concat(stacked, ignore_index=True).fillna("")


def _spread(levels: list[list[str]]) -> list[tuple[str, ...]]:
    """Each column's headings from the top down. A blank above a recurring heading continues the one to its left."""
    labels: list[tuple[str, ...]] = []
    for cells in zip(*levels, strict=True):
        first = next((at for at, cell in enumerate(cells) if cell), 0)
        left = labels[-1] if labels and levels[first].count(cells[first]) > 1 else ("",) * first
        labels.append((*left[:first], *cells[first:]))
    return labels


def _of_votes(blocks: list[str]) -> list[str]:
    """Not seats or the last election's votes; no shares beside votes, and no kinds of vote beside their total."""
    blocks = [block for block in blocks if not headings.is_other_number(block)] or blocks
    blocks = [block for block in blocks if not headings.is_percent(block)] or blocks
    return [block for block in blocks if headings.is_total(block)] or blocks
