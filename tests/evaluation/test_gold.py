import pytest
import tiny
from helpers import write_csv

import elecbert
from elecbert import ElecbertError

GOLD = [
    ("I love it", "positive"),
    ("I love it too", "negative"),
    ("I hate it", "negative"),
    ("this is a table", "negative"),
    ("es el peor presidente de la historia", "neutral"),
    ("no label", ""),
]


def test_scores_worked_by_hand_beside_the_majority_class():
    result = elecbert.evaluate([{"text": text, "label": label} for text, label in GOLD], "vader")
    assert (result.n, result.accuracy) == (5, 0.4)
    assert result.macro_recall == pytest.approx((1 / 3 + 0 + 1) / 3)
    assert result.macro_f1 == pytest.approx((1 / 2 + 0 + 2 / 3) / 3)
    assert result.models["vader"]["unanswered"] == 1
    assert (result.majority["class"], result.majority["accuracy"]) == ("negative", 0.6)
    assert result.left_out == {"no label": 1}
    assert "against the labels given in the data" in str(result)


def test_scores_against_vader_say_so():
    labelled = elecbert.label([text for text, _ in GOLD]).table
    assert "agreement with VADER is not accuracy" in str(elecbert.evaluate(labelled, "vader"))


def test_sentiment_can_be_scored_against_stance():
    result = elecbert.evaluate(
        [{"text": "I love it", "label": "FAVOR"}, {"text": "I hate it", "label": "AGAINST"}], "vader"
    )
    assert result.macro_f1 == 1
    assert list(result.models["vader"]["per_class"]) == ["against", "favor"]


def test_several_models(cli, trained):
    write_csv("gold.csv", tiny.posts(60, seed=9))
    models = cli("evaluate", "gold.csv", "--model", trained.model, "--model", "vader", "--json").json()["models"]
    assert list(models) == [trained.model, "vader"]
    assert models[trained.model]["accuracy"] > 0.95


def test_no_labels():
    with pytest.raises(ElecbertError, match="--label-column"):
        elecbert.evaluate(["a post"], "vader")
