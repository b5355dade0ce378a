import pytest
import tiny
from helpers import ELECTION, write_csv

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
    with pytest.raises(ElecbertError, match="label_column"):
        elecbert.evaluate(["a post"], "vader")


def test_the_comparison_has_targets_confusion_shares_and_a_paired_difference(aimed):
    gold = tiny.aimed_posts(150, seed=9)
    result = elecbert.evaluate(gold, ["vader", aimed.model])
    vader, model = result.models.values()
    assert 0 < model["difference"]["macro_f1"][0] < model["macro_f1"] - vader["macro_f1"]
    for name in ("Smith", "Jones"):
        alone = elecbert.evaluate([row for row in gold if row["target"] == name], "vader")
        assert vader["per_target"][name]["macro_f1"] == alone.macro_f1
    for name, shares in vader["shares"].items():
        assert shares["true"] == sum(vader["confusion"][name].values()) / 300
    assert all(text in str(result) for text in ("Jones (150)", "truly favor", "less the first's"))


def test_where_every_label_takes_a_side_models_choose_between_the_sides(aimed):
    gold = [row | {"label": row["label"].replace("none", "favor")} for row in tiny.aimed_posts(50, seed=9)]
    (scores,) = elecbert.evaluate(gold, aimed.model).models.values()
    assert scores["shares"]["none"]["predicted"] == scores["unanswered"] == 0


def test_labels_for_each_target_all_count_and_a_posts_label_counts_once(entailment):
    posts = ["smith great jones liar on the road", "smith love jones love on the road"]
    assert elecbert.evaluate(elecbert.label(posts, election=ELECTION).table, "vader").n == 2
    aimed = elecbert.label(posts, election=ELECTION, labeler=f"zero-shot:{entailment}").table
    assert elecbert.evaluate(aimed, "vader").n == 4


def test_scores_on_a_models_own_training_posts_are_headed_as_such():
    posts, others = tiny.posts(100), tiny.posts(100, seed=1)
    elecbert.train(posts, "model", config="naive-bayes")
    mixed, fresh = (elecbert.evaluate(rows, ["model", "vader"]) for rows in (posts + others, others))
    assert (list(mixed.trained_on.values()), fresh.trained_on) == ([0.5], {})
    assert "no test scores" in str(mixed).splitlines()[1]
    assert "50%" in mixed._repr_html_()
    assert "no test scores" not in str(fresh)
