import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from helpers import ROOT, kill_when, run_on_a_full_disk, write, write_csv
from safetensors.torch import load_file

import elecbert
from elecbert import ElecbertError
from elecbert.models.folder import WEIGHTS
from elecbert.models.transformer.encoder import Encoder
from elecbert.training.neural import checkpoints
from elecbert.training.neural.initialization import load_pretrained
from elecbert.training.neural.trainer import FineTuner
from elecbert.training.recipes.loading import load_recipe

# 167 training rows: the last batch is short, and so is the last group of batches.
POSTS = tiny.posts(209, (3, 1, 2), clarity=0.7)
SETTINGS = {"learning_rate": 1e-3, "epochs": 2, "precision": "fp32", "rebalance": "weights"}
LAUNCH = [sys.executable, "-m", "accelerate.commands.launch"]


def flags(**settings):
    return [str(part) for name, value in settings.items() for part in (f"--{name.replace('_', '-')}", value)]


def losses(epochs):
    return [epoch[key] for epoch in epochs for key in ("train_loss", "validation_loss")]


def test_the_run_folder_records_how_the_model_was_made(trained, encoder):
    folder = Path(trained.model)
    assert {path.name for path in folder.iterdir()} == {
        *("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"),
        *("README.md", "recipe.yaml", "versions.json", "metrics.json", "trained-on.npy", "held-out.npy"),
    }
    recipe = load_recipe(folder / "recipe.yaml")
    assert (recipe.model, recipe.epochs, recipe.rebalance) == (str(encoder), 8, "smote")
    assert recipe.precision != "auto"
    assert json.loads((folder / "versions.json").read_text())["torch"].split("+")[0] == torch.__version__.split("+")[0]
    assert json.loads((folder / "config.json").read_text())["elecbert"]["format_version"] == 2

    metrics = json.loads((folder / "metrics.json").read_text())
    assert [epoch["epoch"] for epoch in metrics["epochs"]] == list(range(1, 9))
    assert metrics["best"]["macro_f1"] > 0.95 > metrics["majority"]["macro_f1"]
    assert set(metrics["best"]["per_class"]) == set(tiny.WORDS)
    assert len(set(metrics["rebalanced_rows"].values())) == 1
    assert metrics["best"]["n"] == pytest.approx(120, abs=1)  # validation rows are never rebalanced


def test_the_best_epoch_is_kept_and_its_scores_are_the_saved_models(encoder, monkeypatch):
    validation, evaluate = [], FineTuner.evaluate

    def ruin_the_last_epoch(self, **options):
        validation[:] = [self.data.validation]
        if self.state.epoch == 3:
            torch.nn.init.zeros_(self.encoder.model.classifier.weight)
        return evaluate(self, **options)

    monkeypatch.setattr(FineTuner, "evaluate", ruin_the_last_epoch)
    result = elecbert.train(tiny.posts(1000, clarity=0.8), "model", model=encoder, **SETTINGS | {"epochs": 3})
    assert result.best["macro_f1"] == max(epoch["macro_f1"] for epoch in result.epochs) > result.epochs[2]["macro_f1"]

    rows = {"text": validation[0].texts.to_pylist(), "label": [result.classes[n] for n in validation[0].labels]}
    assert elecbert.evaluate(rows, "model").macro_f1 == pytest.approx(result.best["macro_f1"])


@pytest.mark.parametrize("rebalance", ["smote", "oversample", "undersample", "weights", "none"])
def test_rebalancing_does_not_tilt_the_predicted_shares(encoder, rebalance):
    shares = (0.7, 0.1, 0.2)
    settings = SETTINGS | {"rebalance": rebalance, "learning_rate": 3e-3, "epochs": 6, "max_steps": 80}
    elecbert.train(tiny.posts(1500, shares, clarity=0.8), "model", model=encoder, **settings)
    table = elecbert.predict(tiny.posts(1500, shares, clarity=0.8, seed=1), "model").table
    assert [np.mean(table[f"p_{name}"]) for name in tiny.WORDS] == pytest.approx(shares, abs=0.035)
    assert np.mean(np.array(table["prediction"]) == np.array(table["label"])) > 0.75


@pytest.mark.parametrize(
    "equivalent", [{"batch_size": 8, "gradient_accumulation": 4}, {"unpadded": False}], ids=["accumulation", "padded"]
)
def test_equivalent_settings_give_the_same_losses(encoder, equivalent):
    one = elecbert.train(POSTS, "one", model=encoder, **SETTINGS)
    other = elecbert.train(POSTS, "other", model=encoder, **SETTINGS | equivalent)
    assert losses(other.epochs) == pytest.approx(losses(one.epochs), abs=1e-4)


def test_the_head_alone_learns_at_its_own_rate(encoder):
    settings = SETTINGS | {"learning_rate": 1e-9, "max_steps": 1}
    tuned, still = (
        load_file(Path(elecbert.train(POSTS, out, model=encoder, head_learning_rate=rate, **settings).model, WEIGHTS))
        for out, rate in (("tuned", 0.1), ("still", None))
    )
    moved = {name for name in tuned if not torch.allclose(tuned[name], still[name], atol=1e-6)}
    assert moved == {"classifier.weight", "classifier.bias"}
    assert not torch.equal(tuned["classifier.weight"].sign(), still["classifier.weight"].sign())  # no mere rescaling


def test_bare_accelerate_launch_trains_on_the_sample_says_so_and_makes_no_noise(encoder):
    launcher = ["--config_file", ROOT / "configs/accelerate/single.yaml"]
    done = subprocess.run(
        [*LAUNCH, *launcher, ROOT / "scripts/finetune.py", *flags(model=encoder, max_steps=3)],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    said = [line.split()[0] for line in done.stderr.splitlines() if line.strip() and "/s]" not in line]
    assert said == ["No", "Columns:", "The", "Fine-tuning", "Validating", "Epoch"]
    assert "synthetic sample" in done.stderr
    assert "against VADER's labels" in done.stdout
    assert "synthetic sample" in Path("runs/model/README.md").read_text()


def test_under_accelerate_every_core_is_used():
    write(
        "threads.py",
        "from elecbert.models.transformer.runtime import *\n"
        "with neural_runtime: print(torch.get_num_threads(), own_cores())",
    )
    threads, cores = subprocess.run([*LAUNCH, "threads.py"], capture_output=True, text=True, check=True).stdout.split()
    assert threads == cores


@pytest.mark.parametrize("kind", ["electra", "albert", "deberta-v2", "distilbert"])
def test_other_encoders_learn(kind):
    base = tiny.save(Path("base"), kind, ["yes", "no"], embedding_size=32, pooler_hidden_size=32)
    result = elecbert.train(
        tiny.posts(1200, (1, 0, 1)), "model", model=base, learning_rate=1.5e-3, epochs=3, rebalance="none"
    )
    assert result.unpadded == (kind in ("distilbert", "deberta-v2"))
    assert elecbert.evaluate(tiny.posts(100, (1, 0, 1), seed=1), "model").accuracy > 0.9


@pytest.mark.parametrize(("theirs", "is_kept"), [(["NEG", "POS"], True), (["POS", "NEG"], False)])
def test_a_trained_head_is_kept_only_if_its_classes_are_ours_in_our_order(theirs, is_kept):
    base = str(tiny.save(Path("base"), "bert", theirs))
    student = load_pretrained(load_recipe(model=base), ["negative", "positive"], reads_target=False)
    assert torch.equal(Encoder.load(base).output_layer().weight, student.output_layer().weight) == is_kept


def test_unlabelled_rows_among_labelled_ones_are_counted_not_filled(encoder):
    stance = [
        {"text": row["text"], "label": {"negative": "against", "positive": "favor"}.get(row["label"])} for row in POSTS
    ]
    result = elecbert.train(stance, "model", model=encoder, max_steps=1)
    assert result.classes == ["against", "favor"]
    assert result.left_out == {"no label": sum(row["label"] is None for row in stance)}


def test_a_model_is_replaced_only_when_told_and_other_files_never(trained, encoder):
    shutil.copytree(trained.model, "model")
    notes = write("model/notes.csv", "mine")
    with pytest.raises(ElecbertError, match="overwrite=True"):
        elecbert.train(POSTS, "model", model=encoder)
    elecbert.train(POSTS, "model", model=encoder, max_steps=1, overwrite=True)
    assert load_recipe("model/recipe.yaml").max_steps == 1
    assert notes.read_text() == "mine"

    write("project/README.md", "mine")
    with pytest.raises(ElecbertError, match=r"README\.md"):
        elecbert.train(POSTS, "project", model=encoder, overwrite=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": tiny.posts(20, (1, 0, 0))}, "two classes"),
        ({"learning_rate": 1e30, "precision": "fp32"}, "diverged"),
        ({"precision": "fp16"}, "needs a CUDA GPU"),
        ({"model": "ada/none"}, "Hub"),
    ],
)
def test_what_cannot_be_trained_leaves_no_model(encoder, settings, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.train(**{"data": POSTS, "out": "model", "model": encoder} | settings)
    assert not Path("model/config.json").exists()


@pytest.mark.parametrize("room", [50_000, 120_000], ids=["weights", "optimiser"])
def test_a_full_disk_is_one_message(encoder, room):
    training = flags(data=write_csv("posts.csv", POSTS), out="model", model=encoder, max_steps=1)
    done = run_on_a_full_disk([sys.executable, ROOT / "scripts/finetune.py", *training], room)
    assert done.returncode == 2, done.stderr
    assert done.stderr.splitlines()[-1].startswith("elecbert train: The disk is full")
    assert not Path("model/config.json").exists()


class TestResuming:
    @pytest.fixture
    def settings(self):
        return SETTINGS | {"model": tiny.save(Path("base"), dropout=0.1), "epochs": 3}

    @staticmethod
    def interrupt(monkeypatch, step, settings):
        """Stop once `step` is saved, with a checkpoint at every step."""
        on_save = checkpoints.Checkpoints.on_save

        def stop(self, args, state, control, **_):
            on_save(self, args, state, control)
            if state.global_step == step:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
            patch.setattr(checkpoints.Checkpoints, "on_save", stop)
            with pytest.raises(KeyboardInterrupt):
                elecbert.train(POSTS, "resumed", **settings)

    @staticmethod
    def assert_same_model(settings, posts=POSTS):
        resumed, straight = (elecbert.train(posts, out, **settings) for out in ("resumed", "straight"))
        assert losses(resumed.epochs) == pytest.approx(losses(straight.epochs), abs=1e-5)
        torch.testing.assert_close(
            load_file("resumed/model.safetensors"), load_file("straight/model.safetensors"), atol=0, rtol=0
        )

    @pytest.mark.parametrize("step", [6, 9, 18], ids=["end of an epoch", "middle of one", "very end"])
    def test_from_any_checkpoint(self, settings, monkeypatch, capsys, step):
        self.interrupt(monkeypatch, step, settings)
        self.assert_same_model(settings)
        assert f"Resuming from step {step} of 18" in capsys.readouterr().err

    def test_past_a_half_written_checkpoint(self, settings, monkeypatch, capsys):
        self.interrupt(monkeypatch, 9, settings)
        os.truncate("resumed/checkpoints.partial/checkpoint-9/optimizer.pt", 100)
        self.assert_same_model(settings)
        assert "Resuming from step 8 " in capsys.readouterr().err

    @pytest.mark.parametrize("changed", ["data", "recipe"])
    def test_a_change_is_noticed_not_resumed(self, settings, monkeypatch, capsys, changed):
        self.interrupt(monkeypatch, 9, settings)
        self.assert_same_model(settings | {"seed": 42 + (changed == "recipe")}, POSTS[changed == "data" :])
        assert "starts afresh" in capsys.readouterr().err

    def test_after_kill_9(self, settings):
        settings |= {"epochs": 10}
        command = [
            sys.executable,
            ROOT / "scripts/finetune.py",
            *flags(data=write_csv("posts.csv", POSTS), out="resumed", **settings),
        ]
        kill_when(command, Path("resumed/checkpoints.partial/checkpoint-18").exists)
        assert not Path("resumed/config.json").exists()
        self.assert_same_model(settings, "posts.csv")
