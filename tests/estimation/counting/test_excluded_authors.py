import json

import pandas as pd
import pytest

import elecbert

ELECTION = {"date": "2031-05-11", "candidates": {"Ames": ["ames"], "Boyd": ["boyd"]}}


@pytest.fixture
def posts():
    rows = [(f"fan{at}", f"I love Ames, great speech {at}", "positive") for at in range(40)]
    rows += [(f"critic{at}", f"I love Boyd, great speech {at}", "positive") for at in range(10)]
    rows += [(f"Quillfeather{at}", f"Boyd is wonderful {at}", "positive") for at in range(30)]
    return pd.DataFrame(rows, columns=["author", "text", "label"])


@pytest.fixture
def listed(tmp_path):
    path = tmp_path / "accounts.txt"
    path.write_text("".join(f"@quillfeather{at}\n" for at in range(30)))
    return path


def test_their_posts_are_left_out_and_counted(posts, listed, tmp_path):
    share = elecbert.voteshare(posts, ELECTION, exclude_authors=listed)
    assert share.shares["Ames"] == pytest.approx(80)
    assert share.left_out["by excluded accounts"] == 30
    assert share.sensitivity["with the excluded accounts"].shares["Ames"] == pytest.approx(50)
    assert elecbert.sample(posts, tmp_path / "s.csv", election=ELECTION, exclude_authors=listed).drawn_from == 50


def test_a_list_that_does_not_fit_the_posts_is_not_passed_over(posts):
    assert "nothing was left out" in elecbert.voteshare(posts, ELECTION, exclude_authors=["1234"]).cautions[0]
    with pytest.raises(elecbert.ElecbertError, match="no authors"):
        elecbert.voteshare(posts.drop(columns="author"), ELECTION, exclude_authors=["fan1"])


def test_a_study_keeps_the_list_and_names_nobody(posts, listed, tmp_path):
    study = tmp_path / "study"
    elecbert.run(posts, ELECTION, study, quick=True, labeler="vader", exclude_authors=listed)
    listed.unlink()
    assert json.loads((study / "voteshare.json").read_text())["shares"]["Ames"] == pytest.approx(80, abs=1)
    assert elecbert.voteshare(study).posts == 50
    assert elecbert.voteshare(study, exclude_authors=False).posts == 80
    for name in ("study.json", "voteshare.json", "report.html"):
        assert "quillfeather" not in (study / name).read_text().lower()
