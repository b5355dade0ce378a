import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from web_client import CANDIDATES

ADDED = ["prediction", "p_negative", "p_neutral", "p_positive"]


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def workbook_of(sheets):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(content)
    return content.getvalue()


def sheets_of(response):
    return {
        sheet.title: list(map(list, sheet.values)) for sheet in openpyxl.load_workbook(io.BytesIO(response.content))
    }


def test_a_csv_keeps_its_columns_and_rows_even_where_they_look_like_ours(app):
    theirs = [
        ["ID", "Tweet", "Candidate", "prediction", "Date"],
        ["7", "Smith is great", "smith", "mine", "13/05/2031"],
        ["7", "Smith is great", "Jones", "mine too", "13/05/2031"],
        ["1234567890123456789", "=SUM(A1) Smith and Jones\nare awful", "", "", ""],
        ["9", "", "", "", ""],
    ]
    csv.writer(content := io.StringIO()).writerows(theirs)
    job = app.start("posts.csv", content.getvalue(), text_column="Tweet", candidates=CANDIDATES)
    exact, safe = rows_of(app.download(job, "exact")), rows_of(app.download(job))
    assert list(exact[0])[:7] == [*theirs[0], "prediction_2", "p_negative"]
    assert [list(row.values())[:5] for row in exact] == theirs[1:]
    assert [(row["prediction_Smith"], row["prediction_Jones"]) for row in exact] == [
        ("positive", ""),
        ("", "positive"),
        ("negative", "negative"),
        ("", ""),
    ]
    assert (safe[2]["ID"][:3], safe[2]["Tweet"][:5]) == ("'12", "'=SUM")
    assert app.outcome(job)["result"]["notes"] == ["Not labelled, empty: 1"]


def test_a_workbook_keeps_its_sheets_and_the_place_and_type_of_each_cell(app):
    day = datetime.datetime(2031, 5, 1, 9, 30)
    header, blank = ["when", "likes", "Tweet"], [None] * 3
    theirs = {
        "notes": [["Collected in May"]],
        "north": [["Northern posts", None, None], blank, header, [day, 3, "great"], blank, header, [day, 2.5, "awful"]],
        "south": [["Tweet", "seen"], ["I love it", True]],
    }
    job = app.start("posts.xlsx", workbook_of(theirs), text_column="Tweet")
    ours = sheets_of(app.download(job))
    assert {name: [row[: len(theirs[name][0])] for row in rows] for name, rows in ours.items()} == theirs
    assert [row[3] for row in ours["north"]] == [None, None, "prediction", "positive", None, None, "negative"]
    assert [row[2:] for row in ours["south"]] == [ADDED, ["positive", 0, 0, 1]]


def test_one_sheet_with_no_header_can_be_chosen(app):
    content = workbook_of({"first": [["text"], ["great"]], "second": [[1, "what an awful day"], [2, "a great one"]]})
    reading = {"sheet": "second", "header_rows": 0}
    preview = app("POST", f"/api/jobs/{app.upload('a.xlsx', content).json()['id']}/preview", json=reading).json()
    assert (preview["sheets"], preview["text_column"]) == (["first", "second"], "B")
    ours = sheets_of(app.download(job := app.start("a.xlsx", content, text_column="B", **reading)))
    assert ours["first"] == [["text"], ["great"]]
    assert [row[::2][:2] for row in ours["second"]] == [[1, "negative"], [2, "positive"]]
    assert "in order: prediction, p_negative" in app.outcome(job)["result"]["notes"][0]


def test_a_workbook_keeps_its_links_comments_formats_formulas_and_charts(app):
    with xlsxwriter.Workbook(content := io.BytesIO()) as workbook:
        sheet, bold = workbook.add_worksheet("R&D"), workbook.add_format({"bold": True})
        sheet.write_row("A1", ["text", "likes"], bold)
        sheet.write_url("A2", "https://example.org/1", string="a great day")
        sheet.write_formula("B2", "=1+1", bold, 2)
        sheet.write_comment("A2", "Check this")
        sheet.write_blank("D2", None, bold)
        sheet.write_blank("K2", None, bold)
        (chart := workbook.add_chart({"type": "bar"})).add_series({"values": "='R&D'!$B$2:$B$2"})
        sheet.insert_chart("H5", chart)
    back = io.BytesIO(app.download(app.start("a.xlsx", content.getvalue())).content)
    post = openpyxl.load_workbook(back).active[2]
    assert [cell.value for cell in post[:6]] == ["a great day", "=1+1", "positive", 0, 0, 1]
    assert (post[0].hyperlink.target, post[0].comment.text, post[10].font.b) == (
        "https://example.org/1",
        "Check this",
        True,
    )
    assert openpyxl.load_workbook(back, data_only=True).active["B2"].value == 2
    theirs, ours = zipfile.ZipFile(content), zipfile.ZipFile(back)
    assert [name for name in theirs.namelist() if theirs.read(name) != ours.read(name)] == ["xl/worksheets/sheet1.xml"]


def test_json_parquet_and_gzip_come_back_as_they_came(app):
    post = {"body": "great", "likes": 3, "tags": ["a", "b"]}
    labelled = post | dict(zip(ADDED, ["positive", 0, 0, 1], strict=True))
    zipped = app.download(app.start("a.jsonl.gz", gzip.compress(json.dumps(post).encode())))
    assert json.loads(gzip.decompress(zipped.content)) == labelled
    assert "a-labelled.jsonl.gz" in zipped.headers["Content-Disposition"]
    pq.write_table(pa.Table.from_pylist([post]), content := io.BytesIO())
    parquet = app.download(app.start("a.parquet", content.getvalue())).content
    assert pq.read_table(io.BytesIO(parquet)).to_pylist() == [labelled]


def test_rows_stay_in_step_over_many_batches_and_a_broken_one_is_named(app):
    posts = [f"{at},{['Smith and Jones are great', 'Jones is awful', 'rain'][at % 3]}" for at in range(400)]
    job = app.start("a.csv", "\n".join(["n,text", "1,2,3", *posts]), candidates=CANDIDATES)
    assert [(int(row["n"]), row["prediction_Jones"]) for row in rows_of(app.download(job))] == [
        (at, ["positive", "negative", ""][at % 3]) for at in range(400)
    ]
    assert app.outcome(job)["result"]["notes"] == ["Broken, and not in your download: 1 (line 2)"]
    assert "shares.csv" in zipfile.ZipFile(io.BytesIO(app.download(job, "figures").content)).namelist()


def test_candidates_whom_no_post_names_get_a_report_that_says_so(app):
    report = app.download(app.start("a.csv", "text\nrain", candidates=CANDIDATES), "report")
    assert "No post takes a side" in report.text
    assert "--about" not in report.text
    assert "sandbox" in report.headers["Content-Security-Policy"]


def test_a_name_is_never_a_path_and_a_jobs_folder_is_private(app, folder):
    job = app.upload("../../<b>evil.csv", "text\ngreat").json()
    (kept,) = folder.glob(f"*-{job['id'][:8]}")
    assert job["name"] == "<b>evil.csv"
    assert [str(path.relative_to(kept)) for path in kept.rglob("*.*")] == ["uploads/bevil.csv"]
    assert kept.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("name", "content", "order", "message"),
    [
        ("a.xlsx", b"no workbook", {}, "a.xlsx: its name ends in .xlsx, but it is not such a file"),
        ("a.xlsx", b"PK\x03\x04 cut", {}, "Open it in Excel and save it again"),
        ("a.csv", b"%PDF-1.4\n\xff\x00\x9d", {"encoding": "utf-8"}, "a.csv: it is a PDF. Export the posts"),
        ("a.csv.gz", gzip.compress(b"text\nhello", mtime=0)[:15], {}, "cut short. Download or export it again."),
        ("a.parquet", b"PAR1" + bytes(20) + b"\x08\0\0\0PAR1", {}, "cut short. Download or export it again."),
        ("a.json", '[{"text": "a"}, {"te', {}, "its JSON breaks off on line 1"),
        ("a.csv", b"", {}, "There are no posts in a.csv."),
        ("a.csv", "text\ncafé".encode("cp1252"), {"encoding": "utf-8"}, "Choose its encoding under “Reading options”"),
        ("a.csv", "a,b\n1,2", {}, "Choose the column that holds the posts."),
        ("a.csv", "text\nhi", {"text_column": "words"}, "has no column 'words'. Its columns are 'text'."),
        ("a.csv", "text,date\nhi,03/11/2020", {}, "Choose the order of day and month"),
        ("a.csv", "text,n\n1,2,3\n1,2,3\nhi,5", {}, "2 of 3 rows are broken"),
    ],
)
def test_a_failure_is_in_plain_words(app, folder, name, content, order, message):
    outcome = app.outcome(app.start(name, content, **order))
    assert outcome["state"] == "failed"
    assert message in outcome["error"]
    assert "--" not in outcome["error"]
    assert str(folder) not in outcome["error"]


@pytest.mark.parametrize(
    ("name", "content", "status", "message"),
    [
        ("a.docx", lambda: b"hello", 400, "The app reads csv"),
        ("a.csv", lambda: b"a" * 1_100_000, 413, "limit of 1 MB"),
        ("a.csv.gz", lambda: gzip.compress(b"a" * 11_000_000), 400, "limit of 10 MB"),
        ("a.xlsx", lambda: workbook_of({"far": [["text"], *[[]] * 500, {"ZZ": "stray"}]}), 400, "stray cells"),
    ],
)
def test_what_is_over_a_limit_is_refused_and_not_kept(app, folder, name, content, status, message):
    before = set(folder.iterdir())
    refusal = app.upload(name, content())
    assert (refusal.status_code, set(folder.iterdir())) == (status, before)
    assert message in refusal.json()["error"]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"model": "."}, "The models are 'vader'"),
        ({"election": "../recipes/demo"}, "The elections here are"),
        ({"rejects": "elsewhere"}, "unknown key 'rejects'"),
        ({"candidates": [["Smith", []], ["smith", []]]}, "a name of their own"),
        ({"candidates": [["Smith", ["Ann"]], ["Jones", ["ann"]]]}, "an alias of both"),
    ],
)
def test_an_order_can_choose_only_what_is_on_offer(app, order, message):
    job = app.upload("a.csv", "text\nhi").json()["id"]
    assert message in app("POST", f"/api/jobs/{job}/start", json=order).json()["error"]
    assert app.status(job)["state"] == "uploaded"


@pytest.mark.parametrize(
    ("column", "cell"), [("prediction_Smith", "negative"), ("prediction_Smith", "0.3"), ("label_Smith", "1")]
)
def test_a_files_own_classes_change_neither_the_labels_nor_the_share(app, column, cell):
    job = app.start("a.csv", f"text,{column}\nSmith is great,{cell}\nJones spoke,{cell}", candidates=CANDIDATES)
    assert [(row[column], row["p_positive_Smith"]) for row in rows_of(app.download(job))] == [(cell, "1"), (cell, "")]
    assert "Smith 100.0%" in app.download(job, "report").text


def test_a_target_column_that_names_no_candidate_gives_way_to_the_texts(app):
    job = app.start("a.csv", "Target,text\n4,Smith is great\n0,Jones is awful", candidates=CANDIDATES)
    rows = rows_of(app.download(job))
    assert [(row["Target"], row["prediction_Smith"]) for row in rows] == [("4", "positive"), ("0", "")]
    assert "“Target” names no candidate" in app.outcome(job)["result"]["notes"][0]
