"""VADER over many texts, on all cores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from elecbert.common.parallel import ParallelMap
from elecbert.data.classes import NEGATIVE, NEUTRAL, POSITIVE
from elecbert.models.vader.analyzer import Analyzer
from elecbert.models.vader.normalising import NormalisingAnalyzer
from elecbert.text.language import is_foreign

if TYPE_CHECKING:  # the workers start faster without Arrow
    from elecbert.election.definition import Election

THRESHOLD = 0.05  # VADER's own

_PIECE = 8192

_parallel_map = ParallelMap(worth_it_from=50_000)


@dataclass(frozen=True)
class Vader:
    exact: bool = False
    aliases: tuple[str, ...] = ()

    @classmethod
    def for_election(cls, election: Election | None, *, exact: bool) -> Self:
        aliases = election.aliases.values() if election else ()
        return cls(exact, tuple(alias.strip("*") for names in aliases for alias in names))

    @property
    def name(self) -> str:
        return "vader-exact" if self.exact else "vader"

    def compounds(self, texts: list[str], *, english_only: bool) -> np.ndarray:
        """Compound scores. With `english_only`, NaN for a text that is surely in another language."""
        return _parallel_map(partial(_compounds, self, english_only), texts)


def polarity(compounds: np.ndarray) -> np.ndarray:
    return np.select([compounds >= THRESHOLD, compounds <= -THRESHOLD], [POSITIVE, NEGATIVE], NEUTRAL)


@lru_cache(maxsize=16)
def _analyzer(vader: Vader) -> Analyzer:
    return Analyzer() if vader.exact else NormalisingAnalyzer(vader.aliases)


def _compounds(vader: Vader, english_only: bool, texts: list[str]) -> np.ndarray:
    analyzer = _analyzer(vader)
    # In pieces, so that the words of a large batch never fill the memory.
    pieces = (analyzer.compounds(texts[start : start + _PIECE]) for start in range(0, len(texts), _PIECE))
    compounds = np.concatenate([np.empty(0), *pieces])
    if english_only:
        compounds[[is_foreign(text, analyzer.lexicon) for text in texts]] = np.nan
    return compounds
