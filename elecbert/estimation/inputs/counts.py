"""A table of counts in place of predictions: how many posts are negative, neutral and positive about each candidate."""

import numpy as np
import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import NEGATIVE, POSITIVE, SENTIMENT, STANCE
from elecbert.data.columns.names import MAY_BE_COUNTS, usual_names
from elecbert.data.options import Request
from elecbert.data.parsing.strings import name_key
from elecbert.data.row_counts import RowCounts
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.results.headings import CANDIDATE_NAMES, REGION_NAMES
from elecbert.estimation.inputs.columns import NO_DAY
from elecbert.estimation.inputs.observations import NO_REGION, Observations

_POLARITIES = {name: (name, name[:3], stance) for name, stance in zip(SENTIMENT, STANCE, strict=True)}
_COLUMNS = {"candidate": CANDIDATE_NAMES, "region": REGION_NAMES, **_POLARITIES}


def holds_counts(posts: Posts) -> bool:
    counted = {key for keys in _COLUMNS.values() for key in keys}
    of_posts = usual_names(posts.options, "text", "label", "prediction")
    request = Request(posts.options, usual_names(posts.options) | counted, of_posts | counted, lambda *_: None)
    first = next(posts.sources[0].tables(request), pa.table({}))
    keys = set(map(name_key, first.column_names))
    has_both_sides = all(keys.intersection(_COLUMNS[side]) for side in ("negative", "positive"))
    return has_both_sides and not keys & (of_posts - MAY_BE_COUNTS)


def read_counts(posts: Posts, election: Election) -> Observations:
    from elecbert.election.results.tables.counts import counts_by_region

    row_counts = RowCounts()
    row_names: set[str] = set()
    by_region: dict[str, np.ndarray] = {}
    for source in posts.sources:
        tables, named = counts_by_region(source, election, posts.options, _POLARITIES)
        row_counts.rows_read += len(named)
        row_names.update(named)
        for name, counts in tables.items():
            name = next((known for known in by_region if name_key(known) == name_key(name)), name)
            by_region[name] = by_region.get(name, 0) + counts
    if missing := election.missing_from(row_names):
        raise ElecbertError(f"The counts have no row for {listing(missing)}. They name {listing(sorted(row_names))}.")
    for row_name in sorted(row_names):
        if not election.candidate_called(row_name):
            row_counts.left_out[f"counts for {row_name!r}, who is no candidate"] = 1

    names = [name for name in by_region if name]
    counts = np.array(list(by_region.values()))
    place, candidate, side = np.nonzero(counts)
    each, nothing = np.arange(len(side)), np.zeros(len(side), bool)
    return Observations(
        names=election.names,
        based_on="counts",
        row_counts=row_counts,
        regions=names,
        candidate=candidate,
        side=side,
        p_against=side == NEGATIVE,
        p_for=side == POSITIVE,
        weight=np.ones(len(side)),
        frequency=counts[place, candidate, side],
        row=each,
        post_id=each.astype(np.uint64),
        wording=each.astype(np.uint64),
        author=each,
        has_author=nothing,
        has_text=nothing,
        is_retweet=nothing,
        day=np.full(len(side), NO_DAY),
        region=np.array([names.index(name) if name else NO_REGION for name in by_region])[place],
    )
