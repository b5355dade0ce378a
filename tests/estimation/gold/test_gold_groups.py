"""Gold labels for groups, for other ways of counting, and for posts that were not classified."""

from collections import Counter

import numpy as np
import pytest
from helpers import ELECTION, read

import elecbert
from elecbert import ElecbertError

DAYS, SIZES = ["2031-04-21", "2031-04-28", "2031-05-05"], [1600, 300, 100]
SUPPORT, PREDICTED = [70, 50, 20], [30, 50, 80]


def sentiment(is_positive):
    return "positive" if is_positive else "negative"


POSTS = [
    {
        "id": f"post{day[-2:]}_{n}",
        "author": f"voter{day[-2:]}_{n}",
        "created_at": day,
        "text": f"what I think of smith, on {day}, part {n}",
        "target": "Smith",
        "prediction": sentiment(n % 100 < predicted),
        "truth": sentiment(n % 100 < support),
    }
    for day, size, support, predicted in zip(DAYS, SIZES, SUPPORT, PREDICTED, strict=True)
    for n in range(size)
]
WHOLE = np.average(SUPPORT, weights=SIZES)


def labelled(posts, name="sample.csv", **options):
    truth = {post["id"]: post["truth"] for post in posts}
    rows = read(elecbert.sample(posts, name, election=ELECTION, **options).out)
    return [row | {"label": truth[row["id"]]} for row in rows]


def covers(estimate, share):
    low, high = estimate.intervals["Smith"]
    return low <= share <= high


def test_each_week_follows_its_own_labels_against_the_classifiers_trend():
    gold = labelled(POSTS, by="week")
    assert sorted(Counter(row["id"][:6] for row in gold).values()) == pytest.approx([57.5, 72.5, 170], abs=1)
    result = elecbert.voteshare(POSTS, ELECTION, gold=gold, by="week")
    assert all(map(covers, [result, *result.groups.values()], [WHOLE, *SUPPORT], strict=True))
    assert [week.shares["Smith"] for week in result.groups.values()] == pytest.approx(SUPPORT, abs=10)
    assert sum(week.gold_labels for week in result.groups.values()) == 300
    assert result.sensitivity["last 7 days"].shares == pytest.approx(result.groups["week of 2031-05-05"].shares)


def test_over_many_stratified_samples_the_whole_is_unbiased_and_the_intervals_cover():
    posts = POSTS[::3]
    truths = [100 * np.mean([p["truth"] == "positive" for p in posts if day in p["created_at"]]) for day in ["", *DAYS]]
    found = []
    for seed in range(25):
        gold = labelled(posts, f"{seed}.csv", by="week", n=120, seed=seed)
        result = elecbert.voteshare(posts, ELECTION, gold=gold, by="week")
        found.append([result, *result.groups.values()])
    assert np.mean([one[0].shares["Smith"] for one in found]) == pytest.approx(truths[0], abs=2)
    assert np.mean([list(map(covers, one, truths, strict=True)) for one in found]) > 0.92


def test_a_week_with_few_labels_is_pooled_and_has_no_leader():
    gold = [{"id": post["id"], "label": post["truth"]} for post in POSTS[:1900:7] + POSTS[-2:]]
    result = elecbert.voteshare(POSTS, ELECTION, gold=gold, by="week")
    last = result.groups["week of 2031-05-05"]
    assert (last.gold_labels, last.thin, last.leader) == (2, True, None)
    assert last.shares["Smith"] > 10  # both of its labels are against
    assert covers(last, SUPPORT[-1])


def test_other_ways_of_counting_are_corrected_or_left_out():
    late = [post | {"id": f"late{n}", "created_at": "2031-06-01"} for n, post in enumerate(POSTS[:200])]
    result = elecbert.voteshare(POSTS + late, ELECTION, gold=labelled(POSTS + late))
    assert result.sensitivity["the paper's rule"].shares == pytest.approx(result.shares)
    assert result.gold.variants_left_out == ["all dates"]

    bot = [post | {"id": f"bot{n}", "author": "bot"} for n, post in enumerate(POSTS)]
    result = elecbert.voteshare(POSTS + bot, ELECTION, gold=labelled(POSTS + bot, "bot.csv"))
    assert result.gold.variants_left_out == ["the paper's rule"]
    assert "the paper's rule" not in result.sensitivity


@pytest.mark.parametrize("unclassified", [1600, 2000])
def test_labels_for_unclassified_posts_bring_those_posts_in(unclassified):
    posts = [post | {"prediction": None} for post in POSTS[:unclassified]] + POSTS[unclassified:]
    result = elecbert.voteshare(posts, ELECTION, gold=labelled(posts), by="week")
    assert (result.gold.labels, result.posts, result.left_out, result.unmatched) == (300, 2000, {}, {})
    assert covers(result, WHOLE)
    assert "gold labels alone" in result.cautions[0]


def test_coders_who_skip_unclassified_posts_do_not_change_their_weight():
    posts = [post | {"prediction": None} for post in POSTS[:1600]] + POSTS[1600:]
    gold = [{"id": post["id"], "label": post["truth"]} for post in POSTS[:100] + POSTS[1600:]]
    assert elecbert.voteshare(posts, ELECTION, gold=gold).gold.labels_alone.shares["Smith"] == pytest.approx(WHOLE)
    result = elecbert.voteshare(posts, ELECTION, gold=gold[100:])
    assert (result.posts, result.left_out) == (400, {"no prediction": 1600})
    assert "describe only the other 20%" in result.cautions[0]


def test_gold_labels_that_are_also_in_the_file_do_not_vouch_for_the_classifier():
    gold = labelled(POSTS, seed=1)
    labels = {row["id"]: row["label"] for row in gold}
    result = elecbert.voteshare([post | {"label": labels.get(post["id"])} for post in POSTS], ELECTION, gold=gold)
    assert not result.gold.uses_classifier
    assert covers(result, WHOLE)

    half = [post | {"label": post["truth"] if n % 2 else None} for n, post in enumerate(POSTS)]
    result = elecbert.voteshare(half, ELECTION, gold=gold)
    assert result.gold.power["Smith"] > 0
    assert covers(result, WHOLE)


@pytest.mark.parametrize(
    ("options", "message"), [({"by": "region"}, "needs an election.*`election`"), ({"by": "hour"}, "'hour'")]
)
def test_strata_that_cannot_be_had(options, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.sample(POSTS, "sample.csv", **options)
