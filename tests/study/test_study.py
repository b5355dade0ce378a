import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, eventually, read, write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.data.formats import files
from elecbert.pipeline import stages
from elecbert.reporting import report
from elecbert.study.folder import Study

QUICK = {"config": "naive-bayes", "labeler": "vader"}
RESULTS = ("labelled.parquet", "predictions.parquet", "voteshare.json", "report.html", "study.json")


@pytest.fixture(autouse=True)
def _without_drawing(monkeypatch):
    """Most of a small run's time goes to its charts, which have tests of their own."""
    monkeypatch.setattr(report, "render", lambda _, formats: dict.fromkeys(formats, b"<svg></svg>"))


def posts(name="posts.csv", count=120, seed=0):
    rows = [
        {"Account": f"voter{n}", "Posted": f"2031-05-{1 + n % 9:02}", "text": row["text"]}
        for n, row in enumerate(tiny.posts(count, (1, 1, 2), seed=seed))
    ]
    return write_csv(name, rows)


def snapshot(folder="out"):
    return {name: Path(folder, name).read_bytes() for name in RESULTS if Path(folder, name).exists()}


def fill_in(sample, label="negative"):
    rows = list(csv.DictReader(Path(sample).read_text("utf-8-sig").splitlines()))
    return write_csv(sample, [row | {"label": label if n % 3 else "positive"} for n, row in enumerate(rows)])


def test_the_input_is_read_once_and_every_command_takes_the_study(monkeypatch, capsys):
    passes, read_delimited = [], files.read_delimited
    monkeypatch.setattr(files, "read_delimited", lambda *how: passes.append(1) or read_delimited(*how))
    ran = elecbert.run(posts(), ELECTION, "out", until="2031-05-05", by="day", **QUICK)
    assert len(passes) == 1
    assert capsys.readouterr().err.count("Columns: text, author = Account, created_at = Posted") == 1
    assert ran.voteshare.columns["author"] == "Account"

    Path("posts.csv").unlink()
    Path("out").rename("moved")
    assert elecbert.voteshare("moved") == ran.voteshare
    assert elecbert.voteshare("moved", until="2031-05-09").posts > ran.voteshare.posts
    assert elecbert.report("moved", "again.html").voteshare.shares == ran.voteshare.shares
    assert elecbert.sample("moved", "gold.csv").drawn_from == ran.voteshare.posts
    assert elecbert.inspect("moved").rows == elecbert.label("moved").rows_read == 120
    assert elecbert.predict("moved", "moved").table["p_positive"].to_pylist() == pytest.approx(
        read("moved/predictions.parquet", "p_positive")
    )
    assert elecbert.train("moved", "second", **QUICK).train_rows == ran.train.train_rows
    assert elecbert.run("moved").voteshare == ran.voteshare
    assert elecbert.run("moved", out="copy").voteshare.shares == ran.voteshare.shares


def test_a_stage_is_reused_only_while_what_it_depends_on_is_unchanged():
    def stamps():
        return [Path("out", name).stat().st_mtime_ns for name in ("study-posts.parquet", "predictions.parquet")]

    first = elecbert.run(posts(), ELECTION, "out", **QUICK)
    before = stamps()
    assert (
        elecbert.run("posts.csv", ELECTION, "out", until="2031-05-03", **QUICK).voteshare.posts < first.voteshare.posts
    )
    assert stamps() == before
    elecbert.run("posts.csv", ELECTION, "out", overwrite=True, **QUICK | {"config": "linear"})
    assert [now == then for now, then in zip(stamps(), before, strict=True)] == [True, False]
    with pytest.raises(ElecbertError, match=r"other posts.*overwrite"):
        elecbert.run(posts(seed=1), ELECTION, "out", **QUICK)


def test_a_second_writer_is_refused_at_once_and_a_killed_one_frees_the_study(cli):
    elecbert.run(posts(), ELECTION, "out", **QUICK)
    before = snapshot()
    code = (
        "import elecbert, pathlib, time; from elecbert.pipeline import stages\n"
        "stages.train = lambda *_, **__: (pathlib.Path('training').touch(), time.sleep(600))\n"
        f"elecbert.run('{posts('other.csv', seed=1)}', {ELECTION}, 'out', overwrite=True, **{QUICK})"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as first:
        try:
            eventually(lambda: Path("training").exists() or first.poll() is not None)
            with pytest.raises(ElecbertError, match="Another run is writing"):
                elecbert.run("posts.csv", ELECTION, "out", overwrite=True, **QUICK)
            assert "Another run is writing" in cli("report", "out").err
        finally:
            first.kill()
    assert snapshot() == before
    assert elecbert.run("posts.csv", ELECTION, "out", **QUICK).voteshare.shares == elecbert.voteshare("out").shares


def test_a_run_stopped_after_training_leaves_nothing_of_the_earlier_run(monkeypatch):
    elecbert.run(posts(), ELECTION, "out", **QUICK)
    with monkeypatch.context() as patch:
        patch.setattr(stages, "predict", lambda *_, **__: signal_stop())
        with pytest.raises(KeyboardInterrupt):
            elecbert.run(posts(seed=1), ELECTION, "out", overwrite=True, **QUICK)
    assert set(snapshot()) == {"labelled.parquet", "study.json"}
    assert not list(Path("out/report-figures").glob("*.*v*"))
    with pytest.raises(ElecbertError, match=r"no predictions\.parquet yet"):
        elecbert.voteshare("out")
    assert elecbert.run("posts.csv", ELECTION, "out", **QUICK).voteshare.shares


def signal_stop():
    raise KeyboardInterrupt


def test_a_reader_notices_that_a_run_replaced_what_it_reads():
    elecbert.run(posts(), ELECTION, "out", **QUICK)
    source = Study("out").source("predict")
    elecbert.run(posts(seed=1), ELECTION, "out", overwrite=True, **QUICK)
    with pytest.raises(ElecbertError, match="replaced it while"):
        elecbert.voteshare(source, ELECTION)


def test_gold_labels_the_result_and_the_prior_outlive_their_files(cli):
    elecbert.sample(posts(), "ann.csv", election=ELECTION, n=60)
    given = {
        "gold": fill_in("ann.csv"),
        "prior": write("last.csv", "candidate,votes\nSmith,4\nJones,6\n"),
        "results": write("results.csv", "candidate,votes\nSmith,3\nJones,1\n"),
    }
    ran = elecbert.run("posts.csv", ELECTION, "out", quotes=True, **given, **QUICK).voteshare
    assert ran.shares == elecbert.voteshare("out/predictions.parquet", ELECTION, **given).shares
    for file in given.values():
        file.unlink()
    assert cli("voteshare", "out", "--json").json() == json.loads(Path("out/voteshare.json").read_text())
    assert (ran.gold.labels, ran.result["Smith"], ran.forecast.prior["Smith"]) == (60, 75, 40)
    assert cli("voteshare", "out", "--no-gold", "--json").json()["shares"] == ran.gold.uncorrected.shares
    assert "last.csv" in Path(elecbert.report("out").page).read_text(encoding="utf-8")
    assert elecbert.run("posts.csv", ELECTION, "out", **QUICK).voteshare.shares == ran.shares

    assert not elecbert.run(posts(seed=1), ELECTION, "out", overwrite=True, **QUICK).voteshare.gold
    assert Study("out").labels.table()["coder"].to_pylist() == ["ann"] * 60


def test_peoples_labels_win_and_stay_in_the_store_whatever_is_overwritten():
    rows = [row | {"label": "negative" if "mith" in row["text"] else "positive"} for row in read(posts())]
    rows = [{"text": row["text"], "label": row["label"], "label_source": "bo"} for row in rows]
    ran = elecbert.run(rows, ELECTION, "out", **QUICK)
    assert ran.voteshare.shares == elecbert.voteshare(rows, ELECTION).shares
    assert elecbert.evaluate("out", "vader").rows_read == 120
    elecbert.run(rows, ELECTION, "out", **QUICK)
    elecbert.run(posts(seed=1), ELECTION, "out", overwrite=True, **QUICK)
    kept = Study("out").labels.table().to_pylist()
    assert [(one["text"], one["label"], one["coder"]) for one in kept] == [tuple(row.values()) for row in rows]
    with pytest.raises(sqlite3.IntegrityError, match="only ever added"):
        sqlite3.connect("out/study-labels.sqlite").execute("delete from labels")


def test_a_misspelt_name_is_refused_before_any_work_and_leaves_nothing():
    election = {"date": "2031-05-11", "candidates": {"Smyth": [], "Jones": []}}
    with pytest.raises(ElecbertError, match="No post names Smyth; did you mean smith"):
        elecbert.run(posts(), election, "out", **QUICK)
    assert not Path("out").exists()
    with pytest.raises(ElecbertError, match="did you mean smith"):
        elecbert.voteshare(elecbert.label("posts.csv").table, election)


def test_the_papers_recipe_brings_its_method_by_any_name(encoder):
    shutil.copy(elecbert.common.config.CONFIGS / "recipes/paper.yaml", "mine.yaml")
    assert (
        elecbert.run(posts(), ELECTION, "out", config="mine.yaml", model=encoder, max_steps=1).voteshare.method
        == "paper"
    )


def test_a_study_inside_the_input_folder_is_no_input_and_may_not_be_that_folder():
    Path("in").mkdir()
    posts("in/posts.csv")
    assert [elecbert.run("in", ELECTION, "in/study", **QUICK).label.rows_read for _ in range(2)] == [120, 120]
    with pytest.raises(ElecbertError, match="also the input"):
        elecbert.run("in", ELECTION, "in", **QUICK)


def test_another_command_does_not_replace_a_stages_output():
    elecbert.run(posts(), ELECTION, "out", **QUICK)
    with pytest.raises(ElecbertError, match="belongs to a study"):
        elecbert.predict(posts("other.csv", seed=1), "vader", "out/predictions.parquet")


@pytest.mark.parametrize("column", ["label", "prediction"])
def test_corrections_by_hand_outlast_a_new_model(column):
    classify = elecbert.label if column == "label" else lambda posts, **how: elecbert.predict(posts, "vader", **how)
    rows = classify(posts(), election=ELECTION).table.to_pylist()
    turned = {"positive": "negative", "negative": "positive"}
    edited = write_csv(
        "edited.csv",
        [row | {column: turned.get(row[column], "neutral")} if row["target"] == "Smith" else row for row in rows],
    )
    share = elecbert.voteshare(edited, ELECTION, method="paper").counts["Smith"]
    assert share != elecbert.voteshare(rows, ELECTION, method="paper").counts["Smith"]
    again = elecbert.predict(edited, "vader", election=ELECTION)
    assert elecbert.voteshare(again, method="paper").counts["Smith"] == share
    ran = elecbert.run(edited, ELECTION, "out", **QUICK).voteshare
    assert ran.labelled_by_people == share["positive"] + share["negative"]


def test_a_newer_format_is_refused():
    write("out/study.json", '{"format_version": 2}')
    with pytest.raises(ElecbertError, match="Upgrade elecbert"):
        elecbert.voteshare("out")


def test_a_run_folder_from_the_first_release_opens_whole():
    shutil.copytree(Path(__file__).with_name("run-0.3.0"), "old")
    stored = json.loads(Path("old/voteshare.json").read_text())
    for share in (elecbert.voteshare("old"), elecbert.report("old", "page.html").voteshare):
        assert (share.shares, share.mae, share.posts) == (
            pytest.approx(stored["shares"]),
            pytest.approx(stored["mae"]),
            stored["posts"],
        )
    assert "validation-confusion.svg" in elecbert.report("old").files
    for model in ("old", "old/model"):
        again = elecbert.predict("old/labelled.parquet", model).table
        assert again["p_positive"].to_pylist() == pytest.approx(read("old/predictions.parquet", "p_positive"))

    labels = [label for label, source in read("old/labelled.parquet", "label", "label_source") if source == "given"]
    elecbert.run("old", overwrite=True)
    assert not Path("old/elecbert-run.json").exists()
    assert Study("old").labels.table()["label"].to_pylist()[: len(labels)] == labels
    assert elecbert.voteshare("old").result == pytest.approx(stored["result"])
