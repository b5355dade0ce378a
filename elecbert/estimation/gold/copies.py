"""Gold labels for distinct texts, each of which stands for its copies."""

from dataclasses import replace

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.stats.ppi import LabelledSample
from elecbert.estimation.stats.sampling import calibrated_probabilities

# A text with this part of all the weight can move the share by itself.
_LARGE_PART = 0.05


def as_first_part(stated: LabelledSample, source: np.ndarray, votes: Votes) -> LabelledSample:
    """With each row's probability of being among as many as were labelled, of one sample or of several.

    `sample` puts the much-copied texts early, so stopping early thins the others and not them.
    """
    _, first_row, text = np.unique(votes.observations.text_keys(votes.rows), return_index=True, return_inverse=True)
    weights = np.bincount(text, votes.weight)
    drawn, own_part = text[stated.at], votes.weight[stated.at] / weights[text[stated.at]]
    probability = stated.probability / own_part
    is_certain, sizes = probability > 1 - 1e-4, weights[drawn]
    for number in np.unique(source[~is_certain]):
        theirs = (source == number) & ~is_certain
        sizes[theirs] = probability[theirs] / np.median(probability[theirs] / sizes[theirs])
    texts, first, unit, rows = np.unique(drawn, return_index=True, return_inverse=True, return_counts=True)
    _refuse_large_gaps(weights, texts, votes.observations.names, votes.candidate[first_row])
    probability = calibrated_probabilities(sizes[first], weights[texts], weights.sum())
    return replace(stated, probability=(probability[unit] * own_part * rows[unit]).clip(max=1))


def _refuse_large_gaps(weights: np.ndarray, labelled: np.ndarray, names: list[str], candidate: np.ndarray) -> None:
    parts = weights / weights.sum()
    parts[labelled] = 0
    # Twice what makes a text sure to be drawn.
    if (part := parts.max()) >= max(_LARGE_PART, 2 / len(labelled)):
        raise ElecbertError(
            f"One text about {names[candidate[parts.argmax()]]} and its copies are {part:.0%} of what counts, and it "
            "has no gold label.",
            "It is near the top of the sample. Label it.",
        )


def with_copies(drawn: LabelledSample, votes: Votes) -> LabelledSample:
    """Each label given to every copy of its text. Together they weigh what the rows that were drawn stood for."""
    keys = votes.observations.text_keys(votes.rows)
    texts, text = np.unique(keys[drawn.at], return_inverse=True)
    at = np.flatnonzero(np.isin(keys, texts))
    unit = np.searchsorted(texts, keys[at])
    stands_for = votes.weight[drawn.at] / drawn.probability
    total = np.bincount(text, stands_for)
    against, in_favour = (np.bincount(text, stands_for * side) / total for side in (drawn.against, drawn.in_favour))
    probability = (np.bincount(unit, votes.weight[at]) / total).clip(max=1)
    return LabelledSample(at, against[unit], in_favour[unit], probability[unit], unit)
