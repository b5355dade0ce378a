import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import elecbert
from elecbert.election.definition import Election

ELECTION = {"date": "2031-05-11", "candidates": {"Ames": [], "Boyd": []}, "events": {"The debate": "1 May 2031"}}
BEFORE, AFTER = "2031-04-30", "2031-05-01"


def posts_of(*runs, column="label"):
    """Each run is a day, a range of authors, and whom they praise."""
    rows = [(day, f"author{n}", whom) for day, authors, whom in runs for n in authors]
    posts = pd.DataFrame(rows, columns=["created_at", "author", "target"])
    return posts.assign(text=[f"opinion {n}" for n in range(len(rows))], **{column: "positive"})


EVEN = (BEFORE, range(100), "Ames"), (BEFORE, range(100, 200), "Boyd")
CONVERTS = *EVEN, (AFTER, range(120), "Ames"), (AFTER, range(120, 200), "Boyd")


def change_in(posts, **options):
    return elecbert.voteshare(posts, ELECTION, **{"compare": AFTER} | options).change["Ames"]


def test_the_same_authors_changing_is_a_paired_difference():
    change = change_in(posts_of(*CONVERTS), compare="the debate")
    assert (change.points, change.same_authors.points) == pytest.approx((10, 10))
    assert change.different_authors.points == pytest.approx(0, abs=1e-9)
    assert change.interval == pytest.approx([5.8, 14.2], abs=0.4)  # McNemar's: 20 of 200 changed, all one way
    assert (change.significant, change.different_authors.significant) == (True, False)


def test_different_authors_posting_is_a_difference_of_two_samples():
    change = change_in(posts_of(*EVEN, (AFTER, range(200, 320), "Ames"), (AFTER, range(320, 400), "Boyd")))
    assert (change.same_authors.points, change.different_authors.points) == pytest.approx((0, 10))
    assert change.interval == pytest.approx([0.27, 19.48], abs=0.05)  # Newcombe's


def test_posting_more_is_no_change_of_mind():
    louder = posts_of(*EVEN, *[(AFTER, range(100), "Ames")] * 3, (AFTER, range(100, 200), "Boyd"))
    assert change_in(louder).points == pytest.approx(0)
    change = change_in(louder, method="paper")
    assert (change.same_authors.points, change.different_authors.points) == pytest.approx((0, 25))


def test_a_classifier_widens_the_interval_most_away_from_zero():
    change = change_in(posts_of(*CONVERTS, column="prediction"))
    below, above = np.abs(np.subtract(change.interval, change.sampling_interval))
    assert 0 < below < 3 < 15 < above
    assert change.significant


def test_a_thin_side_shows_no_number_and_unknown_authors_no_split():
    share = elecbert.voteshare(posts_of(*EVEN, (AFTER, range(300, 312), "Ames")), ELECTION, compare=AFTER)
    assert (share.comparison.thin, share.change["Ames"].significant) == (True, False)
    assert "too thin to show a change" in str(share)
    assert "+50.0" not in str(share)
    silent = posts_of(*CONVERTS).assign(label=["positive"] * 200 + ["neutral"] * 200)
    assert elecbert.voteshare(silent, ELECTION, compare=AFTER).change is None
    share = elecbert.voteshare(posts_of(*CONVERTS).drop(columns="author"), ELECTION, compare=AFTER)
    assert share.change["Ames"].same_authors is None
    assert list(share.to_frame(change=True)["points"]) == pytest.approx([10, -10])


@pytest.mark.parametrize(
    ("date", "problem"),
    [(BEFORE, "not on both sides"), ("soon", "The debate"), ("2031-05-01 21:00", "no time"), ("1/5/2031", "YYYY")],
)
def test_a_date_that_cannot_split_the_posts_is_refused(date, problem):
    with pytest.raises(elecbert.ElecbertError, match=problem):
        change_in(posts_of(*CONVERTS), compare=date)


@pytest.mark.parametrize(
    "events",
    [{"Debate 2": AFTER}, {AFTER: "Debate 2"}, [{"Debate 2": AFTER}], [{"name": "Debate 2", "date": "May 1, 2031"}]],
)
def test_events_in_any_form(events):
    (event,) = Election.load(ELECTION | {"events": events}).events
    assert (event.name, str(event.date)) == ("Debate 2", AFTER)


def test_no_change_is_seldom_reported_with_heavy_posters_and_copies():
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "change_coverage.py"))
    found = benchmark["simulate"](0, 0, trials=30, authors=400, labels=250)
    for measure in ("change covered", "same authors covered", "different authors covered", "topics covered"):
        assert np.mean([one[measure] for one in found.values()]) >= 93
    assert found["gold labels"]["mean width"] < 35
