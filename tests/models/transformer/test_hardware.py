"""The driver is a stand-in `nvidia-smi` on PATH. torch is the real one, with no GPU to use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from helpers import ROOT, write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.models.transformer import nvidia
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import best_device
from elecbert.training.recipes.loading import load_recipe

A100 = "echo 'NVIDIA A100-SXM4-40GB, 550.54.15, 8.0'"
OLD_DRIVER = """case "$1" in *compute_cap*) exit 2;; esac; echo 'Tesla T4, 470.82.01'"""


@pytest.fixture
def driver(monkeypatch):
    if torch.backends.cuda.is_built() and shutil.which("nvidia-smi"):
        pytest.skip("it needs a torch that cannot reach a real GPU")

    def install(script):
        write("bin/nvidia-smi", f"#!/bin/sh\n{script}\n").chmod(0o755)

    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    return install


@pytest.mark.parametrize(
    ("script", "build", "advice"),
    [
        (A100, "cu126", "`pip install torch==2.14.1+cu126 --index-url https://download.pytorch.org/whl/cu126`"),
        ("echo 'NVIDIA H100 80GB HBM3, 580.65.06, 9.0'", "cu132", "torch==2.16.0+cu132"),
        ("echo 'Tesla V100-SXM2-16GB, 580.65.06, 7.0'", "cu126", "torch==2.14.1+cu126"),
        ("printf 'RTX 4090, 581.15, 8.9\\r\\nGTX 1080, 581.15, 6.1\\r\\n'", "cu126", "torch==2.14.1+cu126"),
        ("echo 'NVIDIA GeForce RTX 5090, 570.86.16, 12.0'", "cu132", "driver to 580 or later"),
        ("echo 'GRID A100D-20C, 535.104.05, [N/A]'", "cu126", "torch==2.14.1+cu126"),
        (OLD_DRIVER, "cu132", "driver to 580 or later"),
        ("echo 'Tesla K80, 470.82.01, 3.7'", "cpu", "No build of torch"),
        ("echo 'NVIDIA Future, 700.10, 13.0'", "cpu", "No build of torch"),
        ("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18", "cu132", "restarts"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_refused_with_the_fix(driver, monkeypatch, script, build, advice):
    driver(script)
    monkeypatch.setattr(torch.version, "cuda", None)  # the advice depends on the build that is installed
    with pytest.raises(ElecbertError, match="device='cpu'") as refusal:
        best_device()
    assert advice in str(refusal.value)
    assert nvidia.build_to_install() == build


def test_the_build_that_is_installed_is_not_advised(driver, monkeypatch):
    driver(A100)
    monkeypatch.setattr(torch.version, "cuda", "12.6")
    with pytest.raises(ElecbertError, match="This build suits it"):
        best_device()


@pytest.mark.parametrize("script", ["echo 'No devices were found'; exit 6", "echo 'NVIDIA-SMI has failed'; exit 9"])
def test_a_driver_with_no_gpu_is_a_cpu_machine(driver, script):
    driver(script)
    assert (best_device().type, nvidia.build_to_install()) == ("cpu", "cpu")


@pytest.mark.parametrize(
    ("name", "value"), [("CUDA_VISIBLE_DEVICES", ""), ("CUDA_VISIBLE_DEVICES", "-1"), ("ACCELERATE_USE_CPU", "True")]
)
def test_whoever_has_switched_the_gpu_off_gets_the_cpu(driver, monkeypatch, name, value):
    driver(A100)
    monkeypatch.setenv(name, value)
    assert best_device().type == "cpu"
    with pytest.raises(ElecbertError, match="device='cuda'"):
        best_device("cuda")


def test_the_build_is_chosen_with_nothing_installed_and_for_the_pinned_torch(driver):
    def printed(*arguments):
        return subprocess.check_output([sys.executable, "-I", "-S", nvidia.__file__, *arguments], text=True).strip()

    driver(A100)
    assert (printed(), printed("cu126")) == ("cu126", "2.14.1")
    for build in ("cu132", "cpu", ""):
        assert f"\ntorch=={printed(build)}\n" in (ROOT / "requirements.lock").read_text()


def test_each_command_stops_beside_an_idle_gpu_unless_it_is_told_to_use_the_cpu(driver, cli, encoder, trained):
    driver(A100)
    posts, model = write_csv("posts.csv", tiny.posts(40)), trained.model
    for command in (
        ["train", "--data", posts, "--model", encoder, "--max-steps", 1, "--out", "model"],
        ["label", posts, "--labeler", model, "--out", "labelled.csv"],
        ["predict", posts, "--model", model, "--out", "predicted.csv"],
        ["evaluate", posts, "--model", model],
        ["watch", write("live.jsonl", '{"text": "Biden is great"}\n'), "--election=us2020", "--model", model, "--once"],
    ):
        refused = cli(*command)
        assert (refused.status, "A100" in refused.err, "--device cpu" in refused.err) == (2, True, True)
        assert cli(*command, "--device", "cpu").status == 0
    assert "--device cpu" in cli("serve", "--model", model, "--port", 0, "--folder", "jobs").err
    assert cli("label", posts, "--out", "vader.csv").status == 0

    texts, labels = zip(*(row.values() for row in tiny.posts(40)), strict=True)
    estimator = elecbert.PostClassifier(model=encoder, max_steps=1, device="cpu").fit(texts, labels)
    assert len(estimator.predict(texts)) == 40


def test_a_missing_device_is_refused_before_the_posts_are_read(encoder):
    with pytest.raises(ElecbertError, match="needs an NVIDIA GPU"):
        elecbert.train(write("posts.csv", "text,label\n"), "model", model=encoder, device="cuda")


def test_the_device_is_no_part_of_the_model(encoder, capsys):
    recipe = load_recipe(load_recipe(model=encoder, max_steps=1, device="cpu"), seed=1)
    assert recipe.device == "cpu"
    elecbert.train(tiny.posts(40), "model", config=recipe)
    assert "device" not in Path("model/recipe.yaml").read_text()
    elecbert.train(
        tiny.posts(40), "model", config=recipe, device="auto", reuse=True
    )  # or it would refuse to replace it


def test_a_batch_that_overflows_fp16_is_run_again_in_fp32():
    encoder = Encoder(tiny.model("bert", ["negative", "positive"]), tiny.tokenizer(), unpadded=False)
    encoder.model.bert.encoder.layer[0].intermediate.dense.bias.data += 1e5
    tokens = encoder.tokenize([row["text"] for row in tiny.posts(5)])
    with torch.autocast("cpu", torch.float16):
        assert encoder(**encoder.pad(tokens)).isnan().all()
    half = encoder.in_precision("fp16")
    logits, (same_logits, states) = half.logits(tokens), half.logits_and_states(tokens, 1)
    np.testing.assert_array_equal(logits, encoder.logits(tokens))
    np.testing.assert_array_equal(same_logits, logits)
    assert np.isfinite(states).all()


def test_cudnn_attention_is_off_only_while_a_model_runs():
    encoder, seen = Encoder(tiny.model("bert", ["negative", "positive"]), tiny.tokenizer()), []
    encoder.logits(encoder.tokenize(["great"]), lambda _: seen.append(torch.backends.cuda.cudnn_sdp_enabled()))
    assert (seen, torch.backends.cuda.cudnn_sdp_enabled()) == ([False], True)
