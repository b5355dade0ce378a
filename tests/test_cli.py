import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, write

import elecbert
from elecbert.cli.parser import build_parser

COUNTS = "candidate,positive,neutral,negative\nBiden,3,0,1\nTrump,1,0,3\n"


def test_every_command_is_a_function_of_the_same_name():
    commands = build_parser()._subparsers._group_actions[0].choices
    assert {*commands, "ElecbertError", "PostClassifier", "load_model", "read_posts"} == set(elecbert.__all__)
    assert all(getattr(elecbert, command).__name__ == command for command in commands)


def test_the_vote_share_script_prints_one_json_object_with_the_promised_keys():
    command = [ROOT / "scripts/predict_vote_share.py", write("counts.csv", COUNTS), "--election", "us2020", "--json"]
    result = json.loads(subprocess.run([sys.executable, *command], capture_output=True, check=True).stdout)
    assert result["shares"] == {"Biden": 75, "Trump": 25}
    assert {"intervals", "mae", "rmse", "mae_as_cast", "rmse_as_cast", "baselines"} <= set(result)


def test_labelling_and_vote_shares_do_not_load_the_heavy_libraries():
    code = """
import sys, elecbert
elecbert.voteshare(elecbert.label(["Biden is great", "Trump spoke"]).table, "us2020")
elecbert.predict(["Biden is great"], "vader")
print(*{"torch", "transformers", "datasets", "sklearn"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("label missing.csv --out o.csv", "no file or folder"),
        ("label posts.csv --out o.doc", "Cannot tell the format"),
        ("label posts.csv --out posts.csv/o.csv", "posts.csv"),
        ("label posts.csv --out o.csv --lang fr", "only the English"),
        ("label posts.csv --out o.csv --wide", "--election"),
        ("label posts.csv --out o.csv --encoding klingon", "--encoding"),
        ("label posts.csv --out o.csv --encoding base64", "--encoding"),
        ("predict posts.csv --model m --out m/config.json", "outside m"),
        ("label posts.csv --out o.csv --header-rows -1", "--header-rows"),
        ("label posts.csv --format parquet --out o.csv", "damaged"),
        ("voteshare posts.csv --election us1776", "'us2020'"),
        ("train --data posts.csv --epochs many", "epochs"),
        ("train --data posts.csv --out posts.csv", "is a file"),
        ("run posts.csv --election us2020 --results none.csv --out o", "none.csv"),
    ],
)
def test_a_mistake_exits_2_with_one_message(cli, arguments, message):
    write("posts.csv", "text\nhello\n")
    done = cli(*arguments.split(), "--json")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize(("arguments", "meant"), [("votshare", "voteshare"), ("label p.csv --device cdua", "cuda")])
def test_a_misspelt_command_or_choice_gets_a_suggestion(cli, arguments, meant):
    assert f"maybe you meant '{meant}'" in cli(*arguments.split()).err


def test_a_file_that_cannot_be_reached_is_not_called_missing(cli):
    Path("loop.csv").symlink_to("loop.csv")
    done = cli("label", "loop.csv", "--out", "o.csv")
    assert (done.status, "symbolic links" in done.err) == (2, True)
