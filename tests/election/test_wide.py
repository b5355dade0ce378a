import pytest
import tiny
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError

OWN = [
    {"id": n, "text": "smith great jones liar on the road", "target": name, "label": side}
    for n in range(5)
    for name, side in (("Smith", "favor"), ("Jones", "against"))
]


def test_a_files_own_targets_and_labels_survive_folding(aimed):
    long, wide = (elecbert.predict(OWN, aimed.model, election=ELECTION, wide=wide).table for wide in (False, True))
    assert wide.select(["target", "label", "label_Smith", "label_Jones"]).to_pylist() == 5 * [
        {"target": None, "label": None, "label_Smith": "favor", "label_Jones": "against"}
    ]
    assert elecbert.voteshare(wide, ELECTION).counts == elecbert.voteshare(long, ELECTION).counts


def test_an_earlier_models_columns_do_not_pass_for_the_next_ones(aimed):
    posts = [{"text": "smith great jones liar on the road", "prediction_Date": "mine"}]
    wide = elecbert.predict(posts, aimed.model, election=ELECTION, wide=True).table
    again = elecbert.predict(wide, "vader").table
    assert [name for name in again.column_names if "prediction_" in name] == ["prediction_Date", "prediction_source"]


def test_a_correction_to_one_of_two_columns_is_not_ignored():
    elecbert.label(["Smith is great", "Jones is great"], "wide.csv", election=ELECTION, wide=True)
    edited = write_csv("edited.csv", [row | {"label": "negative"} for row in read("wide.csv")])
    with pytest.raises(ElecbertError, match="`label` and `label_Smith` differ"):
        elecbert.voteshare(edited, ELECTION)


def test_training_and_evaluation_unfold_the_labels(aimed):
    rows = tiny.aimed_posts(60, seed=3)
    pairs = zip(rows[::2], rows[1::2], strict=True)
    wide = [{"text": one["text"], "label_Smith": one["label"], "label_Jones": other["label"]} for one, other in pairs]
    result = elecbert.evaluate(wide, aimed.model, election=ELECTION)
    assert (result.n, result.accuracy) == (120, 1)
    trained = elecbert.train(wide, "model", config="linear", election=ELECTION)
    assert trained.question
    assert sum(trained.train_rows.values()) + trained.best["n"] == 120
