import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elecbert import ElecbertError
from elecbert.data.options import BATCH_ROWS
from elecbert.text.copies import copy_groups
from elecbert.training.data.split import held_out

ORIGINAL = "Smith's plan for schools & roads is the best that this town has seen https://t.co/abc in years"


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @ann: {ORIGINAL}",
        f"RT @ann: RT @bo: {ORIGINAL}",
        ORIGINAL.upper(),
        ORIGINAL.replace("abc", "xyz") + " http://example.org",
        ORIGINAL.replace("'", "’").replace("&", "&amp;").replace(" ", "  ") + "!!",
        f"{ORIGINAL} via @ann",
        "RT @ann: Smith's plan for schools & roads is the be…",
        "RT @ann: Smith's plan for schools & roads is the best that this town has seen htt…",
        "Smith's plan for schools & roads is… https://t.co/more",
    ],
)
def test_copies_share_a_group(copy):
    groups = copy_groups(pa.chunked_array([[ORIGINAL, "Smith's plan is the worst"], [copy, "Smith…"]]))
    assert groups[0] == groups[2]
    assert len(set(groups)) == 3


def test_copies_are_found_across_batches():
    texts = [
        ORIGINAL,
        *(f"post {n}" for n in range(BATCH_ROWS)),
        "RT @ann: Smith's plan for schools & roads is the be…",
    ]
    groups = copy_groups(pa.array(texts))
    assert (groups[0], len(set(groups))) == (groups[-1], BATCH_ROWS + 1)


def test_posts_without_words_are_told_apart():
    assert len(set(copy_groups(pa.chunked_array([["😊", "😡", "RT @ann: 😊", "好", "不好"]])))) == 4


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 30)), min_size=1, max_size=80), st.integers(0, 9))
def test_no_group_is_on_both_sides_and_every_class_is_trained_on(rows, seed):
    labels, groups = np.array([*rows, *[(0, 100 + n) for n in range(3)]]).T
    is_validation = held_out(labels, groups, 0.2, seed)
    assert not set(groups[is_validation]) & set(groups[~is_validation])
    assert set(labels[~is_validation]) == set(labels)


@pytest.mark.parametrize("copies", ["none", "some", "all"])
def test_a_fifth_of_each_class_is_held_out_and_the_seed_decides_which(copies):
    random = np.random.default_rng(0)
    sizes = {"none": np.ones(3000, int), "some": random.zipf(2.2, 3000).clip(max=40), "all": np.full(3000, 3)}[copies]
    groups = np.repeat(np.arange(3000), sizes)
    labels = random.choice(3, 3000, p=[0.7, 0.25, 0.05])[groups]
    is_validation = held_out(labels, groups, 0.2, seed=1)
    assert np.bincount(labels[is_validation]) / np.bincount(labels) == pytest.approx(0.2, abs=0.007)
    assert (is_validation == held_out(labels, groups, 0.2, seed=1)).all()
    assert (is_validation != held_out(labels, groups, 0.2, seed=2)).any()


def test_a_viral_post_does_not_push_its_class_out_of_training():
    groups = np.concatenate([np.zeros(1000, int), np.arange(1, 201)])
    assert held_out(np.repeat([0, 1], [1100, 100]), groups, 0.2, seed=0)[1000:1100].sum() == 20


def test_too_few_distinct_posts():
    with pytest.raises(ElecbertError, match="too few"):
        held_out(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 1]), 0.2, seed=0)
