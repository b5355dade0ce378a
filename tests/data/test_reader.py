import subprocess
from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa
import pytest
from helpers import ELECBERT, read, write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.data.formats import grid

TEXTS = ["I love it", "see results.csv", "NA"]


@pytest.mark.parametrize(
    "posts",
    [
        TEXTS,
        iter(TEXTS),
        [{"text": text} for text in TEXTS],
        {"text": TEXTS},
        pd.Series(TEXTS),
        pd.DataFrame({"Tweet": TEXTS, "mixed": [1, "a", None]}),
        pa.table({"text": TEXTS}),
        datasets.Dataset.from_dict({"text": TEXTS[::-1]}).select([2, 1, 0]),
    ],
    ids=lambda posts: type(posts).__name__,
)
def test_python_objects(posts):
    assert read(posts, "text") == TEXTS


def test_a_data_sets_class_numbers_are_read_by_their_names():
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["neg", "neu", "pos"]))
    data = datasets.Dataset.from_dict({"text": ["a", "b", "c"], "label": [0, 2, -1]}, features)
    assert read(data, "label") == ["negative", "positive", None]


def test_a_hub_data_set_by_name(hub):
    hub.repos["datasets/ada/posts"] = {"files": {"train.csv": b"text\nhello\n", "test.csv": b"text\nbye\n"}}
    assert read("ada/posts", "text", "split") == [("hello", "train"), ("bye", "test")]
    assert read("ada/posts", "text", split="test") == ["bye"]
    with pytest.raises(ElecbertError, match="no file, and the Hub"):
        read("ada/nothing")


def test_several_files_and_a_folder():
    files = [write("in/a.csv", "tweet,likes\none,3\n"), write("in/b.jsonl", '{"text": "two"}')]
    write("in/README.txt", "About these files")
    assert read(files, "text") == read(["in/a.csv", "in/b.jsonl"], "text") == read("in", "text") == ["one", "two"]
    with pytest.raises(ElecbertError, match=r"no file or folder 'in/c\.csv'"):
        read(["in/a.csv", "in/c.csv"])


@pytest.mark.parametrize("out", ["in/out.csv", "in/out.jsonl.gz", "in/out.json", "in/out.xlsx", "in/more/out.parquet"])
def test_an_output_in_the_input_folder_is_not_read_back(out):
    write("in/posts.csv", "text\nI love it\n")
    assert [elecbert.label("in", name).rows for name in (out, out, "in/other.csv")] == [1, 1, 1]
    Path("in/posts.csv").unlink()
    Path("in/other.csv").unlink()
    assert read("in", "label") == ["positive"]


def test_where_chooses_posts_and_keeps_their_ids(cli):
    write("posts.csv", "text,Site,Language\nfirst,X,en\nsecond,Reddit,en\nthird,reddit,fr\nfourth,Reddit,en\n")
    done = cli("label", "posts.csv", "--out", "out.csv", "--where", "site=reddit", "--where", "lang!=fr", "--json")
    assert done.json()["left_out"] == {"not site=reddit, lang!=fr": 2}
    assert read("out.csv", "post_id") == read("posts.csv", "post_id")[1::2]
    assert (
        "No post has 'Gab' under 'site', which has 'X', 'Reddit'"
        in cli("inspect", "posts.csv", "--where", "site=x", "--where", "site=Gab").err
    )
    nested = [{"text": "one", "author": {"name": "ann", "verified": True}}, {"text": "two", "author": {"name": "bo"}}]
    assert read(nested, "text", where="author.verified=1") == read(nested, "text", where="author=@ann") == ["one"]


@pytest.mark.parametrize(
    "written",
    [
        ("20/10/11", "20/10/12", "20/10/13"),
        ("2020-11-10", "2020-12-10", "13/10/2020"),
        ("11/10/20", "12/10/20", "13/10/20"),
    ],
)
def test_a_short_year_first_and_days_that_a_spreadsheet_swapped(written):
    assert read([{"text": "a", "date": day} for day in written], "created_at") == [
        f"2020-10-{day}" for day in (11, 12, 13)
    ]


def test_dates_in_both_orders_are_refused_however_far_apart(monkeypatch):
    monkeypatch.setattr(grid, "BATCH_ROWS", 1)
    with pytest.raises(ElecbertError, match="has the day first and"):
        read(write("posts.csv", "text,date\na,13/11/2020\nb,03/11/2020\nc,11/13/2020\n"))


@pytest.mark.parametrize("content", ["text\nI love it\n", '{"text": "I love it"}\n'])
def test_standard_input(content):
    subprocess.run([*ELECBERT, "label", "-", "--out", "out.csv"], input=content, text=True, check=True)
    assert read("out.csv", "label") == ["positive"]


@pytest.mark.parametrize("name", ["tweet", "full_text", "Tweet Content", "textDisplay", "Comment_Text", "clean_text"])
def test_the_text_is_found_by_its_usual_names_and_the_users_column_stays(name):
    assert read([{"tweet_id": "1", name: "hello"}], "text", name, "id") == [("hello", "hello", "1")]


@pytest.mark.parametrize("header", ["tweet,comment", "text,text"])
def test_two_possible_texts_are_not_guessed_between(header):
    with pytest.raises(ElecbertError, match="text_column"):
        read(write("posts.csv", f"{header}\na,b\n"))


def test_a_count_of_comments_is_not_the_text():
    assert read([{"caption": "hi", "comments": 12}], "text") == read([{"Comments": "hi"}], "text") == ["hi"]
    with pytest.raises(ElecbertError, match="text_column"):
        read([{"words": "hi", "comments": 12}])


def test_a_data_frame_with_a_name_twice():
    with pytest.raises(ElecbertError, match="text_column"):
        read(pd.DataFrame([["a", "b"]], columns=["text", "text"]))


def test_none_among_sentiments_is_ambiguous():
    with pytest.raises(ElecbertError, match="neutral or unlabelled"):
        labels("positive", "None")


def test_ids_that_all_end_in_zeros_were_rounded():
    rows = [{"id": id_, "text": "a"} for id_ in ("1316529221557250000", "1316529221557260000", "1316529221557252096")]
    assert elecbert.label(rows[:2]).flawed == {"id damaged by a spreadsheet": 2}
    assert not elecbert.label(rows).flawed


def test_choosing_a_column_loses_no_other():
    assert read([{"text": "a", "english": "b"}], "text", "original_text", text_column="English") == [("b", "a")]


@pytest.mark.parametrize("name", ["retweeted_status.full_text", "Retweet Text"])
def test_a_cut_retweet_is_completed_from_the_retweeted_post(name):
    rows = [
        {"text": "RT @ann: I vote for Smi…", name: "I vote for Smith, of course"},
        {"text": "RT @bo: as it is", name: ""},
        {"text": "my own words", name: "somebody else's much longer words"},
    ]
    whole = ["RT @ann: I vote for Smith, of course", "RT @bo: as it is", "my own words"]
    assert read(write_csv("posts.csv", rows), "text") == whole


def test_full_text_replaces_a_cut_text():
    rows = [{"text": "the wh…", "full_text": "the whole"}, {"text": "short", "full_text": None}]
    assert read(rows, "text") == ["the whole", "short"]


def labels(*spellings, **options):
    return read([{"text": "a", "Sentiment": spelling} for spelling in spellings], "label", **options)


def test_label_spellings():
    assert labels("Positive.", " ｐｏｓ", "FAVOR", "NONE", "") == ["positive", "positive", "favor", "none", None]
    assert labels(-1.0, 0.0, 1.0, None) == ["negative", "neutral", "positive", None]


def test_unknown_labels_are_named_and_can_be_mapped():
    with pytest.raises(ElecbertError, match=r"'2', 'mixed'.*label_map"):
        labels("1", "2", "Mixed")
    assert labels("1", "2", "Mixed", label_map="2=neutral,mixed=") == ["positive", "neutral", None]


def test_zero_without_minus_one_is_ambiguous():
    with pytest.raises(ElecbertError, match="negative or neutral"):
        labels("0", "1")
    assert labels("0", "1", label_map="0=negative") == ["negative", "positive"]


def test_post_ids_are_the_sound_ids_and_otherwise_distinct_and_stable():
    path = write("posts.csv", "id,text\n1316529221557252096,a\n1.31653E+18,b\n1.31653E+18,b\n,b\n")
    ids = read(path, "post_id")
    assert ids[0] == "1316529221557252096"
    assert len(set(ids)) == 4
    assert elecbert.label(path, "out.parquet").flawed == {"id damaged by a spreadsheet": 2}
    assert read("out.parquet", "post_id") == ids


def test_a_post_id_column_that_means_something_else_is_kept_apart():
    rows = [{"comment_id": "1", "post_id": "9", "text": "a"}, {"comment_id": "2", "post_id": "9", "text": "a"}]
    assert read(rows, "post_id", "original_post_id") == [("1", "9"), ("2", "9")]


def test_the_order_of_day_and_month_is_settled_on_the_whole_file(monkeypatch):
    monkeypatch.setattr(grid, "BATCH_ROWS", 1)
    path = write("posts.csv", "text,Date\na,03/11/2020\nb,13/11/2020 14:05\nc,soon\n")
    assert read(path, "created_at") == ["2020-11-03", "2020-11-13T14:05:00", "soon"]

    write(path, "text,date\na,03/11/2020\n")
    with pytest.raises(ElecbertError, match=r"03/11/2020.*date_order"):
        read(path)
    assert read(path, "created_at", date_order="mdy") == ["2020-03-11"]


@pytest.mark.parametrize(("name", "content"), [("a.csv", ""), ("a.csv", "text\n"), ("a.jsonl", "\n"), ("a.json", "[]")])
def test_no_posts(name, content):
    with pytest.raises(ElecbertError, match="no posts"):
        elecbert.label(write(name, content), "out.csv")
    assert not Path("out.csv").exists()
