"""What `voteshare` returns, as plain data.

Shares are percentages, and errors are points: the share less the result. With no result, errors are None.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from elecbert.data.row_counts import RowCounts
from elecbert.estimation.estimators import get_estimator
from elecbert.estimation.estimators.base import ShareEstimator

if TYPE_CHECKING:
    import pandas as pd

type ByCandidate = dict[str, float]


@dataclass(kw_only=True)
class RegionErrors:
    """Every method is scored on the same regions, each of which counts equally."""

    regions: int
    mae: float
    rmse: float
    winners_called: int


@dataclass(kw_only=True)
class Scored:
    shares: ByCandidate
    result: ByCandidate | None = None
    result_as_cast: ByCandidate | None = None
    errors: ByCandidate | None = None
    errors_as_cast: ByCandidate | None = None
    mae: float | None = None
    rmse: float | None = None
    mae_as_cast: float | None = None
    rmse_as_cast: float | None = None
    winner_called: bool | None = None
    by_region: RegionErrors | None = None


@dataclass(kw_only=True)
class Estimate(Scored):
    intervals: dict[str, list[float]]
    sampling_intervals: dict[str, list[float]]  # with no allowance for a classifier's error
    leader: str | None  # None in a tie, and with too little data
    lead: float  # 0 with no leader
    too_close_to_call: bool
    too_few: bool = False  # too little data for a leader

    def records(self) -> list[dict[str, Any]]:
        """For each candidate: `share`, `low` and `high`, and with a result, `result` and `error`."""
        return [
            {"candidate": name, "share": self.shares[name], "low": low, "high": high}
            | ({"result": self.result[name], "error": self.errors[name]} if self.result and self.errors else {})
            for name, (low, high) in self.intervals.items()
        ]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records())


@dataclass(kw_only=True)
class Stance:
    """The posts on a topic that are about one candidate."""

    posts: int
    volume: float  # as a part of all the posts about them
    volume_interval: list[float]
    favourable: float | None  # of those that take a side; None if they are too thin
    interval: list[float] | None


@dataclass(kw_only=True)
class Group(Estimate):
    by: str
    value: str
    posts: int
    authors: int
    mentions: dict[str, int]
    counts: dict[str, dict[str, int]]
    effective_size: float
    thin: bool
    gold_labels: int | None = None
    stance: dict[str, Stance] | None = None  # for a topic


@dataclass(kw_only=True)
class Difference:
    points: float
    interval: list[float]
    sampling_interval: list[float]  # with no allowance for a classifier's error
    significant: bool  # whether `interval` leaves out 0


@dataclass(kw_only=True)
class GroupDifference:
    """`group` less `other`."""

    by: str
    group: str
    other: str
    difference: dict[str, Difference]
    by_student: bool = False  # where the teacher read too few of their posts


@dataclass(kw_only=True)
class Change(Difference):
    """From a date on, less before it. Its two parts add up to it, and are None if authors are not known."""

    same_authors: Difference | None
    different_authors: Difference | None


@dataclass(kw_only=True)
class Comparison:
    """The two periods behind a change."""

    date: str
    event: str | None
    before: Group
    after: Group
    authors_in_both: int
    thin: bool
    by_student: bool = False


@dataclass(kw_only=True)
class Variant(Estimate):
    posts: int


@dataclass(kw_only=True)
class GoldCorrection:
    labels: int
    unlabelled: int
    uncorrected: Estimate
    labels_alone: Estimate
    # How far the classifier is relied on: 0 is not at all, and 1 is at its word.
    power: ByCandidate
    labelled_twice: int
    krippendorff_alpha: float | None
    wanted_width: float
    more_labels_needed: int | None  # None if labelling every post would not do
    covers_unclassified: bool = False
    # False if the sampled posts have people's or the teacher's labels far more or less often than the rest.
    uses_classifier: bool = True
    # The other ways of counting for which this sample cannot stand.
    variants_left_out: list[str] = field(default_factory=list)
    provenance: str = "people's"  # or "model-labelled", or "partly model-labelled"
    models: list[str] = field(default_factory=list)  # those that gave labels
    seeds: list[int] = field(default_factory=list)  # of the samples

    @property
    def called(self) -> str:
        return f"{self.provenance} gold labels" if self.models else "gold labels"


@dataclass(kw_only=True)
class ClassifierError:
    """What the intervals allow for, where no gold labels show how the classifier errs."""

    # In points either way at a share of 50, and a second error away from a tie, of `stretch` times the distance.
    margin: float
    stretch: float
    # Of the classified posts, those by a classifier and in a language for which the error has been measured.
    measured_percent: float
    labels_to_halve: int | None  # None if labelling every post would not do


@dataclass(kw_only=True)
class TeacherCorrection:
    """The sample that a teacher read, which stands for all the posts."""

    texts: int
    student: Estimate | None  # before the correction


@dataclass(kw_only=True)
class Concentration:
    """So few accounts, or texts, make up most of the mentions."""

    count: int
    percent: float


@dataclass
class Seats:
    leading: int
    called: int
    possible: int


@dataclass(kw_only=True)
class ForecastAtWeight(Estimate):
    post_weight: float
    seats: dict[str, Seats] | None


@dataclass(kw_only=True)
class Forecast(ForecastAtWeight):
    gap: float
    drift: float
    prior: ByCandidate
    prior_names: dict[str, list[str]]
    regions: dict[str, Estimate]
    across_weights: list[ForecastAtWeight]


@dataclass(kw_only=True)
class ShareSummary(Estimate, RowCounts):
    """The fields of a `VoteShare`."""

    method: str
    rule: str  # how posts become support, in a sentence
    # What a reader must know before the shares, in sentences, the gravest first.
    cautions: list[str] = field(default_factory=list)
    based_on: str | None
    label_sources: dict[str, int]
    interval_covers: str
    # The posts about each candidate within the dates that count, classified or not. The next eight are of these.
    mentions: dict[str, int]
    unclassified: dict[str, int]
    unclassified_percent: float
    dated_percent: float
    authored_percent: float
    first_day: str | None
    last_day: str | None
    few_accounts: Concentration | None
    few_texts: Concentration | None
    # Of the posts that count, those that go by a person's label, and by a prediction that was corrected by hand.
    labelled_by_people: int
    corrected_by_hand: int
    counts: dict[str, dict[str, int]]
    posts: int
    authors: int
    posts_without_author: int
    retweets: int
    posts_naming_several: int | None
    baselines: dict[str, dict[str, Any]]  # each has the fields of `Scored`
    sensitivity: dict[str, Variant]
    groups: dict[str, Group] = field(default_factory=dict)
    differences: list[GroupDifference] = field(default_factory=list)
    change: dict[str, Change] | None = None
    comparison: Comparison | None = None
    classifier_error: ClassifierError | None = None
    teacher_sample: TeacherCorrection | None = None
    gold: GoldCorrection | None = None
    forecast: Forecast | None = None
    unmatched: dict[str, list[str]] = field(default_factory=dict)

    @property
    def estimator(self) -> ShareEstimator:
        return get_estimator(self.method)
