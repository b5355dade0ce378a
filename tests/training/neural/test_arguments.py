import math
import os
import sys
from pathlib import Path

import pytest
import tiny
import torch
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import elecbert
from elecbert import ElecbertError
from elecbert.training.neural import initialization
from elecbert.training.neural.collation import FILLER, Mixer, ShuffledAndFilled
from elecbert.training.neural.trainer import FineTuner, _may_skip_parameters
from elecbert.training.recipes.loading import load_recipe

POSTS = tiny.posts(80, (3, 1, 2))
SETTINGS = {"learning_rate": 1e-3, "epochs": 2, "precision": "fp32", "rebalance": "none", "batch_size": 16}
RECIPE = """
training_arguments:
  report_to: tensorboard
  run_name: secret project
  logging_steps: 3
  gradient_checkpointing: false
  lr_scheduler_type: cosine_with_min_lr
  lr_scheduler_kwargs: {min_lr: 1e-4}
"""


def losses(trained):
    return [epoch[key] for epoch in trained.epochs for key in ("train_loss", "validation_loss")]


@pytest.fixture(scope="module")
def plain(encoder, tmp_path_factory):
    return elecbert.train(POSTS, tmp_path_factory.mktemp("plain"), model=encoder, **SETTINGS)


def test_tensorboard_gets_the_recipes_schedule_and_the_scores(encoder):
    recipe = write("recipe.yaml", RECIPE)
    trained = elecbert.train(POSTS, "model", config=recipe, model=encoder, **SETTINGS)
    events = EventAccumulator("model/tensorboard").Reload()
    rates = {event.step: event.value for event in events.Scalars("train/learning_rate")}
    assert list(rates) == [3, 5, 6, 9, 10]
    assert rates[6] == pytest.approx(1e-4 + 9e-4 * (1 + math.cos(math.pi * 5 / 10)) / 2)
    scores = [event.value for event in events.Scalars("eval/macro_f1")]
    assert scores == pytest.approx([epoch["macro_f1"] for epoch in trained.epochs])

    for name in ("README.md", "recipe.yaml"):
        assert "cosine_with_min_lr" in (stored := Path("model", name).read_text())
        assert "secret" not in stored
    untracked = {"training_arguments": "report_to=none", "reuse": True}
    assert elecbert.train(POSTS, "model", config=recipe, model=encoder, **SETTINGS | untracked).epochs == trained.epochs


def test_checkpointing_recomputes_each_layer_and_logging_changes_no_loss(encoder, plain):
    calls = []
    arguments = {"gradient_checkpointing": True, "logging_steps": 3}

    def count(module, _):
        calls.extend([module] * (type(module).__name__ == "BertIntermediate" and module.training))

    with torch.nn.modules.module.register_module_forward_pre_hook(count):
        trained = elecbert.train(POSTS, "model", model=encoder, training_arguments=arguments, **SETTINGS)
    assert len(calls) == 10 * 2 * 2  # steps, layers, passes
    assert losses(trained) == pytest.approx(losses(plain), abs=1e-4)


@pytest.mark.parametrize(
    "arguments",
    ["optim=sgd", "label_smoothing_factor=0.3", "neftune_noise_alpha=5", "lr_scheduler_type=reduce_lr_on_plateau"],
)
def test_a_key_takes_effect(encoder, plain, arguments):
    trained = elecbert.train(POSTS, "model", model=encoder, training_arguments=arguments, **SETTINGS)
    assert losses(trained) != pytest.approx(losses(plain), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("max_gradnorm=1", "Did you mean max_grad_norm"),
        ("max_grad_norm=one", "max_grad_norm: Input should be a valid number"),
        ("lr_scheduler_type=wavy", "wavy"),
        ("lr_scheduler_type=cosine_with_min_lr", "min_lr"),
        ("optim=adamw_bnb_8bit", "bitsandbytes"),
        ("optim=schedule_free_adamw", "steps of its own"),
        ("report_to=tensorbored", "no tracker"),
        ("num_train_epochs=2", "`epochs`"),
        ("bf16=true", "`precision`"),
        ("fp16=true", "`precision`"),
        ("hub_token=hf_x", "`push_to_hub`"),
        ("eval_steps=5", "every epoch ends with a validation"),
        ("tensorboard", "KEY=VALUE"),
        ('{"report_to": ', "training_arguments"),
    ],
)
def test_a_key_that_cannot_work_is_refused_before_the_posts_are_read(encoder, arguments, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.train(write("posts.csv", "text,label\n"), "model", model=encoder, training_arguments=arguments)


def test_the_recipes_precision_beats_the_launchers(encoder, plain, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # or a launch takes every core, which the other tests need
    assert losses(elecbert.train(POSTS, "model", model=encoder, **SETTINGS)) == pytest.approx(losses(plain), abs=1e-6)


def test_a_loss_scale_that_has_collapsed_stops_the_run(encoder, monkeypatch):
    def fit(tuner, _):
        tuner.recipe = tuner.recipe.model_copy(update={"precision": "fp16"})
        scaler = tuner.accelerator.scaler = torch.amp.GradScaler("cpu")
        optimizer = torch.optim.AdamW([weight := torch.ones(1, requires_grad=True)], fused=True)
        for _ in range(17):
            tuner.log({"loss": 1.0})
            scaler.scale(weight * torch.inf).backward()
            scaler.step(optimizer)
            scaler.update()
        tuner.log({"loss": 1.0})

    monkeypatch.setattr(FineTuner, "fit", fit)
    with pytest.raises(ElecbertError, match=r"overflowed the range of fp16\. Give precision='fp32'"):
        elecbert.train(POSTS, "model", model=encoder, **SETTINGS)


@given(st.integers(1, 100), st.integers(1, 33), st.integers(1, 8))
def test_any_number_of_processes_share_the_batches_of_one(examples, batch_size, processes):
    def batches(processes):
        sampler = ShuffledAndFilled(examples, batch_size, processes, 0, lambda: 0)
        rows = torch.tensor(list(sampler)).view(-1, processes * math.ceil(batch_size / processes))
        assert rows.numel() == len(sampler)
        return [batch[batch != FILLER].tolist() for batch in rows]

    assert batches(processes) == batches(1)


@pytest.mark.parametrize("unpadded", [True, False])
def test_ddp_searches_for_unused_parameters_only_if_there_are_some(encoder, unpadded):
    recipe = load_recipe(model=encoder, unpadded=unpadded, frozen_layers=1)
    mixer = Mixer(initialization.load_pretrained(recipe, ["negative", "positive"], reads_target=False))
    batch = mixer.encoder.pad(mixer.encoder.tokenize(["great plan"]))
    batch |= {"pairs": torch.zeros(1, 2, dtype=int), "mix": torch.zeros(1), "soft_labels": torch.ones(1, 2)}
    assert not _may_skip_parameters(mixer, batch)
    mixer.encoder.model.spare = torch.nn.Linear(1, 1)
    assert _may_skip_parameters(mixer, batch)


def test_frozen_layers_keep_away_from_fused_attention_on_an_apple_gpu(monkeypatch):
    recipe = load_recipe(model=tiny.save("base", dropout=0.1), frozen_layers=1)
    monkeypatch.setattr(initialization, "best_device", lambda _: torch.device("mps"))
    monkeypatch.delattr(torch.nn.functional, "scaled_dot_product_attention")
    encoder = initialization.load_pretrained(recipe, ["negative", "positive"], reads_target=False).train()
    assert encoder(**encoder.pad(encoder.tokenize(["great plan"]))).isfinite().all()


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
def test_a_loaders_workers_are_forked_so_that_a_script_needs_no_main_guard(encoder, monkeypatch):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    elecbert.train(POSTS, "model", model=encoder, max_steps=1, training_arguments={"dataloader_num_workers": 1})
    assert forks
