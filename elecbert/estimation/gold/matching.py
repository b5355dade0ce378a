"""Finding the posts that gold labels are for, and how likely each was to be drawn."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.data.tables import text_hashes
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.copies import as_first_part
from elecbert.estimation.gold.labels import Gold, Rating
from elecbert.estimation.inputs.observations import post_keys
from elecbert.estimation.stats.ppi import LabelledSample

# A sample stands only for the rows that it was drawn from. This many times as many may count.
_FRAME_SLACK = 1.02


@dataclass(frozen=True)
class Matched:
    labelled: LabelledSample
    # How many coders gave each polarity to each row of each sample. Two samples may share a row and have one coder.
    coder_counts: np.ndarray
    unmatched_ids: list[str]
    # For each sample, the rows that it was drawn from, and whether those were posts with no target.
    frames: set[tuple[float, bool]]


def match_gold(gold: Gold, votes: Votes) -> Matched:
    ids = text_hashes([rating.post_id or "" for rating in gold.ratings])
    post_ids = votes.observations.post_id[votes.rows]
    with_id = defaultdict(list)
    for at in np.flatnonzero(pc.is_in(post_ids, pa.array(ids))).tolist():
        with_id[int(post_ids[at])].append(at)

    by_place: dict[int, Counter[int]] = defaultdict(Counter)
    by_sample: dict[tuple[int, str], Counter[int]] = defaultdict(Counter)
    first: dict[int, Rating] = {}
    unmatched: dict[str, None] = {}
    for rating, key in zip(gold.ratings, ids.tolist(), strict=True):
        if not (places := _places(rating, with_id[key], votes)):
            unmatched[rating.post_id] = None
        for at in places:
            by_place[at][rating.side] += 1
            by_sample[at, rating.seed][rating.side] += 1
            first.setdefault(at, rating)
    if not by_place:
        raise ElecbertError(
            f"No gold label is for a post that counts. Their ids, such as {listing(list(unmatched)[:3])}, must be the "
            "posts' `id` or `post_id`, with the same target."
        )
    _refuse_other_texts(first, votes)
    places = list(by_place)
    counts, coders = (
        np.array([[one[side] for side in range(3)] for one in by.values()]) for by in (by_place, by_sample)
    )
    said = counts / counts.sum(axis=1, keepdims=True)
    source, stated = np.array([(first[at].source, first[at].probability) for at in places]).T
    labelled = LabelledSample(np.array(places), said[:, NEGATIVE], said[:, POSITIVE], stated)
    if gold.stands_for_copies:
        labelled = as_first_part(labelled, source, votes)
    else:
        weight = votes.weight[places] / votes.weight.sum()
        labelled = replace(labelled, probability=_pooled_probabilities(source.astype(int), stated, weight))
    frames = {(one.drawn_from, one.candidate is None) for one in first.values() if one.drawn_from > 0}
    return Matched(labelled, coders, list(unmatched), frames)


def refuse_smaller_frame(matched: Matched, votes: Votes) -> None:
    for drawn_from, is_of_posts in matched.frames:
        counted = len(votes.rows)
        if is_of_posts:  # drawn with no election, so a post had one row however many it names
            counted = len(np.unique(post_keys(votes.observations.post_id, votes.observations.wording)[votes.rows]))
        if drawn_from * _FRAME_SLACK < counted:
            raise ElecbertError(
                f"The gold sample was drawn from {drawn_from:,.0f} rows, and {counted:,} count here, so it cannot "
                "stand for them.",
                Message(
                    "Give the posts, dates, {} and {} that `sample` had.",
                    Option("drop_retweets"),
                    Option("drop_copies"),
                ),
                "A new sample of these posts would stand for them.",
            )


def _refuse_other_texts(ratings: Mapping[int, Rating], votes: Votes) -> None:
    rows, wordings = votes.rows[list(ratings)], np.array([one.wording for one in ratings.values()], np.uint64)
    both = votes.observations.has_text[rows] & (wordings > 0)
    if np.sum(both & (wordings != votes.observations.wording[rows])) > both.sum() / 2:
        raise ElecbertError(
            "Most gold rows have another text than the post with their id, so the ids seem to be another file's.",
            "If the texts were only edited, delete the gold file's `text` column.",
        )


def _places(rating: Rating, with_its_id: list[int], votes: Votes) -> list[int]:
    places = [at for at in with_its_id if rating.candidate in (None, votes.candidate[at])]
    wordings = votes.observations.wording[votes.rows[places]].tolist()
    if len(set(wordings)) <= 1:
        return places
    if rating.wording not in wordings:
        raise ElecbertError(
            f"Different posts have the id {rating.post_id!r}, so its gold label needs a `text` to tell them apart."
        )
    return [at for at, wording in zip(places, wordings, strict=True) if wording == rating.wording]


def _pooled_probabilities(source: np.ndarray, stated: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Stated probabilities are scaled until each file stands for all the posts, and then the files are pooled.

    That allows for rows left unlabelled, and for a further sample. A file that states none is a simple random sample.
    """
    scale = np.bincount(source, weight / stated) * len(source) / np.bincount(source).clip(1)
    return (stated * scale[source]).clip(max=1)
