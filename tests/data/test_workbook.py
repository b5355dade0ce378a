import datetime
import zipfile

import openpyxl
import pytest
from helpers import read, write

import elecbert
from elecbert import ElecbertError
from elecbert.data.formats import workbook


def save(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("posts.xlsx")
    return "posts.xlsx"


def test_every_sheet_or_a_named_one():
    path = save(Notes=[["Collected by Ann"]], May=[["Posts"], [], ["Text"], ["one"]], Empty=[], June=[["tweet"], [123]])
    assert read(path, "sheet", "text") == [("May", "one"), ("June", "123")]
    assert read(path, "text", sheet="june") == ["123"]
    with pytest.raises(ElecbertError, match="'May', 'Empty', 'June'"):
        read(path, sheet="July")


def test_two_header_rows_and_an_empty_first_column():
    rows = [
        [None, "date", "Annotated tweet"],
        [None, None, "1: positive", "Class"],
        [None, datetime.date(2012, 10, 16), "hi", -1],
    ]
    assert read(save(Sheet=rows), "created_at", "text", "label") == [("2012-10-16", "hi", "negative")]


def test_a_sheet_with_no_header_names_the_options_that_read_it():
    path = save(Good=[["text"], ["one"]], Bare=[[None, f"post {n}", 1] for n in range(30)])
    with pytest.raises(ElecbertError, match=r"'Bare'.*--text-column.*--header-rows 0.*--sheet"):
        read(path)
    assert len(read(path, sheet="Bare", header_rows=0, text_column="B")) == 30


def test_an_id_stored_as_a_number_is_reported_as_damaged():
    result = elecbert.label(save(Sheet=[["id", "text"], [1316529221557252096, "a"], [12, "b"]]))
    assert result.flawed == {"id damaged by a spreadsheet": 1}
    assert result.table["post_id"][1].as_py() == "12"


def test_limits(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save("far.xlsx")
    with pytest.raises(ElecbertError, match="XFD1048576"):
        read("far.xlsx")

    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 100_000)
    with zipfile.ZipFile(save(Sheet=[["text"], ["a"]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(ElecbertError, match="unpacks to more"):
        read("posts.xlsx")


def test_a_file_that_is_no_workbook():
    with pytest.raises(ElecbertError, match="not a readable xlsx"):
        read(write("posts.xlsx", "text\nhello\n"))
