import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file

import elecbert
from elecbert import ElecbertError
from elecbert.training.neural.checkpoints import Checkpoints

POSTS = tiny.posts(200)
SETTINGS = {"lora_rank": 3, "learning_rate": 1e-3, "epochs": 3, "batch_size": 16, "precision": "fp32"}
SETTINGS |= {"rebalance": "none", "head_learning_rate": 1e-2}


@pytest.mark.parametrize(("kind", "frozen"), [("bert", None), ("deberta-v2", 1)])
def test_low_rank_updates_are_merged_into_a_model_that_a_plain_pipeline_loads(kind, frozen):
    base = tiny.save(Path("base"), kind)
    arguments = {"gradient_checkpointing": kind == "bert"}
    trained = elecbert.train(POSTS, "model", model=base, frozen_layers=frozen, training_arguments=arguments, **SETTINGS)
    assert trained.epochs[-1]["train_loss"] < trained.epochs[0]["train_loss"] - 0.05

    before = load_file("base/model.safetensors")
    after = {name.partition(".")[2]: weight for name, weight in load_file("model/model.safetensors").items()}
    for name in (name for name in before if "pooler" not in name):
        is_adapted = before[name].ndim == 2 and "layer." in name and not (frozen and "layer.0" in name)
        update = torch.atleast_2d(after[name] - before[name])
        assert torch.linalg.matrix_rank(update, atol=1e-6) == 3 * is_adapted, name

    pipeline = transformers.pipeline("text-classification", "model", top_k=None)
    texts = [row["text"] for row in POSTS[:20]]
    theirs = [next(one["score"] for one in scores if one["label"] == "positive") for scores in pipeline(texts)]
    np.testing.assert_allclose(elecbert.predict(texts, "model").table["p_positive"], theirs, atol=1e-5)
    assert not any("lora" in name for name in after)


def test_an_interrupted_run_ends_with_the_same_weights(encoder, monkeypatch):
    settings = SETTINGS | {"model": encoder, "epochs": 2, "batch_size": 64}
    elecbert.train(POSTS, "whole", **settings)
    with monkeypatch.context() as patch:
        seal = Checkpoints.on_save
        patch.setattr(Checkpoints, "on_save", lambda *given, **named: seal(*given, **named) or sys.exit())
        with pytest.raises(SystemExit):
            elecbert.train(POSTS, "resumed", **settings)
    assert list(Path("resumed").glob("*/checkpoint-3"))
    elecbert.train(POSTS, "resumed", **settings)
    assert Path("resumed/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()


def test_what_lora_needs_is_said(encoder, monkeypatch):
    with pytest.raises(ElecbertError, match="do not go with unpadded"):
        elecbert.train(POSTS, "model", model=encoder, lora_rank=4, compile=True)
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ElecbertError, match=r"pip install '.\[peft\]'"):
        elecbert.train(POSTS, "model", model=encoder, lora_rank=4)
