"""How far 300 gold labels go once the teacher has learned from them: python benchmarks/gold_head.py DATA

Each draw takes 300 of a data set's rows, fits the head by cross-fitting, and corrects the share by PPI. Its worth is
the number of labels that would by themselves give as narrow an interval. The intervals here are for the share of
these very rows, with no error for which posts were collected, so that the coverage can fall short.
"""

from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score
from teacher.models import Teacher
from teacher.rows import arguments, rows_of

from elecbert.common.console import columns
from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.estimation import estimate_shares, ppi_shares
from elecbert.training.head import cross_fitted_probabilities

# Each row stands for this many posts by as many authors, which leaves only the error from labelling a sample.
_COPIES = 50


def trial(name: str, data: Path, cache: Path, labels: int, draws: int, *, scoring: bool) -> list[list[str]]:
    rows = rows_of(data, name, scoring=scoring)
    teachers, features = Teacher("stance", cache, {}).answers(rows)
    candidate, people = np.unique(rows["target"], return_inverse=True)[1], np.eye(3)[rows["side"]]
    truth = estimate_shares(candidate, people[:, NEGATIVE], people[:, POSITIVE]).values[0]
    random, found = np.random.default_rng(0), []
    for _ in range(draws):
        at = random.choice(len(rows), labels, replace=False)
        learned = cross_fitted_probabilities(teachers, features, candidate, at, people[at])
        found.append([_scores(one, people, candidate, at, truth) for one in (teachers, learned)])
    return [
        [f"{name}, {how}", f"{f1:.3f}", f"{worth:.0f}", f"{100 * covered:.1f}"]
        for how, (f1, worth, covered) in zip(["teacher", "with the head"], np.mean(found, axis=0), strict=True)
    ]


def _scores(read: np.ndarray, people: np.ndarray, candidate: np.ndarray, at: np.ndarray, truth: float) -> list[float]:
    fit = ppi_shares(
        np.tile(candidate, _COPIES),
        np.tile(read[:, NEGATIVE], _COPIES),
        np.tile(read[:, POSITIVE], _COPIES),
        at,
        people[at, NEGATIVE],
        people[at, POSITIVE],
        inclusion_probability=np.full(len(at), len(at) / len(read)),
    )
    low, high = fit.shares.intervals[0]
    f1 = f1_score(people.argmax(axis=1), read.argmax(axis=1), average="macro")
    return [f1, len(at) * (np.ptp(fit.labels_alone.intervals[0]) / (high - low)) ** 2, low <= truth <= high]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--score", action="store_true", help="use the test files, and not training rows")
    parser.add_argument("--labels", type=int, default=300)
    parser.add_argument("--draws", type=int, default=400)
    options = parser.parse_args()

    table = [["", "macro-F1", "worth, in labels", "covered, %"]]
    for name in ("us2020", "us2012"):
        table += trial(name, options.data, options.cache, options.labels, options.draws, scoring=options.score)
    print(columns(table))


if __name__ == "__main__":
    main()
