"""What every estimator must do, and that one from outside the package is treated like the others."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.cli.parser import build_parser
from elecbert.estimation import ShareEstimator, register_estimator
from elecbert.estimation.estimators import ESTIMATORS


class SquareRoot(ShareEstimator):
    name = "square-root"
    title = "the square root of an author's posts"

    def weights(self, authors, user_weights):
        return user_weights / np.sqrt(np.bincount(authors)[authors])


@pytest.fixture(autouse=True)
def registered():
    register_estimator(SquareRoot)
    yield
    del ESTIMATORS[SquareRoot.name]


def posts(size=400):
    random = np.random.default_rng(0)
    return [
        {
            "id": str(number),
            "author": f"user{random.integers(size // 2)}",
            "target": "Smith" if number % 3 else "Jones",
            "prediction": str(random.choice(["negative", "neutral", "positive"], p=[0.1, 0.2, 0.7])),
            "created_at": f"2020-03-0{1 + number % 2}",
        }
        for number in range(size)
    ]


def test_one_from_outside_is_a_method_a_flag_and_a_row_of_each_comparison():
    rows = [{"author": "ann", "target": "Smith", "prediction": "positive"}] * 9
    rows += [{"author": "bob", "target": "Jones", "prediction": "positive"}]
    share = elecbert.voteshare(rows, ELECTION, method="square-root")
    assert share.shares == pytest.approx({"Smith": 75, "Jones": 25})
    assert f"({SquareRoot.title})" in str(share)
    assert elecbert.voteshare(rows, ELECTION).sensitivity[SquareRoot.title].shares == share.shares
    assert build_parser().parse_args(["voteshare", "posts.csv", "--method", "square-root"]).method == "square-root"

    write_csv("posts.csv", [row | {"target": {"Smith": "Biden", "Jones": "Trump"}[row["target"]]} for row in rows])
    trials = elecbert.backtest({"one": {"posts": "posts.csv", "election": "us2020"}}).trials
    assert next(one for one in trials if one.method == SquareRoot.title).scored.shares["Biden"] == pytest.approx(75)


@pytest.mark.parametrize("taken", [{"name": "paper"}, {"title": "mention volume"}])
def test_a_name_or_title_is_not_taken_from_another(taken):
    with pytest.raises(ElecbertError, match="already an estimator"):
        register_estimator(type("Other", (ShareEstimator,), {"name": "other", "title": "other"} | taken))
    assert register_estimator(SquareRoot) is SquareRoot


@pytest.mark.parametrize("method", [*ESTIMATORS, SquareRoot.name])
def test_the_contract(method):
    estimator, rows = ESTIMATORS[method], posts()
    share = elecbert.voteshare(rows, ELECTION, method=method, by="day")
    assert (share.method, share.leader, len(share.groups)) == (method, "Smith", 2)
    assert share.sensitivity[estimator.title].shares == share.shares
    assert share.rule in str(share)
    for one in (share, *share.groups.values()):
        assert sum(one.shares.values()) == pytest.approx(100)
        assert all(0 <= low < one.shares[name] < high <= 100 for name, (low, high) in one.intervals.items())

    tripled = [row | {"w": 3} for row in reversed(rows)]
    assert elecbert.voteshare(tripled, ELECTION, method=method, weight_column="w").shares == pytest.approx(share.shares)

    wrong = [row | {"prediction": "negative"} for row in rows]
    gold = [{"id": row["id"], "target": row["target"], "label": row["prediction"]} for row in rows]
    assert (elecbert.voteshare(wrong, ELECTION, method=method).shares != share.shares) == estimator.uses_classes
    if estimator.uses_classes:
        corrected = elecbert.voteshare(wrong, ELECTION, method=method, gold=gold)
        assert corrected.shares == pytest.approx(share.shares, abs=0.5)
    else:
        with pytest.raises(ElecbertError, match="no classifier"):
            elecbert.voteshare(wrong, ELECTION, method=method, gold=gold)


def test_the_registry_loads_nothing_heavy():
    code = "import sys, elecbert.estimation.estimators; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
