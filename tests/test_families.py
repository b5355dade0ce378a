"""What every kind of model promises."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import outside_family
import pytest
import tiny
from helpers import ELECTION, write_csv

import elecbert
from elecbert.common.config import CONFIGS
from elecbert.models.loading import load_classifier
from elecbert.models.options import ModelOptions
from elecbert.models.registry import MODEL_TYPES
from elecbert.training.estimator import PostClassifier
from elecbert.training.families import FAMILIES
from elecbert.training.recipes.loading import load_recipe

NETWORK = {"prepare": "lower", "augment": False, "epochs": 5, "batch_size": 16, "learning_rate": 8e-3}
TRANSFORMER = {"epochs": 8, "batch_size": 16, "learning_rate": 3e-3, "precision": "fp32"}
# A family that is not here is trained with its shipped recipe if it has one, and else with its defaults.
SETTINGS = {
    **dict.fromkeys(("cnn", "bilstm", "cnn-bilstm"), NETWORK),
    "transformer": TRANSFORMER | {"config": "paper", "epochs": 5},
    "emotions": TRANSFORMER | {"frozen_layers": 0},
    "philippines-2022": {"search": False},
}
TEXTS = ["hate", "smith love the plan", "the " * 900, "?", "never seen"]


def keeps_the_contract(classifier):
    together = np.concatenate(list(classifier.probabilities(TEXTS, ["Smith", "", "", "", "Jones"])))
    alone = np.concatenate(list(classifier.probabilities(TEXTS[:1], ["Smith"])))
    assert together.shape == (len(TEXTS), len(classifier.classes))
    assert together[0] == pytest.approx(alone[0], abs=1e-5)
    assert ((together >= 0) & (together <= 1)).all()
    return classifier.multi_label or together.sum(axis=1) == pytest.approx(1)


@pytest.fixture
def outside():
    outside_family.register()
    yield
    del FAMILIES[outside_family.NAME], MODEL_TYPES[outside_family.NAME]


@pytest.mark.parametrize("name", [*FAMILIES, outside_family.NAME, "emotions", "philippines-2022"])
def test_a_trained_model_predicts_is_scored_gives_a_share_and_is_published(name, encoder, hub, outside):
    settings = {"config": name} if (CONFIGS / f"recipes/{name}.yaml").exists() else {"family": name}
    settings |= SETTINGS.get(name, {})
    if load_recipe(**settings).base_model:
        settings["model"] = encoder
    trained = elecbert.train(tiny.marked_posts(600), "model", **settings)
    assert load_recipe("model/recipe.yaml").family == trained.family == load_recipe(**settings).family
    assert keeps_the_contract(load_classifier("model"))
    unseen = tiny.marked_posts(200, seed=1)
    assert elecbert.evaluate(unseen, "model").macro_f1 > 0.9 > trained.majority["macro_f1"]
    assert PostClassifier.load("model").predict_proba(TEXTS).shape == (len(TEXTS), len(trained.classes))
    predicted, by_labels = (
        elecbert.voteshare(table, ELECTION, method="paper").shares
        for table in (elecbert.predict(unseen, "model").table, unseen)
    )
    assert predicted == pytest.approx(by_labels, abs=6)

    published = elecbert.publish("model", "ada/votes").files
    assert {Path(name).suffix for name in published} == {".json", ".md", ".safetensors"}
    Path("copy").mkdir()
    for name in published:
        Path("model", name).rename(Path("copy", name))
    assert elecbert.evaluate(unseen, "copy").macro_f1 > 0.9


def test_a_registered_family_gets_flags_a_card_and_an_estimator(outside, cli):
    write_csv("posts.csv", rows := tiny.posts(100))
    assert cli("train", "--data", "posts.csv", "--out", "m", "--family", "centroid", "--buckets", 64).status == 0
    assert "Its words share 64 hashes." in Path("m/README.md").read_text()
    assert (
        "--buckets does not apply to the family svm, only to centroid"
        in cli("train", "--family=svm", "--buckets=8").err
    )
    model = PostClassifier(family="centroid").fit(rows, [row["label"] for row in rows])
    assert model.predict(["awful liar", "great honest"]).tolist() == ["negative", "positive"]


@pytest.mark.parametrize("name", ["vader", "vader-exact", "stock", "aimed", "zero-shot", "llm"])
def test_so_do_the_models_that_need_no_training(name, aimed, entailment, chat):
    models = {
        "stock": tiny.save(Path("stock"), "electra", ["NEG", "POS"]),
        "aimed": aimed.model,
        "zero-shot": f"zero-shot:{entailment}",
    }
    assert keeps_the_contract(
        load_classifier(models.get(name, name), ModelOptions(endpoint=chat.url, precision="fp32"))
    )


def test_a_classical_model_trains_and_predicts_without_torch():
    write_csv("posts.csv", tiny.posts(100))
    code = f"""
import json, sys, elecbert
elecbert.run("posts.csv", {ELECTION}, "run", config="svm")
print(json.dumps([elecbert.predict(["great"], "run/model").classes, "torch" in sys.modules]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [{"positive": 1}, False]
