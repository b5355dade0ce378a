"""Shares as the plain data of a summary, with their errors where there is a result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from elecbert.election.results.result import Result
from elecbert.estimation.results.summary import Estimate, RegionErrors, Scored
from elecbert.estimation.stats.intervals import Shares, normalised


@dataclass(frozen=True)
class Scorer:
    names: list[str]
    result: Result | None
    # Those on which every method is scored.
    regions: list[str]

    def by_name(self, values: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.names, values.tolist(), strict=True))

    def within(self, region: str | None) -> Scorer:
        as_cast = self.result.regions.get(region) if self.result and region else None
        return Scorer(self.names, None if as_cast is None else Result(as_cast, {}), [])

    def scored(self, shares: np.ndarray, regional: Mapping[str, np.ndarray] | None = None) -> Scored:
        if self.result is None:
            return Scored(shares=self.by_name(100 * shares))
        scores: dict[str, Any] = {"winner_called": _calls_winner(shares, self.result.national)}
        for suffix, result in (("", 100 * normalised(self.result.national)), ("_as_cast", self.result.national)):
            errors = 100 * shares - result
            scores |= {f"result{suffix}": self.by_name(result), f"errors{suffix}": self.by_name(errors)}
            scores[f"mae{suffix}"], scores[f"rmse{suffix}"] = _mae_and_rmse(errors)
        if regional and self.regions:
            ours = np.array([regional[name] for name in self.regions])
            results = normalised(np.array([self.result.regions[name] for name in self.regions]))
            mae, rmse = _mae_and_rmse(100 * (ours - results))
            called = sum(map(_calls_winner, ours, results, strict=True))
            scores["by_region"] = RegionErrors(regions=len(ours), mae=mae, rmse=rmse, winners_called=called)
        return Scored(shares=self.by_name(100 * shares), **scores)

    def estimate(
        self, shares: Shares, regional: Mapping[str, Shares] | None = None, *, is_forecast: bool = False
    ) -> Estimate:
        """A forecast's uncertainty is assumed rather than counted, so it never has too little data."""
        first, second = shares.top_two
        too_few = shares.is_thin and not is_forecast
        has_leader = not too_few and _leader(shares.values) is not None
        scored = self.scored(shares.values, {name: one.values for name, one in (regional or {}).items()})
        scored.winner_called = scored.winner_called and has_leader
        return Estimate(
            **vars(scored),
            intervals=self.by_name(100 * shares.intervals),
            sampling_intervals=self.by_name(100 * shares.sampling_intervals),
            leader=self.names[first] if has_leader else None,
            lead=float(100 * (shares.values[first] - shares.values[second])) if has_leader else 0.0,
            too_close_to_call=not (has_leader and shares.is_ahead(first, second)),
            too_few=too_few,
        )


def _mae_and_rmse(errors: np.ndarray) -> tuple[float, float]:
    return float(np.abs(errors).mean()), float(np.sqrt(np.square(errors).mean()))


def _leader(shares: np.ndarray) -> int | None:
    leaders = np.flatnonzero(shares > shares.max() - 1e-12)
    return int(leaders[0]) if len(leaders) == 1 else None


def _calls_winner(shares: np.ndarray, result: np.ndarray) -> bool:
    """A tie calls nobody."""
    return _leader(shares) is not None and _leader(shares) == _leader(result)
