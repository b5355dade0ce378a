"""The fast paths against plain quadratic ones."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import elecbert
from elecbert.analysis.accounts import arrays, networks

quick = settings(max_examples=60, derandomize=True, deadline=None)
TEXTS = ["Vote early", "vote  EARLY @edda", "@ivo vote early", "Vote early!", "Vote late", "@noor", "RT @ivo: Vote"]


@pytest.mark.parametrize("window", [1, 60])
def test_edges_are_those_of_comparing_every_two_posts(window, monkeypatch):
    monkeypatch.setattr(arrays, "_CHUNK", 50)
    random = np.random.default_rng(window)
    posts = [(f"u{random.integers(12)}", random.choice(TEXTS), int(random.integers(15 * window))) for _ in range(200)]

    def said(text):
        return " ".join(word for word in text.lower().split() if word[0] != "@")

    weights = Counter(
        (author, other, "co_retweet" if text.startswith("RT") else "co_tweet")
        for author, text, time in posts
        for other in {who for who, what, when in posts if said(what) == said(text) and abs(when - time) <= window}
        if other != author
    )
    rows = [{"author": author, "text": text, "created_at": 1_900_000_000 + time} for author, text, time in posts]
    elecbert.audit(rows, window=window, edges="edges.csv")
    edges = pd.read_csv("edges.csv").set_index(["source", "target", "edge_type"])["weight"].to_dict()
    assert edges == {edge: weight for edge, weight in weights.items() if weight >= 2}
    assert {kind for *_, kind in edges} == {"co_tweet", "co_retweet"}


@quick
@given(st.dictionaries(st.tuples(st.integers(0, 6), st.integers(0, 4)), st.integers(0, 40), min_size=1, max_size=35))
def test_repeated_pairs_are_those_of_comparing_every_two_posts(times):
    posts = sorted((time, account, item) for (account, item), time in times.items())
    expected = Counter(
        (min(one[1], other[1]), max(one[1], other[1]))
        for one, other in combinations(posts, 2)
        if one[2] == other[2] and other[0] - one[0] <= 7
    )
    time, account, item = np.array(posts).T
    parts = networks.repeated_pairs(networks.find_bursts(np.arange(len(posts)), account, item, time, 7), 2)
    found = {(one, other): n for part in parts for one, other, n in zip(part.one, part.other, part.bursts, strict=True)}
    assert found == {pair: count for pair, count in expected.items() if count >= 2}


@quick
@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40))
def test_components_are_scipys(edges):
    one, other = np.array(edges, int).reshape(-1, 2).T
    expected = connected_components(coo_array((np.ones(len(one)), (one, other)), (30, 30)), directed=False)[1]
    assert arrays.numbered(arrays.components(30, one, other)).tolist() == expected.tolist()


def test_a_flood_gives_a_linear_number_of_pairs():
    account, item = np.tile(np.arange(5000), 3), np.repeat(np.arange(3), 5000)
    bursts = networks.find_bursts(np.arange(15_000), account, item, item * 1000, 60)
    assert 5000 <= sum(len(part.one) for part in networks.repeated_pairs(bursts, 3)) <= 20 * 5000


def test_edges_past_the_limit_are_refused_before_they_are_made():
    account, same = np.tile(np.arange(25_000), 2), np.zeros(50_000, int)
    with pytest.raises(elecbert.ElecbertError, match="Leave out `edges`"):
        next(networks.weighted_edges(account, same, same, 60, 2))
