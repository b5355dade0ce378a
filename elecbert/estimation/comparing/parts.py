"""A part of the posts, with what a difference needs: its shares, their influence values and its classifier's lean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from elecbert.estimation.classifier_error import unmeasured_allowance
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.results.summary import Difference
from elecbert.estimation.stats.contrasts import Contrast, Influence
from elecbert.estimation.stats.intervals import Allowance, Shares, Z, normalised
from elecbert.estimation.stats.ppi import PPI


@dataclass(frozen=True)
class Part:
    votes: Votes
    shares: Shares
    influence: Influence
    support: float  # the weight that takes a side
    # A row for each independent way in which a classifier may lean, with how far that moves each candidate's share.
    leans: np.ndarray
    labels: int | None = None  # gold ones

    @classmethod
    def of(cls, votes: Votes, gold: GoldSample | None, *, by_student: bool = False) -> Self:
        """By the gold labels, or else the teacher's sample, or else each post's own class."""
        if gold:
            ppi = gold.within(votes)
            return cls(votes, ppi.shares, *_linearised(votes, ppi), np.zeros((0, votes.n_candidates)), ppi.labels)
        if by_student:
            shares = votes.as_classified().allowing(unmeasured_allowance(votes.imbalance))
            leans = _leans(votes, 1, unmeasured_allowance(0), unmeasured_allowance(1))
            return cls(votes, shares, *_linearised(votes, None), leans)
        sources = zip(votes.weight_by_source, votes.observations.sources.errors, strict=True)
        leans = np.concatenate([_leans(votes, part, one.allowance(0), one.allowance(1)) for part, one in sources])
        shares = votes.from_sample.shares if votes.from_sample else votes.as_classified()
        return cls(votes, shares.allowing(votes.allowance), *_linearised(votes, votes.from_sample), leans)


def _linearised(votes: Votes, ppi: PPI | None) -> tuple[Influence, float]:
    terms, support = np.zeros((2, votes.n_candidates, len(votes.rows))), 0.0
    if ppi:
        if ppi.shares.size:
            terms = np.stack([ppi.influence(whom) for whom in range(votes.n_candidates)], axis=1)
            support = ppi.support
    else:
        mentions = votes.mentions()
        total = mentions.weight * mentions.total_support()
        support = float(total.sum())
        for whom in range(votes.n_candidates if support else 0):
            given = mentions.weight * mentions.support(whom)
            terms[0, whom] = (given - given.sum() / support * total) / support
    observations = votes.observations
    return Influence.of(observations.author_keys(votes.rows), observations.text_keys(votes.rows), *terms), support


def _leans(votes: Votes, part: float, balanced: Allowance, one_sided: Allowance) -> np.ndarray:
    """One toward a candidate, and one toward praise or blame, which acts as far as the mentions are uneven."""
    uneven = 2 * (normalised(votes.weight_by_candidate) - 1 / votes.n_candidates)
    toward_praise = np.sqrt(max(one_sided.margin**2 - balanced.margin**2, 0))
    return part * np.array([np.full(votes.n_candidates, balanced.margin), toward_praise * uneven])


def contrast(coefficients: Sequence[float], parts: Sequence[Part], *, leans_alike: bool = True) -> Contrast:
    """With `leans_alike`, a classifier has the same lean in each part, and as far as that goes it cancels."""
    found = Contrast.of(coefficients, [one.shares for one in parts], [one.influence for one in parts])
    if not any(one.shares.allowance.margin for one in parts):
        return found
    leans = np.array([factor * one.leans for factor, one in zip(coefficients, parts, strict=True)])
    squares = np.sum(leans.sum(axis=0) ** 2 if leans_alike else np.sum(leans**2, axis=0), axis=0)
    squares += Z**2 * _variance_from_copies(coefficients, parts)
    level = np.mean([one.shares.values for one in parts], axis=0)  # errors are smaller toward 0 and 1
    stretch = max(one.shares.allowance.stretch for one in parts)
    return replace(found, margins=np.sqrt(squares * 4 * level * (1 - level)), stretch=stretch)


def _variance_from_copies(coefficients: Sequence[float], parts: Sequence[Part]) -> float:
    """A classifier errs on all the copies of a text at once, which does not cancel if one part has more of them.

    A text counts only as far as it is spread otherwise than the rest of its class, whose error is the stretch.
    """
    observations, rows = parts[0].votes.observations, np.concatenate([one.votes.rows for one in parts])
    weight = np.concatenate(
        [
            factor * one.votes.weight / (one.support or np.inf) * ~observations.is_peoples[one.votes.rows]
            for factor, one in zip(coefficients, parts, strict=True)
        ]
    )
    kind = 4 * observations.candidate[rows].astype(int) + observations.side[rows] + 1
    weight -= np.abs(weight) * (np.bincount(kind, weight) / np.bincount(kind, np.abs(weight)).clip(1e-300))[kind]
    return observations.variance_from_copies(rows, weight)


def by_candidate(found: Contrast, names: Sequence[str], *, thin: bool = False) -> dict[str, Difference]:
    rows = zip(names, 100 * found.values, 100 * found.intervals, 100 * found.sampling_intervals, strict=True)
    return {
        name: Difference(
            points=float(points),
            interval=ends.tolist(),
            sampling_interval=sampling_ends.tolist(),
            significant=not (thin or ends[0] <= 0 <= ends[1]),
        )
        for name, points, ends, sampling_ends in rows
    }
