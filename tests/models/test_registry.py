import json
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
import tiny

import elecbert
from elecbert import ElecbertError
from elecbert.data.labels import are_by_people
from elecbert.models import registry
from elecbert.models.classifier import Classifier
from elecbert.models.loading import load_model
from elecbert.models.provenance import is_by, made_by
from elecbert.models.registry import register_classifier

TEXTS = ["Biden is good", "Trump is bad", "Biden spoke today"]


class Keywords(Classifier):
    classes = ("negative", "neutral", "positive")
    name = "given"  # what people's labels are called
    identity = "1"

    def __init__(self, argument="", options=None):
        self.praise = argument or "good"

    def probabilities(self, texts, targets):
        yield np.eye(3)[[1 + (self.praise in text) - ("bad" in text) for text in texts]]


@pytest.fixture(autouse=True)
def loads():
    """Registers `keywords`, and lists each time that it is loaded."""
    calls = []
    register_classifier("keywords", lambda argument, options: calls.append(argument) or Keywords(argument))
    yield calls
    del registry.KINDS["keywords"]


def election_posts(count):
    return [
        {"text": f"{('Biden', 'Trump')[at % 2]} is {('good', 'bad', 'here')[at % 3]} on day {at}", "author": f"a{at}"}
        for at in range(count)
    ]


def test_a_registered_labeler_labels_predicts_and_is_evaluated():
    labelled = elecbert.label(TEXTS, labeler="keywords").table
    assert labelled["label"].to_pylist() == ["positive", "negative", "neutral"]
    assert set(labelled["label_source"].to_pylist()) == {"model:keywords"}
    predicted = elecbert.predict(TEXTS, "keywords:today").table
    assert predicted["prediction"].to_pylist() == ["neutral", "negative", "positive"]
    assert made_by("keywords:today", predicted["prediction_source"][0].as_py())
    assert not made_by("keywords", predicted["prediction_source"][0].as_py())
    assert elecbert.evaluate(labelled.select(["text", "label"]), "keywords").accuracy == 1


def test_a_registered_labeler_teaches_a_run(tmp_path):
    elecbert.run(election_posts(120), "us2020", tmp_path / "study", labeler="keywords", config="linear")
    labelled = pq.read_table(tmp_path / "study" / "labelled.parquet")
    assert set(labelled["label_source"].to_pylist()) == {"model:keywords"}
    assert json.loads((tmp_path / "study" / "voteshare.json").read_text())["labelled_by_people"] == 0


def test_a_saved_folder_is_loaded_by_its_model_type(tmp_path, monkeypatch):
    monkeypatch.setitem(registry.MODEL_TYPES, "word-list", None)
    register_classifier("word-list", lambda folder, options: Keywords(), saved=True)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "config.json").write_text('{"model_type": "word-list"}')
    assert elecbert.label(TEXTS, labeler="mine").table["label_source"][0].as_py() == "model:mine"


@pytest.mark.parametrize("name", ["vader", "model", "a:b", "some/folder", ""])
def test_a_name_that_is_taken_or_like_a_path_is_refused(name):
    with pytest.raises(ElecbertError, match="name"):
        register_classifier(name, Keywords)


@pytest.mark.parametrize("kind", [*registry.KINDS, "keywords", registry.SAVED.name, *registry.MODEL_TYPES])
def test_every_kind_keeps_the_contract(kind, request):
    fixture = request.getfixturevalue
    name, settings = {
        "zero-shot": lambda: (f"zero-shot:{fixture('entailment')}", {"task": "sentiment"}),
        "llm": lambda: ("llm:tiny", {"task": "sentiment", "endpoint": fixture("chat").url}),
        "model": lambda: (fixture("trained").model, {}),
        "elecbert-classical": lambda: (elecbert.train(tiny.posts(90), "linear", config="linear").model, {}),
    }.get(kind, lambda: (kind, {}))()
    model = load_model(name, **settings)
    probabilities = np.concatenate(list(model.probabilities(TEXTS, [""] * 3)))
    assert probabilities.shape == (3, len(model.classes))
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)

    labelled = elecbert.label(TEXTS, labeler=model).table
    assert labelled == elecbert.label(TEXTS, labeler=name, **settings).table
    assert not are_by_people(labelled["label_source"]).any()
    assert is_by(labelled["label_source"][0].as_py(), str(name))
    predicted = elecbert.predict(TEXTS, model).table
    assert predicted == elecbert.predict(TEXTS, name, **settings).table
    assert all(made_by(one, predicted["prediction_source"][0].as_py()) for one in (name, model))


def test_a_loaded_model_goes_wherever_a_name_does_and_is_loaded_once(loads, tmp_path):
    model, posts = load_model("keywords"), election_posts(30)
    gold = elecbert.label(posts, labeler=model).table.select(["text", "label"])
    predicted = elecbert.predict(posts, SimpleNamespace(classifier_=model), election="us2020").table
    assert list(elecbert.evaluate(gold, [model, "vader", model]).models) == ["keywords", "vader"]
    (tmp_path / "live.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    assert list(elecbert.watch("live.jsonl", "us2020", model=model, once=True))[-1].model == "model:keywords"
    report = elecbert.report(predicted, election="us2020", model=model, test=gold)
    assert "macro-F1 is 1.00" in (tmp_path / report.page).read_text()
    assert len(loads) == 1


def test_a_classifier_made_by_hand_is_no_person_and_two_of_them_stay_apart():
    labelled = elecbert.label(TEXTS, labeler=Keywords()).table
    assert not are_by_people(labelled["label_source"]).any()
    scores = elecbert.evaluate(labelled, [Keywords(), Keywords("today")]).models.values()
    assert [one["accuracy"] for one in scores] == pytest.approx([1, 1 / 3])


def test_one_classifiers_answers_are_never_reused_for_another_of_its_name_or_identity():
    relabelled = elecbert.label(elecbert.label(TEXTS, labeler=Keywords()), labeler=Keywords("today"))
    assert relabelled.table["label"].to_pylist() == ["neutral", "negative", "positive"]
    elecbert.predict(TEXTS, "keywords", cache="answers")
    assert elecbert.predict(TEXTS, "keywords:today", cache="answers").table["prediction"] == relabelled.table["label"]


def test_a_loaded_model_refuses_options_that_it_would_ignore():
    with pytest.raises(ElecbertError, match="already loaded, so task='stance'"):
        elecbert.predict(TEXTS, load_model("keywords"), task="stance")
    with pytest.raises(ElecbertError, match="task='stance'"):
        load_model("zero-shot")


@pytest.mark.parametrize("scores", [np.eye(3)[:2], np.eye(4, 3), np.eye(3, 2), np.eye(3) * 4 - 1, np.ones((3, 3))])
def test_scores_that_are_not_a_probability_for_each_text_and_class_are_refused(scores):
    model = Keywords()
    model.probabilities = lambda texts, targets: [scores]
    with pytest.raises(ElecbertError, match="probabilities"):
        elecbert.predict(TEXTS, model)
