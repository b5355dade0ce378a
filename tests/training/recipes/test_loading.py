import json

import pytest
import tiny
from helpers import ELECTION, ROOT, write

import elecbert
from elecbert import ElecbertError
from elecbert.training.families import FAMILIES, recipe_keys
from elecbert.training.recipes.keywords import RecipeSettings
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.recipes.sections import NaiveBayesRecipe

RELEASED = ROOT / "tests/study/run-0.3.0/model/recipe.yaml"


@pytest.mark.parametrize(
    ("config", "keys", "message"),
    [
        ("linear", {"epochs": 6}, "`epochs` does not apply to the family linear, only to transformer, cnn, bilstm"),
        ("cnn", {"model": "bert"}, "only to transformer\\."),
        (None, {"alpha": 2}, "only to linear, svm, naive-bayes, xgboost\\."),
        ("philippines-2022", {"family": "linear"}, "`search` does not apply"),
        ({"Family": "SVM", "Learning rate": "1e-3"}, {}, "In the recipe: learning_rate does not apply"),
        (None, {"family": "forest"}, "'forest' is not one of 'transformer'"),
        ("svm", {"nonsense": False}, "unknown key 'nonsense'"),
    ],
)
def test_a_key_of_another_family_is_refused(config, keys, message):
    with pytest.raises(ElecbertError, match=message):
        load_recipe(config, **keys)


def test_the_command_line_names_the_flag(cli):
    done = cli("train", "--config", "svm", "--max-steps", 3)
    assert (done.status, "--max-steps does not apply to the family svm" in done.err) == (2, True)


def test_choosing_another_family_keeps_the_keys_that_it_shares():
    assert load_recipe("student", family="svm") == load_recipe(
        family="svm", labeler="zero-shot", limit=2000, rebalance="none", validation_share=0.15
    )
    assert load_recipe("philippines-2022", family="linear", search=False).word_ngrams == 3
    assert load_recipe("demo", family="cnn").epochs == 3


def test_a_recipe_stored_with_every_familys_keys_loads():
    assert load_recipe(RELEASED) == load_recipe("naive-bayes")
    after_a_flag = RELEASED.read_text().replace("epochs: 6", "epochs: 3")
    assert load_recipe(write("recipe.yaml", after_a_flag)) == load_recipe("naive-bayes")
    assert load_recipe(write("svm.yaml", "family: svm\nsearch: false\nlearning_rate: 2e-5")).family == "svm"


@pytest.mark.parametrize("family", FAMILIES)
def test_a_recipe_survives_being_stored(family):
    recipe = load_recipe(family=family, prepare="lower")
    assert type(recipe) is FAMILIES[family].recipe
    assert load_recipe(json.loads(recipe.model_dump_json())) == load_recipe(recipe) == recipe


def test_a_recipe_itself_can_be_the_config():
    recipe = NaiveBayesRecipe(family="naive-bayes", alpha=0.5, rebalance="none")
    elecbert.run(tiny.posts(100), ELECTION, "study", config=recipe)
    assert load_recipe("study/model/recipe.yaml") == recipe


def test_the_typed_keywords_are_the_recipes_keys():
    assert RecipeSettings.__annotations__.keys() == recipe_keys().keys()
