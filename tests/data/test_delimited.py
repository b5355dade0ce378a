import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from helpers import ELECTION, read, write
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError

ROWS = [("1", "Smith, at last; a plan"), ("2", 'she said "no"\nand left'), ("3", "null"), ("4", "a\rb")]


def table(rows=ROWS, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


def good_rows(count):
    return "".join(f"{number},fine post\n" for number in range(count))


MESSY = {
    "byte-order mark": "\ufeff" + table(),
    "LF": table(lineterminator="\n", quoting=csv.QUOTE_ALL),
    "CR": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "doubled CR": table().replace("\r\n", "\r\r\n"),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "Excel's separator line": "sep=;\r\n" + table(delimiter=";"),
    "titles": "Tweets\r\nExported on Monday, by Ann\r\n\r\n" + table(),
    "facts above the header": "Date:,2020-11-01\r\nQuery:,smith\r\n" + table(),
    "facts and a gap": "Date,2020-11-01\r\n\r\n" + table(),
    "joined end to end": table(ROWS[:2]) + table(ROWS[2:]),
    "padded title": "Tweets,\r\n,\r\n" + table(),
    "empty rows": table([(), ROWS[0], ("", ""), *ROWS[1:], ("", ""), ()]),
    "empty columns": table([("", *row, "") for row in ROWS], ("", "id", "text", "")),
    "capitals and spaces": table(header=(" ID ", "Text")),
    "spaces after separators": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "no last line end": table().rstrip(),
    "trailing separators": table([(*row, "") for row in ROWS]),
}


@pytest.mark.parametrize("content", MESSY.values(), ids=MESSY)
def test_ordinary_mess_reads_like_the_clean_file(content):
    assert read(write("messy.csv", content)) == read(write("clean.csv", table()))
    assert read("clean.csv", "id", "text") == ROWS


@given(
    texts=st.lists(st.text(' ,;\t|"\r\n\\=aé😀\x00\u2028', max_size=12), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_comes_back(texts, separator, quoting):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    assert read(write("posts.csv", table(rows, delimiter=separator, quoting=quoting)), "id", "text") == rows


def test_a_bare_carriage_return_in_an_unquoted_post_is_text():
    assert read(write("posts.csv", "id,text\n1,one\rtwo\n2,three\n"), "text") == ["one\rtwo", "three"]


def test_quotes_that_are_part_of_the_text_swallow_nothing():
    content = 'id\ttext\n1\t"Great" speech\n2\t"he never closed it\n3\tplain\n4\tshe said "no"\n'
    assert read(write("posts.tsv", content), "text") == [
        '"Great" speech',
        '"he never closed it',
        "plain",
        'she said "no"',
    ]


def test_one_column_keeps_its_commas_and_words_that_look_like_headers():
    content = 'tweet\nwell, yes\nNA\n""\n123\ntext\n'
    assert read(write("posts.csv", content), "text") == ["well, yes", "NA", "", "123", "text"]


@pytest.mark.parametrize("kinds", [["comment"] * 2, ["tweet", "other"], ["retweet"] * 25 + ["tweet", "retweet"]])
def test_a_value_that_looks_like_a_column_name_is_not_the_header(kinds):
    with pytest.raises(ElecbertError, match=r"'words', 'kind'.*--text-column"):
        read(write("posts.csv", "words,kind\n" + "".join(f"hello,{kind}\n" for kind in kinds)))


def test_two_stray_quotes_in_a_tab_separated_file_are_not_one_post():
    rows = [("1", '"he opened it'), ("2", "plain"), ("3", 'she closed it"')]
    assert read(write("posts.tsv", "id\ttext\n" + "\n".join(map("\t".join, rows))), "id", "text") == rows


def test_a_clean_run_clears_an_earlier_runs_rejects():
    assert elecbert.label(write("posts.csv", f"id,text\n{good_rows(30)}x,y,z\n"), "out.csv").rejects
    elecbert.label(write("posts.csv", f"id,text\n{good_rows(30)}"), "out.csv")
    assert not Path("out.csv.rejects.jsonl").exists()


def test_plain_text_is_a_post_a_line_unless_it_is_a_table():
    assert read(write("a.txt", 'one, "two"\r\n\r\nthree\n'), "text") == ['one, "two"', "three"]
    assert read(write("c.txt", "Post, comment, like\nand share"), "text") == ["Post, comment, like", "and share"]
    assert read(write("b.txt", "id\ttext\n7\thello\n"), "id", "text") == [("7", "hello")]


def test_gzip():
    assert read(write("posts.csv.gz", gzip.compress(table().encode())), "id", "text") == ROWS
    with pytest.raises(ElecbertError, match="cut short"):
        read(write("cut.csv.gz", gzip.compress(table().encode())[:-12]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(encoding):
    path = write("posts.csv", "text\nI don’t like café\n".encode(encoding))
    with pytest.raises(ElecbertError, match="--encoding"):
        read(path)
    assert read(path, "text", encoding=encoding) == ["I don’t like café"]


@pytest.mark.parametrize("broken", ["x,Smith wins,extra", "Smith wins", 'x,"Smith wins'])
def test_a_broken_row_goes_to_the_rejects_file_and_takes_no_other_with_it(broken):
    write("posts.csv", f'id,text\n{good_rows(20)}{broken}\n{good_rows(20)}y,"a quoted, post"\n')
    result = elecbert.label("posts.csv", "out.csv", election=ELECTION)

    assert result.rows == 41
    assert result.left_out_by_candidate == {"broken": {"Smith": 1, "Jones": 0}}
    (reject,) = map(json.loads, Path(result.rejects).read_text().splitlines())
    assert (reject["place"], reject["content"]) == ("line 22", broken)


def test_over_five_percent_broken_stops_with_no_output():
    write("posts.csv", f"id,text\n{good_rows(18)}x,y,z\n")
    with pytest.raises(ElecbertError, match=r"1 of 19 rows are broken.*line 20"):
        elecbert.label("posts.csv", "out.csv")
    assert [path.name for path in Path().iterdir()] == ["posts.csv"]


@pytest.mark.parametrize("length", [1_000_001, 3_000_000])
def test_a_post_past_the_limit_is_refused(length):
    with pytest.raises(ElecbertError, match="limit of 1,000,000"):
        read(write("posts.csv", f"id,text\n1,{'a' * length}\n"))
