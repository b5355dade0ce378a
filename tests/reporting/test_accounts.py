import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import ELECTION, write_csv

import elecbert
from elecbert.reporting.sections import accounts

PEOPLE = [
    {"text": f"{name} {n}", "author": f"{name}{n}", "created_at": "2031-05-01T09:00:07Z"}
    for name in ("Smith", "Jones")
    for n in range(80)
]
RING = [
    {"text": f"RT @quillon: Smith {turn}", "author": f"zebrin{at}", "created_at": f"2031-05-01T1{turn}:00:{at:02}Z"}
    for turn in range(4)
    for at in range(40)
]
POSTS = [row | {"label": "positive"} for row in PEOPLE + RING]


def test_the_shares_with_and_without_a_ring_and_none_of_its_names(cli):
    write_csv("posts.csv", POSTS)
    Path("election.yaml").write_text(json.dumps(ELECTION))
    done = cli("report", "posts.csv", "--election", "election.yaml", "--json")
    report = done.json()
    shares = pd.read_csv(Path(report["figures"], "accounts.csv")).query("candidate == 'Smith'")
    assert dict(zip(shares["estimate"], shares["share"], strict=True)) == pytest.approx(
        {"all accounts": 60, "without flagged": 50}
    )
    assert "Flagged: 40 of 200 accounts, with 50.0% of the posts" in report["accounts"]
    assert "wrote 50.0% of the posts. Without them, nobody has a clear lead." in report["cautions"][-1]
    written = [Path(report["page"]), *Path(report["figures"]).glob("[!.]*")]
    everything = done.out + "".join(path.read_text(encoding="utf-8") for path in written)
    assert "retweeted the same 4 posts" in everything
    assert "zebrin" not in everything
    assert "quillon" not in everything


def test_a_large_corpus_is_not_audited_and_its_concentration_is_still_given(monkeypatch):
    monkeypatch.setattr(accounts, "MOST_ROWS_AUDITED", 100)
    report = elecbert.report(POSTS, election=ELECTION)
    assert "40 of 200 accounts wrote half of the posts, and the 10 most active wrote 12.5%" in report.accounts
    assert "does not look for coordinated accounts" in report.html
