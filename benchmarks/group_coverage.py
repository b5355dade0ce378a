"""How often `voteshare --gold --by week` covers each week's true share: python benchmarks/group_coverage.py

The authors are synthetic, and new in each trial. Their support falls from week to week.
"""

import argparse

import numpy as np
import pyarrow as pa

import elecbert
from elecbert.common.console import columns
from elecbert.data.classes import SENTIMENT
from elecbert.election.definition import Election
from elecbert.estimation.counting.groups import group_keys
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.sampling import allocation
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.sampling import draw, inclusion_probabilities
from elecbert.estimation.vote_share import classified_posts

ELECTION = Election.load({"date": "2031-05-11", "candidates": {"A": [], "B": []}})
SUPPORT, WEEK_SIZES = np.array([0.65, 0.55, 0.45, 0.35]), np.array([0.6, 0.25, 0.1, 0.05])
# By week, how often the classifier reverses support for A, and support for B.
MISTAKES = {"errs alike": [[0.3] * 4, [0.1] * 4], "reverses the trend": [[0.6, 0.4, 0.2, 0.05], [0.05, 0.15, 0.3, 0.5]]}


def population(random: np.random.Generator, mistakes: list[list[float]], authors: int = 4000) -> pa.Table:
    week = random.choice(len(SUPPORT), authors, p=WEEK_SIZES)
    backs = (random.random(authors) > SUPPORT[week]).astype(int)
    author = np.repeat(np.arange(authors), np.minimum(random.zipf(2.5, authors), 100))
    week, backs, target = week[author], backs[author], random.integers(2, size=len(author))
    side = np.where(random.random(len(author)) < 0.2, 1, 2 * (target == backs))
    predicted = np.where(random.random(len(author)) < np.array(mistakes)[backs, week], 2 - side, side)
    return pa.table(
        {
            "id": np.arange(len(author)),
            "author": author,
            "created_at": np.datetime64("2031-04-14") + np.timedelta64(7, "D") * week,
            "target": np.take(ELECTION.names, target),
            "prediction": np.take(SENTIMENT, predicted),
            "truth": np.take(SENTIMENT, side),
        }
    )


def trial(random: np.random.Generator, mistakes: list[list[float]], labels: int, by: list[str]) -> list[list[float]]:
    """A's share and its interval, for the whole and then for each week."""
    posts = population(random, mistakes)
    votes = Votes(read_observations(classified_posts(posts, ELECTION, None, {})), "authors", np.arange(len(posts)))
    probabilities = inclusion_probabilities(allocation(votes, by), labels)
    at = draw(probabilities, random, [group_keys(votes.observations, votes.rows, one)[0] for one in by])
    gold = posts.take(at).select(["id", "target", "truth"]).rename_columns({"truth": "label"})
    share = elecbert.voteshare(
        posts, ELECTION, gold=gold.append_column("inclusion_probability", [probabilities[at]]), by="week"
    )
    return [[one.shares["A"], *one.intervals["A"]] for one in (share, *share.groups.values())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=300)
    parser.add_argument("--trials", type=int, default=500)
    options = parser.parse_args()

    random, truth = np.random.default_rng(0), 100 * np.array([SUPPORT @ WEEK_SIZES, *SUPPORT])
    rows = [
        ["", "whole", *(f"week {n + 1}" for n in range(len(SUPPORT)))],
        ["true share", *map("{:.1f}".format, truth)],
    ]
    for name, mistakes in MISTAKES.items():
        for by in ([], ["week"]):
            trials = [trial(random, mistakes, options.labels, by) for _ in range(options.trials)]
            shares, low, high = np.moveaxis(np.array(trials), -1, 0)
            rows.append([f"The classifier {name}; sample{' --by week' * bool(by)}", *[""] * len(truth)])
            covered = 100 * ((low <= truth) & (truth <= high))
            for measure, values in {"mean share": shares, "mean width": high - low, "covered, %": covered}.items():
                rows.append([f"  {measure}", *map("{:.1f}".format, values.mean(axis=0))])
    print(columns(rows))


if __name__ == "__main__":
    main()
