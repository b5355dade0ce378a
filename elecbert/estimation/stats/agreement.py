"""How far coders agree."""

import numpy as np


def krippendorff_alpha(counts: np.ndarray) -> float | None:
    """For nominal classes, from how many coders gave each class to each unit. None where it has no meaning.

    >>> round(krippendorff_alpha(np.array([[2, 0], [0, 2], [1, 1]])), 3)
    0.444
    """
    counts = counts[counts.sum(axis=1) > 1]
    coders, by_class = counts.sum(axis=1), counts.sum(axis=0)
    if not (expected := coders.sum() ** 2 - by_class @ by_class):
        return None
    observed = np.sum((coders**2 - np.sum(counts**2, axis=1)) / (coders - 1))
    return float(1 - (coders.sum() - 1) * observed / expected)
