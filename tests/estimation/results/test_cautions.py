"""A share says what it rests on, and names no leader on too little."""

import json

import pytest
from helpers import ELECTION, write

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.inputs import text_sample


def crowd(n, target="Smith", prediction="positive", start=0, **columns):
    return [
        {"text": f"post {at}", "author": f"voter{at}", "created_at": "2031-05-05", "target": target}
        | {"prediction": prediction, **columns}
        for at in range(start, start + n)
    ]


SOUND = crowd(80) + crowd(20, "Jones", start=80, created_at="2031-05-09")


def test_a_sound_corpus_needs_no_caution():
    result = elecbert.voteshare(SOUND, ELECTION)
    assert (result.cautions, result.leader, result.too_few) == ([], "Smith", False)
    assert (result.first_day, result.last_day) == ("2031-05-05", "2031-05-09")
    assert result.rule in str(result)


@pytest.mark.parametrize("method", ["authors", "paper", "volume"])
def test_five_posts_give_no_leader_anywhere(method):
    result = elecbert.voteshare(crowd(5), ELECTION, method=method, by="day", results={"Smith": 6, "Jones": 4})
    for estimate in (result, *result.groups.values(), *result.sensitivity.values()):
        assert (estimate.leader, estimate.lead, estimate.too_close_to_call, estimate.too_few) == (None, 0, True, True)
    assert result.winner_called is False
    assert "too little" in result.cautions[0]
    assert "leads" not in str(result)


def test_the_monitor_names_no_leader_on_five_posts():
    def last_update(n):
        lines = "".join(json.dumps({"text": f"smith is great {at}"}) + "\n" for at in range(n))
        return list(elecbert.watch(write("live.jsonl", lines), ELECTION, once=True))[-1]

    assert (last_update(5).leader, last_update(40).leader) == (None, "Smith")


def test_unclassified_posts_are_counted_and_said_first():
    result = elecbert.voteshare(SOUND + crowd(400, "Jones", None, start=100), ELECTION)
    assert (result.mentions, result.unclassified) == ({"Smith": 80, "Jones": 420}, {"Smith": 0, "Jones": 400})
    assert str(result).startswith("80% of the posts about the candidates were not classified")


@pytest.mark.parametrize(
    ("extra", "opening"),
    [
        (crowd(150, start=100, author="bot"), "One account wrote 60%"),
        ([post for n in range(3) for post in crowd(50, start=100 + 50 * n, author=f"bot{n}")], "Just 3 accounts"),
        (crowd(149, start=100, text="RT @a: vote") + crowd(1, start=300, text="vote"), "One text makes up 60%"),
        ([crowd(1, start=100 + n, text=f"vote https://t.co/{n}")[0] for n in range(150)], "One text makes up 60%"),
        ([crowd(1, start=100 + n, text=f"@a{n} @b{n} vote")[0] for n in range(150)], "One text makes up 60%"),
    ],
)
def test_a_few_accounts_or_one_text_are_said_first(extra, opening):
    assert str(elecbert.voteshare(SOUND + extra, ELECTION)).startswith(opening)


def test_copies_are_found_in_a_sample_of_many_posts_and_still_count(monkeypatch):
    monkeypatch.setattr(text_sample, "SIZE", 200)
    posts = SOUND + [crowd(1, start=100 + n, text=f"vote https://t.co/{n}")[0] for n in range(400)]
    result = elecbert.voteshare(posts, ELECTION, drop_copies=True)
    assert (result.posts, result.few_texts.count) == (500, 1)
    assert result.few_texts.percent == pytest.approx(80, abs=7)


@pytest.mark.parametrize(("column", "effect"), [("created_at", "2031-05-11"), ("author", "one author, one vote")])
def test_what_a_missing_column_turns_off(column, effect):
    (caution,) = elecbert.voteshare(SOUND, ELECTION, **{f"{column}_column": ""}).cautions
    assert effect in caution
    (caution,) = elecbert.voteshare(SOUND + crowd(100, start=100, **{column: ""}), ELECTION).cautions
    assert caution.startswith("50% of the posts have no")


def test_a_few_unreadable_dates_are_left_out_where_there_is_a_cut():
    posts = SOUND + crowd(3, "Jones", start=100, created_at="the day after")
    result = elecbert.voteshare(posts, ELECTION)
    assert (result.shares["Smith"], result.left_out, result.flawed) == (80, {"date not understood": 3}, {})
    assert elecbert.voteshare(posts, ELECTION, method="paper").posts == 103


def test_many_unreadable_dates_are_refused_with_examples_and_the_fix():
    posts = SOUND + crowd(10, start=100, created_at="the day after") + crowd(10, start=110, created_at="2031-13-45")
    with pytest.raises(ElecbertError, match=r"17%.*'the day after', '2031-13-45'.*created_at_column=''"):
        elecbert.voteshare(posts, ELECTION)
    with pytest.raises(ElecbertError, match="cannot be read"):
        elecbert.sample(posts, "sample.csv", election=ELECTION)
    assert elecbert.voteshare(posts, ELECTION, created_at_column="").posts == 120
