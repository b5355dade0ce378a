"""The statistics, on synthetic populations whose true shares are known."""

import sys
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import elecbert
from elecbert.data.classes import SENTIMENT
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.ppi import LabelledSample
from elecbert.estimation.stats.sampling import draw, inclusion_probabilities

FAVOURITES = np.array([0.5, 0.35, 0.15])
# Of an author's posts, 60 % praise their favourite, 20 % attack a rival, and 20 % only mention one.
_PRAISE, _ATTACKS = 0.6 * FAVOURITES, 0.1 * (1 - FAVOURITES)
_MENTIONS = _PRAISE + 2 * _ATTACKS
_SUPPORT = _PRAISE + (1 - _MENTIONS[2] / _MENTIONS[1]) * np.array([_ATTACKS[1], _ATTACKS[0], 0])
TRUE_SHARES = _SUPPORT / _SUPPORT.sum()
THREE = Election.load({"date": "2031-05-11", "candidates": {name: [] for name in "ABC"}})
TWO = Election.load({"date": "2031-05-11", "candidates": {name: [] for name in "AB"}})


def population(random, authors):
    """C's few supporters post the most, and the classifier misses much of the praise for A."""
    favourite = random.choice(3, authors, p=FAVOURITES)
    posts = np.minimum(random.zipf(np.where(favourite == 2, 1.7, 2.6)), 300)
    author = np.repeat(np.arange(authors), posts)
    side = random.choice(3, len(author), p=[0.2, 0.2, 0.6])
    target = np.where(side == 2, favourite[author], (favourite[author] + random.integers(1, 3, len(author))) % 3)
    guess = np.where(random.random(len(side)) < 0.15, random.integers(3, size=len(side)), side)
    guess[(target == 0) & (random.random(len(side)) < 0.35)] = 0
    names = pa.array(SENTIMENT)
    columns = {"author": author, "target": pa.array(THREE.names).take(target), "text": [""] * len(side)}
    table = pa.table(columns | {"id": np.arange(len(side)), "prediction": names.take(guess), "label": names.take(side)})
    return table, side


def votes_in(table, election=THREE, column="prediction"):
    observations = read_observations(
        Posts(
            table,
            {"label_column": ""} if column == "prediction" else {},
            election=election,
            class_columns=[column],
            text_optional=True,
        )
    )
    return Votes(observations, "authors", np.arange(len(table)))


def corrected(votes, side, probabilities, random):
    at = draw(probabilities, random)
    return votes.ppi(LabelledSample(at, side[at] == 0, side[at] == 2, probabilities[at]))


def covers(shares):
    return (shares.intervals[:, 0] <= TRUE_SHARES) & (shares.intervals[:, 1] >= TRUE_SHARES)


@pytest.fixture(scope="module")
def trials():
    random = np.random.default_rng(0)
    found = {"sampling only": [], "uncorrected": [], "by weight": [], "simple": []}
    for _ in range(400):
        table, side = population(random, 1200)
        votes = votes_in(table)
        found["sampling only"].append(votes_in(table, column="label").shares())
        found["uncorrected"].append(votes.as_classified())
        found["by weight"].append(corrected(votes, side, inclusion_probabilities(votes.weight, 300), random))
        found["simple"].append(corrected(votes, side, np.full(len(side), 600 / len(side)), random))
    return found


def test_with_true_classes_the_clustered_interval_covers_despite_heavy_posters(trials):
    assert np.mean(list(map(covers, trials["sampling only"])), axis=0) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("design", ["by weight", "simple"])
def test_gold_labels_remove_a_bias_that_defeats_the_plain_interval(trials, design):
    assert np.mean([covers(shares)[0] for shares in trials["uncorrected"]]) < 0.05
    assert np.mean([covers(one.shares) for one in trials[design]], axis=0) == pytest.approx(0.96, abs=0.03)
    assert np.mean([one.shares.values for one in trials[design]], axis=0) == pytest.approx(TRUE_SHARES, abs=0.005)


def test_the_correction_is_never_wider_than_the_labels_alone_and_usually_narrower(trials):
    both = trials["by weight"] + trials["simple"]
    ratios = np.array(
        [np.ptp(one.shares.intervals, axis=1) / np.ptp(one.labels_alone.intervals, axis=1) for one in both]
    )
    assert ratios.max() <= 1
    assert ratios.mean() < 0.85


def test_a_useless_classifier_gets_no_say():
    random = np.random.default_rng(1)
    side = 2 * (random.random(3000) < 0.6)
    votes = votes_in(pa.table({"target": ["A"] * 3000, "prediction": np.take(SENTIMENT, 2 - side)}), TWO)
    correction = corrected(votes, side, np.full(3000, 0.1), random)
    assert correction.powers == [0, 0]
    assert correction.shares.intervals == pytest.approx(correction.labels_alone.intervals)


def test_as_many_more_labels_as_it_asks_for_give_the_wanted_width():
    random = np.random.default_rng(2)
    table, side = population(random, 20_000)
    votes = votes_in(table)
    first = corrected(votes, side, inclusion_probabilities(votes.weight, 400), random)
    second = corrected(votes, side, inclusion_probabilities(votes.weight, 400 + first.labels_for(0.05)), random)
    assert np.ptp(second.shares.intervals, axis=1).max() == pytest.approx(0.05, rel=0.1)
    assert (first.labels_for(0.5), first.labels_for(0.005)) == (0, None)


def test_probabilities_follow_the_weights_and_are_kept_by_the_draw():
    probabilities = inclusion_probabilities(np.array([100.0, 4, 2, 1, 1]), 3)
    assert probabilities == pytest.approx([1, 1, 0.5, 0.25, 0.25])
    random = np.random.default_rng(0)
    drawn = np.array([draw(probabilities, random) for _ in range(4000)])
    assert np.bincount(drawn.ravel()) / 4000 == pytest.approx(probabilities, abs=0.02)
    assert all(len(set(one)) == 3 for one in drawn)


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_ppi_python_where_a_share_is_a_plain_mean(seed, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", SimpleNamespace(njit=lambda function: function))  # see pyproject.toml
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    random = np.random.default_rng(seed)
    n, total = 1500, 6000
    truth = (random.random(total) < 0.6).astype(float)
    probability = (0.75 * truth + random.normal(0.05, 0.3, total)).clip(0, 1).round(3)
    ids = {"id": np.arange(total), "target": ["A"] * total}
    predicted = np.where(probability > 0.5, "positive", "negative")
    posts = pa.table(ids | {"prediction": predicted, "p_positive": probability, "p_negative": 1 - probability})
    gold = pa.table(ids | {"label": np.where(truth, "positive", "negative")})[:n]
    ours = elecbert.voteshare(posts, TWO, gold=gold)

    samples = (truth[:n], probability[:n], probability[n:])
    # Theirs sets the labelled posts against the unlabelled ones, and ours against all.
    same_power = ours.gold.power["A"] * (total - n) / total
    assert ours.shares["A"] == pytest.approx(100 * ppi_mean_pointestimate(*samples, lam=same_power).item(), abs=1e-4)
    assert ours.intervals["A"] == pytest.approx(100 * np.ravel(ppi_mean_ci(*samples, alpha=0.05)), abs=0.1)
