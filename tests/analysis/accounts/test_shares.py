import pytest
import tiny
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.gold.sampling import draw_sample

ROWS = tiny.aimed_posts(400, seed=9000)
PEOPLE = [{"id": f"p{n}", "text": row["text"], "author": f"voter{n}"} for n, row in enumerate(ROWS[::2])]
RING = [
    {"id": f"r{at}.{turn}", "text": f"RT @edda: smith {praise}", "author": f"ring{at}"}
    | {"created_at": f"2031-05-0{turn + 1}T10:00:{at:02}Z"}
    for turn, praise in enumerate(["love the plan", "great", "great plan", "love"])
    for at in range(40)
]


def assert_as_voteshare(found, posts, **options):
    whole = elecbert.voteshare(posts, **options | {"exclude_authors": False})
    without = elecbert.voteshare(posts, **options | {"exclude_authors": found})
    assert (found.shares, found.intervals) == (whole.shares, whole.intervals)
    assert (found.shares_without_flagged, found.intervals_without_flagged) == (without.shares, without.intervals)
    assert found.shares != found.shares_without_flagged


def test_a_ring_turns_a_tie_into_a_lead():
    people = [{"text": f"{name} {n}", "author": f"{name}{n}"} for name in ("Smith", "Jones") for n in range(80)]
    posts = [{"id": "", "created_at": "", **row, "prediction": "positive"} for row in people + RING]
    write_csv("posts.csv", posts)
    found = elecbert.audit("posts.csv", ELECTION, out="accounts.csv")
    assert (found.shares["Smith"], found.shares_without_flagged["Smith"]) == pytest.approx((60, 50))
    assert "60.0%" in str(found)
    assert_as_voteshare(found, "posts.csv", election=ELECTION)
    assert elecbert.voteshare("posts.csv", ELECTION, exclude_authors="accounts.csv").shares["Smith"] == 50

    alone = elecbert.audit([posts[159] | {"author": "ring0"}, *posts[160:]], ELECTION, method="volume")
    assert (alone.shares["Jones"], alone.shares_without_flagged) == (pytest.approx(100 / 161), None)
    assert "too little is left" in alone.notes[-1]


def test_raw_posts_have_no_share():
    found = elecbert.audit(PEOPLE + RING, ELECTION)
    assert (found.flagged_accounts, found.shares) == (40, None)
    assert "no predictions" in found.notes[-1]
    with pytest.raises(ElecbertError, match="needs `election`"):
        elecbert.audit(PEOPLE, since="2031-01-01")


def test_a_study_with_a_teachers_sample_then_gold_labels_then_exclusions(entailment, cli):
    elecbert.run(PEOPLE + RING, ELECTION, "study", quick=True, labeler=f"zero-shot:{entailment}", limit=120)
    assert elecbert.voteshare("study").teacher_sample
    found = elecbert.audit("study")
    assert_as_voteshare(found, "study")

    truth = {(row["text"], row["target"]): row["label"] for row in ROWS}
    drawn = draw_sample("study", n=120).table.to_pylist()
    write_csv("gold.csv", [row | {"label": truth.get((row["text"], row["target"]), "favor")} for row in drawn])
    corrected = elecbert.audit("study", gold="gold.csv")
    assert_as_voteshare(corrected, "study", gold="gold.csv")
    assert corrected.shares_without_flagged != found.shares_without_flagged
    assert "model-labelled" in elecbert.audit("study", gold="gold.csv", gold_model="llm:tiny").interval_covers

    elecbert.run("study", quick=True, gold="gold.csv", exclude_authors=found)
    assert cli("audit", "study", "--json").json()["shares"] == pytest.approx(elecbert.audit("study").shares)
    assert_as_voteshare(elecbert.audit("study"), "study")
