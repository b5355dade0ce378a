import pytest
import tiny
import torch

from elecbert.models.transformer.attention import _attend, _dropout_mask
from elecbert.models.transformer.encoder import Encoder

LABELS = ["negative", "neutral", "positive"]
TEXTS = ["great", "smith [PAD] on the road", "the " * 40, *(row["text"] for row in tiny.posts(9))]


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert", "distilbert", "deberta-v2"])
def test_logits_and_gradients_equal_the_stock_models(kind):
    model = tiny.model(kind, LABELS).double().train()
    for name, weight in model.named_parameters():
        if name.endswith("bias"):  # they start at zero, which would hide one that is left out
            torch.nn.init.normal_(weight, std=0.1)
    results = []
    for unpadded in (True, False):
        encoder = Encoder(model, tiny.tokenizer(), unpadded=unpadded)
        assert encoder.unpadded == unpadded
        model.zero_grad()
        logits = encoder(**encoder.pad(encoder.tokenize(TEXTS, ["smith", "", "jones on tax"])))
        torch.nn.functional.cross_entropy(logits, torch.arange(len(TEXTS)) % 3).backward()
        results.append({"logits": logits} | {name: weight.grad.clone() for name, weight in model.named_parameters()})
    slack = 1e4 if kind == "deberta-v2" else 1  # the stock model takes its scale in fp32
    torch.testing.assert_close(*results, atol=1e-10 * slack, rtol=1e-7 * slack)


def test_the_dense_layers_see_real_tokens_only_and_the_last_sees_one_a_post():
    encoder = Encoder(tiny.model("bert", LABELS).double(), tiny.tokenizer())  # so that the modules themselves run
    seen = []
    for layer in encoder.model.bert.encoder.layer:
        layer.intermediate.dense.register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0])))
    tokens = encoder.tokenize(TEXTS)
    encoder(**encoder.pad(tokens))
    assert seen == [sum(map(len, tokens["input_ids"])), len(TEXTS)]


def test_dropout_is_on_in_training_only():
    encoder = Encoder(tiny.model("bert", LABELS, dropout=0.1), tiny.tokenizer())
    encoder.model.bert.embeddings.dropout.p = encoder.model.dropout.p = 0  # leaves the encoder layers' own
    batch = encoder.pad(encoder.tokenize(TEXTS))
    assert not torch.equal(encoder.train()(**batch), encoder(**batch))
    assert torch.equal(encoder.eval()(**batch), encoder(**batch))


def test_dropout_keeps_its_rate_and_the_mean_in_each_of_the_four_draws():
    torch.manual_seed(0)
    dropped = _dropout_mask(torch.ones(250_000, 4), 0.1)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.1] * 4, abs=0.003)
    assert dropped.mean().item() == pytest.approx(1, abs=0.002)


def test_attention_with_dropout_is_the_same_attention():
    queries, keys, values = torch.randn(3, 2, 4, 5, 8, generator=torch.Generator().manual_seed(0))
    bias = torch.where(torch.arange(5) < torch.tensor([[2], [5]]), 0, -torch.inf)[:, None, None]
    torch.testing.assert_close(*(_attend(queries, keys, values, bias, 0.3, rate) for rate in (1e-9, 0)))
