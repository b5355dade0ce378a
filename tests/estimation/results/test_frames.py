"""Results as DataFrames, and in a notebook."""

import json
from dataclasses import fields
from html import unescape

import pytest
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.options import ShareOptions, ShareSettings

NAME = "<b>Smith</b> & [red]Co"
MARKED_UP = {"date": "2031-05-11", "candidates": {NAME: ["smith"], "Jones": []}}
POSTS = [
    {"id": f"p{at}", "text": f"{name} <i>{at}</i>", "prediction": "positive", "created_at": f"2020-03-0{1 + at % 2}"}
    for at, name in enumerate(["smith"] * 60 + ["jones"] * 20)
]


def test_a_share_has_a_row_for_each_candidate_and_for_groups_on_request():
    votes = {"Smith": 60, "Jones": 40}
    share = elecbert.voteshare(POSTS, ELECTION, by="day", results=votes, prior={"Smith": 1, "Jones": 1})
    frame = share.to_frame().set_index("candidate")
    low, high = share.intervals["Smith"]
    assert frame.index.tolist() == ["Smith", "Jones"]
    assert frame.loc["Smith"].to_dict() == {"share": 75, "low": low, "high": high, "result": 60, "error": 15}
    assert share.forecast.to_frame()["share"].tolist() == list(share.forecast.shares.values())

    smith = share.to_frame(groups=True).query("candidate == 'Smith'")
    assert smith[["by", "group", "share", "posts"]].to_numpy().tolist() == [
        ["all", "all", 75, 80],
        ["day", "2020-03-01", 75, 40],
        ["day", "2020-03-02", 75, 40],
    ]
    with pytest.raises(ElecbertError, match=r"no groups.*`by`"):
        elecbert.voteshare(POSTS, ELECTION).to_frame(groups=True)


def test_a_notebook_shows_the_cautions_first_and_users_text_as_text():
    share = elecbert.voteshare(POSTS, MARKED_UP)
    html = share._repr_html_()
    assert "<b>" not in html
    assert NAME in unescape(html)
    assert NAME in str(share)
    assert share.cautions
    assert all(unescape(html).index(caution) < unescape(html).index("75.00") for caution in share.cautions)


def test_a_sample_can_be_labelled_as_a_frame(cli):
    drawn = elecbert.sample(POSTS, "sample.csv", n=80, election=ELECTION)
    assert "<i>" not in drawn._repr_html_()
    assert "&lt;i&gt;" in drawn._repr_html_()
    share = elecbert.voteshare(POSTS, ELECTION, gold=drawn.to_frame().assign(label="negative"))
    assert share.shares == pytest.approx({"Smith": 25, "Jones": 75})
    assert "table" not in cli("sample", write_csv("posts.csv", POSTS), "--out", "other.csv", "--json").json()


def test_a_backtest_has_a_row_for_each_election_and_method(tmp_path):
    write_csv("posts.csv", POSTS)
    write_csv("votes.csv", [{"candidate": "Smith", "votes": 600}, {"candidate": "Jones", "votes": 400}])
    (tmp_path / "e.yaml").write_text(json.dumps(ELECTION))
    tested = elecbert.backtest(
        {"<b>": {"posts": "posts.csv", "election": str(tmp_path / "e.yaml"), "results": "votes.csv"}}
    )
    mae = tested.to_frame().set_index(["election", "method"])["mae"]["<b>"]
    assert (mae["one author, one vote"], mae["equal shares"]) == pytest.approx((15, 10))
    assert "<td>&lt;b&gt;</td>" in tested._repr_html_()


def test_the_typed_options_are_the_settings():
    assert list(ShareOptions.__annotations__) == [one.name for one in fields(ShareSettings) if not one.kw_only]
