import inspect
import json
import pickle
import pkgutil
from importlib import import_module
from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa
import pytest
import tiny
from helpers import ELECTION, ROOT, write, write_csv

import elecbert
from elecbert.common.messages import Option
from elecbert.data.options import ReadOptions
from elecbert.estimation.options import ShareSettings
from elecbert.web.wording import in_plain_words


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
    keywords += [*ReadOptions.__annotations__, *(ShareSettings.__annotations__ if name == "voteshare" else ())]
    given = {"election": ELECTION} | ({"out": "gold.csv"} if name == "sample" else {})
    assert function(tiny.aimed_posts(10), **dict.fromkeys(keywords) | given).rows_read == 20


FRAME = pd.DataFrame(
    {"Tweet": ["Smith is great", "Jones and Smith are awful", "nice day", "Jones is great"], "Site": list("xxrx")},
    index=pd.Index(["d", "c", "b", "a"], name="key"),
)


@pytest.mark.parametrize("form", [lambda frame: frame, pa.Table.from_pandas, datasets.Dataset.from_pandas])
@pytest.mark.parametrize("out", [None, "labelled.csv"])
def test_each_stage_takes_the_result_of_the_one_before_and_its_election(form, out):
    labelled = elecbert.label(elecbert.read_posts(form(FRAME), election=ELECTION), out)
    predicted = elecbert.predict(labelled, "vader")
    by_hand = elecbert.voteshare(elecbert.label(FRAME).table, ELECTION)
    assert elecbert.voteshare(labelled).shares == elecbert.voteshare(predicted).shares == by_hand.shares
    assert elecbert.inspect(labelled).mentions == {"Smith": 2, "Jones": 2}
    assert elecbert.evaluate(labelled, "vader").accuracy == 1
    assert predicted.columns["text"] == "Tweet"


@pytest.mark.parametrize("out", [None, "labelled.parquet"])
def test_a_data_frames_index_follows_its_rows_through_the_stages(out):
    labelled = elecbert.label(elecbert.read_posts(FRAME, where="site=x"), out, election=ELECTION)
    frame = elecbert.predict(labelled, "vader").to_frame()
    assert frame.index.tolist() == labelled.to_frame().index.tolist() == ["d", "c", "c", "a"]
    assert frame["Tweet"].equals(FRAME["Tweet"].loc[frame.index])
    assert elecbert.predict(labelled, "vader", wide=True).to_frame().index.tolist() == ["d", "c", "a"]
    assert elecbert.label(FRAME["Tweet"]).to_frame().index.equals(FRAME.index)
    assert list(elecbert.label(FRAME).to_frame()) == [
        "Tweet",
        "Site",
        "text",
        "post_id",
        "label",
        "compound",
        "label_source",
    ]


def test_in_a_notebook_posts_are_shown_as_text():
    shown = elecbert.label(["<script>great</script>"])._repr_html_()
    assert "&lt;script&gt;great" in shown
    assert "<script>" not in shown


def test_each_front_words_the_fix_its_own_way(cli):
    path = write("posts.csv", "text,date\nhi,03/11/2020\n")
    with pytest.raises(elecbert.ElecbertError) as refusal:
        elecbert.label(path)
    assert refusal.value.options == [Option("date_order", "dmy"), Option("date_order", "mdy")]
    assert str(refusal.value).endswith("month first. Give date_order='dmy' or date_order='mdy'.")
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    assert cli("label", path, "--out", "o.csv").err.endswith("Give --date-order dmy or --date-order mdy.\n")
    assert in_plain_words(refusal.value).endswith(
        "month first. Choose the order of day and month under “Reading options”."
    )


def test_the_version(cli):
    assert cli("--version").out == f"elecbert {elecbert.__version__}\n"
    assert f"## {elecbert.__version__}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_a_trained_or_loaded_model_goes_where_its_name_does():
    trained = elecbert.train(tiny.posts(60), "model", config="naive-bayes")
    predicted = elecbert.predict(FRAME, trained, election=ELECTION)
    assert predicted.table == elecbert.predict(FRAME, "model", election=ELECTION).table
    assert len(elecbert.PostClassifier.load(trained).predict(["good"])) == 1
    texts = [row["text"] for row in tiny.posts(60)]
    student = elecbert.train(texts, "student", config="naive-bayes", labeler=elecbert.load_model(trained))
    assert list(student.train_label_sources) == ["model:model"]
    assert elecbert.inspect(predicted).to_frame()["mentions"].to_dict() == {"Smith": 2, "Jones": 2}
    assert pickle.loads(pickle.dumps(predicted)) == predicted


def test_a_frames_long_integers_and_lists_come_back_as_they_were():
    frame = FRAME[:2].assign(tags=[[1, 2], [3]], reply=pd.array([2**53 + 1, None], dtype="Int64"))
    assert elecbert.label(frame).to_frame()[["tags", "reply"]].equals(frame[["tags", "reply"]])


def test_every_signature_can_be_inspected():
    """Python evaluates annotations then, and some name what is imported for the type checker alone."""
    for found in pkgutil.walk_packages(elecbert.__path__, "elecbert."):
        module = import_module(found.name) if found.name != "elecbert.__main__" else elecbert
        own = [one for one in vars(module).values() if getattr(one, "__module__", None) == found.name]
        members = [member for one in own if inspect.isclass(one) for member in vars(one).values()]
        for function in filter(inspect.isfunction, own + members):
            assert inspect.signature(function)
