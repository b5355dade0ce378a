"""Small-area estimation: groups with few labels borrow from the whole."""

import numpy as np

from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Shares, normalised


def fay_herriot(direct: list[Shares], whole: np.ndarray, departures: np.ndarray) -> list[Shares]:
    """A thin group is drawn toward the whole, plus its departure from the whole by the classifier.

    The groups' labels decide how far those departures are believed, and how much the groups differ beyond them.
    A group that is not thin keeps its direct estimate, and every group its direct interval. A model's interval would
    cover on average, but not for the one group in which the classifier errs otherwise.
    """
    sizes = np.array([one.size for one in direct])
    values = np.array([one.values for one in direct])
    spread = sizes @ np.sum(departures**2, axis=1)
    slope = np.clip(sizes @ np.sum(departures * (values - whole), axis=1) / spread, 0, 1) if spread > 1e-12 else 1
    synthetic = normalised((whole + slope * departures).clip(0))
    misses = np.sum((values - synthetic) ** 2, axis=1)
    noise = np.maximum(1 - np.sum(synthetic**2, axis=1), 1e-9)  # the variance of one voter
    between = max(sizes @ misses - noise[sizes > 0].sum(), 0) / max(sizes.sum(), 1)
    own_parts = np.maximum(sizes / MIN_EFFECTIVE_SIZE, sizes * between / (sizes * between + noise))
    return [one.toward(other, own) for one, other, own in zip(direct, synthetic, own_parts, strict=True)]
