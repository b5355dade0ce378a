"""What a post against one candidate gives to another.

Between two candidates it is a post for the other. Among several close rivals it says nothing of whom its author
backs. In between, it counts for as much as the race is between two, so that a minor candidate changes little.
Dividing it among all the others by their mentions would give support to a candidate whom every post attacks, and
dividing it by their praise would let a few posts for a minor candidate claim the attacks on a major one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Transfer:
    """A post against either of `pair` is `rate` of a post for the other. One against anyone else is for nobody."""

    pair: tuple[int, int]
    rate: float
    gradient: np.ndarray  # of the rate, in each candidate's part of the mentions

    @classmethod
    def fixed(cls, n_candidates: int) -> Self:
        return cls((0, 1), float(n_candidates == 2), np.zeros(n_candidates))

    @classmethod
    def by_mentions(cls, mentions: np.ndarray) -> Self:
        """The rate is 0 by the time that the second and third change places, so that makes no jump."""
        first, second, *others = np.argsort(-mentions, kind="stable").tolist()
        if (rest := mentions[others].sum()) >= mentions[second]:
            return cls.fixed(len(mentions))
        gradient = np.zeros(len(mentions))
        gradient[others], gradient[second] = -1 / mentions[second], rest / mentions[second] ** 2
        return cls((first, second), float(1 - rest / mentions[second]), gradient)

    def held_fixed(self) -> Self:
        """For a group, whose own posts do little to set the rate."""
        return replace(self, gradient=np.zeros(len(self.gradient)))

    @cached_property
    def matrix(self) -> np.ndarray:
        """What a post against the row's candidate gives to the column's."""
        matrix = np.zeros((len(self.gradient), len(self.gradient)))
        matrix[self.pair, self.pair[::-1]] = self.rate
        return matrix

    def influence(self, attacks: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What a mention of the row's candidate adds to the column's linearised share, by moving the rate.

        `attacks` is the part of all the weight that is against each candidate.
        """
        gains = np.zeros(len(attacks))
        gains[list(self.pair)] = attacks[list(self.pair[::-1])]
        return np.outer(self.gradient, gains - shares * gains.sum())

    def in_words(self, names: list[str]) -> str:
        if len(names) == 2:
            return "a post against one counts for the other"
        if not self.rate:
            return "a post against one counts for nobody, since it could be for any of several rivals"
        return (
            f"a post against {' or '.join(names[at] for at in sorted(self.pair))}, the two most mentioned, counts as "
            f"{self.rate:.0%} of a post for the other (the more the remaining candidates are mentioned, the less)"
        )
