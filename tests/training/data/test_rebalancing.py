from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import tiny
import torch
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from elecbert.models.transformer.encoder import Encoder
from elecbert.training.calibration import calibrate
from elecbert.training.data import neighbours
from elecbert.training.data.neighbours import nearest_neighbours, post_vectors
from elecbert.training.data.rebalancing import rebalance
from elecbert.training.neural.collation import Collator, Mixer
from elecbert.training.neural.tokens import TokenStore


def rows(*sizes):
    return pa.chunked_array([[row["text"] for row in tiny.posts(sum(sizes))]]), np.repeat(range(len(sizes)), sizes)


@pytest.mark.parametrize("sizes", [(50, 20, 10), (30, 2, 1), (5, 5)])
@pytest.mark.parametrize("method", ["smote", "oversample", "undersample", "weights"])
def test_every_method_gives_the_classes_equal_weight_even_tiny_ones(method, sizes):
    texts, labels = rows(*sizes)
    examples = rebalance(method, texts, labels, seed=0)
    weights = examples.soft_labels(np.eye(len(sizes))[labels]).sum(axis=0)
    assert weights == pytest.approx(weights.mean())
    assert (labels[examples.post] == examples.label).all()
    assert (labels[examples.partner] == examples.label).all()


def test_smote_keeps_every_post_and_adds_points_between_near_neighbours():
    texts, labels = rows(300, 60)
    examples = rebalance("smote", texts, labels, seed=0)
    assert examples.post[:360].tolist() == examples.partner[:360].tolist() == list(range(360))

    vectors = post_vectors(texts, 0)(np.arange(300, len(texts)))
    nearest = NearestNeighbors(n_neighbors=5).fit(vectors).kneighbors()[1] + 300
    for post, partner in zip(examples.post[360:], examples.partner[360:], strict=True):
        assert partner in nearest[post - 300] or post in nearest[partner - 300]
    assert np.quantile(examples.mix[360:], [0.25, 0.5, 0.75]) == pytest.approx([0.25, 0.5, 0.75], abs=0.1)


def test_the_model_sees_whole_real_posts_and_learns_from_the_mix_of_their_representations():
    texts, labels = rows(20, 6)
    examples = rebalance("smote", texts, labels, seed=0)
    encoder = Encoder(tiny.model("bert", ["negative", "positive"]), tiny.tokenizer())
    tokens = TokenStore(pa.table({"text": texts, "target": [""] * 26}), encoder, Path())
    batch = Collator(examples, tokens, np.eye(2)[labels], encoder)([30])
    del batch["labels"]

    pair = [texts[int(examples.post[30])].as_py(), texts[int(examples.partner[30])].as_py()]
    assert set(encoder.tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)) == set(pair)
    post, partner = encoder.model.bert(**encoder.pad(encoder.tokenize(pair))).pooler_output
    mix = float(examples.mix[30])
    torch.testing.assert_close(
        Mixer(encoder)(**batch)["logits"][0], encoder.model.classifier((1 - mix) * post + mix * partner)
    )


def test_a_large_class_is_searched_in_small_leaves_and_neighbours_are_still_near(monkeypatch):
    monkeypatch.setattr(neighbours, "LEAF_ROWS", 200)
    random = np.random.default_rng(0)
    topics = random.integers(40, size=4000)
    vectors = random.normal(size=(40, 32))[topics] + random.normal(scale=0.2, size=(4000, 32))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert max(map(len, neighbours._leaves(vectors, np.arange(4000), random))) <= 200
    assert np.mean(topics[nearest_neighbours(vectors, 5, seed=0)] == topics[:, None]) > 0.97


@pytest.mark.parametrize("confidence", [0.02, 1, 5])
def test_calibration_recovers_the_true_probabilities_from_a_balanced_models(confidence):
    random = np.random.default_rng(0)
    shares = np.array([0.7, 0.2, 0.1])
    labels = random.choice(3, 20_000, p=shares)
    log_likelihoods = np.eye(3)[labels] + random.normal(size=(20_000, 3))
    logits = confidence * log_likelihoods + [0.3, 0, -0.2]
    probabilities = softmax(calibrate(logits, np.eye(3)[labels], np.log(3 * shares)).apply(logits), axis=1)
    assert probabilities.mean(axis=0) == pytest.approx(np.bincount(labels) / 20_000, abs=1e-3)
    assert np.abs(probabilities - softmax(log_likelihoods + np.log(shares), axis=1)).mean() < 0.01
