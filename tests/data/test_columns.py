import json

import pyarrow as pa
import pytest
from helpers import read, write, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError

ROWS = range(12)
POSTS = [f"Smith has a GREAT plan for district {n}, says @ann! https://t.co/{n}" for n in ROWS]
VALUES = {
    "text": POSTS,
    "author": [f"voter_{n % 5}" for n in ROWS],
    "created_at": [f"2031-05-{n + 1:02} 10:00:00" for n in ROWS],
    "id": [str(1316529221557252096 + n) for n in ROWS],
    "lang": ["en", "en", "es"] * 4,
    "location": ["Austin, TX", "", "Dayton, Ohio", "somewhere"] * 3,
}
BIOS = [f"Proud parent, keen gardener and lover of all good things since {1990 + n % 5}" for n in ROWS]
JOINED = [f"{2009 + n % 5}-01-02" for n in ROWS]
DECOYS = {
    "user_description": BIOS,
    "Account Creation Date": JOINED,
    "collected_at": ["2031-06-01 00:00:00"] * 12,
    "user_followers": [str(17 * n) for n in ROWS],
    "in_reply_to_screen_name": [f"other_{n}" for n in ROWS],
    "quoted_text": [f"A wholly different and much longer post that somebody else wrote, number {n}" * 2 for n in ROWS],
    "user_lang": ["fr"] * 12,
    "url": [f"https://example.org/{n}" for n in ROWS],
    "author_verified": ["True", "False"] * 6,
}
NAMINGS = [
    ("fixedText", "Account", "Date Posted", "Post Key", "Detected Language", "Author Location"),
    ("Hit Sentence", "posterName", "created_utc", "message_id", "locale", "City"),
    ("wypowiedz", "kto", "kiedy", "numer", "jezyk", "skad"),
]


def saved(columns):
    return write_csv("posts.csv", [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def found(columns, **options):
    return elecbert.label(saved(columns), exact=True, **options).columns


@settings(max_examples=15)
@given(st.sampled_from(NAMINGS), st.sets(st.sampled_from(list(DECOYS))), st.randoms(use_true_random=False))
def test_roles_are_found_under_any_names_in_any_order_among_decoys(names, decoys, random):
    columns = [*zip(names, VALUES.values(), strict=True), *((name, DECOYS[name]) for name in sorted(decoys))]
    random.shuffle(columns)
    assert found(dict(columns)) == dict(zip(VALUES, names, strict=True))


def test_decoys_alone_fill_no_role_and_the_command_says_so(cli):
    done = cli("label", saved({"Tweet": POSTS} | DECOYS), "--out", "out.csv")
    assert done.err == "Columns: text = Tweet; no author or date\n"


def test_of_unnamed_dates_the_posts_is_neither_the_accounts_nor_the_collectors():
    dates = {"a": JOINED, "b": DECOYS["collected_at"], "c": VALUES["created_at"]}
    assert found({"text": POSTS} | dates)["created_at"] == "c"


def test_a_date_column_that_cannot_be_read_is_not_taken_for_none():
    result = elecbert.label(saved({"text": POSTS, "Date Posted": ["two days ago"] * 12}))
    assert result.flawed == {"date not understood": 12}


def test_the_channel_that_comments_are_under_is_not_their_author():
    assert "author" not in found({"comment": POSTS, "channel_id": ["UC4vG7k2p9Qx1"] * 12})


@pytest.mark.parametrize(
    ("lesser", "fuller"), [("text", "full_text"), ("tweet_clean", "words"), ("text", "raw_tweet"), ("content", "body")]
)
def test_the_full_original_text_is_preferred_and_stays_so(lesser, fuller):
    cleaned = [f"smith great plan district {n}" for n in ROWS]
    elecbert.label(saved({lesser: cleaned, fuller: POSTS}), "out.csv")
    assert read("posts.csv", "text") == read("out.csv", "text") == POSTS
    assert read("out.csv", "original_text" if lesser == "text" else lesser) == cleaned


def test_the_caption_above_comments_is_not_their_text():
    assert found({"caption": ["Watch the whole debate here"] * 12, "comment": POSTS})["text"] == "comment"


@pytest.mark.parametrize(
    ("above", "own"),
    [
        (("post_author", "post_date"), ("commenter", "when")),
        (("author", "created_at"), ("comment_author", "comment_date")),
    ],
)
def test_a_comment_has_its_own_author_and_date_and_not_its_posts(above, own):
    theirs = dict(zip(above, ([f"op{n}" for n in ROWS], ["2031-04-01"] * 12), strict=True))
    ours = dict(zip(own, (VALUES["author"], VALUES["created_at"]), strict=True))
    columns = found(theirs | {"post_text": BIOS, "comment_text": POSTS} | ours)
    assert columns == {"text": "comment_text", "author": own[0], "created_at": own[1]}


def test_a_nested_comment_beside_the_post_that_it_is_under():
    rows = [{"post": {"body": bio}, "comment": {"content": post}} for bio, post in zip(BIOS, POSTS, strict=True)]
    assert read(rows, "text") == POSTS


def test_the_author_is_the_column_that_tells_people_apart():
    names = {"from.type": ["User"] * 12, "UserScreenName": ["Ann Lee", "Bo Lee"] * 6, "UserName": VALUES["author"]}
    assert found({"text": POSTS} | names)["author"] == "UserName"
    assert "author" not in found({"text": POSTS * 3, "grp": [f"batch_{n % 6}" for n in range(36)]})


def test_text_in_a_picture_a_byline_and_lower_case_are_not_the_post():
    assert found({"Description": POSTS, "Image Text": BIOS})["text"] == "Description"
    assert found({"Text": ["Ann Lee\n@ann\n·\nMay 1, 2031"] * 12, "Embedded_text": POSTS})["text"] == "Embedded_text"
    assert read(saved({"text": [post.lower() for post in POSTS], "raw_text": POSTS}), "text") == POSTS


def test_scores_are_no_labels_and_classes_under_another_name_are_pointed_out(capsys):
    assert "label" not in found({"text": POSTS, "sentiment": ["-0.4767", "0.0"] * 6, "verdict": ["positive"] * 12})
    assert "label" not in found({"text": POSTS, "verdict": ["positive"] * 12})
    assert "label_column='verdict'" in capsys.readouterr().err


def test_two_unnamed_columns_of_prose_are_not_guessed_between():
    with pytest.raises(ElecbertError, match=r"'a', 'b'.*text_column"):
        found({"a": POSTS, "b": [f"Nothing like those other words, yet quite as long: {n}" for n in ROWS]})


@pytest.mark.parametrize(
    "values",
    [VALUES["id"], DECOYS["url"], JOINED, ["news.example.org"] * 12, [f"9f86d081884c7d659a2f{n}" for n in ROWS]],
)
def test_a_file_with_no_prose_is_refused(values):
    with pytest.raises(ElecbertError, match="no column of prose"):
        found({"text": values, "likes": list(map(str, ROWS))})


def test_a_title_goes_with_its_body_unless_it_is_the_threads_or_a_copy():
    titles = [f"Question {n} about Jones" for n in ROWS]
    texts = read(saved({"title": titles, "selftext": ["", *POSTS[1:]]}), "text")
    assert texts[:2] == [titles[0], f"{titles[1]}\n\n{POSTS[1]}"]
    assert read(saved({"title": ["The debate in full"] * 12, "body": POSTS}), "text") == POSTS
    assert read(saved({"Title": [post[:40] for post in POSTS], "Full Text": POSTS}), "text") == POSTS


def test_a_date_and_a_time_in_two_columns():
    path = write("posts.csv", "text,Date,Time,Length\nhi,10/15/2031,11:31:26 PM,0:30\nho,10/16/2031,,0:45\n")
    assert read(path, "created_at") == ["2031-10-15T23:31:26", "2031-10-16"]
    assert read(path, "created_at", created_at_column="Date + Length")[0] == "2031-10-15T00:30:00"


def test_html_is_read_as_its_text_once():
    rows = [{"content": "<p>Smith &amp; co</p><p>wrote &lt;p&gt;no&lt;/p&gt;</p>"}, {"content": "<p></p>"}]
    elecbert.label(rows, "out.csv")
    assert read("out.csv", "text") == ["Smith & co\nwrote <p>no</p>", ""]
    assert read(["a < b and <b>bold</b>"], "text") == ["a < b and <b>bold</b>"]


NESTED = [
    {"key": n, "item": {"body": {"plain": post}, "when": 1935000000 + n}, "user": {"nick": "ann", "location": "Ohio"}}
    for n, post in enumerate(POSTS)
]


def nested_as(form):
    if form == "jsonl":
        return write("posts.jsonl", "\n".join(map(json.dumps, NESTED)))
    if form == "structs":
        return pa.Table.from_pylist(NESTED)
    return write_csv("posts.csv", [{key: form(value) for key, value in row.items()} for row in NESTED])


@pytest.mark.parametrize("form", ["jsonl", "structs", json.dumps, repr])
@pytest.mark.parametrize("options", [{}, {"text_column": "item.body.plain", "location_column": "User.Location"}])
def test_nested_values_are_found_and_can_be_named_by_path(form, options):
    first = read(nested_as(form), "text", "author", "created_at", "location", **options)[0]
    assert first == (POSTS[0], "ann", "2031-04-26T20:00:00Z", "Ohio")


def test_an_objects_source_is_never_the_text():
    with pytest.raises(ElecbertError, match=r"holds objects.*'item\.body\.plain'"):
        read(nested_as("jsonl"), text_column="item")


def test_rich_text_and_printed_bytes():
    assert read([{"id": 1, "text": ["Smith is ", {"type": "bold", "text": "here"}]}], "text") == ["Smith is here"]
    assert read(saved({"text": [repr("Smith’s plan 💔".encode())]}), "text") == ["Smith’s plan 💔"]


@pytest.mark.parametrize("sign", ["Query Name", "Reach", "Hit Sentence Influencer", "subjectivity"])
def test_a_tools_own_sentiment_is_not_peoples_labels(sign):
    path = saved({"Full Text": POSTS, "Sentiment": ["negative"] * 12, sign: ["1"] * 12})
    assert elecbert.label(path).classes == {"positive": 12}
    assert elecbert.label(path, label_column="Sentiment").classes == {"negative": 12}


def test_sentiment_inside_a_wide_export_is_a_tools_and_at_its_end_is_peoples():
    metrics, sentiment = {f"n{n}": ["1"] * 12 for n in range(8)}, {"Sentiment": ["negative"] * 12}
    more = {f"m{n}": ["1"] * 12 for n in range(8)}
    assert "label" not in found({"text": POSTS} | metrics | sentiment | more)
    assert "label" in found({"text": POSTS} | metrics | more | sentiment)


def test_the_labels_of_a_file_with_no_header():
    path = write("posts.csv", "What a great plan,negative\nI love this one,Negative\nSo do we all,negative\n")
    assert elecbert.label(path).classes == {"negative": 3}
