import gc
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
from helpers import ROOT
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import elecbert
from elecbert import ElecbertError
from elecbert.training.estimator import PostClassifier

POSTS = pd.DataFrame(tiny.posts(150), index=range(450, 300, -1))
TEXTS, LABELS = POSTS["text"], POSTS["label"]
CLEAR = ["awful liar", "speaks monday", "great honest"]
NEURAL = {"epochs": 4, "batch_size": 16, "learning_rate": 3e-3, "precision": "fp32", "rebalance": "none"}


def spelled(labels, *spellings):
    return labels.map(dict(zip(tiny.WORDS, spellings, strict=True)))


@pytest.fixture(scope="module")
def fitted():
    return PostClassifier("linear").fit(TEXTS, LABELS)


def test_it_is_the_model_that_train_makes(fitted):
    elecbert.train(POSTS, "model", config="linear")
    table = elecbert.predict(POSTS, "model").table
    theirs = np.column_stack([table[f"p_{name}"] for name in fitted.classes_])
    assert fitted.predict_proba(TEXTS) == pytest.approx(theirs, abs=1e-5)
    assert fitted.predict(TEXTS).tolist() == table["prediction"].to_pylist()
    assert fitted.trained_.best["macro_f1"] > 0.9


def test_posts_come_in_any_container(fitted):
    frame = pd.DataFrame({"id": [1, 2, 3], "Text": CLEAR})
    for posts in (
        CLEAR,
        tuple(CLEAR),
        np.array(CLEAR),
        np.array(CLEAR)[:, None],
        pd.Series(CLEAR),
        frame,
        elecbert.read_posts(CLEAR),
    ):
        assert fitted.predict(posts).tolist() == list(tiny.WORDS)
    assert fitted.predict_proba([]).shape == (0, 3)
    assert fitted.predict_proba(["", "posts.csv"]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("spellings", [("Con", "Meh", "Aye"), ("Oppose", "neither", "FOR"), (-1, 0, 1), (2, 0, 10)])
def test_labels_come_back_as_they_were_spelled(spellings):
    labels = spelled(LABELS, *spellings)
    PostClassifier("naive-bayes", rebalance="none").fit(TEXTS, labels).save("model")
    model = PostClassifier.load("model")
    assert model.predict(CLEAR).tolist() == list(spellings)
    assert model.classes_.tolist() == sorted(spellings)
    assert roc_auc_score(labels, model.predict_proba(TEXTS), multi_class="ovr") > 0.99


def test_no_side_is_guessed_for_a_number(encoder):
    many = pd.DataFrame(tiny.posts(400))
    PostClassifier(model=encoder, **NEURAL).fit(many["text"], spelled(many["label"], 2, 0, 1)).save("model")
    assert PostClassifier.load("model").score(TEXTS, spelled(LABELS, 2, 0, 1)) > 0.9
    with pytest.raises(ElecbertError, match="does not say"):
        elecbert.predict(CLEAR, "model")

    sides = {2: "negative", 0: "neutral", 1: "positive"}
    model = PostClassifier("linear", label_map=sides).fit(TEXTS, spelled(LABELS, *sides))
    model.save("sides")
    assert model.predict(CLEAR).tolist() == list(sides)
    assert elecbert.predict(CLEAR, model).table["prediction"].to_pylist() == list(sides.values())
    assert elecbert.evaluate(POSTS, "sides").accuracy > 0.9


def test_it_works_in_scikit_learns_tools():
    model = PostClassifier("naive-bayes", rebalance="none")
    assert clone(model).get_params() == {"config": "naive-bayes", "label_map": None, "rebalance": "none"}
    assert cross_val_score(model, TEXTS, LABELS, cv=2, scoring="roc_auc_ovr").min() > 0.95
    pipeline = make_pipeline(FunctionTransformer(np.char.strip), model)
    grid = {"postclassifier__prepare": ["length", "lower"], "postclassifier__alpha": np.array([0.1])}
    short = TEXTS.str.replace("awful|terrible|liar|hate", "x", regex=True).str.replace("great|love", "y", regex=True)
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(short.tolist(), LABELS)
    assert search.best_params_["postclassifier__prepare"] == "lower"
    assert search.predict(["x"]).tolist() == ["negative"]
    with pytest.raises(NotFittedError):
        model.predict(CLEAR)


def test_a_pickle_holds_the_model_and_nothing_is_left_behind():
    model = PostClassifier("naive-bayes", rebalance="none").fit(TEXTS, LABELS)
    before, folder, pickled = model.predict_proba(CLEAR), Path(model.classifier_.weights), pickle.dumps(model)
    del model
    gc.collect()
    assert not folder.exists()
    assert pickle.loads(pickled).predict_proba(CLEAR) == pytest.approx(before)


def test_a_stance_model_reads_the_target_and_needs_one(aimed):
    model, rows = PostClassifier.load(aimed.model), pd.DataFrame(tiny.aimed_posts(40, seed=1))
    assert model.score(rows, rows["label"]) > 0.9
    assert PostClassifier("linear").fit(rows, rows["label"]).classifier_.reads_target
    with pytest.raises(ElecbertError, match="no target"):
        model.predict(CLEAR)


def test_columns_of_indicators_make_a_multi_label_model():
    rows = pd.DataFrame(tiny.marked_posts(300)).rename(columns={"anger": "Anger"})
    columns = ["joy", "Anger"]
    settings = {"prepare": "lower", "augment": False, "epochs": 4, "batch_size": 16, "learning_rate": 8e-3}
    model = PostClassifier("cnn", label_columns=columns, **settings).fit(rows["text"], rows[columns])
    assert (model.classes_.tolist(), model.classifier_.classes) == (columns, ("joy", "anger"))
    assert model.score(rows["text"], rows[columns]) > 0.9


@pytest.mark.parametrize("folder", ["study/run-0.3.0/model", "models/format-1", "models/format-2"])
def test_a_released_model_loads_and_is_saved_whole(folder):
    model = PostClassifier.load(ROOT / "tests" / folder)
    model.save("copy")
    posts = pd.DataFrame({"text": CLEAR, "target": "Smith"})
    assert PostClassifier.load("copy").predict_proba(posts) == pytest.approx(model.predict_proba(posts))
    with pytest.raises(ElecbertError, match="overwrite"):
        model.save("copy")
    model.save("copy", overwrite=True)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("posts.csv", ["neg", "pos"], "one str"),
        (["a", None], ["neg", "pos"], "position 1"),
        (["a", "b", "c"], ["neg", "pos"], "3 posts and 2 labels"),
        (["a", "b", "c"], ["neg", "pos", "Positive"], "same class"),
        (["a", "b"], ["pos", None], "two or three classes"),
        (["a", ""], ["neg", "pos"], "no post left"),
        (pd.DataFrame({"a": ["a"], "b": ["b"]}), ["neg", "pos"], "no `text` column"),
    ],
)
def test_mistakes_are_named(texts, labels, message):
    with pytest.raises(ElecbertError, match=message):
        PostClassifier("linear").fit(texts, labels)
