import inspect
import json
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, write, write_csv

import elecbert
from elecbert.data.options import ReadOptions
from elecbert.estimation.choices import Choices


def test_a_tilde_is_the_home_folder_in_every_path(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_csv("posts.csv", tiny.aimed_posts(60))
    write("e.yaml", json.dumps(ELECTION))
    write("recipe.yaml", "family: naive-bayes")
    write("results.csv", "candidate,votes\nSmith,3\nJones,1\n")
    elecbert.train("~/posts.csv", "~/model", config="~/recipe.yaml")
    elecbert.predict(Path("~/posts.csv"), "~/model", "~/out.csv", election=Path("~/e.yaml"))
    assert elecbert.evaluate("~/posts.csv", ["~/model"]).rows_read
    assert elecbert.voteshare("~/out.csv", "~/e.yaml", results="~/results.csv").result["Smith"] == 75
    assert not Path("~").exists()


@pytest.mark.parametrize("name", ["label", "voteshare", "inspect", "sample"])
def test_an_option_set_to_none_is_left_out(name):
    function = getattr(elecbert, name)
    keywords = [one.name for one in inspect.signature(function).parameters.values() if one.kind == one.KEYWORD_ONLY]
    keywords += [*ReadOptions.__annotations__, *(Choices.__annotations__ if name == "voteshare" else ())]
    given = {"election": ELECTION} | ({"out": "gold.csv"} if name == "sample" else {})
    assert function(tiny.aimed_posts(10), **dict.fromkeys(keywords) | given).rows_read == 20
