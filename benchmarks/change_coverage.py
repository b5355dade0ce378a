"""How often `voteshare --compare` reports a change, and covers the true one: python benchmarks/change_coverage.py

The authors are synthetic, and new in each trial. A third post only before the date, a third only after it, and a third
in both periods. Some post hundreds of times, and 30 % of the posts are copies of a few texts of one period.
The classifier errs on all the copies of a text at once. It leans toward B, and shrinks a difference by 35 %.
"""

import argparse
import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from elecbert.common.console import columns
from elecbert.data.classes import SENTIMENT
from elecbert.election.definition import Election
from elecbert.estimation.comparing.change import change_at
from elecbert.estimation.comparing.parts import Part, by_candidate, contrast
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.gold.labels import read_gold
from elecbert.estimation.inputs.classifiers import TeacherSample
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.sampling import inclusion_probabilities, sequential_poisson_order
from elecbert.estimation.vote_share import classified_posts

ELECTION = Election.load({"date": "2031-05-11", "candidates": {"A": [], "B": []}})
DATE = datetime.date(2031, 5, 1)
# The points that A gains from the same authors changing, and from different authors posting.
SCENARIOS = {"no change": (0, 0), "the same authors change": (10, 0), "different authors post": (0, 10)}
REVERSED = np.array([0.25, 0.1])  # of the texts that back A, and B


def population(random: np.random.Generator, same: float, different: float, authors: int) -> pa.Table:
    kind, leaning = random.integers(3, size=authors), random.random(authors)
    author = np.concatenate([np.flatnonzero(kind != 1), np.flatnonzero(kind != 0)])
    is_after = np.arange(len(author)) >= np.sum(kind != 1)
    gain = is_after * np.where(kind[author] == 2, same, different) / 50
    backs = (leaning[author] > 0.5 + gain).astype(int)
    each = np.repeat(np.arange(len(author)), np.minimum(random.zipf(2.3, len(author)), 300))
    author, is_after, backs, size = author[each], is_after[each], backs[each], len(each)
    target, is_neutral = random.integers(2, size=size), random.random(size) < 0.2
    side = np.where(is_neutral, 1, 2 * (target == backs))
    popular = ((np.minimum(random.zipf(1.5, size), 50) * 2 + is_after) * 2 + target) * 3 + side
    text = np.where(random.random(size) < 0.3, popular, 1000 + np.arange(size))
    predicted = np.where(random.random(1000 + size)[text] < REVERSED[backs], 2 - side, side)
    return pa.table(
        {
            "id": np.arange(size),
            "text": np.char.add("opinion ", text.astype(str)),
            "author": author,
            "created_at": np.datetime64(DATE) - np.timedelta64(1, "D") * (1 - is_after),
            "target": np.take(ELECTION.names, target),
            "prediction": np.take(SENTIMENT, predicted),
            "truth": side,
        }
    )


def ways(random: np.random.Generator, posts: pa.Table, labels: int) -> Iterator[tuple[str, Votes, GoldSample | None]]:
    """The teacher makes no mistakes, and the classifier is its student."""
    found, rows = read_observations(classified_posts(posts, ELECTION, None, {})), np.arange(len(posts))
    truth = posts["truth"].to_numpy()

    def with_sides(side: np.ndarray, **changes: Any) -> Votes:
        changed = replace(found, side=side, p_against=1.0 * (side == 0), p_for=1.0 * (side == 2), **changes)
        return Votes(changed, "authors", rows)

    yield "people's labels", with_sides(truth, is_labelled=np.array(True)), None
    yield "a classifier", (votes := with_sides(found.side)), None

    keys, first, text = np.unique(found.text_keys(rows), return_index=True, return_inverse=True)
    sizes = np.bincount(text, votes.weight)
    drawn, probability = (
        sequential_poisson_order(keys, sizes, int(random.integers(1 << 30)))[:labels],
        np.zeros(len(keys)),
    )
    probability[drawn] = inclusion_probabilities(sizes, labels)[drawn]
    is_read, nothing = probability[text] > 0, np.full(len(rows), np.nan)
    sample = TeacherSample(is_read / probability[text].clip(1e-9), is_read, nothing, nothing)
    yield "a teacher's sample", with_sides(np.where(is_read, truth, -1), teacher_sample=sample), None
    sample = replace(sample, held_out_against=found.p_against, held_out_for=found.p_for)
    yield "a teacher and student", with_sides(np.where(is_read, truth, found.side), teacher_sample=sample), None

    at = first[drawn]
    table = {name: posts[name].take(at) for name in ("id", "target")} | {
        "label": np.take(SENTIMENT, truth[at]),
        "inclusion_probability": (probability[drawn] * votes.weight[at] / sizes[drawn]).clip(max=1),
        "copies": np.bincount(text)[drawn],
    }
    gold = GoldSample(read_gold(pa.table(table), ELECTION, None, None), found, CountingRule.of(ELECTION))
    yield "gold labels", gold.votes, gold


def trial(
    random: np.random.Generator, same: float, different: float, authors: int = 1500, labels: int = 400
) -> Iterator[tuple[str, dict[str, float]]]:
    """For each way of knowing the classes. Two overlapping topics, of random posts, differ by nothing."""
    posts = population(random, same, different, authors)
    topics = random.random((2, len(posts))) < 0.6
    for way, votes, gold in ways(random, posts, labels):
        change = (change_at(DATE, votes, gold, ELECTION)[0] or {})["A"]
        parts = [Part.of(votes.part(votes.rows[is_on]), gold) for is_on in topics]
        between = by_candidate(contrast([1, -1], parts), ELECTION.names)["A"]
        truths = {
            "change covered": (change, same + different),
            "same authors covered": (change.same_authors, same),
            "different authors covered": (change.different_authors, different),
            "topics covered": (between, 0),
        }
        key = "sampling_interval" if "teacher" in way else "interval"
        ends = {name: (*getattr(one, key), truth) for name, (one, truth) in truths.items()}
        low, high, _ = ends["change covered"]
        measures = {"mean change": change.points, "mean width": high - low, "reported": 100 * (not low <= 0 <= high)}
        yield way, measures | {name: 100 * (low <= truth <= high) for name, (low, high, truth) in ends.items()}


def simulate(same: float, different: float, trials: int, **sizes: int) -> dict[str, dict[str, float]]:
    random, found = np.random.default_rng(0), defaultdict(list)
    for _ in range(trials):
        for way, measures in trial(random, same, different, **sizes):
            found[way].append(measures)
    return {way: {key: float(np.mean([one[key] for one in all_])) for key in all_[0]} for way, all_ in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", type=int, default=1500)
    parser.add_argument("--labels", type=int, default=400)
    parser.add_argument("--trials", type=int, default=400)
    options = vars(parser.parse_args())
    for name, (same, different) in SCENARIOS.items():
        found = simulate(same, different, **options)
        rows = [[way, *map("{:.1f}".format, measures.values())] for way, measures in found.items()]
        print(columns([[name, *found["gold labels"]], *rows]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
