import numpy as np
import pytest
import tiny
import torch
import transformers
from scipy.special import softmax
from torch import nn

import elecbert
from elecbert.models.loading import load_classifier
from elecbert.models.options import ModelOptions
from elecbert.models.transformer import int8
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import faster_precisions
from elecbert.models.transformer.runner import agrees

pytestmark = pytest.mark.skipif("int8" not in faster_precisions(torch.device("cpu"), "fp32"), reason="no gain here")

WIDE = {"hidden_size": 256, "intermediate_size": 256, "initializer_range": 0.04}
TEXTS = list(dict.fromkeys(row["text"] for row in tiny.posts(420)))


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Just wide enough for int8 to be tried."""
    folder = tmp_path_factory.mktemp("wide")
    settings = {"learning_rate": 3e-4, "epochs": 2, "batch_size": 16, "rebalance": "none", "precision": "fp32"}
    return elecbert.train(tiny.posts(400), folder / "model", model=tiny.save(folder / "base", **WIDE), **settings).model


def relative_error(found, expected):
    return float((found - expected).norm() / (expected - expected.mean(0)).norm())


def probabilities(texts, model, **options):
    return elecbert.predict(texts, model, **options).to_frame().filter(like="p_").to_numpy()


@pytest.mark.parametrize("seed", range(5))
@torch.no_grad()
def test_outlying_channels_and_tokens_cost_the_others_nothing(seed):
    torch.manual_seed(seed)
    layers, inputs = [nn.Linear(128, 40), nn.Linear(128, 24)], torch.randn(900, 128)
    inputs[:, 3] += 200
    inputs[:, 7] *= 30
    for layer in layers:
        layer.weight[:, 7] /= 30
    inputs[-1] *= 1000
    quantized = int8.Int8Linear(layers)
    quantized(inputs[:500])
    found, expected = quantized(inputs[500:]), torch.cat([layer(inputs[500:]) for layer in layers], dim=1)
    assert relative_error(found[:-1], expected[:-1]) < 0.02
    assert (found[-1] - expected[-1]).norm() < 0.05 * expected[-1].norm()


@torch.no_grad()
def test_the_largest_products_do_not_overflow_and_dead_channels_stay_finite():
    layer, inputs = nn.Linear(64, 5), torch.linspace(0, 9, 50)[:, None].repeat(1, 64)
    layer.weight[0], layer.weight[1], layer.weight[2] = 1, -1, 0
    layer.weight[3], layer.weight[4] = torch.tensor([1, 0]).repeat(32), torch.tensor([0, 1, 1, 0]).repeat(16)
    inputs[:, 0] = 0
    torch.testing.assert_close(int8.Int8Linear([layer], floor=0.0)(inputs), layer(inputs), rtol=0.01, atol=0.3)


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "deberta-v2"])
def test_a_quantized_copy_follows_its_encoder_and_leaves_it_as_it_was(kind):
    encoder = Encoder(tiny.model(kind, list(tiny.WORDS)), tiny.tokenizer())
    tokens = encoder.tokenize(TEXTS, ["smith"] * len(TEXTS))
    copy = encoder.quantized()
    copy.logits(encoder.tokenize([text[:25] for text in TEXTS], ["smith"] * len(TEXTS)))  # longer posts may follow
    exact, quantized = encoder.logits_and_states(tokens, 1), copy.logits_and_states(tokens, 1)
    for found, expected in zip(quantized, exact, strict=True):
        assert 1e-3 < relative_error(torch.tensor(found), torch.tensor(expected)) < 0.1
    np.testing.assert_array_equal(encoder.logits(tokens), exact[0])


@pytest.mark.parametrize("kind", ["bert", "deberta-v2"])
def test_readings_of_a_post_share_their_lower_layers_and_no_other_posts(kind):
    encoder = Encoder(tiny.model(kind, list(tiny.WORDS), num_hidden_layers=5), tiny.tokenizer())
    sharing, texts = encoder.sharing_prefixes(2), np.repeat(TEXTS[:30], 2).tolist()
    alike = encoder.tokenize(texts, ["supports smith"] * 60)
    np.testing.assert_allclose(sharing.logits(alike), encoder.logits(alike), atol=1e-5)

    unlike = encoder.tokenize(texts, ["a opposes smith", "a supports the jones plan"] * 30)
    found = sharing.logits_and_states(unlike, 4)
    for one, alone, exact in zip(
        found, sharing.logits_and_states(unlike, 4, batch_size=1), encoder.logits_and_states(unlike, 4), strict=True
    ):
        np.testing.assert_allclose(one, alone, atol=1e-5)
        assert 1e-4 < relative_error(torch.tensor(one), torch.tensor(exact)) < 0.5


def test_many_posts_are_predicted_in_int8_and_few_in_fp32(wide, capsys):
    exact = probabilities(TEXTS, wide, precision="fp32")
    np.testing.assert_allclose(probabilities(TEXTS[:100], wide), exact[:100], atol=1e-5)
    assert "int8" not in capsys.readouterr().err

    fast = probabilities(TEXTS, wide)
    assert "in int8, which agrees with fp32" in capsys.readouterr().err
    assert 1e-5 < relative_error(torch.tensor(fast), torch.tensor(exact)) < 0.05
    np.testing.assert_array_equal(probabilities(TEXTS, wide), fast)


def test_a_model_that_rounding_changes_is_not_run_in_int8(wide, capsys):
    """Two large weights cancel, and leave no precision for the others in their row."""
    model = transformers.AutoModelForSequenceClassification.from_pretrained(wide)
    block = model.bert.encoder.layer[0]
    with torch.no_grad():
        for parameter in block.intermediate.dense.parameters():
            parameter[1] = parameter[0]
        block.output.dense.weight[:, :2] += 1e4 * torch.randn(256, 1) * torch.tensor([1, -1])
    model.save_pretrained("model")
    tiny.tokenizer().save_pretrained("model")
    exact = probabilities(TEXTS, "model", precision="fp32")
    np.testing.assert_allclose(probabilities(TEXTS, "model"), exact, atol=0.02)
    assert "in int8" not in capsys.readouterr().err


def test_the_teacher_changes_to_int8_once_it_has_read_enough(wide, capsys):
    labels = dict(enumerate(["contradiction", "neutral", "entailment"]))
    transformers.AutoModelForSequenceClassification.from_pretrained(wide, id2label=labels).save_pretrained("model")
    tiny.tokenizer().save_pretrained("model")
    fast, exact = (load_classifier("zero-shot:model", ModelOptions(precision=one)) for one in ("auto", "fp32"))
    for start in range(0, 80, 16):
        asked = TEXTS[start : start + 16], [""] * 16
        np.testing.assert_allclose(*(next(one.probabilities(*asked)) for one in (fast, exact)), atol=0.02)
        assert ("in int8" in capsys.readouterr().err) == (start == 32)


def test_labels_given_in_int8_are_known_as_the_models_own(wide, capsys):
    """A few are asked again to tell, and so few are run in fp32."""
    labelled = elecbert.label(TEXTS, labeler=wide).table
    assert "in int8" in capsys.readouterr().err
    assert elecbert.label(labelled, labeler=wide, precision="fp32").table == labelled


@pytest.mark.parametrize(("noise", "is_kept"), [(0.05, True), (0.5, False)])
def test_its_own_labels_outlast_rounding_and_another_models_do_not(wide, noise, is_kept):
    labelled = elecbert.label(TEXTS[:40], labeler=wide).to_frame()
    columns = list(labelled.filter(like="p_"))
    logits = np.log(labelled[columns].to_numpy().clip(1e-4))
    logits += noise * np.random.default_rng(0).normal(size=logits.shape) * logits.std()
    labelled[columns] = softmax(logits, axis=1)
    labelled.loc[0, columns] = softmax(0.7 * logits[0])  # one post in doubt is further off
    assert (elecbert.label(labelled, labeler=wide, limit=3).table["label"].null_count == 0) == is_kept


def test_the_estimator_can_be_held_to_fp32(wide):
    exact, fast = (elecbert.PostClassifier.load(wide, precision=one).predict_proba(TEXTS) for one in ("fp32", None))
    np.testing.assert_allclose(exact, probabilities(TEXTS, wide, precision="fp32"), atol=2e-6)
    assert not np.allclose(exact, fast, atol=1e-5)


def test_noise_is_allowed_more_than_a_bias_and_nothing_that_is_no_number():
    expected, noise = np.random.default_rng(0).normal(size=(2, 64, 3))
    assert agrees(expected + 0.03 * noise, expected)
    assert not agrees(expected + 0.1 * noise, expected)
    assert not agrees(expected + 0.03, expected)
    assert not agrees(expected * np.nan, expected)
    assert not agrees(np.ones((64, 3)), np.ones((64, 3)))  # posts that are all alike prove nothing
