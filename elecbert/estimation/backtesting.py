"""`elecbert backtest`: every method on several elections, in one table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import field_validator

from elecbert.common.api import public
from elecbert.common.config import Settings, read_yaml, validate
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.election.results.prior import read_prior
from elecbert.election.results.result import read_result
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.estimators import ESTIMATORS
from elecbert.estimation.gold.labels import read_gold
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.results.blocks import Block, as_html, as_text
from elecbert.estimation.results.printing import ERROR_HEADINGS, REGION_HEADINGS, format_region_errors, format_winner
from elecbert.estimation.results.summary import Estimate, Scored
from elecbert.estimation.share_analysis import ShareAnalysis
from elecbert.estimation.specification import Specification
from elecbert.estimation.vote_share import classified_posts, load_contest

if TYPE_CHECKING:
    import pandas as pd


class _Case(Settings):
    posts: tuple[str, ...]
    election: str
    results: str | None = None
    results_where: Any = None
    results_candidate_column: str | None = None
    results_votes_column: str | None = None
    results_region_column: str | None = None
    prior: str | None = None
    prior_where: Any = None
    prior_candidate_column: str | None = None
    prior_votes_column: str | None = None
    prior_region_column: str | None = None
    gold: tuple[str, ...] | None = None
    # For posts that have no predictions yet.
    model: str | None = None

    @field_validator("posts", "gold", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    def table_options(self, table: str) -> dict[str, Any]:
        return {key.removeprefix(f"{table}_"): value for key, value in self if key.startswith(f"{table}_")}


@dataclass
class Trial:
    election: str
    method: str
    posts: int | None
    scored: Scored

    @property
    def covered(self) -> bool | None:
        """Whether every candidate's result is inside their interval."""
        if not (isinstance(self.scored, Estimate) and self.scored.result):
            return None
        return all(low <= self.scored.result[name] <= high for name, (low, high) in self.scored.intervals.items())

    def record(self) -> dict[str, Any]:
        one = self.scored
        errors = {key: getattr(one, key) for key in (*ERROR_HEADINGS, "winner_called")}
        regional = {f"region_{key}": getattr(one.by_region, key, None) for key in ("mae", "rmse", "winners_called")}
        names = {"election": self.election, "method": self.method, "posts": self.posts}
        return names | errors | {"covered": self.covered} | regional


@dataclass
class Backtest:
    trials: list[Trial]

    def to_frame(self) -> pd.DataFrame:
        """A row for each election and method. Errors are in points."""
        import pandas as pd

        return pd.DataFrame([trial.record() for trial in self.trials])

    def __str__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _blocks(self) -> list[Block]:
        rows = [["", "posts", "MAE", "RMSE", "winner", "result in interval", *REGION_HEADINGS]]
        for before, trial in zip([None, *self.trials], self.trials, strict=False):
            if not before or before.election != trial.election:
                rows.append([trial.election, *[""] * (len(rows[0]) - 1)])
            one, posts = trial.scored, "-" if trial.posts is None else f"{trial.posts:,}"
            covered = {True: "yes", False: "no", None: "-"}[trial.covered]
            errors = [f"{one.mae:.2f}", f"{one.rmse:.2f}", format_winner(one), covered]
            rows.append([f"  {trial.method}", posts, *errors, *format_region_errors(one)])
        return [rows, "\nOnly `forecast` forecasts the vote; the rest are support among posters, or baselines."]


@public
def backtest(plan: PathLike | Mapping[str, Any], *, data: PathLike | None = None) -> Backtest:
    """`plan` gives each election's `posts` and `election`, and perhaps its `results`, `prior`, `gold` and `model`.

    Its paths start from `data`, or else from the plan's own folder.
    """
    if isinstance(plan, Mapping):
        origin, entries, folder = "the plan", plan, Path(data or ".")
    else:
        path = Path(plan).expanduser()
        origin, entries, folder = str(plan), read_yaml(path), Path(data or path.parent)
    if not (isinstance(entries, Mapping) and entries and all(isinstance(one, dict) for one in entries.values())):
        raise ElecbertError(f"{origin} needs a name for each election, with its `posts` and `election` indented below.")
    cases = {name: validate(_Case, entry, f"{origin}, under {name!r}") for name, entry in entries.items()}
    trials = []
    for name, case in cases.items():
        note(f"Testing {name}")
        try:
            trials += [Trial(name, *trial) for trial in _trials(case, folder.expanduser())]
        except ElecbertError as error:
            raise error.within(name) from None
    return Backtest(trials)


def _trials(case: _Case, folder: Path) -> Iterator[tuple[str, int | None, Scored]]:
    def located(name: str) -> str:
        """A path, unless it is the name of a shipped election or of a model."""
        return str(folder / name) if (folder / name).exists() else name

    contest = load_contest(located(case.election))
    if not (result := read_result(contest, case.results and folder / case.results, **case.table_options("results"))):
        raise ElecbertError("it needs `results`, in the plan or in the election file.")
    spec = Specification(
        contest,
        CountingRule.of(contest),
        result,
        gold=read_gold([folder / name for name in case.gold], contest) if case.gold else None,
        prior=read_prior(contest, located(case.prior), **case.table_options("prior")) if case.prior else None,
    )
    posts: Any = [folder / name for name in case.posts]
    if case.model:
        from elecbert.inference.prediction import predict

        posts = predict(posts, located(case.model), election=contest).table
    observations = read_observations(classified_posts(posts, contest, None, {}), regions=spec.needs_regions)

    default = ShareAnalysis(observations, spec).summarise()
    if default.forecast:
        yield "forecast", default.posts, _estimate_in(default.forecast)
    if default.gold:
        yield "corrected by gold labels", default.posts, _estimate_in(default)
    for method, estimator in ESTIMATORS.items():
        share = ShareAnalysis(observations, replace(spec, rule=CountingRule.of(contest, method), gold=None)).summarise()
        yield estimator.title, share.posts, _estimate_in(share)
    for key in ("equal_shares", "prior_alone"):
        if key in default.baselines:
            yield key.replace("_", " "), None, Scored(**default.baselines[key])


def _estimate_in(whole: Estimate) -> Estimate:
    return Estimate(**{field.name: getattr(whole, field.name) for field in fields(Estimate)})
