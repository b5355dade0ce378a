import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, write

import elecbert
from elecbert import synthetic
from elecbert.training.recipes.common import Recipe


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_walkthrough_runs(cli, encoder):
    shutil.copy(synthetic.POSTS, "posts.csv")
    write("election.yaml", blocks("tutorial.md", "yaml")[0])
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        small = ["--model", encoder, "--max-steps", 2] if "--config" in line else []
        done = cli(*shlex.split(line)[1:], *small)
        assert done.status == 0, done.err
    exec(blocks("tutorial.md", "python")[0])
    assert Path("all/voteshare.json").exists()


def test_the_table_of_mends_is_true():
    rows = re.findall(r"^\| (`.*`) \| (positive|neutral) \| (\w+) \|", page("reference/labelling.md"), re.MULTILINE)
    assert len(rows) == 9
    for cell, exact, mended in rows:
        posts = re.findall("`(.*?)`", cell)
        assert elecbert.label(posts, exact=True).classes == {exact: len(posts)}
        assert elecbert.label(posts).classes == {mended: len(posts)}


@pytest.mark.parametrize("key", Recipe.model_fields)
def test_every_recipe_key_is_documented(key):
    assert re.search(rf"^\|[^|]*`{key}`", page("reference/training.md") + page("reference/families.md"), re.MULTILINE)
