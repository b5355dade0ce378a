"""What a user may say about a vote share, checked and read into a `Specification`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, TypedDict, cast

import numpy as np

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.author_lists import AuthorsLike
from elecbert.data.filters import WhereLike
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election
from elecbert.election.results.prior import Prior, own_prior, read_prior
from elecbert.election.results.result import Result, read_result
from elecbert.election.results.returns import TableOptions
from elecbert.estimation.comparing.change import date_to_compare
from elecbert.estimation.counting.excluded_authors import author_hashes, stored_hashes
from elecbert.estimation.counting.rule import CountingRule, DayLike
from elecbert.estimation.estimators import DEFAULT_METHOD, get_estimator
from elecbert.estimation.forecasting import Assumptions
from elecbert.estimation.gold.labels import read_gold
from elecbert.estimation.inputs.groupings import groupings_of
from elecbert.estimation.inputs.topics import TopicsLike, read_topics
from elecbert.estimation.specification import Specification
from elecbert.estimation.stats.intervals import normalised
from elecbert.study.arguments import share_settings
from elecbert.study.folder import Study


class ShareOptions(TypedDict, total=False):
    """Keyword arguments of `voteshare`, `report` and `run`; the command-line flags have the same names."""

    method: str
    since: DayLike
    until: DayLike
    drop_retweets: bool
    drop_copies: bool
    exclude_authors: AuthorsLike  # names, a file of them, or an audit; False sets a study's aside
    weight_column: str | None
    by: str | Sequence[str] | None  # day, week, month, region or a column; "a,b" crosses two
    topics: TopicsLike | Literal[False]  # False sets a study's aside, as it does for `by` and `compare`
    compare: DayLike | Literal[False]  # or the name of one of the election's events
    gold: PostsLike  # False sets a study's aside
    gold_encoding: str | None
    gold_model: str | None  # the model that gave the gold labels, if people did not
    width: float | None
    prior: PostsLike  # a table, a mapping from names to numbers, or an earlier election; False for none
    prior_encoding: str | None
    prior_where: WhereLike
    prior_candidate_column: str | None
    prior_votes_column: str | None
    prior_region_column: str | None
    post_weight: float | None
    gap: float | None
    drift: float | None
    results: PostsLike  # a table, or a mapping from names to votes
    results_encoding: str | None
    results_where: WhereLike
    results_candidate_column: str | None
    results_votes_column: str | None
    results_region_column: str | None


class ShareAndReadOptions(ShareOptions, ReadOptions, total=False):
    """The keyword arguments of a function that reads posts and estimates a share."""


@dataclass(frozen=True)
class ShareSettings:
    """`ShareOptions` with their defaults, checked."""

    method: str = DEFAULT_METHOD
    since: DayLike = None
    until: DayLike = None
    drop_retweets: bool = False
    drop_copies: bool = False
    exclude_authors: AuthorsLike = None
    weight_column: str | None = None
    by: str | Sequence[str] | None = None
    topics: Any = None
    compare: DayLike = None
    gold: Any = None
    gold_encoding: str | None = None
    gold_model: str | None = None
    width: float | None = None
    prior: Any = None
    prior_encoding: str | None = None
    prior_where: WhereLike = None
    prior_candidate_column: str | None = None
    prior_votes_column: str | None = None
    prior_region_column: str | None = None
    post_weight: float | None = None
    gap: float | None = None
    drift: float | None = None
    results: Any = None
    results_encoding: str | None = None
    results_where: WhereLike = None
    results_candidate_column: str | None = None
    results_votes_column: str | None = None
    results_region_column: str | None = None
    uses_own_prior: bool = field(default=True, kw_only=True)  # the election file's

    @classmethod
    def split(cls, settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Those of `settings` that are share options, and the rest."""
        own = {one.name: settings[one.name] for one in fields(cls) if one.name in settings and not one.kw_only}
        return own, {key: value for key, value in settings.items() if key not in own}

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> tuple[Self, ReadOptions]:
        """The share options among `settings`, and the rest, for the reader. `gold=False` sets a study's aside."""
        own, rest = cls.split(settings)
        given = {key: value for key, value in own.items() if value is not False}
        # Read at once, so that a study keeps them when their files have moved.
        if hashes := author_hashes(given.pop("exclude_authors", None)):
            given["exclude_authors"] = stored_hashes(hashes)
        if (topics := given.pop("topics", None)) is not None and (not isinstance(topics, str) or topics):
            given["topics"] = read_topics(topics)
        return cls(**given, uses_own_prior=own.get("prior") is not False), cast(ReadOptions, rest)

    def as_settings(self) -> dict[str, Any]:
        """Those that differ from the defaults and name no file, as JSON can hold them."""
        own = {one.name: value for one in fields(self) if (value := getattr(self, one.name)) is not one.default}
        own = {key: value for key, value in own.items() if not key.startswith(("gold", "prior", "results"))}
        if not own.pop("uses_own_prior", True):
            own["prior"] = False
        return {key: str(value) if key in ("since", "until", "compare") else value for key, value in own.items()}

    def __post_init__(self) -> None:
        for table in ("results", "prior"):
            given = [key for key, value in self._table_options(table).items() if value]
            if given and (getattr(self, table) is None or isinstance(getattr(self, table), Mapping | Result | Prior)):
                raise ElecbertError(Message("{} needs a table as {}.", Option(f"{table}_{given[0]}"), Option(table)))
        if self.width is not None and (self.gold is None or not 0 < self.width <= 100):
            raise ElecbertError(
                Message(
                    "{} is the wanted width of an interval, in points above 0, and needs {}.",
                    Option("width"),
                    Option("gold"),
                )
            )
        if self.gold_model is not None and (self.gold is None or not str(self.gold_model).strip(". /")):
            raise ElecbertError(Message("{} names the model that labelled {}.", Option("gold_model"), Option("gold")))
        if self.gold is not None and not get_estimator(self.method).uses_classes:
            raise ElecbertError(
                Message(
                    "{} uses no classifier, so gold labels have nothing to correct.", Option("method", self.method)
                ),
                Message("Leave out {}.", Option("gold")),
            )

    @property
    def groupings(self) -> list[str]:
        return groupings_of(self.by, has_topics=bool(self.topics))

    def rule(self, contest: Election | None) -> CountingRule:
        return CountingRule.of(
            contest, self.method, self.since, self.until, self.drop_retweets, self.drop_copies, self.exclude_authors
        )

    def result(self, contest: Election, encoding: str | None = None) -> Result | None:
        return read_result(contest, self.results, self.results_encoding or encoding, **self._table_options("results"))

    def _table_options(self, table: str) -> dict[str, Any]:
        return {
            one.name: getattr(self, f"{table}_{one.name}") for one in fields(TableOptions) if one.name != "encoding"
        }

    def specification(self, contest: Election, options: ReadOptions) -> Specification:
        encoding, rule = options.get("encoding"), self.rule(contest)
        result = self.result(contest, encoding)
        gold = prior = None
        if self.gold is not None:
            gold = read_gold(
                self.gold, contest, self.gold_encoding or encoding, options.get("label_map"), self.gold_model
            )
        if self.prior is not None:
            prior = read_prior(contest, self.prior, self.prior_encoding or encoding, **self._table_options("prior"))
        elif self.uses_own_prior and rule.estimator.forecasts_by_default:
            prior = own_prior(contest)
        if not prior and (self.post_weight, self.gap, self.drift) != (None, None, None):
            raise ElecbertError(
                Message(
                    "{}, {} and {} shape a forecast, which needs {}.",
                    *map(Option, ("post_weight", "gap", "drift", "prior")),
                )
            )
        if prior and result and np.allclose(prior.national, normalised(result.national), rtol=0, atol=1e-7):
            note("The prior is the same as the result, so the forecast's errors show nothing.")
        assumed = Assumptions.of(self.drift, self.gap, self.post_weight)
        return Specification(
            contest,
            rule,
            result,
            self.groupings,
            gold,
            self.width or Specification.width,
            prior,
            assumed,
            compared=self.groupings,
            topics=self.topics,
            change_at=date_to_compare(str(self.compare), contest) if self.compare else None,
        )


def study_options(study: Study, given: Mapping[str, Any]) -> dict[str, Any]:
    """What a study was estimated with, less its gold labels if the `given` method has no use for them."""
    uses_classes = get_estimator(given.get("method") or DEFAULT_METHOD).uses_classes
    return share_settings(study, given if uses_classes else {"gold": False, **given})
