import random

import pytest
import tiny
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError

TEXTS = sorted({row["text"] for row in tiny.posts(200, seed=3)})


def test_a_classifier_fills_the_empty_labels_and_says_so(trained):
    rows = [{"text": "the great plan and the road", "label": label} for label in ("negative", "")]
    mine, its = elecbert.label(rows, labeler=trained.model).table.to_pylist()
    assert (mine["label"], mine["label_source"], mine["label_p_positive"]) == ("negative", "given", None)
    assert (its["label"], its["label_source"]) == ("positive", "model:" + trained.model.rpartition("/")[2])
    assert its["label_p_positive"] > 0.9


def test_a_limit_draws_the_same_distinct_posts_in_any_order_and_a_second_run_adds_more(trained):
    def drawn(texts, out):
        elecbert.label(texts, out, labeler=trained.model, limit=30)
        return {text for text, label in read(out, "text", "label") if label}

    first = drawn(TEXTS, "first.csv")
    assert len(first) == 30
    assert drawn(random.Random(0).sample(TEXTS * 3, 3 * len(TEXTS)), "shuffled.csv") == first
    assert len(drawn("first.csv", "second.csv")) == 60
    assert sum(bool(row["label_p_neutral"]) for row in read("second.csv")) == 60


def test_the_task_follows_the_labels_that_are_there(entailment):
    write_csv("posts.csv", [{"text": "smith great jones liar on the road", "label": x} for x in ("", "negative")])
    options = {"labeler": f"zero-shot:{entailment}", "election": ELECTION}
    assert elecbert.label("posts.csv", **options).classes == {"negative": 3, "positive": 1}
    with pytest.raises(ElecbertError, match="would be mixed"):
        elecbert.label("posts.csv", task="stance", **options)


def test_emotions_that_people_gave_are_kept(entailment):
    rows = [{"text": "the road", "joy": "1", "anger": "1"}, {"text": "the farm", "joy": "0", "anger": ""}]
    table = elecbert.label(rows, labeler=f"zero-shot:{entailment}", task="emotions").table
    assert table["joy"].to_pylist() == ["1", "0"]
    assert table["anger"].null_count == table["trust"].null_count == 0
    assert "label" not in table.column_names


def test_other_languages_can_be_dropped(trained):
    result = elecbert.label(["es el peor presidente de la historia", "the plan"], labeler=trained.model, lang="en")
    assert (result.rows, result.left_out) == (1, {"not English": 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "stance"}, "classes of its own"),
        ({"labeler": "zero-shot", "exact": True}, "`exact` goes with"),
        ({"labeler": "zero-shot", "task": "normalise"}, "`label` with a chat model"),
        ({"labeler": "zero-shot", "limit": 0}, "at least 1"),
    ],
)
def test_options_that_do_not_go_together(options, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.label(["hi"], **options)
