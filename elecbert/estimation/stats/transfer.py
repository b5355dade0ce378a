"""What a post against one candidate gives to another.

Between two candidates it is a post for the other. Among several close rivals it says nothing of whom its author
backs. In between, it counts for as much as the race is between two, so that a minor candidate changes little.
Dividing it among all the others, by their mentions or their praise, would let a few posts about a minor candidate
claim the attacks on a major one.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from elecbert.estimation.stats.intervals import normalised

# From this part of the second candidate's mentions, another starts to share that place, so passing makes no jump.
_CLOSE_TO_SECOND = 0.75
_STEP = 1e-7


@dataclass(frozen=True)
class Transfer:
    matrix: np.ndarray  # what a post against the row's candidate gives to the column's
    mentions: np.ndarray | None = None  # each candidate's part of them, if the matrix is estimated from that

    @classmethod
    def fixed(cls, n_candidates: int) -> Self:
        return cls(1 - np.eye(2) if n_candidates == 2 else np.zeros((n_candidates, n_candidates)))

    @classmethod
    def by_mentions(cls, mentions: np.ndarray) -> Self:
        """Between the two most mentioned, at the rate 1 - the others' mentions / the mean of theirs."""
        return cls(_matrix(mentions), normalised(mentions))

    def held_fixed(self) -> Self:
        """For a group, whose own posts do little to set the rate."""
        return replace(self, mentions=None)

    def influence(self, attacks: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What a mention of the row's candidate adds to the column's linearised share, by moving the matrix.

        `attacks` is the part of all the weight that is against each candidate.
        """
        if self.mentions is None:
            return np.zeros_like(self.matrix)
        steps = _STEP * np.eye(len(attacks))
        gains = np.array([attacks @ (_matrix(self.mentions + step) - self.matrix) / _STEP for step in steps])
        gains -= self.mentions @ gains  # so that it moves no share, even at a tie
        return gains - np.outer(gains.sum(axis=1), shares)

    def in_words(self, names: list[str]) -> str:
        if len(names) == 2:
            return "a post against one counts for the other"
        rates = self.matrix.sum(axis=1)
        if not rates.any():
            return "a post against one counts for nobody, since it could be for any of several rivals"
        *others, last = (names[at] for at in np.flatnonzero(rates))
        how_much, whom = "the two most mentioned, counts as", "for the other"
        if len(others) > 1:
            how_much, whom = "the most mentioned, counts as up to", "shared among the rest of them"
        return (
            f"a post against {', '.join(others)} or {last}, {how_much} {rates.max():.0%} of a post {whom} "
            "(the more that candidates beyond the top two are mentioned, the less)"
        )


def _matrix(mentions: np.ndarray) -> np.ndarray:
    first, second, *others = np.sort(mentions)[::-1]
    rate = max(0, 1 - sum(others) / ((first + second) / 2))
    # How far each is one of the top two. If only one is mentioned, the others tie for second place.
    relative = mentions / second if second else np.ones(len(mentions))
    in_top_two = np.interp(relative, [_CLOSE_TO_SECOND, 1], [0, 1])
    rivals = in_top_two * (1 - np.eye(len(mentions)))
    return rate * in_top_two[:, None] * rivals / rivals.sum(axis=1, keepdims=True)
