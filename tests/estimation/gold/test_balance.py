"""Labels that pass over a candidate are no random sample."""

import pytest
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError

POSTS = [
    {"id": str(n), "text": f"post {n}", "target": "Smith" if n % 2 else "Jones", "prediction": "positive"}
    for n in range(1000)
]


def drawn(posts=POSTS):
    return read(elecbert.sample(posts, "sample.csv", election=ELECTION).out)


def filled(rows, is_skipped):
    return [row | {"label": "" if is_skipped(at, row) else "positive"} for at, row in enumerate(rows)]


@pytest.mark.parametrize("skipped_from", [0, 200])
def test_a_candidates_blank_rows_are_asked_for(skipped_from):
    gold = filled(drawn(), lambda at, row: at >= skipped_from and row["target"] == "Smith")
    blanks = sum(not row["label"] for row in gold)
    with pytest.raises(ElecbertError, match=f"Smith has 50% .* the {blanks} blank rows about Smith"):
        elecbert.voteshare(POSTS, ELECTION, gold=gold)


def test_deleting_the_blank_rows_does_not_help():
    gold = [row | {"label": "positive"} for row in drawn() if row["target"] == "Jones"]
    with pytest.raises(ElecbertError, match=r"Smith has 50% of the posts that count and 0 of .* Label every row"):
        elecbert.voteshare(POSTS, ELECTION, gold=gold)


def test_any_first_part_of_a_sample_is_one():
    rows = drawn()
    for done in (1, 2, 5, 20, 150, 299):
        gold = filled(rows, lambda at, _, done=done: at >= done)
        assert elecbert.voteshare(POSTS, ELECTION, gold=gold).gold.labels == done


def test_coders_may_take_a_candidate_each():
    rows = drawn()
    files = [
        write_csv(f"{name}.csv", filled(rows, lambda _, row, name=name: row["target"] != name))
        for name in ("Smith", "Jones")
    ]
    assert elecbert.voteshare(POSTS, ELECTION, gold=files).gold.labels == 300
