import datetime
import json
import random
import string
from pathlib import Path

import pandas as pd
import pytest
from helpers import write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.data.author_lists import read_authors

HOUR = 3600
RING = [f"ring{number}" for number in range(8)]


def sentence(seed, words=16):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(words))


def post(author, text, seconds, **more):
    time = datetime.datetime(2031, 5, 1) + datetime.timedelta(seconds=seconds)
    return {"author": author, "text": text, "created_at": time.isoformat(), **more}


ORDINARY = [post(f"person{number % 150}", sentence(f"own{number}"), 997 * number) for number in range(300)]


def ring(text, gap=5, rounds=4, accounts=RING):
    return [
        post(name, text(turn, at), 9 * HOUR * turn + gap * at)
        for turn in range(rounds)
        for at, name in enumerate(accounts)
    ]


def copied(turn, _):
    return sentence(turn)


def reworded(turn, at):
    words = sentence(turn).split()
    words[at] = f"other{at}"
    return f"@friend{at} {' '.join(words).upper()}! https://t.example/{turn}x{at}"


@pytest.mark.parametrize(
    ("planted", "kind"),
    [
        (ring(copied), "text"),
        (ring(reworded), "text"),
        (ring(reworded, gap=1500), "campaign"),
        (
            ring(lambda turn, _: "我们必须在这次选举中支持史密斯因为她是唯一可靠的人" + "甲乙丙丁"[turn], gap=900),
            "campaign",
        ),
        (ring(lambda turn, _: f"RT @edda: {sentence(turn)}"), "retweet"),
        (ring(lambda turn, _: f"RT @edda: {sentence(turn)}", gap=300), "retweet"),
        (ring(lambda turn, at: f"{sentence(f'{turn} {at}')} (https://news.example/{turn})"), "link"),
        (ring(lambda turn, _: f"Smith now #{turn}"), "slogan"),
    ],
)
def test_each_style_of_campaign_is_found_and_nobody_else(planted, kind):
    found = elecbert.audit(ORDINARY + planted)
    (cluster,) = found.clusters
    assert sorted(cluster.accounts) == sorted(found.flagged_authors) == RING
    assert (found.accounts, found.flagged_accounts, found.flagged_posts) == (158, 8, 32)
    assert (cluster.signals[0].kind, cluster.signals[0].posts, cluster.signals[0].items) == (kind, 32, 4)
    assert cluster.evidence.startswith("8 accounts")


def test_retweeted_ids_and_expanded_links_come_from_their_columns():
    planted = ring(lambda turn, at: sentence(f"{turn} {at}"))
    for column, value in (("retweet_of", "1700{}"), ("urls", "['https://news.example/story{}']")):
        rows = ORDINARY + [row | {column: value.format(at // 8)} for at, row in enumerate(planted)]
        assert sorted(elecbert.audit(rows).flagged_authors) == RING


CROWD = [f"fan{number}" for number in range(300)]


@pytest.mark.parametrize(
    "crowd",
    [
        ring(lambda *_: f"RT @edda: {sentence(1)}", 0.1, 1, CROWD),
        ring(lambda _, at: f"{sentence(1)} https://t.example/{at}", 0.1, 1, CROWD),
        ring(lambda *_: "Smith won!", 0.1, 1, CROWD),
        ring(lambda *_: "", 0.1, 4, CROWD),
        [
            post(name, f"RT @edda: {sentence(turn)}", HOUR * turn + 4 * at)
            for turn in range(10)
            for at, name in enumerate(random.Random(turn).sample(CROWD, 100))
        ],
    ],
    ids=["a viral retweet", "a shared headline", "a cheer", "no text", "fans of one source"],
)
def test_what_is_merely_popular_is_no_coordination(crowd):
    assert elecbert.audit(ORDINARY + crowd).flagged_accounts == 0


def test_a_long_text_pasted_once_by_a_crowd_is_a_campaign():
    assert sorted(elecbert.audit(ORDINARY + ring(copied, 0.1, 1, CROWD)).flagged_authors) == sorted(CROWD)


def test_a_few_accounts_that_keep_repeating_one_text_are_a_campaign():
    found = elecbert.audit(ORDINARY + ring(lambda *_: f"{sentence(1, 6)} https://t.example/a", 700, 3, RING[:4]))
    assert sorted(found.flagged_authors) == RING[:4]
    assert found.to_frame()["coordinated_posts"].sum() == found.clusters[0].signals[0].posts == 12


def test_a_chain_of_rewordings_is_not_one_text():
    words = sentence(1, 200).split()
    chain = [post(f"fan{at}", " ".join(words[at : at + 16]), HOUR * at) for at in range(180)]
    assert elecbert.audit(chain).concentration.top_texts_percent < 50


def test_a_window_binds_every_rule():
    posts = ORDINARY + ring(copied, gap=200)
    assert [elecbert.audit(posts, window=window).flagged_accounts for window in (None, 199, 200)] == [8, 0, 8]
    with pytest.raises(ElecbertError, match="must be from 1"):
        elecbert.audit(posts, window=0)


@pytest.mark.parametrize("shorten", [lambda time: time[:10], lambda time: f"{time[:13]}:00:00", lambda _: ""])
def test_without_times_only_copied_texts_count(shorten):
    retweeters = ring(lambda turn, _: f"RT @edda: {sentence(turn)}", accounts=CROWD[:8])
    posts = [row | {"created_at": shorten(row["created_at"])} for row in ORDINARY + ring(copied) + retweeters]
    found = elecbert.audit(posts)
    assert sorted(found.flagged_authors) == RING
    assert "only for copied texts" in found.notes[0]
    with pytest.raises(ElecbertError, match="no times to the minute"):
        elecbert.audit(posts, window=60)


def test_each_accounts_measures():
    profile = {"Followers Count": "12.5K", "Account Creation Date": "2031-04-21"}
    texts = ["RT @edda: Look", "Same words", "same WORDS", *map(sentence, range(57))]
    steady = [post("Ivo", text, 60 * at, id=str(at), **profile) for at, text in enumerate(texts)]
    found = elecbert.audit([*ORDINARY, *steady, steady[0], post("@ivo", "Last", 3600, **profile), post("", "Who", 5)])
    assert found.to_frame().iloc[0].dropna().to_dict() == {
        **{"author": "Ivo", "flagged": True, "reason": "high-volume", "coordinated_posts": 0, "posts": 61},
        **{"posts_per_day": 61, "retweet_percent": 1.64, "copy_percent": 3.28, "burstiness": -1},
        **{"account_age_days": 10, "followers": 12_500},
    }
    assert (found.high_volume, found.clusters, found.left_out) == (["Ivo"], [], {"collected twice": 1})
    assert found.concentration.top_accounts_percent == pytest.approx(100 * (61 + 9 * 2) / 361, abs=0.01)
    assert found.concentration.accounts_for_half == 61
    assert "for lack of an author: 1 post" in str(found)


@pytest.mark.parametrize("posts", [[post("edda", "RT @ivo: Look", 1)], [{"author": "edda", "text": "Look"}]])
def test_one_post(posts):
    found = elecbert.audit(posts)
    assert (found.accounts, found.flagged_accounts) == (1, 0)
    assert "none is flagged" in str(found)


def test_posts_with_no_words_are_not_passed_off_as_checked():
    assert elecbert.audit(ORDINARY + ring(lambda *_: "")).notes == [
        "Counted only for volume, for lack of words: 32 posts."
    ]


def test_posts_with_no_authors_are_refused():
    with pytest.raises(ElecbertError, match="author_column"):
        elecbert.audit(["Smith is right", "Jones is right"])


def test_names_are_in_the_file_and_the_json_and_not_on_the_screen(cli):
    write_csv("posts.csv", ORDINARY + ring(lambda turn, _: f"@ring1 {sentence(turn)}"))
    shown = cli("audit", "posts.csv", "--out", "accounts.xlsx", "--edges", "edges.csv").out
    assert "8 accounts posted the same 4 texts within 60 seconds of each other" in shown
    assert not any(name in shown for name in RING)
    write("audit.json", cli("audit", "posts.csv", "--json").out)
    assert json.loads(Path("audit.json").read_text())["flagged_accounts"] == 8
    for source in ("accounts.xlsx", "audit.json", elecbert.audit("posts.csv")):
        assert sorted(read_authors(source)) == RING
    assert len(pd.read_csv("edges.csv")) == 8 * 7


def test_only_an_earlier_audits_file_is_replaced():
    write_csv("posts.csv", ORDINARY)
    for _ in range(2):
        elecbert.audit("posts.csv", out="accounts.csv", edges="edges.parquet")
    pd.read_csv("accounts.csv").assign(flagged=True).to_csv("accounts.csv", index=False)
    for out, problem in (("accounts.csv", "another program"), ("posts.csv", "also an input")):
        with pytest.raises(ElecbertError, match=problem):
            elecbert.audit("posts.csv", out=out)
    assert elecbert.audit("posts.csv", out="accounts.csv", overwrite=True).out == "accounts.csv"


def test_a_thin_sample_of_a_platform_clears_nobody():
    assert not elecbert.audit(ORDINARY).notes
    assert "88% of the posts are by accounts with only one post" in str(elecbert.audit(ORDINARY[:160]))
