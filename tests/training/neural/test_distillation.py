import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from helpers import ELECTION, write_csv
from safetensors.torch import load_file

import elecbert
from elecbert import ElecbertError
from elecbert.election.posts import Posts
from elecbert.training.data.single_label import read_training_data
from elecbert.training.neural.initialization import load_pretrained
from elecbert.training.recipes.loading import load_recipe

SETTINGS = {"learning_rate": 2e-3, "warmup": 0.1, "epochs": 3, "rebalance": "none", "precision": "fp32"}
TEXTS = sorted({row["text"] for row in tiny.posts(600)})


def taught(text, positive, **changes):
    label = "positive" if positive > 0.5 else "negative"
    probabilities = {"label_p_negative": 1 - positive, "label_p_positive": positive}
    return {"text": text, "label": label, "label_source": "model:teacher", **probabilities} | changes


def goals(rows, **settings):
    data = read_training_data(Posts(rows, {}, class_columns=["label"]), load_recipe(**settings))
    sides = (data.train, data.validation)
    return {text: goal for side in sides for text, goal in zip(side.texts.to_pylist(), side.soft_labels, strict=True)}


@pytest.mark.parametrize("rebalance", ["none", "smote"])
def test_a_student_learns_its_teachers_probabilities_and_not_only_its_labels(encoder, rebalance):
    rows = [taught(text, 0.7 if set(text.split()) & {*tiny.WORDS["positive"]} else 0.1) for text in TEXTS]
    elecbert.train(rows, "model", model=encoder, **SETTINGS | {"rebalance": rebalance, "epochs": 6})
    learned = np.array(elecbert.predict(TEXTS, "model").table["p_positive"])
    assert np.abs(learned - [row["label_p_positive"] for row in rows]).mean() < 0.05
    assert "model:teacher" in json.loads(Path("model/config.json").read_text())["elecbert"]["label_sources"]


def test_peoples_labels_count_for_more_and_corrections_overrule_the_teacher():
    rows = [taught(text, (0.2, 0.9)[n % 2]) for n, text in enumerate(TEXTS[:20])]
    rows[0] |= {"label_source": "Ada"}
    rows[1] |= {"label": "negative"}
    learned = goals(rows, people_weight=4)
    unit = learned[TEXTS[2]].sum()
    assert np.array([learned[text] / unit for text in TEXTS[:3]]) == pytest.approx(
        np.array([[4, 0], [1, 0], [0.8, 0.2]])
    )


def test_probabilities_survive_a_spreadsheet_and_nonsense_is_refused():
    rows = [taught(text, (0.25, 0.75)[n % 2]) for n, text in enumerate(TEXTS[:20])]
    rows[0] |= {"label_p_negative": "0,75", "label_p_positive": " 0,25"}
    assert goals(write_csv("posts.csv", rows))[TEXTS[0]] == pytest.approx([0.75, 0.25])
    rows[0] |= {"label_p_positive": "25"}
    with pytest.raises(ElecbertError, match="label_p_positive"):
        goals(write_csv("posts.csv", rows))


def test_a_teachers_answer_for_a_much_copied_post_is_learned_once(encoder):
    rows = [taught(text, (0.2, 0.9)[n % 2]) for n, text in enumerate(TEXTS[:40])] + [taught(TEXTS[0], 0.2)] * 500
    result = elecbert.train(rows, "model", model=encoder, max_steps=1)
    assert sum(result.train_rows.values()) + result.best["n"] == 40


def test_a_recipes_teacher_labels_what_people_did_not(trained, encoder):
    rows = [row | {"label": row["label"] * (n < 20)} for n, row in enumerate(tiny.posts(900, seed=5))]
    result = elecbert.train(rows, "model", labeler=trained.model, limit=600, model=encoder, **SETTINGS | {"epochs": 6})
    sources = Counter(result.train_label_sources) + Counter(result.validation_label_sources)
    assert sources == {"given": 20, f"model:{Path(trained.model).name}": 600}
    assert "agreement with a model is not accuracy" in str(result)
    assert trained.model not in Path("model/README.md").read_text()
    assert elecbert.evaluate(tiny.posts(100, seed=6), "model").macro_f1 > 0.9


def test_an_entailment_models_head_starts_out_knowing_which_side_is_which(entailment):
    student = load_pretrained(load_recipe(model=str(entailment)), ["against", "none", "favor"], reads_target=True)
    questions = [student.question.format(target=name) for name in ("Smith", "Jones")]
    logits = student.logits(student.tokenize(["smith great jones liar on the road"] * 2, questions))
    assert logits.argmax(axis=1).tolist() == [2, 0]


def test_vaders_labels_and_the_papers_recipe_make_a_model_that_reads_no_target(encoder):
    by_vader = elecbert.label(TEXTS, election=ELECTION).table
    assert elecbert.train(by_vader, "vader", model=encoder, max_steps=1).question is None
    assert elecbert.train(tiny.aimed_posts(30), "paper", config="paper", model=encoder, max_steps=1).question is None


def test_frozen_layers_stay_as_they_were(encoder):
    elecbert.train(tiny.posts(100), "model", model=encoder, frozen_layers=1, max_steps=2)
    before, after = (load_file(Path(folder, "model.safetensors")) for folder in (encoder, "model"))
    changed = {name for name, weight in before.items() if not torch.equal(weight, after[f"bert.{name}"])}
    assert {name.split(".")[2] if name.startswith("encoder") else name.split(".")[0] for name in changed} == {
        "1",
        "pooler",
    }
    with pytest.raises(ElecbertError, match="under 2"):
        elecbert.train(tiny.posts(100), "other", model=encoder, frozen_layers=2)
