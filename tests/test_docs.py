import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, write

import elecbert
from elecbert import synthetic
from elecbert.models import registry
from elecbert.training.families import recipe_keys

PAGES = [
    *(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
]
CODE_BLOCK = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def prose(path):
    return CODE_BLOCK.sub("", path.read_text(encoding="utf-8"))


def relative_links(path):
    """The file and the anchor of each link and image."""
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"]+)', re.sub("`.*?`", "", prose(path))):
        file, _, anchor = link.partition("#")
        yield (path.parent / file if file else path).resolve(), anchor


def anchors(path):
    """As GitHub makes them from headings."""
    headings = re.findall("^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_and_anchors_resolve(path):
    for file, anchor in relative_links(path):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_readme_links_every_page():
    linked = {file for file, _ in relative_links(ROOT / "README.md")}
    assert {path.resolve() for path in ROOT.glob("docs/**/*.md")} <= linked


def test_the_readmes_python_runs():
    # The example names a real election, so the synthetic posts take its candidates and its year.
    posts = synthetic.POSTS.read_text(encoding="utf-8")
    write("posts.csv", posts.replace("Okafor", "Biden").replace("Lindqvist", "Trump").replace("2031-", "2020-"))
    names = {}
    exec(blocks("../README.md", "python")[0], names)
    shares = names["estimate"].shares
    assert set(shares) == {"Biden", "Trump"}
    assert sum(shares.values()) == pytest.approx(100)


def test_the_api_page_runs(monkeypatch):
    monkeypatch.setitem(registry.KINDS, "exclamations", None)  # so that the example's registration is undone
    names = {}
    exec("".join(blocks("reference/api.md", "python")), names)
    assert set(names["predicted"].to_frame().index) == set(names["frame"].index)
    assert names["shares"].values[0] > 0.5


def test_the_tutorial_runs(cli, encoder):
    shutil.copy(synthetic.POSTS, "posts.csv")
    write("election.yaml", blocks("tutorial.md", "yaml")[0])
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        small = ["--model", encoder, "--max-steps", 2] if "--config" in line else []
        done = cli(*shlex.split(line)[1:], *small)
        assert done.status == 0, done.err
    exec(blocks("tutorial.md", "python")[0])
    assert Path("study/voteshare.json").exists()


def test_the_table_of_vaders_normalisation_is_true():
    rows = re.findall(r"^\| (`.*`) \| (positive|neutral) \| (\w+) \|", page("reference/vader.md"), re.MULTILINE)
    assert len(rows) == 9
    for examples, exact, normalised in rows:
        posts = re.findall("`(.*?)`", examples)
        assert elecbert.label(posts, exact=True).classes == {exact: len(posts)}
        assert elecbert.label(posts).classes == {normalised: len(posts)}


@pytest.mark.parametrize("key", recipe_keys())
def test_every_recipe_key_is_documented(key):
    pages = "".join(page(f"reference/{name}.md") for name in ("training", "families", "text-preparation"))
    assert re.search(rf"^\|[^|]*`{key}`", pages, re.MULTILINE)
