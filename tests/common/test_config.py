import pytest
from accelerate.commands.config.config_args import load_config_from_file
from helpers import write

from elecbert import ElecbertError
from elecbert.common.config import CONFIGS
from elecbert.training.recipes.loading import load_recipe


def test_the_defaults_are_the_papers():
    recipe = load_recipe()
    assert recipe.model.endswith("bert-base-uncased")
    assert (recipe.max_length, recipe.batch_size, recipe.learning_rate, recipe.epochs) == (64, 32, 2e-5, 6)
    assert load_recipe("paper") == load_recipe(exact=True, targets=False)


def test_flags_beat_the_file_which_beats_the_defaults():
    recipe = load_recipe(write("mine.yaml", "Learning rate: 3e-5\nepochs: 2\nrebalance: None\nexact: no"), epochs="4")
    assert (recipe.learning_rate, recipe.epochs, recipe.rebalance, recipe.exact, recipe.seed) == (
        3e-5,
        4,
        "none",
        False,
        42,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch: 2", "unknown key 'epoch'"),
        ("epochs: 0", "epochs"),
        ("rebalance: smite", "smote"),
        ("learning_rate: nan", "finite"),
    ],
)
def test_mistakes_are_named(content, message):
    with pytest.raises(ElecbertError, match=message):
        load_recipe(write("mine.yaml", content))


@pytest.mark.parametrize("path", sorted((CONFIGS / "recipes").iterdir()), ids=lambda path: path.stem)
def test_shipped_recipes_load_by_name(path):
    assert load_recipe(path.stem) != load_recipe()


@pytest.mark.parametrize("path", sorted((CONFIGS / "accelerate").iterdir()), ids=lambda path: path.stem)
def test_accelerate_accepts_the_launchers(path):
    assert load_config_from_file(str(path)).num_processes >= 1
