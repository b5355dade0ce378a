"""The statistics, called with arrays alone."""

import doctest
from importlib import import_module

import numpy as np
import pyarrow as pa
import pytest

import elecbert
from elecbert import ElecbertError
from elecbert.estimation import author_weights, estimate_shares, ppi_shares

ELECTION = {"date": "2031-05-11", "candidates": {name: [] for name in "ABC"}}
WITH_EXAMPLES = ["", *(f".stats.{name}" for name in ("agreement", "intervals", "ppi", "sampling", "shares"))]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_the_docstrings_run(module):
    failed, attempted = doctest.testmod(import_module(f"elecbert.estimation{module}"))
    assert attempted
    assert not failed


def test_arrays_give_what_voteshare_gives():
    random = np.random.default_rng(0)
    candidate, truth = random.choice(3, 900, p=[0.5, 0.4, 0.1]), random.integers(3, size=900)
    predicted = np.where(random.random(900) < 0.8, truth, 0)
    authors = [f"user{number}" for number in random.integers(400, size=900)]
    classes = np.array(["negative", "neutral", "positive"])
    ids = {"id": np.arange(900), "target": np.take(list("ABC"), candidate)}
    posts = pa.table(ids | {"author": authors, "prediction": classes[predicted]})
    whole = elecbert.voteshare(posts, ELECTION, gold=pa.table(ids | {"label": classes[truth]})[:200])

    arrays, weights = (candidate, predicted == 0, predicted == 2), author_weights(authors)
    plain = estimate_shares(*arrays, weights=weights, clusters=authors)
    # `voteshare` scales the probabilities until the sample stands for all the weight.
    probability = np.full(200, weights[:200].sum() / weights.sum())
    labels = (np.arange(200), truth[:200] == 0, truth[:200] == 2)
    fit = ppi_shares(*arrays, *labels, inclusion_probability=probability, weights=weights, clusters=authors)
    for ours, theirs in ((plain, whole.gold.uncorrected), (fit.shares, whole)):
        assert 100 * ours.values == pytest.approx(list(theirs.shares.values()))
        assert 100 * ours.intervals == pytest.approx(np.array(list(theirs.sampling_intervals.values())))


def test_long_ids_are_clusters_like_any_other():
    ids = np.array([0, 0, 1, 2])
    small, long = (estimate_shares([0, 0, 1, 0], [0] * 4, [1] * 4, clusters=one) for one in (ids, ids + 10**18))
    assert np.array_equal(small.intervals, long.intervals)


@pytest.mark.parametrize("arrays", [([], [], []), ([0, 1], [0, 0], [0, 0])])
def test_with_no_side_taken_nothing_is_known(arrays):
    assert estimate_shares(*arrays).intervals == pytest.approx(np.array([[0, 1], [0, 1]]))


@pytest.mark.parametrize(
    "change",
    [
        {"candidate": ["A", "B"]},
        {"candidate": [0, -1]},
        {"p_for": [1]},
        {"p_for": [60, 40]},
        {"p_against": [0, np.nan]},
        {"weights": [1, -1]},
        {"clusters": ["ann", None]},
        {"labelled": [True, False]},
        {"labelled": [0, 0]},
        {"labelled": [0, 2]},
        {"y_for": [1]},
        {"inclusion_probability": [0, 1]},
    ],
)
def test_arrays_that_would_give_a_wrong_number_are_refused_by_name(change):
    sound = {"candidate": [0, 1], "p_against": [0, 0], "p_for": [1, 1]}
    with pytest.raises(ElecbertError, match=next(iter(change))):
        ppi_shares(**sound | {"labelled": [0, 1], "y_against": [0, 0], "y_for": [1, 1]} | change)
