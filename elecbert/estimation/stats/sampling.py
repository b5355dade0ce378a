"""Drawing a sample with probabilities in proportion to size."""

from collections.abc import Sequence

import numpy as np

TEACHER_SEED = 0
_SPLITMIX = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


def inclusion_probabilities(weights: np.ndarray, n: int) -> np.ndarray:
    """In proportion to `weights` and adding up to `n`, except that none can pass 1.

    >>> inclusion_probabilities(np.array([100, 2, 1, 1]), 2)
    array([1.  , 0.5 , 0.25, 0.25])
    """
    probabilities, is_open = np.ones(len(weights)), np.full(len(weights), n < len(weights))
    while is_open.any():
        probabilities[is_open] = weights[is_open] * (n - np.sum(~is_open)) / weights[is_open].sum()
        if probabilities.max() <= 1:
            break
        is_open &= probabilities < 1
        probabilities = probabilities.clip(max=1)
    return probabilities


def calibrated_probabilities(sizes: np.ndarray, weights: np.ndarray, total: float) -> np.ndarray:
    """For a sample: in proportion to `sizes` and at most 1, such that its `weights` stand for the `total`.

    >>> calibrated_probabilities(np.array([100, 2, 1]), np.array([100, 2, 1]), 108)
    array([1.  , 0.5 , 0.25])
    """
    is_open = np.ones(len(sizes), bool)
    while is_open.any() and (rest := total - weights[~is_open].sum()) > 0:
        probabilities = np.where(is_open, sizes * np.sum((weights / sizes)[is_open]) / rest, 1)
        if probabilities.max() <= 1:
            return probabilities
        is_open &= probabilities < 1
    return np.ones(len(sizes))


def sequential_poisson_order(keys: np.ndarray, weights: np.ndarray, seed: int = 0) -> np.ndarray:
    """An order in which the first n, for any n, are a sample with `inclusion_probabilities(weights, n)`.

    This is sequential Poisson sampling (Ohlsson, 1998). Each random number is a hash of the 64-bit key and the seed,
    so a smaller sample lies within a larger one, whatever the order of the rows.
    """
    mixed = keys + np.random.default_rng(seed).integers(1 << 64, dtype=np.uint64)
    for shift, multiplier in _SPLITMIX:
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(multiplier)
    return np.argsort(mixed / weights)


def draw(probabilities: np.ndarray, random: np.random.Generator, strata: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Systematic sampling along a list that is shuffled within `strata`, which keeps each probability exactly.

    The sample is shuffled too, so that any first part of it is a sample.
    """
    order = random.permutation(len(probabilities))
    if strata:
        order = order[np.lexsort([keys[order] for keys in strata])]
    ends = np.cumsum(probabilities[order])
    points = random.random() + np.arange(round(ends[-1]))
    return random.permutation(order[np.searchsorted(ends, points).clip(max=len(order) - 1)])
