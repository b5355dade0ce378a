from pathlib import Path

import numpy as np
import pytest
import tiny
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB

import elecbert
from elecbert import ElecbertError
from elecbert.common.parallel import ParallelMap
from elecbert.election.posts import Posts
from elecbert.models.classical.features import Ngrams, Weighting
from elecbert.training.classical import fitting, search
from elecbert.training.data.rebalancing import rebalance
from elecbert.training.data.single_label import read_training_data
from elecbert.training.recipes.loading import load_recipe

POSTS = tiny.posts(150, (3, 1, 2), clarity=0.7)
TEXTS = [row["text"] for row in POSTS]


def data_of(rows, recipe):
    return read_training_data(Posts(rows, {}, class_columns=["label"]), recipe)


def test_the_features_are_scikit_learns_tf_idf_in_another_order():
    counts = Ngrams(2, 4, by_target=False).counts(TEXTS, [])
    ours = Weighting.fit(counts, 2)(counts)
    kinds = ({"ngram_range": (1, 2), "token_pattern": r"\S+"}, {"ngram_range": (2, 4), "analyzer": "char_wb"})
    theirs = [TfidfVectorizer(min_df=2, sublinear_tf=True, **kind).fit_transform(TEXTS) for kind in kinds]
    assert (ours @ ours.T).toarray() == pytest.approx(sum(one @ one.T for one in theirs).toarray(), abs=1e-5)


def test_a_smote_row_lies_between_two_rows_of_its_class():
    rows = data_of(POSTS, load_recipe()).train
    counts = Ngrams(1, 0, by_target=False).counts(rows.texts.to_pylist(), [])
    features, examples = Weighting.fit(counts, 1)(counts), rebalance("smote", rows.texts, rows.labels, 0)
    ends = features[examples.post].toarray(), features[examples.partner].toarray()
    assert examples.mixed(features).toarray() == pytest.approx(
        ends[0] + examples.mix[:, None] * (ends[1] - ends[0]), abs=1e-6
    )
    assert examples.mix.any()


def test_one_model_tells_targets_apart():
    sides = {
        ("Smith", "red"): "favor",
        ("Smith", "blue"): "against",
        ("Jones", "red"): "against",
        ("Jones", "blue"): "favor",
    }
    rows = [
        {"text": f"go {word} {n}", "target": name, "label": side}
        for (name, word), side in sides.items()
        for n in range(30)
    ]
    elecbert.train(rows, "model", config="linear")
    assert elecbert.evaluate(rows, "model").accuracy == 1


def test_a_published_model_quotes_no_post():
    elecbert.train([row | {"text": f"{row['text']} @private"} for row in POSTS], "model", config="linear")
    assert not any(
        b"private" in Path("model", name).read_bytes() for name in ("config.json", "model.safetensors", "README.md")
    )


def test_self_training_learns_words_that_only_unlabelled_posts_have():
    cues = {"negative": ("awful", "crook"), "positive": ("great", "hero")}
    rows = [{"text": f"{known} {n}", "label": label} for label, (known, _) in cues.items() for n in range(40)]
    rows += [{"text": f"{known} {known} {new} u{n}", "label": ""} for known, new in cues.values() for n in range(60)]
    result = elecbert.train(rows, "model", config="naive-bayes", self_training=True, rebalance="none")
    assert result.self_labelled_rows == {"negative": 60, "positive": 60}
    assert "without self-training" in str(result)
    assert elecbert.predict(["crook", "hero"], "model").table["prediction"].to_pylist() == list(cues)


def test_hidden_labels_are_hidden_and_no_copy_of_a_validation_post_is_learned_from():
    rows = POSTS + [{"text": f"RT @ann: {text}", "label": ""} for text in TEXTS]
    data = data_of(rows, load_recipe(family="linear", self_training=True, hidden_share=0.3))
    assert len(data.train.labels) == pytest.approx(0.7 * 120, abs=2)
    assert len(data.unlabelled.labels) == 240 - len(data.train.labels)
    assert not np.isin(data.unlabelled.groups, data.validation.groups).any()


def test_the_search_for_alpha_is_scikit_learns_naive_bayes():
    recipe = load_recipe(family="naive-bayes", min_posts=1)
    rows = data_of(POSTS, recipe).train
    counts = Ngrams(2, 0, by_target=False).counts(rows.texts.to_pylist(), [])
    accuracies = []
    for train, held in search.folds(rows, 1, recipe.seed):
        known, unseen = (fitting.rows_of(counts, some) for some in (train, held))
        weighting = Weighting.fit(known, 1)
        accuracies.append(
            MultinomialNB(alpha=0.2)
            .fit(weighting(known), rows.labels[train])
            .score(weighting(unseen), rows.labels[held])
        )
    assert search.search_alpha(rows, counts, recipe)[0.2] == pytest.approx(np.mean(accuracies))


def test_the_study_finds_nothing_in_noise_however_often_posts_are_copied(monkeypatch):
    """Were anything fitted outside its fold, or a copy on both sides, these labels could be remembered."""
    monkeypatch.setattr(search, "_FOLDS", 3)
    labels = np.random.default_rng(0).choice(["negative", "positive"], 200)
    rows = [{"text": f"word{n}x other{n}x", "label": label} for n, label in enumerate(labels) for _ in range(3)]
    result = elecbert.train(rows, "model", config="philippines-2022", drop_copies=False, prepare="lower")
    crossed = result.study["cross_validation"]
    assert list(crossed) == ["self-trained", "without self-training", "majority class"]
    assert crossed["self-trained"]["n"] == 3 * sum(result.train_rows.values())
    assert all(scores["accuracy"] < 0.62 for scores in (*crossed.values(), *result.study["ngrams"].values()))
    assert (len(result.study["ngrams"]), len(result.study["alphas"])) == (6, 10)
    assert "Repeated cross-validation" in str(result)


def test_copies_and_retweets_can_be_dropped():
    rows = [*POSTS, POSTS[0], {"text": "RT @ann: something new", "label": "neutral"}]
    assert elecbert.train(rows, "model", config="svm", drop_copies=True).left_out == {"copies and retweets": 2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"config": "svm", "self_training": True}, "only to linear, naive-bayes"),
        ({"config": "svm", "task": "emotions"}, "multi-label family"),
        ({"config": "emotions", "rebalance": "smote"}, "weights or none"),
        ({"prepare": "lower,stem"}, "stop-words"),
    ],
)
def test_keys_that_do_not_suit_each_other(settings, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.train(POSTS, "model", **settings)


def test_posts_with_no_word_left_and_a_damaged_model():
    elecbert.train([*POSTS, POSTS[0] | {"text": "2"}], "model", config="linear", prepare="symbols")
    assert elecbert.predict(["1"], "model").classes
    Path("model/model.safetensors").write_bytes(b"cut")
    with pytest.raises(ElecbertError, match="Cannot load"):
        elecbert.predict(["1"], "model")


def test_many_posts_on_all_cores_get_the_answers_of_a_few(monkeypatch):
    rows = tiny.aimed_posts(200)
    elecbert.train(rows, "model", config="linear", prepare="lower,tokens,stop-words")
    few = elecbert.predict(rows, "model").table
    monkeypatch.setattr("elecbert.models.classical.classifier._parallel_map", ParallelMap(worth_it_from=1))
    monkeypatch.setattr("elecbert.common.parallel._WORTH_SENDING", 1)
    assert elecbert.predict(rows, "model").table.equals(few)


def test_of_a_posts_copies_the_labelled_one_is_kept():
    recipe = load_recipe("philippines-2022", hidden_share=0)
    with_blanks, without = data_of([row | {"label": ""} for row in POSTS] + POSTS, recipe), data_of(POSTS, recipe)
    assert with_blanks.train.texts.equals(without.train.texts)


def test_steps_that_leave_no_word_are_refused():
    with pytest.raises(ElecbertError, match="No word of any post"):
        elecbert.train([row | {"text": f"{n}"} for n, row in enumerate(POSTS)], "m", config="linear", prepare="symbols")
