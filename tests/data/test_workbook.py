import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter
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
    with pytest.raises(ElecbertError, match=r"'Bare'.*text_column.*header_rows=0.*sheet"):
        read(path)
    assert len(read(path, sheet="Bare", header_rows=0, text_column="B")) == 30


def test_a_sheet_with_no_header_continues_one_like_it():
    rows = [[datetime.date(2031, 5, day), f"Smith spoke on day {day}", -1] for day in (1, 2, 3)]
    path = save(First=[["date", "tweet", "Class"], rows[0]], Rest=rows[1:])
    assert read(path, "created_at", "label") == [(f"2031-05-0{day}", "negative") for day in (1, 2, 3)]


def test_hidden_sheets_are_passed_over_and_named(capsys):
    book = openpyxl.load_workbook(save(Posts=[["text"], ["one"]], Drafts=[["text"], ["two"]]))
    book["Drafts"].sheet_state = "hidden"
    book.save("posts.xlsx")
    assert read("posts.xlsx", "text") == ["one"]
    assert "'Drafts'" in capsys.readouterr().err
    assert read("posts.xlsx", "text", sheet="drafts") == ["two"]


def test_a_post_on_two_sheets_counts_once_but_two_peoples_copies_do_not():
    header, ann, bo = ["user", "text"], ["ann", "Smith wins"], ["bo", "Smith wins"]
    result = elecbert.label(save(All=[header, ann, ann], Good=[header, ann, bo]))
    assert result.table["author"].to_pylist() == ["ann", "ann", "bo"]
    assert result.left_out == {"repeats of a post on another sheet": 1}


@pytest.mark.parametrize(("first_id", "kept"), [(1320000000000000123, 2), (1, 4)])
def test_a_platforms_id_finds_a_post_again_on_a_sheet_of_cleaned_text(first_id, kept):
    texts = ["Smith is GREAT!", "Jones is awful :("]
    raw = [["id", "text"], *([str(first_id + at), text] for at, text in enumerate(texts))]
    clean = [[number, text.lower()] for number, text in raw]
    assert read(save(Raw=raw, Clean=clean), "text") == [*texts, *map(str.lower, texts)][:kept]


def test_a_sheet_that_repeats_posts_with_labels_keeps_the_labels():
    everything = [["user", "text"], ["ann", "Smith is great"], ["bo", "Jones is great"]]
    elecbert.label(save(All=everything, Coded=[["text", "label"], ["Smith is great", "negative"]]), "out.csv")
    assert read("out.csv", "text", "label") == [("Jones is great", "positive"), ("Smith is great", "negative")]


def test_a_sheet_of_notes_beside_posts_under_an_unknown_name():
    assert read(save(About=[["Exported on a Monday"]], Data=[["nr", "x"], [1, "Smith has a plan"]]), "text") == [
        "Smith has a plan"
    ]


def test_a_long_codebook_is_not_taken_for_posts():
    notes = [["Variable", "Description"], *([f"v{n}", f"what the variable {n} stands for"] for n in range(25))]
    with pytest.raises(ElecbertError, match="'Notes'"):
        read(save(Posts=[["text"], ["one"]], Notes=notes))


def test_a_nearly_empty_sheet_is_refused_whatever_size_it_states():
    book = xlsxwriter.Workbook("honest.xlsx")
    sheet = book.add_worksheet()
    sheet.write_column("A1", ["text", "hello"])
    sheet.write("CQ1000000", "stray")
    book.close()
    with zipfile.ZipFile("honest.xlsx") as honest, zipfile.ZipFile("posts.xlsx", "w") as lying:
        for name in honest.namelist():
            lying.writestr(name, honest.read(name).replace(b"A1:CQ1000000", b"A1:A2"))
    with pytest.raises(ElecbertError, match=r"CQ1000000.*empty cells"):
        read("posts.xlsx")


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    book = xlsxwriter.Workbook("posts.xlsx")
    sheet = book.add_worksheet()
    sheet.write_column("A1", ["text", "hello"])
    sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    book.close()
    assert read("posts.xlsx", "text") == ["hello"]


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
