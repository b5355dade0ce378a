"""How far a classifier's share is from the share by people's labels: python benchmarks/classifier_error.py DATA

A case is two candidates in one data set, or one candidate alone, on all their posts or on a subset. Coverage is by the
allowance alone, as on an endless corpus, and then with the sampling error of so few posts, as `voteshare` gives it.
Each data set's comes from an allowance fitted to the others. `--power 2` tries sharper probabilities.
With `--write`, the allowances fitted to them all go into the package.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from teacher.calibrating import leaving_out
from teacher.models import Teacher
from teacher.rows import DATA_SETS, ENGLISH, OTHER_LANGUAGES, arguments, rows_of

from elecbert.common.console import columns
from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.estimation.classifier_error import MEASUREMENTS, MeasuredError
from elecbert.estimation.stats.intervals import Shares, Z, normalised
from elecbert.models.vader.scoring import Vader, polarity

# Where the labels are for whole posts, a post is about whomever it names.
NAMED = {
    "ph2022": {"Robredo": "leni|robredo", "Marcos": "bbm|marcos|bongbong"},
    "id2019": {"Jokowi": "jokowi", "Prabowo": "prabowo"},
}
FEWEST_POSTS = 200
RESAMPLED_SHARES = (0.3, 0.4, 0.6, 0.7)
# VADER hardly follows the resampled share. In full, its stretch would take a lead of 16 points all the way to 100.
MOST_STRETCH = 2.0


@dataclass(frozen=True)
class Case:
    data_set: str
    imbalance: float
    true: float
    read: float
    sided_posts: float
    # The largest error in the part of the posts that is for, or against. Only for one candidate alone.
    favourability_error: float
    # What the classifier reads when the posts are weighted to give each of `RESAMPLED_SHARES`.
    resampled: tuple[float, ...]

    @property
    def error(self) -> float:
        return 100 * (self.read - self.true)


def cases(name: str, rows: pd.DataFrame, probabilities: np.ndarray) -> Iterator[Case]:
    text = rows["text"]
    if name in NAMED:
        about = {who: text.str.contains(pattern, case=False) for who, pattern in NAMED[name].items()}
    else:
        candidate = rows.get("party", rows["target"])
        about = {who: candidate == who for who in candidate.unique()}
    is_answered, labels = ~np.isnan(probabilities[:, 0]), np.eye(3)[rows["side"]]
    traits = [text.str.len() < text.str.len().median(), text.str.contains("#"), text.str.contains("@")]
    subsets = [is_answered, *(is_answered & side for trait in traits for side in (trait, ~trait))]
    nobody = np.zeros(len(rows), bool)
    pairs = [(one & subset, other & subset) for one, other in combinations(about.values(), 2) for subset in subsets]
    for one, other in [*pairs, *((one & is_answered, nobody) for one in about.values())]:
        first, second = np.flatnonzero(one), np.flatnonzero(other)
        if len(first) + len(second) < FEWEST_POSTS:
            continue
        # For each mention, its part against and for the first candidate.
        true, read = (
            np.concatenate([sides[first][:, [NEGATIVE, POSITIVE]], sides[second][:, [POSITIVE, NEGATIVE]]])
            for sides in (labels, probabilities)
        )
        no_side = (1 - true.sum(axis=1)) / true.sum()
        weights = [true @ ([1 - share, share] / true.sum(axis=0)) + no_side for share in RESAMPLED_SHARES]
        yield Case(
            name,
            imbalance=abs(len(first) - len(second)) / len(true),
            true=true[:, 1].sum() / true.sum(),
            read=read[:, 1].sum() / read.sum(),
            sided_posts=read.sum(),
            favourability_error=0 if len(second) else 100 * np.abs((read - true).mean(axis=0)).max(),
            resampled=tuple(weight @ read[:, 1] / (weight @ read).sum() for weight in weights),
        )


def fit(classifier: str, found: list[Case]) -> MeasuredError:
    """The stretch is from resampling, and the margins by maximum likelihood. Each data set counts the same."""
    names = [case.data_set for case in found]
    weight = np.array([1 / names.count(name) for name in names])
    errors, imbalance, lead = np.array([(case.error, case.imbalance, 100 * case.read - 50) for case in found]).T
    slope = np.average([np.polyfit(RESAMPLED_SHARES, case.resampled, 1)[0] for case in found], weights=weight)
    stretch = min(1 / slope - 1, MOST_STRETCH)

    def loss(margins: np.ndarray) -> float:
        """The errors are taken to be split normal, with the interval's two reaches."""
        near = np.hypot(margins[0], margins[1] * imbalance) / Z
        far = np.hypot(near, stretch * lead / Z)
        return weight @ (np.log(near + far) + (errors / np.where(errors * lead < 0, far, near)) ** 2 / 2)

    balanced, one_sided = minimize(loss, [5, 5], bounds=[(0.1, None), (0, None)]).x
    of_pairs = np.abs(errors[imbalance < 1])
    return MeasuredError(
        classifier,
        languages=tuple(sorted({DATA_SETS[name].language for name in names})),
        pairs=len(of_pairs),
        mean_absolute_error=round(of_pairs.mean(), 1),
        worst_error=round(of_pairs.max(), 1),
        favourability_error=round(max(case.favourability_error for case in found), 1),
        margin=round(balanced, 1),
        one_sided_margin=round(np.hypot(balanced, one_sided), 1),
        stretch=round(stretch, 2),
    )


def covers(error: MeasuredError, case: Case, true: float, read: float, size: float = 1e12) -> tuple[bool, float]:
    """And the width in points."""
    low, high = Shares.of(np.array([read, 1 - read]), size).allowing(error.allowance(case.imbalance)).intervals[0]
    return low <= true <= high, 100 * (high - low)


def left_out_rows(title: str, found: list[Case]) -> Iterator[list[str]]:
    names = list(dict.fromkeys(case.data_set for case in found))
    fitted = {name: fit("", [case for case in found if case.data_set != name]) for name in names}
    for name in [*names, title]:
        own = [case for case in found if name in (case.data_set, title)]
        covered, widths = np.transpose([covers(fitted[one.data_set], one, one.true, one.read) for one in own])
        as_given = [covers(fitted[one.data_set], one, one.true, one.read, one.sided_posts)[0] for one in own]
        resampled = [
            covers(fitted[one.data_set], one, true, read)[0]
            for one in own
            for true, read in zip(RESAMPLED_SHARES, one.resampled, strict=True)
        ]
        errors = np.abs([one.error for one in own])
        numbers = [errors.mean(), errors.max(), np.median(widths)]
        numbers += [100 * np.mean(one) for one in (covered, as_given, resampled)]
        yield [name if name == title else f"  {name}", str(len(own)), *(f"{number:.1f}" for number in numbers)]


def measure(data: Path, cache: Path, power: float) -> dict[str, list[Case]]:
    found: dict[str, list[Case]] = {"teacher, English": [], "teacher, other languages": [], "VADER, English": []}
    for name, one in DATA_SETS.items():
        rows = pd.concat([rows_of(data, name, scoring=side) for side in (False, True)], ignore_index=True)
        teacher = Teacher(one.task, cache, leaving_out(name, data, cache) if name in OTHER_LANGUAGES else {})
        found[f"teacher, {'English' if name in ENGLISH else 'other languages'}"] += cases(
            name, rows, normalised(teacher.answers(rows)[0] ** power)
        )
        if name in ENGLISH:
            found["VADER, English"] += cases(
                name, rows, np.eye(3)[polarity(Vader().compounds(list(rows["text"]), english_only=False))]
            )
    return found


def main() -> None:
    parser = arguments(__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--write", action="store_true")
    choice.add_argument("--power", type=float, default=1)
    options = parser.parse_args()

    found = measure(options.data, options.cache, options.power)
    heading = ["", "cases", "mean error", "worst", "median width", "covered, %", "with sampling error", "resampled"]
    print(columns([heading, *(row for title, own in found.items() for row in left_out_rows(title, own))]))

    english, others, vader = map(fit, ["zero-shot", "zero-shot", "vader"], found.values(), strict=False)
    # A language that was never measured may be like the worst of those that were.
    each = [
        fit("", [case for case in found["teacher, other languages"] if case.data_set != name])
        for name in OTHER_LANGUAGES
    ]
    widest = {
        key: max(getattr(one, key) for one in [others, *each]) for key in ("margin", "one_sided_margin", "stretch")
    }
    shipped = json.dumps(
        [asdict(one) for one in (english, others, replace(others, languages=(), **widest), vader)], indent=2
    )
    print(shipped)
    if options.write:
        MEASUREMENTS.write_text(shipped + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
