import json

import pandas as pd
import pyarrow as pa
import pytest

from elecbert import ElecbertError
from elecbert.data.author_lists import read_authors
from elecbert.data.writing.writer import Writer


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "edda\nnoor_7\n"),
        ("list", "\ufeffedda \r\n\r\nnoor_7\r\nedda"),
        ("list.txt", "# from Monday\nAccounts to drop:\n- edda  # spam\n2. noor_7\n"),
        ("list.txt", "edda, noor_7"),
        ("list.txt", "https://x.com/edda\nhttps://www.instagram.com/noor_7/?hl=en\n"),
        ("list.csv", "edda\nnoor_7\n"),
        ("list.csv", '"edda",\n"noor_7",\n'),
        ("list.csv", "Our list of March\n\nUsernames\nedda\nnoor_7\n"),
        ("list.csv", "why;Screen Name\nspam, mostly;edda\n;noor_7\n"),
        ("list.csv", "author;flagged\nedda;WAHR\nivo;FALSCH\nnoor_7;WAHR\n"),
        ("list.json", '[\n"edda",\n"noor_7"]'),
        ("list.jsonl", '{"user": "edda"}\n{"user": "noor_7"}\n'),
        ("audit.json", json.dumps({"accounts": 9, "clusters": [{"accounts": ["edda"]}], "high_volume": ["noor_7"]})),
    ],
)
def test_a_list_is_read_however_it_was_typed(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    assert read_authors(tmp_path / name) == ["edda", "noor_7"]


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "json", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("rows", [1, 5])
def test_only_flagged_accounts_come_from_a_table_that_flags(tmp_path, ending, rows):
    names = ["-edda", "ivo", "1234567890123456789", "Ruiz, Noor", "007"][:rows]
    flagged = [True, False, True, True, True][:rows]
    with Writer(path := tmp_path / f"accounts.{ending}") as writer:
        writer.write(pa.table({"author": names, "flagged": flagged, "posts": range(rows)}))
    assert read_authors(str(path)) == [name for name in names if name != "ivo"]


def test_objects_and_lone_columns(tmp_path):
    assert read_authors(["edda", " Noor Ruiz", 7, None, "edda"]) == ["edda", "Noor Ruiz", "7"]
    assert read_authors(pd.Series(["edda", None])) == ["edda"]
    assert read_authors(pd.DataFrame({"author": ["edda", "ivo"], "flagged": [True, False]})) == ["edda"]
    pd.DataFrame(["edda", "ivo"]).to_excel(tmp_path / "list.xlsx", header=False, index=False)
    assert read_authors(tmp_path / "list.xlsx") == ["edda", "ivo"]
    (tmp_path / "line.txt").write_text("@edda @ivo", encoding="utf-16")
    assert read_authors(tmp_path / "line.txt") == ["@edda", "@ivo"]
    (tmp_path / "empty.txt").touch()
    assert read_authors(tmp_path / "empty.txt") == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("who,why\nedda,spam\n", "names the accounts"),
        ("flagged,cluster,posts\ntrue,1,9\nfalse,,4\n", "names the accounts"),
        ("author,flagged\nedda,maybe\n", "true or false"),
        ("author\n1.23457E+18\n", "rounded"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(tmp_path, content, problem):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(ElecbertError, match=problem):
        read_authors(tmp_path / "list.csv")
