"""From a prior and support among posters to a forecast of the vote.

The vote is taken to differ from the prior by a drift, and posters to differ from voters by a gap, both with mean 0.
Their sizes are assumptions. They give the weight on posts, as in any weighting by precision, and the interval.
The classifier's error enters the interval as far as the posts enter the forecast.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.election.results.prior import Prior
from elecbert.estimation.stats.intervals import Allowance, Shares, normalised

# Variances here are those of a share near a half. Wilson's interval scales them down for other shares.
_ONE_VOTER = 0.25


@dataclass(frozen=True)
class Assumptions:
    """`drift` and `gap` are standard deviations in points."""

    drift: float
    gap: float
    post_weight: float

    @classmethod
    def of(cls, drift: float | None = None, gap: float | None = None, post_weight: float | None = None) -> Self:
        drift, gap = 5.0 if drift is None else drift, 10.0 if gap is None else gap
        if not (0 < drift <= 50 and 0 <= gap <= 50):
            raise ElecbertError(
                Message(
                    "{} must be above 0 and {} at least 0, in points, and neither over 50.",
                    Option("drift"),
                    Option("gap"),
                )
            )
        if post_weight is not None and not 0 <= post_weight <= 1:
            raise ElecbertError(
                Message("{} must be from 0 to 1; it was given {:g}.", Option("post_weight"), post_weight)
            )
        return cls(drift, gap, drift**2 / (drift**2 + gap**2) if post_weight is None else post_weight)


def forecast(
    prior: Prior, support: Shares, regional_support: dict[str, Shares], assumed: Assumptions
) -> tuple[Shares, dict[str, Shares]]:
    """For the nation, and for each of the prior's regions.

    A region moves by its own posts as far as they are reliable, and otherwise as the nation's posts would move it.
    """
    drift, gap, weight = (assumed.drift / 100) ** 2, (assumed.gap / 100) ** 2, assumed.post_weight
    classifier_error = float(support.allowance.reach(support.values).max())

    def reliability(posts: Shares) -> tuple[float, float]:
        """How much of their difference from the prior is not sampling error, and the variance that this leaves."""
        signal = posts.size * (drift + gap)
        part = signal / (signal + _ONE_VOTER)
        return part, part * (1 - part) * (drift + gap)

    def moved(start: np.ndarray, move: np.ndarray, on_prior: float, on_posts: float, noise: float) -> Shares:
        variance = on_prior**2 * drift + on_posts**2 * gap + weight**2 * noise
        shares = Shares.of(normalised((start + weight * move).clip(0)), _ONE_VOTER / max(variance, 1e-12))
        return shares.allowing(Allowance(on_posts * classifier_error))

    trust, national_noise = reliability(support)
    swing = trust * (support.values - prior.national)
    regions, moves, trusts, noises = {}, [], [], []
    for name, start in prior.regions.items():
        posts = regional_support.get(name) or Shares.of(start, 0.0)
        own, noise = reliability(posts)
        moves.append(own * (posts.values - start) + (1 - own) * swing)
        trusts.append(own)
        noises.append(noise)
        used, borrowed = own + (1 - own) * trust, (1 - own) ** 2 * national_noise
        regions[name] = moved(start, moves[-1], 1 - weight * own, weight * used, noise + borrowed)

    move, used, noise = swing, trust, national_noise
    if prior.electorates is not None:
        # The drift and the gap are taken to be common to all regions, so they do not average out.
        own = prior.electorates @ trusts
        move, used = prior.electorates @ moves, own + (1 - own) * trust
        noise = prior.electorates**2 @ noises + (1 - own) ** 2 * national_noise
    return moved(prior.national, move, 1 - weight * used, weight * used, noise), regions


def seats_won(regions: dict[str, Shares], seats: dict[str, int], n_candidates: int) -> np.ndarray:
    """For each candidate, the seats where they lead, those that are called for them, and those that they could win."""
    won = np.zeros((n_candidates, 3), int)
    for name, count in seats.items():
        shares = regions[name]
        leader, second = shares.top_two
        won[leader, 0] += count * (shares.values[leader] > shares.values[second])
        won[leader, 1] += count * shares.is_ahead(leader, second)
        won[:, 2] += [count * (not shares.is_ahead(leader, whom)) for whom in range(n_candidates)]
    return won
