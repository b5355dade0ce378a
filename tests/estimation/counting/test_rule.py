import datetime

import pandas as pd
import pytest
from helpers import ELECTION, write
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError


def for_(target, n=1, **columns):
    return [{"target": target, "prediction": "positive", **columns}] * n


def smith(posts, election=ELECTION, **options):
    return elecbert.voteshare(posts, election, **options).shares["Smith"]


CROWD = [row for n in range(40) for row in for_("Jones" if n % 4 else "Smith", author=f"voter{n}")]


def test_ten_thousand_posts_from_one_account_are_one_vote():
    once, often = (elecbert.voteshare(CROWD + for_("Smith", n, author="bot"), ELECTION) for n in (1, 10_000))
    assert often.shares == pytest.approx(once.shares)
    assert often.intervals["Smith"] == pytest.approx(once.intervals["Smith"])
    assert (often.authors, often.leader, often.too_close_to_call) == (41, "Jones", False)

    paper = often.sensitivity["the paper's rule"]
    assert paper.shares["Smith"] > 99
    assert paper.too_close_to_call  # its interval knows that this is one voice


def test_an_authors_vote_is_spread_over_their_posts_however_the_handle_is_written():
    posts = for_("Smith", 3, author="@Ann") + for_("Jones", author="ann ") + for_("Jones", author="bo")
    assert smith(posts) == pytest.approx(37.5)


@pytest.mark.parametrize("author", ["1.2e+18", "1,2E+18", "", "[deleted]"])
def test_authors_that_are_damaged_or_missing_are_not_taken_for_one_person(author):
    result = elecbert.voteshare(for_("Smith", 3, author=author) + for_("Jones", author="bo"), ELECTION)
    assert (result.shares["Smith"], result.authors, result.posts_without_author) == (75, 1, 3)


@pytest.mark.parametrize(
    "content",
    [
        "target,prediction,p_negative,p_neutral,p_positive\nSmith,positive,0.2,0.2,0.6\nJones,,,,\n",
        "target;prediction;P_Against;P_Favor\nSmith;favor;0,25;0,75\n",
    ],
)
def test_the_default_reads_probabilities_and_the_papers_rule_counts_predictions(content):
    posts = write("posts.csv", content)
    assert smith(posts) == pytest.approx(75)
    assert smith(posts, method="paper") == 100


def test_a_wide_file_gives_each_candidate_their_own_class():
    post = {"text": "smith, not jones", "prediction": "positive", "prediction_Smith": "positive"}
    assert smith([post | {"prediction_Jones": "negative"}]) == 100
    probabilities = {"p_negative_Smith": 0.5, "p_positive_Smith": 0.5, "p_negative_Jones": 1, "p_positive_Jones": 0}
    assert smith([post | {"prediction_Jones": "negative"} | probabilities]) == 75


def test_mention_volume_needs_no_classes():
    result = elecbert.voteshare(["smith", "smith!", "smith?", "jones"], ELECTION, method="volume")
    assert result.shares == result.baselines["mention_volume"]["shares"] == {"Smith": 75, "Jones": 25}


def test_retweets_and_copies_count_unless_dropped():
    posts = [{"text": text, "label": "pos"} for text in ("smith", "RT @a: smith", "smith", "jones")]
    posts.append({"text": "smith too", "label": "pos", "retweet_of": "7"})
    result = elecbert.voteshare(posts, ELECTION)
    assert (result.shares["Smith"], result.retweets) == (80, 2)
    for option, left_out in (("retweets", 2), ("copies", 2)):
        dropped = elecbert.voteshare(posts, ELECTION, **{f"drop_{option}": True})
        assert dropped.left_out == {option: left_out}
        assert dropped.shares == result.sensitivity[f"without {option}"].shares
        assert dropped.shares["Smith"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("last", "late"),
    [
        ("2031-05-11", "2031-05-12"),
        ("2031-05-11 23:59:59", "2031-05-12 00:00:00"),
        ("2031-05-12T03:59:00Z", "2031-05-12T04:00:00Z"),
        ("2031-05-11T23:30:00", "2031-05-11T21:30:00-07:00"),
        ("May 11, 2031 11:00 pm", "13/05/2031"),
    ],
)
def test_posts_after_election_day_where_it_is_held_are_left_out_and_counted(last, late):
    election = ELECTION | {"timezone": "America/New_York"}
    posts = for_("Smith", created_at=last) + for_("Jones", 3, created_at=late)
    result = elecbert.voteshare(posts, election)
    assert result.shares["Smith"] == 100
    assert result.left_out_by_candidate == {"posted after 2031-05-11": {"Smith": 0, "Jones": 3}}
    assert result.sensitivity["all dates"].shares["Smith"] == 25
    assert smith(posts, election, method="paper") == smith(posts, election, until="2031-06-01") == 25


def test_times_may_be_typed_or_missing():
    typed = pd.DataFrame(for_("Smith") + for_("Jones"))
    typed["created_at"] = pd.to_datetime(["2031-05-11T23:00:00.123456789Z", "2031-05-12T01:00:00.0Z"])
    assert smith(typed) == 100
    posts = [row for time in ("2031-05-01", "", "N/A", None) for row in for_("Smith", created_at=time)]
    assert elecbert.voteshare(posts, ELECTION).flawed["no date"] == 3
    assert elecbert.voteshare(posts, ELECTION, since=datetime.date(2031, 5, 1)).left_out == {"no date": 3}


def test_a_window_with_no_posts_says_so():
    with pytest.raises(ElecbertError, match=r"posted after 2031-05-11: 1.*`until`"):
        smith(for_("Smith", created_at="2031-06-01"))


def test_the_last_days_are_in_the_sensitivity_table():
    posts = for_("Smith", created_at="2031-05-03") + for_("Jones", created_at="2031-05-04")
    result = elecbert.voteshare(posts + for_("Jones", created_at="2031-05-10"), ELECTION)
    assert (result.sensitivity["last 7 days"].shares["Smith"], result.sensitivity["last 7 days"].posts) == (0, 2)
    assert "last 30 days" not in result.sensitivity


@pytest.mark.parametrize(("one", "other"), [("3", "1"), ("1,5", "0,5"), ("1,500", "0,5"), ("3 000", "1000")])
def test_a_column_of_weights(one, other):
    posts = write("posts.csv", f"target;label;Post Weight\nSmith;pos;{one}\nJones;pos;{other}\nJones;pos;0\n")
    assert smith(posts, weight_column="post_weight") == 75


@pytest.mark.parametrize(
    ("weight", "message"),
    [("", "Post 2 has no weight"), ("-1", "zero or more"), ("many", "'many'"), ("1,200", "thousands or decimals")],
)
def test_weights_that_cannot_be_trusted(weight, message):
    with pytest.raises(ElecbertError, match=message):
        smith(write("posts.csv", f"target;label;w\nSmith;pos;1\nJones;pos;{weight}\n"), weight_column="w")


POST = st.fixed_dictionaries(
    {
        "target": st.sampled_from(["Smith", "Jones", "Brown"]),
        "label": st.sampled_from(["negative", "neutral", "positive"]),
        "author": st.sampled_from("abcde"),
    }
)


@given(st.lists(POST, max_size=20), st.randoms(), st.booleans())
def test_shares_add_up_lie_in_their_intervals_and_ignore_the_order(posts, random, with_brown):
    election = ELECTION | {"candidates": ELECTION["candidates"] | ({"Brown": []} if with_brown else {})}
    posts = [*posts, *({"target": name, "label": "positive", "author": "a"} for name in ("Smith", "Jones"))]
    result = elecbert.voteshare(posts, election)
    assert sum(result.shares.values()) == pytest.approx(100)
    assert all(0 <= low <= result.shares[name] <= high <= 100 for name, (low, high) in result.intervals.items())
    assert all(high - low > 30 for low, high in result.intervals.values())  # five authors cannot say more
    assert elecbert.voteshare(random.sample(posts, len(posts)), election).shares == pytest.approx(result.shares)
