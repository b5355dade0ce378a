import json
import re

import numpy as np
import pytest
from helpers import ELECTION, write
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError

THREE = ELECTION | {"candidates": ELECTION["candidates"] | {"Brown": ["brown"]}}
COUNTS = "candidate,positive,neutral,negative\nSmith,3000,500,1000\nJones,1000,500,3000\n"


def classified(*rows, column="prediction"):
    return [{"text": text, column: value} for text, value in rows]


@pytest.mark.parametrize(
    ("democratic", "errors", "mae"),
    [(4612, (-5.28, 6.98), 6.13), (4598, (-5.42, 7.12), 6.27), (7825, (26.85, -25.15), 26.0)],
    ids=["English", "all languages", "BERTweet"],
)
def test_the_papers_errors_follow_from_its_shares(democratic, errors, mae):
    counts = [
        {"candidate": "Democratic", "positive": democratic - 1000, "neutral": 77, "negative": 2000},
        {"candidate": "Republican", "positive": 8000 - democratic, "neutral": 5, "negative": 1000},
    ]
    result = elecbert.voteshare(counts, "us2020-parties", results={"Democratic": "51.4%", "Republican": "46.9%"})
    assert tuple(result.errors_as_cast.values()) == pytest.approx(errors)
    assert result.mae_as_cast == pytest.approx(mae)
    assert result.rmse_as_cast == pytest.approx(np.hypot(*errors) / 2**0.5)
    assert result.mae == result.rmse == pytest.approx(abs(democratic / 100 - 52.289), abs=0.001)
    assert result.baselines["equal_shares"]["mae_as_cast"] == pytest.approx(2.25)


def test_the_papers_rule_on_posts():
    posts = classified(
        ("Smith!", "positive"),
        ("Jones!", "negative"),
        ("Smith and Jones!", "positive"),
        ("Jones", "neutral"),
        ("nobody", "positive"),
        ("Smith?", None),
    )
    result = elecbert.voteshare(posts, ELECTION, method="paper")
    assert result.shares == {"Smith": 75, "Jones": 25}
    assert result.posts_naming_several == 1
    assert result.left_out == {"no prediction": 1, "about no candidate": 1}
    assert result.left_out_by_candidate == {"no prediction": {"Smith": 1, "Jones": 0}}
    assert result.mae is None


def test_with_three_candidates_the_papers_rule_counts_a_post_against_one_for_nobody():
    posts = classified(("smith", "favor"), ("jones", "favor"), ("jones", "against"), ("brown", "none"), column="label")
    assert elecbert.voteshare(posts, THREE, method="paper").shares == {"Smith": 50, "Jones": 50, "Brown": 0}


def test_beside_predictions_a_label_that_is_no_sentiment_is_not_read():
    posts = [{"text": "smith", "target": "Smith", "label": "what", "prediction": "negative"}]
    assert elecbert.voteshare(posts, ELECTION).shares == {"Smith": 0, "Jones": 100}


@given(st.lists(st.sampled_from(["smith is great", "jones is great", "smith and jones are bad", "hello"]), max_size=12))
def test_finding_the_candidates_when_labelling_or_later_is_the_same(texts):
    results = [
        elecbert.voteshare(elecbert.label(["smith is good", "jones spoke", *texts], **how).table, ELECTION)
        for how in ({}, {"election": ELECTION}, {"election": ELECTION, "wide": True})
    ]
    assert len({repr((result.counts, result.posts_naming_several)) for result in results}) == 1


def test_a_files_own_targets_are_used_and_need_no_text():
    posts = write("posts.csv", "Target;Label\nAnn Smith;pos\nJONES;pos\nsmith;pos\nBrown;pos\n")
    result = elecbert.voteshare(posts, ELECTION)
    assert result.shares == pytest.approx({"Smith": 200 / 3, "Jones": 100 / 3})
    assert result.left_out == {"about no candidate": 1}


def test_each_file_can_be_about_one_candidate_as_with_the_papers_queries():
    files = [write("a.csv", "text,label\njones,pos\nhi,pos\nho,pos\n"), write("b.csv", "text,label\nhi,pos\n")]
    assert elecbert.voteshare(files, ELECTION, about=["Smith", "Jones"]).shares == {"Smith": 75, "Jones": 25}


def test_a_post_collected_twice_counts_once_but_damaged_or_reused_ids_merge_nothing():
    rows = ["7,smith,pos"] * 3 + ["7,smith again,pos"] + ["1.3E+18,jones,pos"] * 2
    result = elecbert.voteshare(write("posts.csv", "\n".join(["id,text,label", *rows])), ELECTION)
    assert result.shares == {"Smith": 50, "Jones": 50}
    assert result.left_out == {"repeats of a post with the same id": 2}


@pytest.mark.parametrize(
    "content",
    [
        COUNTS,
        "region,candidate,tweets,pos,neg\nA,Smith,9,1,1\nA,Jones,9,1,1\nNational,Smith,9,3,1\nNational,Jones,9,1,3\n",
        "Counts by state\n\nState;Candidate;Positive;Neutral;Negative\nA;smith;1.000;500;400\nB;Smith;2 000;;600\n"
        "A;JONES;1000;500;3000\n;Total;4000;1000;4000\n",
    ],
)
def test_a_table_of_counts(content):
    assert elecbert.voteshare(write("counts.csv", content), ELECTION).shares == {"Smith": 75, "Jones": 25}


RESULTS = {
    "votes": "candidate,votes\nSmith,5140000\nJones,4690000\nOther,170000\n",
    "a total": 'Candidate,Votes\nAnn Smith,"5,140,000"\nJONES,"4,690,000"\nBrown,"170,000"\nTotal,"10,000,000"\n',
    "units and a total in another language": "candidate,votes\n,count\nSmith,514\nJones,469\nOther,17\nJumlah,1000\n",
    "percent signs": "candidate,votes\nSmith,51.4%\nJones,46.9%\n",
    "decimal commas": "\ufeffFinal result\r\n\r\nCandidate;%\r\nSmith;51,4\r\nJones;46,9\r\n;\r\nSource: KPU\r\n",
    "fractions": "candidate,share\nSmith,0.514\nJones,0.469\n",
    "regions": "region,candidate,votes\nA,Smith,500\nA,Jones,69\nB,Smith,14\nB,Jones,400\nB,Other,17\n",
    "a total under regions": "region,candidate,votes\nA,Smith,514\nA,Jones,469\nA,Other,17\nTotal,,1000\n",
    "merged region cells": "region,candidate,votes\nA,Smith,500\n,Jones,69\nB,Smith,14\n,Jones,400\n,Other,17\n",
    "footers": "candidate,votes\nSmith,514\nJones,469\nOther,17\nTotal votes cast,1000\nRegistered voters,1500\n",
    "percent in the heading": "Candidate,Votes %\nSmith,51.4\nJones,46.9\n",
    "the nation by name": "state,candidate,votes\nVeldmark,Smith,514\nVeldmark,Jones,469\nVeldmark,Other,17\n"
    "A,Smith,500\nA,Jones,69\nB,Smith,14\nB,Jones,400\nB,Brown,17\n",
    "a merged total": "state,candidate,votes\nA,Smith,500\n,Jones,69\nTotal,Smith,514\n,Jones,469\n,Other,17\n",
    "several years": "year,candidate,votes\n2027,Smith,1\n2031,Smith,514\n2031,Jones,469\n2031,Other,17\n",
}


@pytest.mark.parametrize("content", RESULTS.values(), ids=RESULTS)
def test_results_as_people_save_them(content):
    result = elecbert.voteshare(write("counts.csv", COUNTS), ELECTION, results=write("results.csv", content))
    assert result.result_as_cast == pytest.approx({"Smith": 51.4, "Jones": 46.9})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("candidate,votes\nSmith,5\nJohns,4\n", "no result for 'Jones'.*'Johns'"),
        ("candidate,votes\nSmith,5,140,000\nJones,4\nOther,1\n", "line 2.*needs quotes"),
        ("candidate,votes\nSmith,many\nJones,4\n", "'many' is not a number"),
        ("region,candidate,votes\nA,Smith,\nA,Jones,4\nB,Smith,3\n", "'Smith' is empty"),
        ("round,candidate,votes\n1,Smith,5\n1,Jones,4\n2,Smith,6\n2,Jones,5\n", "more than one round"),
        ("year,candidate,votes\n2027,Smith,5\n2027,Jones,4\n", "no rows for 2031"),
        ("ward,candidate,percent\nA,Smith,20\nA,Jones,10\nB,Smith,20\n", "by region"),
        ("region,candidate,votes\nA,Smith,5\nA,Jones,4\nB,Smyth,3\nB,Jones,4\n", "'B' has 'Smyth' but no 'Smith'"),
        ("candidate,seats\nSmith,5\nJones,4\n", "`votes` or `percent`"),
        ("region,candidate,percent\nA,Smith,60\nB,Jones,70\n", "by region"),
    ],
)
def test_results_that_cannot_be_trusted(content, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.voteshare(write("counts.csv", COUNTS), ELECTION, results=write("results.csv", content))


@pytest.mark.parametrize(
    ("posts", "message"),
    [(["smith, jones"], "Run `predict`"), (classified(("smith, jones", "neutral")), "takes a side")],
)
def test_no_share_is_made_from_nothing(posts, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.voteshare(posts, ELECTION)


def test_the_same_words_under_one_parent_post_are_separate_comments():
    posts = write("posts.csv", "post_id,comment_text,label\n" + "777,smith,pos\n" * 3 + "777,jones,pos\n")
    assert elecbert.voteshare(posts, ELECTION).shares == {"Smith": 75, "Jones": 25}


def test_posts_with_score_columns_are_not_counts():
    posts = write("posts.csv", "tweet,neg,neu,pos,sentiment\nsmith and jones,0,0,1,positive\n")
    assert elecbert.voteshare(posts, ELECTION).based_on == "label"


def test_the_results_may_have_an_encoding_of_their_own():
    election = ELECTION | {"candidates": {"López": ["lópez"], "Jones": ["jones"]}}
    posts = write("posts.csv", "text,label\nlópez,pos\njones,neu\n")
    results = write("results.csv", "candidate,votes\nLópez,3\nJones,1\n".encode("cp1252"))
    with pytest.raises(ElecbertError, match="`results_encoding`"):
        elecbert.voteshare(posts, election, results=results, encoding="utf-8")
    assert elecbert.voteshare(posts, election, results=results).mae == 25
    assert elecbert.voteshare(posts, election, results=results, results_encoding="cp1252").mae == 25


def test_results_by_region_are_scored_beside_the_baselines_and_strays_are_named():
    counts = "state,candidate,pos,neg\ntexas,Smith,40,0\ntexas,Jones,60,0\nOH,Smith,70,0\nOH,Jones,30,0\nUtah,Smith,9,0"
    results = "region,candidate,votes\nTX,SMITH,45\nTX,jones,55\nOHIO,Smith,45\nOHIO,Jones,55\nAtlantis,Smith,1\n"
    result = elecbert.voteshare(write("c.csv", counts), ELECTION, results=write("r.csv", results), by="region")
    assert vars(result.by_region) == pytest.approx({"regions": 2, "mae": 15, "rmse": 325**0.5, "winners_called": 1})
    assert vars(result.baselines["equal_shares"]["by_region"]) == pytest.approx(
        {"regions": 2, "mae": 5, "rmse": 5, "winners_called": 0}
    )
    assert result.winner_called is False
    assert result.groups["Ohio"].errors == pytest.approx({"Smith": 25, "Jones": -25})
    assert result.unmatched == {"Regions with no posts": ["Atlantis"], "Regions with no result": ["Utah"]}


def test_a_table_with_national_and_regional_counts_gives_both():
    content = "region,candidate,pos,neg\nA,Smith,50,0\nA,Jones,50,0\nNational,Smith,300,0\nNational,Jones,100,0\n"
    result = elecbert.voteshare(write("counts.csv", content), ELECTION, by="region")
    assert (result.shares["Smith"], result.groups["A"].shares["Smith"]) == (75, 50)


def test_counts_give_what_the_same_posts_give():
    sides = {"positive": (30, 10), "neutral": (5, 5), "negative": (10, 40)}
    counts = [
        {"candidate": name} | {side: n[at] for side, n in sides.items()} for at, name in enumerate(["Smith", "Jones"])
    ]
    posts = [{"target": row["candidate"], "label": side} for row in counts for side in sides for _ in range(row[side])]
    one, other = (elecbert.voteshare(table, ELECTION) for table in (counts, posts))
    assert one.counts == other.counts
    assert one.sampling_intervals["Smith"] == pytest.approx(other.intervals["Smith"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gap 5", "needs --prior"),
        ("--width 3", "needs --gold"),
        ("--by day", "--created-at-column"),
        ("--by region", "--region-column"),
        ("--since soon", "--since.*not a date"),
        ("--since 2032-01-01", "after 2031-05-11"),
        ("--weight-column likes", "table of counts"),
        ("--gold gold.csv", "table of counts"),
        ("--gold gold.csv --method volume", "no classifier"),
        ("--prior prior.csv --post-weight 20", "from 0 to 1"),
        ("--prior prior.csv --gap nan", "--gap"),
    ],
)
def test_flags_that_cannot_apply_are_refused(cli, arguments, message):
    write("gold.csv", "id,target,label\n1,Smith,pos\n")
    write("prior.csv", "candidate,votes\nSmith,5\nJones,4\n")
    done = cli(
        "voteshare", write("c.csv", COUNTS), "--election", write("e.yaml", json.dumps(ELECTION)), *arguments.split()
    )
    assert (done.status, done.out) == (2, "")
    assert re.search(message, done.err)
