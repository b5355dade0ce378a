"""What is to be estimated, once the options are checked and their files read."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

from elecbert.election.definition import Election
from elecbert.election.results.prior import Prior
from elecbert.election.results.result import Result
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.forecasting import Assumptions
from elecbert.estimation.gold.labels import Gold
from elecbert.estimation.inputs.groupings import need_regions
from elecbert.estimation.inputs.topics import Topics


@dataclass(frozen=True)
class Specification:
    """Everything but the posts."""

    election: Election
    rule: CountingRule
    result: Result | None = None
    by: Sequence[str] = ()
    gold: Gold | None = None
    width: float = 5.0
    prior: Prior | None = None
    assumed: Assumptions = field(default_factory=Assumptions.of)
    compared: Sequence[str] = ()  # those of `by` whose groups are set against each other
    topics: Topics | None = None
    change_at: datetime.date | None = None

    @property
    def needs_regions(self) -> bool:
        return need_regions(self.by) or any(one and one.regions for one in (self.result, self.prior))
