import shutil
from collections import Counter

import pytest
import tiny
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError

BOTH = "smith great jones liar on the road"


def columns(result, *names):
    return list(zip(*(result.table[name].to_pylist() for name in names), strict=True))


@pytest.fixture(scope="module")
def linear(tmp_path_factory):
    """Two folders called `model`, of which the second has everything backwards."""
    opposite = {"negative": "positive", "neutral": "neutral", "positive": "negative"}
    backwards = [row | {"label": opposite[row["label"]]} for row in tiny.posts(200)]
    return [
        elecbert.train(rows, tmp_path_factory.mktemp("run") / "model", config="linear").model
        for rows in (tiny.posts(200), backwards)
    ]


def test_a_teacher_replaces_vaders_labels_and_is_asked_its_usual_task(entailment):
    elecbert.label([BOTH], "vader.csv", election=ELECTION)
    result = elecbert.label("vader.csv", labeler=f"zero-shot:{entailment}", election=ELECTION)
    teacher = f"zero-shot:{entailment.name}"
    assert columns(result, "label", "label_source") == [("favor", teacher), ("against", teacher)]
    assert "compound" not in result.table.column_names


def test_peoples_labels_are_kept_also_where_they_only_corrected_a_models(linear):
    rows = [{"text": "the great plan", "label": label} for label in ("neutral", "", "")]
    table = elecbert.label(rows).table.to_pylist()
    table[1]["label"] = "negative"
    write_csv("edited.csv", table)
    taught = elecbert.label("edited.csv", labeler=linear[1])
    assert columns(taught, "label", "label_source") == [
        ("neutral", "given"),
        ("negative", "given"),
        ("negative", "model:model"),
    ]

    again = elecbert.label(taught.table)
    assert columns(again, "label", "label_source")[1:] == [("negative", "given"), ("positive", "vader")]
    assert not [name for name in again.table.column_names if name.startswith("label_p_")]
    corrected = [row | {"label": "neutral"} for row in taught.table.to_pylist()]
    assert columns(elecbert.label(corrected), "label", "label_source") == [("neutral", "given")] * 3


def test_labels_from_another_column_are_not_taken_for_the_models_beside_them(linear):
    table = elecbert.label([{"text": "the great plan", "mine": "positive"}]).table
    result = elecbert.label(table, labeler=linear[1], label_column="mine")
    assert columns(result, "label", "label_source") == [("positive", "given")]


def test_a_model_of_the_same_name_is_another_labeler(linear):
    first = elecbert.label(["the great plan"], labeler=linear[0])
    assert (first.classes, elecbert.label(first.table, labeler=linear[1]).classes) == ({"positive": 1}, {"negative": 1})


def test_under_a_limit_no_other_models_label_is_left_among_the_teachers(linear):
    texts = sorted({row["text"] for row in tiny.posts(100)})
    elecbert.label(texts, "vader.csv", exact=True)
    elecbert.label("vader.csv", "taught.csv", labeler=linear[0], limit=40)
    assert Counter(row["label_source"] or None for row in read("taught.csv")) == {"model:model": 40, None: 60}

    shutil.copytree(linear[1], "other")
    trained = elecbert.train("taught.csv", "student", config="linear", labeler="other")
    assert Counter(trained.train_label_sources) + Counter(trained.validation_label_sources) == {"model:model": 40}


@pytest.mark.parametrize("wide", [False, True])
def test_each_candidates_column_is_relabelled_on_its_own(entailment, wide):
    elecbert.label([{"text": BOTH, "label_Smith": "neutral"}], "wide.csv", election=ELECTION, wide=True)
    result = elecbert.label("wide.csv", labeler=f"zero-shot:{entailment}", election=ELECTION, wide=wide)
    teacher = f"zero-shot:{entailment.name}"
    if wide:
        names = ("label_Smith", "label_source_Smith", "label_Jones", "label_source_Jones")
        assert columns(result, *names) == [("neutral", "given", "against", teacher)]
    else:
        assert columns(result, "label", "label_source") == [("neutral", "given"), ("against", teacher)]
        assert "label_Jones" not in result.table.column_names
    assert not [name for name in result.table.column_names if name.startswith("compound")]
    with pytest.raises(ElecbertError, match="Give `election`"):
        elecbert.label("wide.csv")


def test_a_models_emotions_are_replaced_around_peoples(chat):
    def label(rows, model, reply):
        chat.reply = lambda _: reply
        return elecbert.label(rows, labeler=f"llm:{model}", task="emotions", endpoint=chat.url)

    rows = label([{"text": "one", "joy": "1"}, {"text": "two", "joy": ""}], "first", "joy, fear").table.to_pylist()
    rows[1]["trust"] = 1
    second = label(write_csv("edited.csv", rows), "second", "anger")
    values = [tuple(map(int, row)) for row in columns(second, "joy", "trust", "fear", "anger")]
    assert values == [(1, 0, 0, 1), (0, 1, 0, 1)]
    assert set(second.table["emotion_source"].to_pylist()) == {"llm:second"}
    assert label(second.table, "second", "fear").table["anger"] == second.table["anger"]


def test_a_classical_model_can_be_the_labeler_of_a_run(linear):
    result = elecbert.run([row["text"] for row in tiny.posts(200)], ELECTION, "out", config="linear", labeler=linear[0])
    assert list(result.train.train_label_sources) == ["model:model"]
