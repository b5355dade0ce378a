"""The GPU's own code paths, each against the stock model. `make test-gpu` runs them."""

import json
import os
import socket
import subprocess
import sys
import weakref

import graphed
import numpy as np
import pytest
import tiny
import torch
from accelerate.utils import send_to_device
from helpers import ROOT, write, write_csv

import elecbert
from elecbert.models.transformer.attention import FlatAttention
from elecbert.models.transformer.encoder import Encoder
from elecbert.training.neural import checkpoints
from elecbert.training.neural.graphed_step import GraphedStep
from elecbert.training.neural.trainer import FineTuner

pytestmark = pytest.mark.skipif(not os.environ.get("ELECBERT_TEST_GPU"), reason="needs an NVIDIA GPU: `make test-gpu`")

KINDS = ["bert", "roberta", "distilbert", "deberta-v2"]
LABELS = ["negative", "neutral", "positive"]
POSTS = tiny.uneven_posts()
SETTINGS = {"learning_rate": 3e-3, "schedule": "constant", "epochs": 5, "max_length": 32, "unpadded": True}


@pytest.fixture(autouse=True)
def _on_a_gpu():
    assert torch.cuda.is_available()  # or some would pass on the CPU


def losses(epochs):
    return [epoch["train_loss"] for epoch in epochs]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("frozen_layers", [None, 1])
def test_the_graphed_step_has_the_stock_models_gradients(kind, frozen_layers):
    errors = graphed.gradient_errors(kind, frozen_layers, "cuda")
    assert max(errors.values()) < 0.2, errors


@pytest.mark.parametrize(
    ("kind", "changes", "allowed"),
    [
        *((kind, {}, 0.03) for kind in KINDS),
        ("bert", {"compile": True}, 0.03),
        ("bert", {"batch_size": 8, "gradient_accumulation": 4}, 0.03),
        ("bert", {"precision": "fp16"}, 0.03),
        ("bert", {"precision": "fp32"}, 1e-3),
        ("deberta-v2", {"precision": "fp16"}, 0.03),
        ("bert", {"unpadded": False, "training_arguments": {"gradient_checkpointing": True}}, 0.03),
    ],
)
def test_each_way_to_train_has_the_stock_models_losses(tmp_path, kind, changes, allowed):
    settings = SETTINGS | {"model": tiny.save(tmp_path / "base", kind)}
    stock = elecbert.train(POSTS, "stock", **settings | {"unpadded": False, "precision": "fp32"})
    ours = elecbert.train(POSTS, "ours", **settings | changes)
    np.testing.assert_allclose(losses(ours.epochs), losses(stock.epochs), atol=allowed)
    assert stock.epochs[-1]["train_loss"] < stock.epochs[0]["train_loss"] - 0.25


def test_a_resumed_run_drops_the_same_units(tmp_path, monkeypatch, capsys):
    settings = SETTINGS | {"model": tiny.save(tmp_path / "base", dropout=0.3), "rebalance": "none", "epochs": 3}
    whole = elecbert.train(POSTS, "whole", **settings)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    step = FineTuner.training_step

    def interrupted(trainer, *arguments):
        if trainer.state.global_step == 8:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(FineTuner, "training_step", interrupted)
        elecbert.train(POSTS, "resumed", **settings)
    resumed = elecbert.train(POSTS, "resumed", **settings)
    assert "Resuming from step 8" in capsys.readouterr().err
    np.testing.assert_allclose(losses(resumed.epochs), losses(whole.epochs), atol=2e-3)


def test_two_processes_have_the_losses_of_one(encoder):
    """As two machines, so that one GPU can serve both, which only gloo allows."""
    posts, recipe = write_csv("posts.csv", POSTS), write("recipe.yaml", json.dumps(SETTINGS))
    train = [sys.executable, ROOT / "scripts/finetune.py", f"--data={posts}", f"--model={encoder}", "--out=two"]
    train += [f"--config={recipe}", "--training-arguments=ddp_backend=gloo", "--json"]
    shared = os.environ | {"WORLD_SIZE": "2", "LOCAL_RANK": "0", "GLOO_SOCKET_IFNAME": "lo"}
    with socket.create_server(("127.0.0.1", 0)) as unused:
        shared |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(unused.getsockname()[1])}
    with subprocess.Popen(train, env=shared | {"RANK": "1"}) as second:
        try:
            two = json.loads(subprocess.check_output(train, env=shared | {"RANK": "0"}, timeout=300))
        finally:
            second.kill()
    one = elecbert.train(posts, "one", model=encoder, **SETTINGS)
    assert two["processes"] == 2
    np.testing.assert_allclose(losses(two["epochs"]), losses(one.epochs), atol=0.03)


def test_each_replay_drops_other_units():
    encoder = Encoder(tiny.model("bert", LABELS, dropout=0.3), tiny.tokenizer()).cuda()
    fixed = graphed.collators(encoder)[1]
    step, batch = GraphedStep(encoder, fixed.largest(), compile=False), send_to_device(fixed(range(16)), "cuda")
    assert len({step(batch, torch.tensor(16).cuda(), is_last=True).item() for _ in range(3)}) == 3


def test_every_step_is_replayed_and_the_memory_is_given_back(encoder, monkeypatch):
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(
        torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(weakref.ref(graph)) or replay(graph)
    )
    elecbert.train(POSTS, "model", model=encoder, max_steps=5, **SETTINGS)
    assert [graph() for graph in replays] == [None] * 5


def test_lora_and_the_networks_learn(encoder):
    posts, lora = tiny.posts(600), {"lora_rank": 3, "learning_rate": 1e-3, "head_learning_rate": 1e-2, "batch_size": 16}
    adapted = elecbert.train(posts, "lora", model=encoder, epochs=6, **lora)
    network = elecbert.train(posts, "cnn-bilstm", family="cnn-bilstm", learning_rate=3e-3, epochs=6)
    assert min(max(epoch["accuracy"] for epoch in one.epochs) for one in (adapted, network)) > 0.8


def test_flash_attention_drops_the_same_weights_forward_and_backward():
    is_token = torch.arange(40, device="cuda") < torch.tensor([[40], [17], [1], [33]], device="cuda")
    queries, keys, values = torch.randn(3, 91, 128, device="cuda", dtype=torch.bfloat16, requires_grad=True)
    attention = FlatAttention(is_token, 2)
    context = attention(queries, keys, values, 0.3)
    assert not torch.allclose(context, attention(queries, keys, values, 0), atol=0.1)
    (gradient,) = torch.autograd.grad(context, values, context.detach())
    # The context is linear in the values.
    assert (gradient.float() * values).sum().item() == pytest.approx(context.float().square().sum().item(), rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("precision", "allowed"), [("fp32", 1e-4), ("fp16", 1e-2), ("bf16", 6e-2)])
def test_prediction_agrees_with_the_stock_model_on_a_cpu(kind, precision, allowed):
    model, texts = tiny.model(kind, LABELS), [row["text"] for row in POSTS]
    stock = Encoder(model, tiny.tokenizer(), unpadded=False)
    tokens = stock.tokenize(texts, ["smith"] * len(texts))
    expected = stock.logits_and_states(tokens, 1)
    ours = Encoder(model, tiny.tokenizer()).cuda().in_precision(precision)
    for found, wanted in zip(ours.logits_and_states(tokens, 1, batch_size=50), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=allowed)


def test_posts_that_overflow_fp16_are_run_again_in_fp32():
    encoder = Encoder(tiny.model("bert", LABELS), tiny.tokenizer()).cuda()
    encoder.model.bert.encoder.layer[0].intermediate.dense.bias.data += 1e5
    tokens = encoder.tokenize([row["text"] for row in POSTS])
    np.testing.assert_array_equal(encoder.in_precision("fp16").logits(tokens), encoder.logits(tokens))
