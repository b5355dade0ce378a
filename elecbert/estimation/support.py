"""How many posts are negative, neutral and positive about each candidate: from posts, or from a table of counts."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import SENTIMENT, STANCE
from elecbert.console import note
from elecbert.election import Election
from elecbert.errors import ElecbertError, listing
from elecbert.estimation.figures import CANDIDATE_NAMES, REGION_NAMES, figure, figure_rows
from elecbert.posts.columns import MAY_BE_COUNTS, count_values, is_blank, usual_names
from elecbert.posts.labels import label_sources, polarities
from elecbert.posts.memo import text_hashes
from elecbert.posts.options import Request
from elecbert.posts.table import Posts, have_sound_ids
from elecbert.posts.targets import targets_of
from elecbert.spellings import name_key

_COUNT_COLUMNS = {
    "candidate": CANDIDATE_NAMES,
    "region": REGION_NAMES,
    **{name: (name, name[:3], stance) for name, stance in zip(SENTIMENT, STANCE, strict=True)},
}


@dataclass
class Support:
    counts: np.ndarray  # a row for each candidate, a column for each polarity
    based_on: str  # "prediction", "label" or "counts"
    label_sources: dict[str, int] = field(default_factory=dict)
    posts_naming_several: int | None = None


def read_support(posts: Posts, election: Election) -> Support:
    return _from_counts(posts, election) if _holds_counts(posts) else _from_posts(posts, election)


def _holds_counts(posts: Posts) -> bool:
    counted = {key for keys in _COUNT_COLUMNS.values() for key in keys}
    judged = usual_names(posts.options, "text", "label", "prediction")
    request = Request(posts.options, usual_names(posts.options) | counted, judged | counted, lambda *_: None)
    first = next(posts.sources[0].tables(request), pa.table({}))
    keys = set(map(name_key, first.column_names))
    has_both_sides = all(keys.intersection(_COUNT_COLUMNS[side]) for side in ("negative", "positive"))
    return has_both_sides and not keys & (judged - MAY_BE_COUNTS)


def _from_counts(posts: Posts, election: Election) -> Support:
    counts = np.zeros((len(election.names), 3), dtype=np.int64)
    spellings = set()
    for source in posts.sources:
        for row in figure_rows(source, _COUNT_COLUMNS, election, posts.options):
            posts.tally.rows_read += 1
            spelling = row["candidate"]
            row["neutral"] = row.get("neutral") or "0"  # the rule does not need it
            figures = [figure(row.get(name, ""), spelling, source.name, whole=True) for name in SENTIMENT]
            if any(value % 1 for value in figures):
                raise ElecbertError(f"In {source.name}, the figures for {spelling!r} are not whole counts of posts.")
            spellings.add(spelling)
            if name := election.candidate_called(spelling):
                counts[election.names.index(name)] += np.array(figures, dtype=np.int64)
            else:
                posts.tally.left_out[f"counts for {spelling!r}, who is no candidate"] = 1
    if missing := election.missing_from(spellings):
        raise ElecbertError(f"The counts have no row for {listing(missing)}. They name {listing(sorted(spellings))}.")
    return Support(counts, "counts")


def _from_posts(posts: Posts, election: Election) -> Support:
    keys, candidates, sides, have_ids = [], [], [], []
    used: set[str] = set()
    sources: Counter[str] = Counter()
    strangers: set[str] = set()
    for table in posts:
        column = next((name for name in posts.judgements if name in table.column_names), None)
        if column is None:
            raise ElecbertError(
                "There is no `prediction` or `label` column, nor counts under `positive` and `negative`. "
                "Run `elecbert predict` or `elecbert label` on the posts first."
            )
        used.add(column)
        table = posts.without_blank(table, column, f"no {column}")
        named = targets_of(table, election)
        about_nobody = table.filter(~named.any(axis=1))
        posts.tally.leave_out("about no candidate", about_nobody, None)
        if "target" in table.column_names:
            targets = about_nobody["target"]
            strangers.update(pc.unique(targets.filter(pc.invert(is_blank(targets)))).to_pylist()[:20])
        if column == "label":
            sources.update(count_values(label_sources(table)))
        rows, named_candidates = np.nonzero(named)
        keys.append(_post_keys(table)[rows])
        have_ids.append(have_sound_ids(table)[rows])
        candidates.append(named_candidates.astype(np.uint16))
        sides.append(polarities(table[column])[rows])
    if len(used) > 1:
        raise ElecbertError("Some inputs have predictions and others only labels. Run `elecbert predict` on them all.")
    if strangers:
        note(f"These targets are none of the election's candidates: {listing(sorted(strangers), 8)}.")

    key, candidate, side = np.concatenate(keys), np.concatenate(candidates), np.concatenate(sides)
    # (post, target) is the key of a judgement, so a post that was collected twice counts once.
    counted = ~np.concatenate(have_ids)
    distinct = np.unique(key + candidate, return_index=True)[1]
    counted[distinct] = True
    repeated = candidate[~counted]
    posts.leave_out("repeats of a post with the same id", pa.table({"target": pa.array(election.names).take(repeated)}))
    counts = np.bincount(3 * candidate[counted] + side[counted], minlength=3 * len(election.names)).reshape(-1, 3)
    several = int(np.sum(np.unique(key[distinct], return_counts=True)[1] > 1))
    return Support(counts, used.pop(), dict(sources), several)


def _post_keys(table: pa.Table) -> np.ndarray:
    """The text is part of the key, so that two files which both number their rows from 1 do not merge."""
    return text_hashes(pc.binary_join_element_wise(table["post_id"], table["text"].fill_null(""), "\n").to_pylist())
