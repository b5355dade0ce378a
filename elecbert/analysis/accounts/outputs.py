"""The files that an audit writes: its accounts, and the edges of its networks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from elecbert.analysis.accounts.activity import NOBODY, NOTHING, Activity
from elecbert.analysis.accounts.arrays import numbered
from elecbert.analysis.accounts.networks import weighted_edges
from elecbert.common.errors import ElecbertError
from elecbert.data.formats.files import format_of, was_saved_again
from elecbert.data.options import Request, refuse_row
from elecbert.data.outputs import opened
from elecbert.data.sources import sources_of
from elecbert.data.writing.overwriting import refusal

_LEAST_WEIGHT = 2
_EDGES = pa.schema({"source": pa.string(), "target": pa.string(), "weight": pa.int64(), "edge_type": pa.string()})
_OWN_COLUMNS = (["author", "flagged", "reason", "cluster"], _EDGES.names)


def edge_tables(activity: Activity, window: int) -> Iterator[pa.Table]:
    """The plain networks, with no allowance for chance, as a graph tool takes them."""
    yield _EDGES.empty_table()
    assert activity.plain_key is not None
    for edge_type, rows, item in (
        ("co_tweet", ~activity.is_retweet, numbered(activity.plain_key)),
        ("co_retweet", activity.is_retweet & (activity.message != NOTHING), activity.message),
        ("co_link", activity.link != NOTHING, activity.link),
    ):
        posts = np.flatnonzero(rows & activity.has_clock & (activity.account != NOBODY))
        edges = weighted_edges(activity.account[posts], item[posts], activity.time[posts], window, _LEAST_WEIGHT)
        for sources, targets, weights in edges:
            names = map(activity.names.take, (sources, targets))
            yield pa.table([*names, weights, pa.repeat(edge_type, len(weights))], schema=_EDGES)


def refuse_to_lose(path: Path) -> None:
    """Only an earlier audit's file that nobody has edited can be made again."""
    if not (path.is_file() and path.stat().st_size):
        return
    with suppress(ElecbertError):
        first = next(
            sources_of(path, {})[0].tables(Request({}, ("author", "source"), ("author", "source"), refuse_row)), None
        )
        if first is None or first.column_names[:4] in _OWN_COLUMNS:
            with opened(path) as file:
                if not was_saved_again(file, format_of(path.name)[0]):
                    return
    raise refusal(path, "is no output of an audit, or has been saved by another program since")
