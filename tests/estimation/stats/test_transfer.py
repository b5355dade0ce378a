"""The rule for posts against a candidate, as a third one grows."""

import numpy as np
import pyarrow as pa
import pytest
from helpers import ELECTION
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert.election.definition import Election
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.transfer import Transfer
from elecbert.estimation.vote_share import classified_posts

THREE = ELECTION | {"candidates": ELECTION["candidates"] | {"Brown": ["brown"]}}


def counts(**sides):
    return [{"candidate": name, "positive": pos, "negative": neg} for name, (pos, neg) in sides.items()]


@pytest.mark.parametrize("praise_for_jones", [0, 100])
@pytest.mark.parametrize("brown", [(0, 0), (5, 0), (0, 5)])
def test_a_candidate_with_a_handful_of_posts_changes_almost_nothing(praise_for_jones, brown):
    two = {"Smith": (300, 700), "Jones": (praise_for_jones, 200)}
    before, after = elecbert.voteshare(counts(**two), ELECTION), elecbert.voteshare(counts(**two, Brown=brown), THREE)
    assert after.shares == pytest.approx(before.shares | {"Brown": 0}, abs=1)
    assert after.intervals["Smith"] == pytest.approx(before.intervals["Smith"], abs=1)
    assert after.leader == before.leader == "Jones"
    assert "against Smith or Jones" in after.rule


def test_nor_when_the_runner_up_is_rarely_mentioned():
    def shares(brown):
        return elecbert.voteshare(counts(Smith=(300, 700), Jones=(10, 10), Brown=(brown, 0)), THREE).shares

    assert shares(12) == pytest.approx(shares(0), abs=1.5)
    # Between two who are mentioned equally there is no telling, but the first keeps their share.
    assert [shares(brown)["Smith"] for brown in (16, 19, 20, 21, 30)] == pytest.approx([30.4] * 5, abs=1)
    assert shares(20)["Jones"] == pytest.approx(shares(20)["Brown"], abs=1.5)


def test_a_candidate_whom_every_post_attacks_gains_nothing_among_close_rivals():
    result = elecbert.voteshare(counts(Smith=(100, 100), Jones=(100, 100), Brown=(0, 200)), THREE)
    assert result.shares == {"Smith": 50, "Jones": 50, "Brown": 0}
    assert "nobody" in result.rule


@given(st.lists(st.sampled_from([1, 75, 90, 100, 1000]), min_size=3, max_size=5), st.integers(0, 2))
def test_a_little_more_mention_never_makes_a_jump(mentions, whose):
    before = np.array(mentions, float)
    after = before * (1 + np.eye(len(before))[whose] / 1000)
    assert Transfer.by_mentions(after).matrix == pytest.approx(Transfer.by_mentions(before).matrix, abs=0.011)


def test_the_interval_allows_for_the_rate_being_an_estimate():
    """Praise favours Smith and attacks favour Jones, so the share turns on the rate."""
    kinds = [
        ("Smith", "positive"),
        ("Smith", "negative"),
        ("Jones", "neutral"),
        ("Jones", "positive"),
        ("Brown", "neutral"),
    ]
    kind_shares = [0.2, 0.45, 0.2, 0.03, 0.12]
    truth = 0.2 / (0.2 + 0.03 + 0.45 * (1 - 0.12 / 0.44))
    random, covered = np.random.default_rng(0), []
    targets, labels = np.transpose(np.array(kinds)[random.choice(len(kinds), 100_000, p=kind_shares)])
    posts = classified_posts(pa.table({"target": targets, "label": labels}), Election.load(THREE), None, {})
    observations = read_observations(posts)
    for _ in range(300):
        low, high = Votes(observations, "authors", random.choice(100_000, 2000, replace=False)).shares().intervals[0]
        covered.append(low <= truth <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)
