"""How often `voteshare --gold` covers the share by people's labels: python benchmarks/gold_coverage.py PREDICTIONS...

Each file is what `elecbert predict` wrote for a file with `target` and `label`. Samples are drawn by weight, and take
their labels from the file. The classifier's own intervals are for sampling error alone.
"""

import argparse
from pathlib import Path

import numpy as np

from elecbert.common.console import columns
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.ppi import LabelledSample
from elecbert.estimation.stats.sampling import draw, inclusion_probabilities


def trial(path: Path, election: Election, labels: int, draws: int) -> list[list[str]]:
    # People's labels would win over the predictions, and leave nothing to correct.
    predicted = read_observations(Posts(path, {"label_column": ""}, election=election, class_columns=["prediction"]))
    people = read_observations(Posts(path, {}, election=election, class_columns=["label"]))
    rule = CountingRule.of(election)
    rows = np.intersect1d(rule.rows(predicted), rule.rows(people))
    votes = Votes(predicted, rule.method, rows)
    truth = Votes(people, rule.method, rows).shares().values[0]
    probabilities, random = inclusion_probabilities(votes.weight, labels), np.random.default_rng(0)

    corrections = []
    for _ in range(draws):
        at = draw(probabilities, random)
        corrections.append(
            votes.ppi(LabelledSample(at, people.p_against[rows[at]], people.p_for[rows[at]], probabilities[at]))
        )
    estimates = {
        "paper's rule": [Votes(predicted, "paper", rows).as_classified()],
        "uncorrected": [votes.as_classified()],
        "labels alone": [one.labels_alone for one in corrections],
        "corrected": [one.shares for one in corrections],
    }
    table = [[f"{path.name}: {len(rows):,} rows, {election.names[0]} {100 * truth:.2f}", "", "", "", ""]]
    for name, found in estimates.items():
        shares = np.array([one.values[0] for one in found])
        low, high = np.transpose([one.intervals[0] for one in found])
        means = (shares, np.abs(shares - truth), high - low, (low <= truth) & (truth <= high))
        table.append([f"  {name}", *(f"{100 * np.mean(one):.2f}" for one in means)])
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", nargs="+", type=Path)
    parser.add_argument("--election", default="us2012")
    parser.add_argument("--labels", type=int, default=300)
    parser.add_argument("--draws", type=int, default=1000)
    options = parser.parse_args()

    election = Election.load(options.election)
    rows = [row for path in options.predictions for row in trial(path, election, options.labels, options.draws)]
    print(f"{options.draws:,} draws of {options.labels} labels")
    print(columns([["", "mean share", "mean error", "mean width", "covered, %"], *rows]))


if __name__ == "__main__":
    main()
