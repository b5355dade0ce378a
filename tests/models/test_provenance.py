import shutil
from pathlib import Path

import pytest
import tiny

import elecbert
from elecbert.models.provenance import TRAINED_ON, made_by, share_trained_on, without_digest

POSTS = tiny.posts(90)


def source_of(model, **options):
    answered, empty = elecbert.predict(["smith is great", ""], model, **options).table["prediction_source"].to_pylist()
    assert empty is None
    return answered


def test_a_model_is_known_by_its_weights_and_not_by_its_name(hub):
    elecbert.train(POSTS, "first/model", config="linear")
    elecbert.train(tiny.posts(90, seed=1), "second/model", config="linear")
    shutil.copytree("first/model", "moved")
    elecbert.publish("first/model", "ada/known")

    source = source_of("first/model")
    assert without_digest(source) == without_digest(source_of("second/model")) == "model:model"
    models = ("first/model", "moved", "ada/known", "second/model", "vader", "zero-shot", "llm:tiny")
    assert [made_by(model, source) for model in models] == [True] * 3 + [False] * 4
    assert (made_by("first/model", "model:model"), made_by("moved", "model:model")) == (None, False)


def test_every_kind_of_model_says_that_it_made_its_predictions(trained, entailment, chat):
    models = ["vader", "vader-exact", trained.model, f"zero-shot:{entailment}", "llm:tiny"]
    for model in models:
        source = source_of(model, endpoint=chat.url)
        assert [other for other in models if made_by(other, source)] == [model]


def test_the_share_of_posts_that_a_model_learned_from_counts_their_copies():
    elecbert.train(POSTS, "model", config="linear")
    seen = [row["text"] for row in POSTS]
    assert share_trained_on("model", seen) == 1
    assert share_trained_on("model", [f"RT @ann: {seen[0].upper()} https://t.co/x", "quite new", None]) == 0.5
    assert share_trained_on("model", []) == 0
    Path("model", TRAINED_ON).unlink()
    assert share_trained_on("model", seen) is share_trained_on("vader", seen) is None


def test_a_model_that_is_updated_on_the_hub_meets_no_stale_answers(hub):
    def answer(labels, scale):
        folder = tiny.save(Path(f"model-{scale}"), "bert", labels, initializer_range=scale)
        hub.repos["models/ada/updated"] = {"files": {file.name: file.read_bytes() for file in folder.iterdir()}}
        cached, fresh = (
            elecbert.predict(["smith is great"], model, cache=cache).table["p_positive"][0].as_py()
            for model, cache in (("ada/updated", "cache"), (folder, None))
        )
        assert cached == pytest.approx(fresh)
        return cached

    assert answer(list(tiny.WORDS), 0.1) != pytest.approx(answer(list(tiny.WORDS), 0.5))
