"""Whether the labelled rows can be a random sample, going by whom they are about."""

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.data.tables import text_hashes
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.labels import COPIES_COLUMN, PROBABILITY_COLUMN, Gold
from elecbert.estimation.inputs.observations import with_candidate
from elecbert.estimation.stats.intervals import normalised
from elecbert.estimation.stats.ppi import LabelledSample

# By Chernoff's bound, a random sample passes this log likelihood ratio about once in 100,000 at most.
_BEYOND_CHANCE = np.log(1e5)
# A smaller candidate, or a smaller shortfall, moves the share too little to refuse.
_REAL_PART, _SHORTFALL = 0.02, 0.1


def refuse_unbalanced(gold: Gold, labelled: LabelledSample, votes: Votes) -> None:
    """A candidate's labels are held against the posts, and against the rows that were left blank."""
    size, about = votes.n_candidates, votes.candidate[labelled.at]
    expected = np.bincount(votes.candidate, normalised(votes.weight), size)
    weight = normalised(votes.weight[labelled.at] / labelled.probability)
    is_short = _falls_short(np.bincount(about, weight, size), expected, 1 / (weight @ weight))

    labels = np.bincount(about, minlength=size)
    blanks = np.bincount(votes.candidate[_left_blank(gold, labelled, votes)], minlength=size)
    if blanks.any():
        drawn = normalised(labels + blanks)
        of_blanks = blanks.sum() * _divergence(normalised(blanks), drawn)
        is_short |= _falls_short(normalised(labels), drawn, labels.sum(), of_blanks)

    short = np.flatnonzero(is_short & (expected >= _REAL_PART)).tolist()
    if not short:
        return
    names = votes.observations.names
    found = "; ".join(
        f"{names[at]} has {expected[at]:.0%} of the posts that count and {labels[at]:,} of the {labels.sum():,} labels"
        for at in short
    )
    fix = "Label every row of a random sample of all the posts, such as `sample` draws."
    if blanks[short].all():
        whom = " or ".join(names[at] for at in short)
        fix = f"Fill in `label` in the {blanks[short].sum():,} blank rows about {whom}."
    raise ElecbertError(f"The gold labels are not a random sample, so they would give a wrong share: {found}.", fix)


def refuse_without_copies(gold: Gold, labelled: LabelledSample, votes: Votes) -> None:
    """A file that states no probabilities is taken for a simple random sample, in which a common text would recur."""
    if any(rating.probability < 1 for rating in gold.ratings):
        return
    _, text, copies = np.unique(votes.observations.text_keys(votes.rows), return_inverse=True, return_counts=True)
    size, part = len(labelled.at), len(labelled.at) / len(votes.rows)
    expected = size - np.sum(1 - (1 - part) ** copies)
    if expected > max(_BEYOND_CHANCE, _REAL_PART * size) and len(np.unique(text[labelled.at])) == size:
        raise ElecbertError(
            f"No text is in the gold labels twice, though {size:,} posts drawn at random would have about "
            f"{expected:,.0f} repeats. Much-copied texts would count too little.",
            f"Put back the columns `{PROBABILITY_COLUMN}` and `{COPIES_COLUMN}` that `sample` wrote.",
        )


def _falls_short(found: np.ndarray, expected: np.ndarray, size: float, further: np.ndarray | float = 0) -> np.ndarray:
    is_beyond_chance = size * _divergence(found, expected) + further > _BEYOND_CHANCE
    return is_beyond_chance & (found < (1 - _SHORTFALL) * expected)


def _divergence(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Kullback-Leibler, between each pair of proportions."""
    p, q = found.clip(1e-12, 1 - 1e-12), expected.clip(1e-12, 1 - 1e-12)
    return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))


def _left_blank(gold: Gold, labelled: LabelledSample, votes: Votes) -> np.ndarray:
    """Drawn, and labelled by no coder. Unclassified posts may be skipped, since they keep their weight."""
    observations = votes.observations
    ids, targets = text_hashes([one for one, _ in gold.blanks]), np.array([one for _, one in gold.blanks], int)
    post_id = observations.post_id[votes.rows]
    at = np.setdiff1d(np.flatnonzero(np.isin(post_id, ids)), labelled.at)
    was_drawn = np.isin(with_candidate(post_id[at], votes.candidate[at]), with_candidate(ids, targets)[targets >= 0])
    was_drawn |= np.isin(post_id[at], ids[targets < 0])
    return at[was_drawn & ~observations.is_unclassified[votes.rows[at]]]
