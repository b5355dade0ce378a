from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert import ElecbertError
from elecbert.data.classes import SENTIMENT
from elecbert.study.coded_items import labelled_rows
from elecbert.study.coding import Coding
from elecbert.study.labels import LabelStore


def coding_of(numbers, inputs=("a",), folder="."):
    rows = [{"id": f"p{n}", "target": "Smith", "text": f"post {n}", "seed": "0"} for n in numbers]
    return Coding.start(LabelStore(Path(folder, "labels.sqlite")), pa.Table.from_pylist(rows), inputs)


def work(coding, coder, count=1000, label="positive"):
    seen = []
    while len(seen) < count and (items := coding.assign(coder)):
        coding.answer(coder, items[0].id, "label", label)
        seen.append(items[0].post_id)
    return seen


def test_coders_at_once_cover_the_sample_and_share_the_set_part():
    coding = coding_of(range(40))
    coding.configure(overlap=0.25)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda coder: work(coding, coder), "ABCD"))
    work(coding, "E")
    assert [len(coded.labels) for coded in coding.items()] == [1, 1, 1, 2] * 10


def test_a_post_is_held_for_its_coder_until_they_have_been_away_too_long():
    coding = coding_of(range(3))
    (first,) = coding.assign("Ann", hold_seconds=-1)
    assert coding.assign("Bo") == coding.assign(" bo ") == [first]
    assert coding.assign("Cy")[0].post_id == "p1"
    coding.answer("Ann", first.id, "label", "negative")
    assert coding.items()[0].labels == {"Ann": "negative"}


def test_the_first_posts_are_held_only_briefly_because_the_share_may_wait_for_them(monkeypatch):
    coding = coding_of(range(32))
    coding.configure(overlap=0)
    monkeypatch.setattr("elecbert.study.coding.time", SimpleNamespace(time=lambda: 0))
    coding.assign("Ann", 31)
    monkeypatch.setattr("elecbert.study.coding.time", SimpleNamespace(time=lambda: 90))
    assert work(coding, "Bo") == [f"p{n}" for n in [*range(30), 31]]


def test_a_coder_is_one_coder_in_any_case():
    coding = coding_of(range(2))
    work(coding, "Ann", 1), work(coding, "ann", 1)
    assert [coded.labels for coded in coding.items()] == [{"Ann": "positive"}] * 2


def test_labels_follow_a_text_that_a_new_sample_draws_as_another_copy():
    work(earlier := coding_of(range(2)), "Ann")
    earlier.answer("Bo", earlier.items()[1].item.id, "settle", "neutral")
    rows = [("Smith", "post 0"), ("Smith", "post 1"), ("Jones", "post 0")]
    copies = pa.Table.from_pylist([{"id": "copy", "target": target, "text": text} for target, text in rows])
    assert [coded.label for coded in Coding.start(earlier.store, copies, ["a"]).items()] == [
        "positive",
        "neutral",
        None,
    ]


def test_a_skipped_post_goes_to_one_other_coder_and_stays_blank():
    coding = coding_of(range(2))
    for coder in ("Ann", "Bo"):
        assert coding.answer_and_assign(coder, coding.assign(coder)[0].id, "skip") != [coding.items()[0].item]
    assert coding.assign("Cy") == []
    assert [(row["id"], row["label"]) for row in labelled_rows(coding.items())] == [("p0", None)]


@given(st.lists(st.tuples(st.sampled_from(["label", "skip", "undo", "retry"]), st.integers(0, 2)), max_size=12))
@settings(max_examples=20)
def test_whatever_the_retries_a_post_has_its_coders_last_label(steps):
    coding = coding_of(range(3), folder=mkdtemp(dir="."))
    items, expected, sent = [coded.item for coded in coding.items()], {}, []
    for number, (action, at) in enumerate(steps):
        if action == "retry":
            for arguments, request in sent[at:][:1]:
                coding.answer(*arguments, request=request)
            continue
        sent.append((("Ann", items[at].id, action, SENTIMENT[number % 3]), str(number)))
        coding.answer(*sent[-1][0], request=str(number))
        expected[at] = {"label": SENTIMENT[number % 3], "undo": None, "skip": expected.get(at)}[action]
    assert [coded.label for coded in coding.items()] == [expected.get(at) for at in range(3)]


def test_undo_brings_the_posts_back_in_turn():
    coding = coding_of(range(5))
    work(coding, "Ann", 2)
    for post in ("p1", "p0"):
        item, label = coding.last_answered("Ann")
        assert (item.post_id, label, coding.answer_and_assign("Ann", item.id, "undo")) == (post, "positive", [item])
    assert work(coding, "Ann", 3) == ["p0", "p1", "p2"]


def test_a_settled_label_replaces_the_coders_and_hides_no_disagreement():
    coding = coding_of(range(20))
    coding.configure(overlap=0.1)
    work(coding, "Ann", 19)
    assert coding.gold_rows() == []
    work(coding, "Ann"), work(coding, "Bo", label="negative")
    assert len(coding.gold_rows()) == 22
    coding.answer("Cy", coding.items()[9].item.id, "settle", "neutral")
    assert [row["label"] for row in coding.gold_rows()] == [*["positive"] * 9, "neutral", *["positive"] * 10]
    assert [coded.is_disputed for coded in coding.items()].count(True) == 2
    assert coding.store.table()["coder"].to_pylist() == [*["Ann"] * 20, "Bo", "Bo", "Cy"]


def test_a_new_sample_keeps_earlier_labels_and_counts_them_when_it_reaches_them():
    work(coding_of(range(4)), "Ann")
    coding = coding_of([0, 10, 1, 11, 2])
    assert [row["id"] for row in labelled_rows(coding.items())] == ["p0"]
    assert work(coding, "Ann", 1) == ["p10"]
    assert [row["id"] for row in labelled_rows(coding.items())] == ["p0", "p10", "p1"]
    assert Coding.latest(coding.store, ["a"]) == coding
    assert Coding.latest(coding.store, ["other posts"]) is None


@pytest.mark.parametrize(("coder", "item", "label"), [(" ", 1, "neutral"), ("Ann", 9, "neutral"), ("Ann", 1, "good")])
def test_an_answer_needs_a_coder_a_post_and_a_class(coder, item, label):
    coding = coding_of(range(2))
    with pytest.raises(ElecbertError):
        coding.answer(coder, item, "label", label)
    assert not len(coding.store.table())
