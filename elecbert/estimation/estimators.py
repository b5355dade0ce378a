"""From counts of posts to shares, and from shares to errors. All shares are percentages."""

import numpy as np

from elecbert.classes import NEGATIVE, POSITIVE

_Z = 1.959964  # 95 %


def paper_support(counts: np.ndarray) -> np.ndarray:
    """Posts for each candidate. With two, a post against one is for the other; with more, it is for nobody."""
    return counts[:, POSITIVE] + (counts[::-1, NEGATIVE] if len(counts) == 2 else 0)


def percentages(figures: np.ndarray) -> np.ndarray:
    return 100 * figures / figures.sum()


def wilson_intervals(support: np.ndarray) -> np.ndarray:
    """95 % intervals for sampling error alone, as if each judgement were an independent draw."""
    total = support.sum()
    centre = (support + _Z**2 / 2) / (total + _Z**2)
    radius = _Z * np.sqrt(support * (1 - support / total) + _Z**2 / 4) / (total + _Z**2)
    return 100 * np.column_stack([centre - radius, centre + radius]).clip(0, 1)


def error_summary(shares: np.ndarray, as_cast: np.ndarray) -> dict[str, float]:
    """MAE and RMSE against the result normalised over these candidates, and against shares of all votes."""
    summary = {}
    for suffix, result in (("", percentages(as_cast)), ("_as_cast", as_cast)):
        summary[f"mae{suffix}"] = float(np.abs(shares - result).mean())
        summary[f"rmse{suffix}"] = float(np.sqrt(np.square(shares - result).mean()))
    return summary
