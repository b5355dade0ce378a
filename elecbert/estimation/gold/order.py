"""The first part of a sample is a random sample only in the order in which it was drawn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from elecbert.common.errors import ElecbertError

# With this many rows on each side, chance parts them so cleanly far less than once in 100,000.
_FEWEST_ROWS = 15
# The part of the pairs of a labelled and a blank row that are in order. Spreadsheets sort punctuation in their own way.
_IN_ORDER = 0.95
_ORDERS: list[tuple[str, Callable[[str, str], Any]]] = [
    ("id", lambda post_id, _: post_id),
    ("id", lambda post_id, _: (len(post_id), post_id)),
    ("text", lambda _, text: text.casefold().lstrip("' ")),
]


def refuse_sorted(rows: dict[tuple[str, str], bool]) -> None:
    """`rows` says of each (id, text) whether anybody has labelled it."""
    is_labelled = np.array(list(rows.values()), bool)
    labelled, blank = int(is_labelled.sum()), int(np.sum(~is_labelled))
    if min(labelled, blank) < _FEWEST_ROWS:
        return
    from scipy.stats import rankdata

    for column, key in _ORDERS:
        keys = [key(*row) for row in rows]
        places = {one: place for place, one in enumerate(sorted(set(keys)))}
        ranks = rankdata([places[one] for one in keys])
        after = (ranks[is_labelled].sum() - labelled * (labelled + 1) / 2) / (labelled * blank)  # Mann-Whitney
        if max(after, 1 - after) >= _IN_ORDER:
            raise _refusal(column, is_labelled)


def refuse_sorted_by(column: str, values: np.ndarray, is_labelled: np.ndarray) -> None:
    """For a number that is larger in the early rows by design, so that only the file's own order shows a sort."""
    steps, counts = np.diff(values), np.unique(values, return_counts=True)[1]
    unusual = len(values) - counts.max(initial=0) if np.isfinite(values).all() else 0
    if min(unusual, is_labelled.sum(), np.sum(~is_labelled)) >= _FEWEST_ROWS and (steps.min() >= 0 or steps.max() <= 0):
        raise _refusal(column, is_labelled)


def _refusal(column: str, is_labelled: np.ndarray) -> ElecbertError:
    return ElecbertError(
        f"The {is_labelled.sum():,} labelled rows are those that come first when the sample is sorted by `{column}`, "
        "so they are not a random sample, and could give a wrong share.",
        f"Fill in `label` in the {np.sum(~is_labelled):,} blank rows.",
    )
