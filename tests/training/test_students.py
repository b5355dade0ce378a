import json
import shutil
from pathlib import Path

import pytest
import tiny
import yaml

import elecbert
from elecbert.common.config import CONFIGS
from elecbert.training import students
from elecbert.training.publishing.languages import is_multilingual
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.students import student_for

ENGLISH, GERMAN = "I think that she has the better plan", "Ich finde, dass sie wirklich den besseren Plan hat"


@pytest.mark.parametrize(("german", "expected"), [(0, "student"), (5, "student"), (20, "student-multilingual")])
def test_the_student_is_multilingual_when_the_posts_are(german, expected):
    own = {"epochs": 1, "learning_rate": 1e-5, "labeler": "vader"}
    texts = [ENGLISH] * (100 - german) + [GERMAN] * german
    assert student_for(load_recipe("student", **own), texts) == load_recipe(expected, **own)


@pytest.mark.parametrize(
    ("name", "own"), [("student", {"model": "mine"}), ("student", {"family": "linear"}), ("fast", {}), ("paper", {})]
)
def test_a_chosen_model_stays(name, own):
    assert student_for(load_recipe(name, **own), [GERMAN] * 10) == load_recipe(name, **own)


def test_training_picks_the_multilingual_student_and_a_second_run_reuses_it(encoder, monkeypatch, capsys):
    shutil.copytree(encoder, "many")
    Path("recipes").mkdir()
    for name, model in (("student", str(encoder)), ("student-multilingual", "many")):
        recipe = yaml.safe_load((CONFIGS / f"recipes/{name}.yaml").read_text()) | {"model": model, "max_steps": 1}
        Path(f"recipes/{name}.yaml").write_text(yaml.safe_dump(recipe))
    monkeypatch.setattr(students, "CONFIGS", Path())
    posts = [
        {"text": f"{GERMAN} für {topic}{mood}", "label": label}
        for topic in ("Schulen", "Renten", "Mieten", "Steuern", "Bahnen", "Löhne")
        for mood, label in ((", sehr gut", "positive"), (", von wegen", "negative"))
    ]
    for _ in range(2):
        elecbert.train(posts, "model", config="recipes/student.yaml", reuse=True)
    assert capsys.readouterr().err.count("already holds the model") == 1
    assert load_recipe("model/recipe.yaml").model == "many"
    assert json.loads(Path("model/config.json").read_text())["elecbert"]["languages"] == ["de"]


def test_an_encoder_is_multilingual_if_its_vocabulary_has_words_of_several_scripts(encoder):
    tokenizer = tiny.tokenizer()
    tokenizer.add_tokens(["правительство", "президент", "الحكومة", "الرئيس"])
    tokenizer.save_pretrained("many")
    assert is_multilingual("many")
    assert not is_multilingual(str(encoder))
