import numpy as np
import pytest
import tiny
import transformers
from helpers import ELECTION

import elecbert
from elecbert import ElecbertError
from elecbert.data.classes import EMOTIONS

SPLIT = "smith great jones liar on the road"


@pytest.fixture(params=["trained", "zero-shot"])
def model(request, aimed, entailment):
    return aimed.model if request.param == "trained" else f"zero-shot:{entailment}"


def test_one_post_counts_for_one_candidate_and_against_the_other(model):
    result = elecbert.predict([SPLIT, "the road", ""], model, election=ELECTION)
    assert result.table["prediction"].to_pylist() == ["favor", "against", None, None]
    assert result.left_out == {"empty": 1, "about no candidate": 1}
    assert elecbert.voteshare(result.table, ELECTION, method="paper").shares == {"Smith": 100, "Jones": 0}


def test_wide_rows_hold_no_single_answer_where_the_candidates_differ(model):
    posts = [SPLIT, "smith love jones love on the road"]
    table = elecbert.predict(posts, model, election=ELECTION, wide=True).table
    assert table["prediction_Smith"].to_pylist() == ["favor", "favor"]
    assert table["prediction_Jones"].to_pylist() == ["against", "favor"]
    assert table["prediction"].to_pylist() == [None, "favor"]


def test_a_target_may_be_spelled_any_way(model):
    rows = [{"text": SPLIT, "target": name} for name in ("Smith", " SMITH", "@AnnSmith")]
    assert len(set(elecbert.predict(rows, model, election=ELECTION).table["p_favor"].to_pylist())) == 1


def test_stance_needs_somebody_to_be_toward(model):
    with pytest.raises(ElecbertError, match="`election`"):
        elecbert.predict([SPLIT], model, task="stance")


def test_both_are_right_about_unseen_posts(model):
    assert elecbert.evaluate(tiny.aimed_posts(100, seed=9999), model).macro_f1 > 0.9


def test_a_plain_pipeline_given_the_cards_pair_agrees(aimed):
    rows = tiny.aimed_posts(5, seed=7)
    ours = elecbert.predict(rows, aimed.model).table["p_favor"].to_pylist()
    pairs = [{"text": row["text"], "text_pair": aimed.question.format(**row)} for row in rows]
    theirs = transformers.pipeline("text-classification", aimed.model, top_k=None)(pairs)
    assert ours == pytest.approx([s["score"] for one in theirs for s in one if s["label"] == "favor"], abs=1e-5)


def test_zero_shot_sentiment_is_toward_a_target_or_of_the_whole_post(entailment):
    table = elecbert.predict([SPLIT, "the road"], f"zero-shot:{entailment}", election=ELECTION, task="sentiment").table
    assert table["prediction"].to_pylist()[:2] == ["positive", "negative"]
    assert table["prediction"].null_count == 0


def test_zero_shot_emotions_each_have_a_probability_and_leave_the_files_own(entailment):
    table = elecbert.predict([{"text": SPLIT, "joy": "mine"}], f"zero-shot:{entailment}", task="emotions").table
    (row,) = table.to_pylist()
    assert row["original_joy"] == "mine"
    assert all(row[name] == (row[f"p_{name}"] >= 0.5) for name in EMOTIONS)


def test_classifiers_and_entailment_models_are_not_taken_for_each_other(trained, entailment):
    with pytest.raises(ElecbertError, match="no entailment model"):
        elecbert.predict(["hi"], f"zero-shot:{trained.model}")
    with pytest.raises(ElecbertError, match="as zero-shot:"):
        elecbert.predict(["hi"], entailment)


def test_a_decision_rule_changes_the_classes_and_not_the_probabilities(encoder):
    posts, unseen = (tiny.posts(1500, (8, 1, 1), clarity=0.45, seed=seed) for seed in (0, 1))
    settings = {"learning_rate": 2e-3, "warmup": 0.1, "epochs": 4, "rebalance": "weights", "precision": "fp32"}
    elecbert.train(posts, "model", model=encoder, decision="macro-recall", **settings)
    likeliest, own = (elecbert.evaluate(unseen, "model", decision=rule).models["model"] for rule in ("accuracy", None))
    assert own["macro_recall"] > likeliest["macro_recall"] + 0.05
    assert own["accuracy"] < likeliest["accuracy"]
    probabilities = [[share["probability"] for share in one["shares"].values()] for one in (own, likeliest)]
    assert np.array_equal(*probabilities)
    assert probabilities[0] == pytest.approx([0.8, 0.1, 0.1], abs=0.03)
