"""Saved models hold weights for scikit-learn's buckets, so the counts must stay exactly its own."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from elecbert.models.classical.features import Ngrams, Weighting

COUNTS = {"n_features": 2**22, "alternate_sign": False, "norm": None, "lowercase": False}


def entries(matrix):
    matrix = matrix.tocoo()
    return sorted(zip(matrix.row, matrix.col, matrix.data, strict=True))


@settings(max_examples=40)
@given(st.lists(st.text() | st.text("ab é中😀\n\xa0"), min_size=1, max_size=5), st.integers(1, 5), st.integers(2, 8))
@example(["", " "], 2, 5)
@example(["", "é" * 511 + " a " + "b" * 1024 + " " + "c" * 3000, "", "a a a"], 2, 3)
def test_counts_are_those_of_a_hashing_vectorizer(texts, words, characters):
    theirs = (
        HashingVectorizer(ngram_range=(1, words), tokenizer=str.split, token_pattern=None, **COUNTS),
        HashingVectorizer(ngram_range=(2, characters), analyzer="char_wb", **COUNTS),
    )
    ours = Ngrams(words, characters, by_target=False).counts(texts, [""] * len(texts))
    assert [entries(block) for block in ours] == [entries(one.transform(texts)) for one in theirs]


def test_weights_are_sublinear_tf_idf():
    blocks = Ngrams(2, 0, by_target=False).counts(["a a a b", "", "b c", "a b"], [""] * 4)
    weighting = Weighting.fit(blocks, 1)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(blocks[0][:, weighting.buckets[0]])
    np.testing.assert_allclose(weighting(blocks).toarray(), expected.toarray(), rtol=1e-6)


@settings(max_examples=15)
@given(st.lists(st.text("ab é", max_size=12), min_size=1, max_size=6), st.booleans())
def test_the_quick_way_to_the_kept_buckets_counts_the_same(texts, by_target):
    ngrams, targets = Ngrams(2, 3, by_target), ["Smith"] * len(texts)
    counts = ngrams.counts(texts, targets)
    buckets = [np.unique(block.indices)[::2] for block in counts]
    for found, block, kept in zip(ngrams.counts_in(buckets, texts, targets), counts, buckets, strict=True):
        assert found.nnz == block[:, kept].nnz
        np.testing.assert_array_equal(found.toarray(), block[:, kept].toarray())
