import csv
import datetime
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers import ELECBERT, read, run_on_a_full_disk, write, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.data.writing import encoders
from elecbert.data.writing.writer import Writer

FORMATS = ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"]
AWKWARD = ["=1+1", "form\ffeed", "null", "123", "@ann hi", " padded ", "a\rb\r\nc", "_x000D_", "<r>x</r>", "\u2028x"]


@pytest.mark.parametrize("extension", FORMATS)
def test_ids_and_awkward_posts_come_out_unchanged(extension):
    rows = [("1316529221557252096", text) for text in AWKWARD]
    elecbert.label([{"id": int(id_), "text": text} for id_, text in rows], f"out.{extension}")
    assert read(f"out.{extension}", "id", "text") == rows


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet"])
@settings(max_examples=30)
@given(texts=st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_any_text_survives_a_round_trip(extension, texts):
    with Writer(f"out.{extension}") as writer:
        writer.write(pa.table({"id": range(len(texts)), "text": texts}))
    assert read(f"out.{extension}", "text") == texts


@pytest.mark.parametrize("extension", FORMATS)
def test_columns_of_any_type_can_be_written(extension):
    columns = {
        "text": ["a"],
        "tags": [["x", "y"]],
        "at": [datetime.datetime(2020, 1, 2)],
        "raw": [b"\xff"],
        "n": [float("nan")],
    }
    elecbert.label(pa.table(columns | {"kind": pa.array(["k"]).dictionary_encode()}), f"out.{extension}")
    (row,) = read(f"out.{extension}")
    assert row["kind"] == "k"
    assert "y" in str(row["tags"])
    assert str(row["at"]).startswith("2020-01-02")


def test_a_workbook_holds_text_not_formulas_or_rounded_numbers():
    elecbert.label([{"text": "=1+1", "=cmd": 1316529221557252096}], "out.xlsx")
    heading, row = openpyxl.load_workbook("out.xlsx").active.iter_rows(max_col=2)
    assert [(cell.value, cell.data_type) for cell in (*row, heading[1])] == [
        ("=1+1", "s"),
        ("1316529221557252096", "s"),
        ("=cmd", "s"),
    ]


def test_a_csv_for_a_spreadsheet_has_no_live_cells():
    rows = [{"text": text, "id": "1316529221557252096", "n": "-3"} for text in ("=1+1", "@ann", " +1", "bad")]
    elecbert.label(rows, "out.csv", spreadsheet=True)
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    written = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["text"] for row in written] == ["'=1+1", "'@ann", "' +1", "bad"]
    assert (written[3]["id"], written[3]["n"], written[3]["compound"]) == ("'1316529221557252096", "-3", "-0.5423")


LIVE = ["=1+1", " =1+1", "+1+1", "-2+3", "@SUM(1,1)", "@a+cmd|' /C calc'!A0", '=HYPERLINK("http://example.org","x")']
ORDINARY = ["@ann (my friend) is right", "@ann: hi", "'tis true", "'@ann said so'", "-3", "-", "1316529221557252096"]


def as_pandas_reads(path):
    return [row["text"] for row in csv.DictReader(Path(path).read_text().splitlines())]


def test_a_csv_escapes_only_what_a_spreadsheet_would_evaluate(cli):
    posts = write("posts.jsonl", "\n".join(json.dumps({"text": text}) for text in LIVE + ORDINARY))
    cli("label", posts, "--out", "safe.csv")
    cli("label", posts, "--out", "raw.csv", "--no-escape")
    assert as_pandas_reads("safe.csv") == [f"'{text}" for text in LIVE] + ORDINARY
    assert as_pandas_reads("raw.csv") == LIVE + ORDINARY


@settings(max_examples=40)
@given(
    st.lists(st.text("'=+-@( a1\t", min_size=1) | st.from_regex(r"'*[0-9]{12}", fullmatch=True), max_size=5),
    st.booleans(),
)
def test_an_escaped_csv_is_read_back_exactly(texts, spreadsheet):
    rows = [{"text": "some words", "=name": text} for text in ["first", *texts]]
    elecbert.label(rows, "out.csv", spreadsheet=spreadsheet, overwrite=True)
    assert read("out.csv", "=name") == ["first", *texts]


@pytest.mark.parametrize("name", ["again.csv", "again.xlsx"])
def test_a_spreadsheet_csv_that_another_program_saved_loses_its_apostrophes(name):
    elecbert.label([{"text": "=1+1", "author": "@ann"}], "out.csv", spreadsheet=True)
    frame = pd.read_csv("out.csv")
    frame.to_csv(name, index=False) if name.endswith("csv") else frame.to_excel(name, index=False)
    assert read(name, "text", "author") == [("=1+1", "@ann")]


def test_somebody_elses_apostrophes_are_their_own():
    assert read(write("posts.csv", "text\n'=1+1\n"), "text") == ["'=1+1"]


def test_columns_that_appear_late_or_change_type_are_kept():
    write("a.jsonl", '{"text": "a", "n": 1, "meta": "plain"}')
    write("b.jsonl", '{"text": "b", "n": "many", "meta": {"tags": ["x"]}, "late": true}')
    elecbert.label(["a.jsonl", "b.jsonl"], "out.jsonl")
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(r["n"], r["meta"], r["late"]) for r in rows] == [("1", "plain", None), ("many", {"tags": ["x"]}, True)]


def test_an_input_is_never_replaced():
    path = write("posts.csv", "text\nhello\n")
    Path("link.csv").symlink_to(path)
    for posts, out in [(path, "./posts.csv"), (path, "link.csv"), (".", path)]:
        with pytest.raises(ElecbertError, match="also an input"):
            elecbert.label(posts, out)
    assert path.read_text() == "text\nhello\n"


def test_a_failure_leaves_the_old_output():
    write("out.csv", "old")
    with pytest.raises(ElecbertError, match="unknown labels"):
        elecbert.label(
            [write("a.csv", "text\nhi\n"), write("b.csv", "text,label\nhi,what\n")], "out.csv", overwrite=True
        )
    assert Path("out.csv").read_text() == "old"


def test_two_runs_cannot_share_an_output():
    with Writer("out.csv") as writer:
        writer.write(pa.table({"text": ["first"]}))
        with pytest.raises(ElecbertError, match="Another run"):
            elecbert.label(["second"], "out.csv")
    assert read("out.csv", "text") == ["first"]


def test_excels_limits(monkeypatch):
    with pytest.raises(ElecbertError, match="32,767"):
        elecbert.label(["a" * 40_000], "out.xlsx")
    monkeypatch.setattr(encoders, "EXCEL_ROWS", 2)
    with pytest.raises(ElecbertError, match="holds 2 rows"):
        elecbert.label(["a", "b", "c"], "out.xlsx")
    assert not Path("out.xlsx").exists()


def test_a_full_disk_is_one_message_and_no_output():
    write_csv("posts.csv", [{"text": f"post number {n}"} for n in range(5000)])
    done = run_on_a_full_disk([*ELECBERT, "label", "posts.csv", "--out", "out.csv"], 200_000)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("elecbert label: The disk is full")
    assert not Path("out.csv").exists()
