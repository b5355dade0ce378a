import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import ELECTION, write

import elecbert
from elecbert import ElecbertError

RAW = [{"text": "Smith is great"}, {"text": "Jones and Smith are awful"}]
LABELLED = [RAW[0] | {"Sentiment": "neg"}, RAW[1]]
FORMATS = ["csv", "tsv.gz", "jsonl", "json", "parquet", "xlsx"]


def refused(out, match, posts=RAW):
    before = Path(out).read_bytes()
    with pytest.raises(ElecbertError, match=f"{match}.*overwrite"):
        elecbert.label(posts, out)
    assert Path(out).read_bytes() == before
    assert elecbert.label(posts, out, overwrite=True).rows == len(posts)


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("wide", [False, True])
def test_the_same_command_twice_and_other_posts_over_a_models_labels(extension, wide):
    for posts in ([{"text": "Smith won"}], RAW, LABELLED, LABELLED):
        elecbert.label(posts, f"out.{extension}", election=ELECTION, wide=wide)
    for _ in range(2):
        elecbert.predict(LABELLED, "vader", f"predicted.{extension}", election=ELECTION, wide=wide)


@pytest.mark.parametrize("extension", FORMATS)
def test_peoples_labels_that_the_input_lacks(extension):
    elecbert.label(LABELLED, f"labelled.{extension}")
    refused(f"labelled.{extension}", "1 labels by people")
    elecbert.predict([RAW[0] | {"anger": 1, "joy": 0}], "vader", f"predicted.{extension}")
    refused(f"predicted.{extension}", "2 labels by people")


@pytest.mark.parametrize(("name", "content"), [("e.json", json.dumps(ELECTION)), ("mine.csv", "text,label\na,pos\n")])
def test_a_file_that_is_no_output(name, content):
    refused(write(name, content), "no output of elecbert's")


def test_a_filled_in_gold_workbook():
    elecbert.sample(RAW, "gold.xlsx", election=ELECTION)
    book = openpyxl.load_workbook("gold.xlsx")
    book.worksheets[0]["D2"] = "negative"
    book.save("gold.xlsx")
    refused("gold.xlsx", "")


@pytest.mark.parametrize("kind", ["csv", "parquet", "excel"])
def test_an_output_that_somebody_corrected_and_saved(kind):
    out = "out." + kind.replace("excel", "xlsx")
    elecbert.label(RAW, out)
    frame = pd.read_excel(out, engine="openpyxl") if kind == "excel" else getattr(pd, f"read_{kind}")(out)
    getattr(frame.assign(label="neutral"), f"to_{kind}")(out, index=False)
    refused(out, "saved by another program")


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
@pytest.mark.parametrize("command", [elecbert.label, lambda posts, out: elecbert.predict(posts, "vader", out)])
def test_an_output_corrected_in_a_text_editor(command, extension):
    command(RAW, out := f"out.{extension}")
    write(out, Path(out).read_text().replace('"positive"', '"neutral"'))
    refused(out, "corrected")


def test_a_file_named_for_the_rejects():
    with pytest.raises(ElecbertError, match="rejects"):
        elecbert.label(RAW, rejects=write("notes.txt", "mine"))
