import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, ROOT, read, write

import elecbert
from elecbert import ElecbertError, synthetic
from elecbert.models.provenance import without_digest
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS
from elecbert.models.zero_shot.entailment import EntailmentModel
from elecbert.synthetic.compose import compose


def test_the_bundled_sample_is_what_its_templates_give():
    assert synthetic.POSTS.read_text(encoding="utf-8") == compose()


def test_from_raw_posts_to_a_scored_vote_share_and_again_without_retraining(encoder):
    texts = [row["text"] for row in tiny.posts(500, (1, 1, 3))]
    settings = {
        "config": "paper",
        "model": encoder,
        "learning_rate": 4e-3,
        "epochs": 3,
        "results": {"Smith": 60, "Jones": 40},
    }
    result = elecbert.run(texts, ELECTION, "out", **settings)
    by_vader = elecbert.voteshare("out/labelled.parquet", ELECTION, method="paper")
    assert result.voteshare.based_on == "prediction"
    assert result.voteshare.shares == pytest.approx(by_vader.shares, abs=3)
    assert json.loads(Path("out/voteshare.json").read_text())["mae"] == pytest.approx(
        abs(result.voteshare.shares["Smith"] - 60)
    )
    assert sum(result.train.train_rows.values()) + result.train.best["n"] == sum(result.label.classes.values())
    assert result.report.voteshare.shares == result.voteshare.shares
    assert "agreement with VADER is not accuracy" in " ".join(result.report.cautions)
    assert {"training-loss.svg", "errors.svg", "validation-confusion.svg", "validation-roc.svg"} <= {
        *result.report.files
    }
    assert elecbert.report("out", "again.html").voteshare == result.report.voteshare
    assert Path("again.html").read_bytes() == Path("out/report.html").read_bytes()

    written = Path("out/model/model.safetensors").stat().st_mtime_ns
    assert elecbert.run(texts, ELECTION, "out", **settings).voteshare == result.voteshare
    labelled = read("out/labelled.parquet")
    with pytest.raises(ElecbertError, match="overwrite"):
        elecbert.run(texts[1:], ELECTION, "out", **settings)
    assert read("out/labelled.parquet") == labelled
    assert Path("out/model/model.safetensors").stat().st_mtime_ns == written


def test_by_default_a_teacher_labels_a_sample_once_and_the_time_is_said_first(entailment, monkeypatch, capsys):
    monkeypatch.setitem(DEFAULT_MODELS, "stance", dict.fromkeys(DEFAULT_MODELS["stance"], (str(entailment),)))
    texts = [row["text"] for row in tiny.aimed_posts(200, seed=8000)[::2]]
    result = elecbert.run(texts, ELECTION, "out", model=entailment, limit=100, max_steps=3)
    said = capsys.readouterr().err
    assert re.search(r"Expect about \d+ min .* to label 100, .* to train, .* to read all \d+", said)
    assert result.train.classes == ["against", "none", "favor"]
    assert set(result.train.train_label_sources) == {f"zero-shot:{entailment.name}"}
    rows = read("out/predictions.parquet")
    taught = [row for row in rows if row["label"]]
    assert all(row["p_favor"] == pytest.approx(row["label_p_favor"], abs=1e-5) for row in taught)
    assert Counter(without_digest(row["prediction_source"]) for row in rows) == {
        f"zero-shot:{entailment.name}": len(taught),
        "model:model": 400 - len(taught),
    }

    monkeypatch.setattr(EntailmentModel, "read", None)
    assert elecbert.run(texts, ELECTION, "out", model=entailment, limit=100, max_steps=3).voteshare == result.voteshare


def test_reading_options_hold_for_every_stage(encoder):
    posts = [{"text": row["text"], "date": "03/11/2020", "prediction": "mine"} for row in tiny.posts(100, (1, 0, 1))]
    results = write("results.csv", "candidate,votes\nSmith,3\nJones,1\nLópez,1\n".encode("cp1252"))
    options = {"created_at_column": "", "results": results, "results_encoding": "cp1252"}
    result = elecbert.run(posts, ELECTION, "out", config="paper", model=encoder, max_steps=1, **options)
    assert result.voteshare.result_as_cast == result.report.voteshare.result_as_cast == {"Smith": 60, "Jones": 20}


def test_a_run_on_emotions_ends_with_their_charts():
    result = elecbert.run(tiny.marked_posts(200), ELECTION, "out", config="cnn", prepare="lower", epochs=1)
    assert {"emotions.svg", "validation-roc.svg", "validation-hamming-loss.svg"} <= {*result.report.files}


def test_a_page_of_the_users_own_is_refused_before_training():
    write("out/report.html", "mine")
    with pytest.raises(ElecbertError, match="not a report"):
        elecbert.run(["Smith is great"], ELECTION, "out", config="linear")
    assert [path.name for path in Path("out").iterdir()] == ["report.html"]


def test_posts_that_name_nobody_are_refused_before_training(encoder):
    with pytest.raises(ElecbertError, match="about"):
        elecbert.run([row["text"] for row in tiny.posts(50)], "us2020", "out", config="paper", model=encoder)
    assert not Path("out/model").exists()


def test_the_demo_runs_from_a_built_wheel(encoder):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", "site", ROOT], check=True)
    code = "import elecbert.cli, sys; assert 'site' in elecbert.common.config.CONFIGS.parts; elecbert.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "demo", "--model", encoder, "--max-steps", "2", "--json"],
        env=os.environ | {"PYTHONPATH": "site"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert set(json.loads(done.stdout)["voteshare"]["shares"]) == {"Okafor", "Lindqvist"}
    assert "synthetic" in done.stderr
    assert "Synthetic sample" in Path("elecbert-demo/report.html").read_text(encoding="utf-8")
