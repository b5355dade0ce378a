"""VADER over many texts, on all cores."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from elecbert.classes import NEGATIVE, NEUTRAL, POSITIVE
from elecbert.vader.analyzer import Analyzer
from elecbert.vader.language import is_foreign
from elecbert.vader.mending import MendingAnalyzer

if TYPE_CHECKING:  # the workers start faster without Arrow
    from elecbert.election import Election

THRESHOLD = 0.05  # VADER's own

_WORTH_A_POOL = 12_000
_CHUNK = 2048


@dataclass(frozen=True)
class Vader:
    exact: bool = False
    aliases: tuple[str, ...] = ()

    @classmethod
    def for_election(cls, election: "Election | None", *, exact: bool) -> Self:
        return cls(exact, tuple(alias for names in election.aliases.values() for alias in names) if election else ())

    @property
    def name(self) -> str:
        return "vader-exact" if self.exact else "vader"

    def compounds(self, texts: list[str], *, english_only: bool) -> np.ndarray:
        """Compound scores. With `english_only`, NaN for a text that is surely in another language."""
        score = partial(_compounds, self, english_only)
        return np.concatenate(list(_on_all_cores(score, texts))) if len(texts) >= _WORTH_A_POOL else score(texts)


def polarity(compounds: np.ndarray) -> np.ndarray:
    return np.select([compounds >= THRESHOLD, compounds <= -THRESHOLD], [POSITIVE, NEGATIVE], NEUTRAL)


@lru_cache(maxsize=16)
def _analyzer(vader: Vader) -> Analyzer:
    return Analyzer() if vader.exact else MendingAnalyzer(vader.aliases)


def _compounds(vader: Vader, english_only: bool, texts: list[str]) -> np.ndarray:
    analyzer = _analyzer(vader)
    return np.array(
        [np.nan if english_only and is_foreign(text, analyzer.lexicon) else analyzer.compound(text) for text in texts]
    )


def _on_all_cores(score: Callable[[list[str]], np.ndarray], texts: list[str]) -> Iterator[np.ndarray]:
    # joblib's workers, unlike multiprocessing's, need no `__main__` guard in the user's script.
    from joblib import Parallel, delayed

    pool = Parallel(-1, batch_size=1, pre_dispatch="all", initializer=_end_with, initargs=(os.getpid(),))
    return pool(delayed(score)(texts[start : start + _CHUNK]) for start in range(0, len(texts), _CHUNK))


def _end_with(parent: int) -> None:
    """Workers would otherwise outlive a killed command by minutes, holding its pipes open."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
