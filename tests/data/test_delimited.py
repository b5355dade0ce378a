import csv
import gzip
import importlib
import io
import json
from pathlib import Path

import pytest
from helpers import ELECTION, read, write
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.data.formats import files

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
    with pytest.raises(ElecbertError, match=r"'words', 'kind'.*text_column"):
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


FRENCH = "Je n’aime pas ce débat, mais la journée était très réussie à côté"
POLISH = "Głosuję na Borzewskiego, bo to świetny człowiek i zażegnał kłótnię"


@pytest.mark.parametrize(("text", "encoding"), [(FRENCH, "cp1252"), (POLISH, "cp1250"), (FRENCH, "utf-16")])
def test_another_encoding_needs_no_flag_and_is_named(text, encoding, capsys):
    assert read(write("posts.csv", f"text\n{text}\n".encode(encoding)), "text") == [text]
    assert f"as {encoding}" in capsys.readouterr().err


def test_a_first_accent_far_down_a_file_and_a_stated_encoding(capsys):
    content = f"id,text\n{good_rows(20_000)}x,{POLISH.replace(',', '')}\n"
    assert read(write("late.csv", content), "text")[-1].startswith("Głosuję")
    assert "Reading" not in capsys.readouterr().err
    assert read(write("posts.csv", "text\nça\n".encode("cp850")), "text", encoding="cp850") == ["ça"]
    with pytest.raises(ElecbertError, match=r"not utf-8 text.*encoding"):
        read("posts.csv", encoding="utf-8")


@pytest.mark.parametrize("name", ["posts.csv.zst", "posts.csv.bz2", "posts.csv.xz", "RC_2031-05.zst"])
def test_other_compressions(name):
    packer = importlib.import_module(files._UNPACKERS[name.rpartition(".")[2]])
    content = table() if "csv" in name else "\n".join(json.dumps({"id": n, "body": text}) for n, text in ROWS)
    assert read(write(name, packer.compress(content.encode())), "id", "text") == ROWS
    with pytest.raises(ElecbertError, match="cut short"):
        read(write(name, packer.compress(content.encode())[:-12]))


def test_a_dump_packed_with_a_long_window():
    from compression import zstd

    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert read(write("RS.zst", packer.compress(b'{"body": "hello"}') + packer.flush()), "text") == ["hello"]


@pytest.mark.parametrize("lines", [1, 3, 200])
@pytest.mark.parametrize("header", [("id", "text"), ("nr", "words")])
def test_comment_lines_above_the_header(lines, header):
    rows = [("1", "#vote for the plan, all of you"), ("2", "# of voters is up again")]
    content = "# a note, with a comma\n" * lines + "#\n" + table(rows, header)
    assert read(write("posts.csv", content), "text") == [text for _, text in rows]


@pytest.mark.parametrize(
    "content",
    [
        "1,Smith has a plan\n2,Jones has none at all\n",
        "Smith has a plan,positive\nJones has none at all,positive\n",
        "2031-05-01;@ann;Smith has a plan\n2031-05-02;@bo;Jones has none at all\n",
        "Smith has a plan\nJones has none at all\n",
        "Posts of May\n\n1,Smith has a plan,\n2,Jones has none at all,4\n",
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(content):
    assert read(write("posts.csv", content), "text") == ["Smith has a plan", "Jones has none at all"]


@pytest.mark.parametrize("header", ["nr,isi", "0,1", "n,What do you think of the debate?"])
def test_a_header_of_unknown_names_is_no_post_and_a_post_is_no_header(header):
    texts = ["Smith has a plan", "text", "Jones has none at all"]
    content = f"{header}\n" + "".join(f"{number + 5},{text}\n" for number, text in enumerate(texts))
    assert read(write("posts.csv", content), "text") == texts


def test_a_first_row_under_a_blank_name_is_no_second_header_row():
    assert read(write("posts.csv", ",n,text\ntweet,1,first\ntweet,2,second\n"), "text") == ["first", "second"]


def test_a_row_of_totals_is_no_post():
    assert elecbert.label(write("posts.csv", "user,text,likes\nann,great,3\nTotal,,3\n")).left_out == {
        "a row of totals": 1
    }


def test_short_rows_are_read_but_not_the_rest_of_a_split_post():
    content = "n,text,likes,date\n1,one,3\n2,two\n" + "3,full,3,2031-05-01\n" * 5 + "and so on,3,2031-05-01\n"
    result = elecbert.label(write("posts.csv", content))
    assert result.table["created_at"].to_pylist() == ["", "", *["2031-05-01"] * 5]
    assert result.left_out == {"broken": 1}


@pytest.mark.parametrize("cut", ["3,Smith is", '3,"Smith is', '3,"Smith\nhas a\nplan for'])
def test_a_cut_last_line_is_one_reject_however_short_the_file(cut):
    result = elecbert.label(write("posts.csv", f"id,text,likes\n1,one,2\n{cut}"))
    assert (result.rows, result.left_out) == (1, {"broken": 1})


@pytest.mark.parametrize("broken", ["x,Smith wins,extra", "Smith wins", 'x,"Smith wins'])
def test_a_broken_row_goes_to_the_rejects_file_and_takes_no_other_with_it(broken):
    write("posts.csv", f'id,text\n{good_rows(20)}{broken}\n{good_rows(20)}y,"a quoted, post"\n')
    result = elecbert.label("posts.csv", "out.csv", election=ELECTION)

    assert result.rows == 41
    assert result.left_out_by_candidate == {"broken": {"Smith": 1, "Jones": 0}}
    (reject,) = map(json.loads, Path(result.rejects).read_text().splitlines())
    assert (reject["place"], reject["content"]) == ("line 22", broken)


def test_over_five_percent_broken_stops_with_no_output():
    write("posts.csv", f"id,text\n{good_rows(18)}x,y,z\nx,y,z\n")
    with pytest.raises(ElecbertError, match=r"2 of 20 rows are broken.*line 20"):
        elecbert.label("posts.csv", "out.csv")
    assert [path.name for path in Path().iterdir()] == ["posts.csv"]


@pytest.mark.parametrize("length", [1_000_001, 3_000_000])
def test_a_post_past_the_limit_is_refused(length):
    with pytest.raises(ElecbertError, match="limit of 1,000,000"):
        read(write("posts.csv", f"id,text\n1,{'a' * length}\n"))
