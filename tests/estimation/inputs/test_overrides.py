"""People's labels and corrections win over a model."""

import numpy as np
import pytest
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.data.classes import SENTIMENT
from elecbert.inference.corrections import are_corrected
from elecbert.inference.predictor import decision_weights

SURE = {"prediction": "positive", "p_negative": 0.0, "p_neutral": 0.0, "p_positive": 1.0}


def smith(posts, **options):
    return elecbert.voteshare(posts, ELECTION, **options).shares["Smith"]


@pytest.mark.parametrize("method", ["authors", "paper"])
def test_peoples_labels_win_and_a_models_do_not(method):
    labels = [("neg", "Ada"), ("against", ""), ("negative", "vader"), ("negative", "llm:x"), ("", "")]
    posts = [
        {"text": "smith", "target": "Smith", "label": label, "label_source": source, **SURE} for label, source in labels
    ]
    result = elecbert.voteshare(posts, ELECTION, method=method)
    assert (result.shares["Smith"], result.labelled_by_people) == (60, 2)
    assert "a person's label rather than the prediction: 2" in str(result)
    assert smith(posts, label_column="") == 100


@pytest.mark.parametrize("beside", [False, True])
def test_a_label_corrected_by_hand_is_a_persons_though_its_source_is_left(beside):
    elecbert.label([*(f"smith is great {n}" for n in range(4)), "jones spoke"], election=ELECTION, out="labelled.csv")
    first, *rest = (row | ({"prediction": row["label"]} if beside else {}) for row in read("labelled.csv"))
    result = elecbert.voteshare(write_csv("edited.csv", [first | {"label": "Negative"}, *rest]), ELECTION)
    assert (result.shares["Smith"], result.labelled_by_people) == (75, 1)
    assert beside or result.label_sources == {"given": 1, "vader": 4}


def test_labels_win_under_their_usual_names_but_a_programs_sentiment_does_not():
    post = {"text": "smith is great", "target": "Smith", "Sentiment": "negative"}
    for extra, share in (({}, 0), ({"sentiment_score": -0.4}, 100)):
        assert smith(elecbert.predict([post | extra], "vader").table) == share


def test_a_label_counts_where_there_is_no_prediction_and_on_a_repeat_of_the_post():
    posts = [
        {"id": "1", "text": "smith", "target": "Smith", "prediction": "positive", "label": label}
        for label in ("", "negative")
    ]
    assert smith([*posts, {"id": "2", "text": "smith!", "target": "Smith", "prediction": "", "label": "negative"}]) == 0


def test_labels_that_are_partly_understood_are_not_dropped_in_silence():
    posts = [{"text": "smith", "target": "Smith", "label": label, **SURE} for label in ("negative", "mixed")]
    with pytest.raises(ElecbertError, match="`label_map`"):
        smith(posts)
    assert smith(posts, label_map="mixed=") == 50


@pytest.mark.parametrize(
    ("predictions", "labels", "share"),
    [
        (("positive", "positive"), ("negative", "negative"), 50),
        (("positive", "negative"), ("negative", "negative"), 50),
        (("positive", "negative"), ("negative", "positive"), 0),  # the labels are for each candidate
        (("positive", "negative"), ("negative", ""), 50),
    ],
)
@pytest.mark.parametrize("wide", [False, True])
def test_a_post_about_two_candidates(predictions, labels, share, wide):
    rows = elecbert.predict(["smith and jones"], "vader", election=ELECTION).table.to_pylist()
    kept = ("post_id", "text", "target", "target_source")
    posts = [
        {name: row[name] for name in kept} | {"prediction": prediction, "label": label}
        for row, prediction, label in zip(rows, predictions, labels, strict=True)
    ]
    if wide:
        said = {"label": labels[0]} if len(set(labels)) == 1 else {"label_Smith": labels[0], "label_Jones": labels[1]}
        posts = [
            {"text": "smith and jones", "prediction_Smith": predictions[0], "prediction_Jones": predictions[1]} | said
        ]
    assert smith(posts) == share


@pytest.mark.parametrize(("wide", "column"), [(False, "prediction"), (True, "prediction"), (True, "prediction_Smith")])
def test_a_prediction_corrected_by_hand_wins_over_its_probabilities(wide, column):
    elecbert.predict(
        [*(f"smith is great {n}" for n in range(4)), "jones spoke"], "vader", "out.csv", election=ELECTION, wide=wide
    )
    first, *rest = read("out.csv")
    result = elecbert.voteshare(write_csv("edited.csv", [first | {column: "Negative"}, *rest]), ELECTION)
    assert (result.shares["Smith"], result.corrected_by_hand) == (75, 1)


@pytest.mark.parametrize("decision", ["accuracy", "macro-f1", "macro-recall"])
def test_corrections_are_told_from_a_decision_rule(decision):
    random, class_shares = np.random.default_rng(0), np.array([0.7, 0.2, 0.1])
    probabilities = random.dirichlet(3 * class_shares, 3000).round(6)
    side = (probabilities * decision_weights(decision, class_shares)).argmax(axis=1)
    against, _, in_favour = probabilities.T.astype(np.float32)
    assert not are_corrected(side, against, in_favour).any()

    edited = random.random(len(side)) < 0.05
    side[edited] = (side[edited] + random.integers(1, len(SENTIMENT), edited.sum())) % len(SENTIMENT)
    assert np.sum(are_corrected(side, against, in_favour) != edited) <= 2


def test_a_rule_may_show_in_one_row_if_it_favours_the_rarer_class():
    against = np.array([*[0.9] * 30, *[0.1] * 10, 0.524])
    side = np.array([*[0] * 30, *[1] * 10, 1])
    assert not are_corrected(side, against, np.zeros(41)).any()
    against[-1], side[-1] = 0.476, 0
    assert are_corrected(side, against, np.zeros(41)).nonzero()[0].tolist() == [40]


def test_changing_every_prediction_is_no_decision_rule():
    posts = [
        {"text": "smith", "target": "Smith", "prediction": "negative", "p_negative": n / 100, "p_positive": 0.6}
        for n in range(10, 40)
    ]
    assert smith(posts) == 0
