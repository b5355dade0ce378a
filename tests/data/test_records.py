import io
import json

import pytest
from helpers import read, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.data.formats.records import read_json
from elecbert.data.options import refuse_row
from elecbert.data.reader import request_for

RECORDS = [{"id": 1316529221557252096, "text": "one"}, {"id": 2, "text": "two"}]
LINES = "\n".join(map(json.dumps, RECORDS))
SHAPES = {
    "lines": LINES,
    "lines with blanks and CRLF": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "array with a record a line": "[\n" + LINES.replace("\n", ",\n") + "\n]",
    "indented objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped": json.dumps({"count": 2, "tweets": RECORDS}),
    "each wrapped": json.dumps([{"tweet": record} for record in RECORDS]),
    "a stream": "\n".join(json.dumps({"data": record, "matching_rules": [{"tag": "a"}]}) for record in RECORDS),
    "with lists of their own": "\n".join(
        json.dumps({"id": record["id"], "status_text": record["text"], "tags": [{"text": "x"}]}) for record in RECORDS
    ),
    "pandas columns": json.dumps({key: {str(n): r[key] for n, r in enumerate(RECORDS)} for key in RECORDS[0]}),
    "pandas index": json.dumps(dict(enumerate(RECORDS))),
    "pandas split": json.dumps({"columns": ["id", "text"], "index": [0, 1], "data": [[*r.values()] for r in RECORDS]}),
    "rows under a header": json.dumps(
        {"range": "A1:B3", "values": [["id", "text"], *([*r.values()] for r in RECORDS)]}
    ),
    "wrapped deep": json.dumps({"about": {"note": "made in May"}, "response": {"body": {"found": RECORDS}}}),
    "beside the server's message": json.dumps({"status": 200, "message": "All went well", "data": RECORDS}),
    "beside a query": json.dumps({"query": {"text": "smith or jones"}, "results": RECORDS, "errors": []}),
    "in several lists": json.dumps({"Smith": RECORDS[:1], "Jones": RECORDS[1:]}),
    "an array of pages": json.dumps([{"page": n, "data": page} for n, page in enumerate([[], RECORDS, []])]),
    "GraphQL": json.dumps({"data": {"search": {"edges": [{"cursor": "a", "node": r} for r in RECORDS]}}}),
    "Elasticsearch": json.dumps({"took": 1, "hits": {"hits": [{"_id": "a", "_source": r} for r in RECORDS]}}),
    "keyed by id": json.dumps({"posts": {f"p{n}": record for n, record in enumerate(RECORDS)}}),
    "lines encoded twice": "\n".join(json.dumps(json.dumps(record)) for record in RECORDS),
    "items encoded twice": json.dumps([json.dumps(record) for record in RECORDS]),
    "all encoded three times": json.dumps(json.dumps(json.dumps(RECORDS))),
    "an encoded body": json.dumps({"statusCode": 200, "body": json.dumps({"data": RECORDS})}),
    "an encoded message": "\n".join(json.dumps({"offset": 1, "message": json.dumps(r)}) for r in RECORDS),
    "JavaScript": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': record} for record in RECORDS], indent=1)}",
    "JavaScript on a line": f"const posts = {json.dumps(RECORDS)};\n",
    "lines under a comment": f"// exported in May\n{LINES}",
    "fenced": f"```json\n{json.dumps(RECORDS, indent=1)}\n```",
    "MongoDB": "\n".join(json.dumps(r | {"id": {"$numberLong": str(r["id"])}, "_id": {"$oid": "a"}}) for r in RECORDS),
}


@pytest.mark.parametrize("extension", ["json", "jsonl"])
@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_posts(content, extension):
    assert read(write(f"posts.{extension}", content), "id", "text") == [("1316529221557252096", "one"), ("2", "two")]


@settings(derandomize=True, max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["data", "result", "x", "posts", "response"]), max_size=6), st.integers(1, 2))
def test_any_wrappers_come_off(keys, encodings):
    value = RECORDS
    for key in keys:
        value = {"count": 2, key: value}
    for _ in range(encodings):
        value = json.dumps(value)
    assert read(write("posts.json", value), "text") == ["one", "two"]


def test_a_posts_own_lists_are_not_posts():
    links = [{"title": "a much longer text than the post's own", "text": "a link"}]
    lines = [json.dumps({"event": {"text": "so good", "links": links[:count]}}) for count in (0, 1, 1)]
    request = request_for({}, refuse_row)
    (table,) = read_json(lambda newline: io.StringIO("\n".join(lines), newline), request)
    assert (len(table), table.column_names) == (3, ["event"])


@pytest.mark.parametrize("post", [{"text": "a"}, {"id_str": "1", "full_text": "a"}])
def test_what_is_beside_a_wrapped_post_is_kept(post):
    assert read([{"label": "pos", "tweet": post}], "text", "label") == [("a", "positive")]


def test_a_path_may_start_at_the_wrapper():
    export = {"meta": {"country": "XX"}, "log": [{"said": {"aloud": "one"}}, {"said": {"aloud": "two"}}]}
    rows = read(export, "text", "region", text_column="log.said.aloud", region_column="meta.country")
    assert rows == [("one", "XX"), ("two", "XX")]


@pytest.mark.parametrize("date", ["2020-10-15T08:00:00Z", 1602748800000, {"$numberLong": "1602748800000"}])
def test_mongodbs_dates(date):
    content = json.dumps({"text": "a", "created_at": {"$date": date}})
    assert read(write("posts.json", content), "created_at") == ["2020-10-15T08:00:00Z"]


def test_a_post_that_quotes_json_stays_text():
    texts = ['{"text": "a"}', "so good"]
    assert read(texts, "text") == texts
    assert read(write("posts.json", json.dumps([{"text": '{"a": 1}'}])), "text") == ['{"a": 1}']


def test_odd_values_are_text():
    content = '{"text": 123}\n{"text": "null"}\n{"text": null}\n{"text": NaN}\n{"text": "cut \\ud83d"}\n{"id": 1}'
    assert read(write("posts.jsonl", content), "text") == ["123", "null", None, None, "cut ?", None]


@pytest.mark.parametrize("broken", ['{"text": "cut off', '{"text": "a",', "[1, 2", "Exported on Monday"])
@pytest.mark.parametrize("at", [0, 15, 30])
def test_a_broken_line_is_rejected_alone(broken, at):
    lines = ['{"text": "fine"}'] * 30
    result = elecbert.label(write("posts.jsonl", "\n".join([*lines[:at], broken, *lines[at:]])))
    assert (result.rows, result.left_out) == (30, {"broken": 1})


def test_deep_nesting_is_refused_but_brackets_in_a_post_are_not():
    assert read(write("fine.jsonl", json.dumps({"text": "[" * 500})), "text") == ["[" * 500]
    with pytest.raises(ElecbertError, match="limit of 100 levels"):
        read(write("deep.jsonl", '{"text": "a", "b": ' + "[" * 100_000 + "]" * 100_000 + "}"))


WHEN, TWITTER_WHEN = "2020-10-15T08:00:00Z", "Thu Oct 15 08:00:00 +0000 2020"
V2 = {"id": "7", "text": "RT @bo: the wh…", "author_id": "5", "created_at": WHEN, "lang": "en"}
COMMENT = {"id": "7", "snippet": {"textDisplay": "the whole", "authorChannelId": {"value": "ann"}, "publishedAt": WHEN}}
SKEET = {"uri": "7", "author": {"handle": "ann"}, "record": {"text": "the whole", "createdAt": WHEN, "langs": ["en"]}}
EXPORTS = {
    "v1.1": {
        "id_str": "7",
        "text": "RT @bo: the wh…",
        "user": {"screen_name": "ann"},
        "created_at": TWITTER_WHEN,
        "retweeted_status": {"id_str": "3", "text": "the who…", "extended_tweet": {"full_text": "the whole"}},
    },
    "v2 page": {
        "data": [V2 | {"referenced_tweets": [{"type": "quoted", "id": "2"}, {"type": "retweeted", "id": "3"}]}],
        "includes": {
            "users": [{"id": "5", "username": "ann"}],
            "tweets": [{"id": "2", "text": "quoted"}, {"id": "3", "text": "the whole"}],
        },
    },
    "v2 flat": V2
    | {
        "author": {"id": "5", "username": "ann"},
        "referenced_tweets": [{"type": "retweeted", "id": "3", "text": "the whole"}],
    },
    "v1.1, wrapped": {
        "tweet": {"id_str": "7", "full_text": "the whole", "created_at": WHEN, "user": {"id_str": "ann"}}
    },
    "snscrape": {"_type": "Tweet", "id": 7, "date": WHEN, "content": "the whole", "user": {"username": "ann"}},
    "Zeeschuimer": {
        "id": 1,
        "data": {
            "rest_id": "7",
            "core": {"user_results": {"result": {"core": {"screen_name": "ann"}}}},
            "legacy": {"full_text": "the wh…", "created_at": TWITTER_WHEN},
            "note_tweet": {"note_tweet_results": {"result": {"text": "the whole"}}},
        },
    },
    "YouTube threads": {"items": [{"snippet": {"topLevelComment": COMMENT}}]},
    "YouTube comments": {"kind": "youtube#commentListResponse", "pageInfo": {"totalResults": 1}, "items": [COMMENT]},
    "Bluesky": [SKEET],
    "Bluesky feed": {"feed": [{"post": SKEET}]},
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_platform_exports_need_no_flag(export):
    posts = read(write("export.json", json.dumps(export)), "id", "author", "created_at", "text")
    assert posts == [("7", "ann", WHEN, "the whole")]
    elecbert.label("export.json", "out.jsonl")
    assert read("out.jsonl", "id", "author", "created_at", "text") == posts  # not taken for an export again


def test_blueskys_moderation_labels_are_not_the_posts_label():
    assert elecbert.label([SKEET | {"labels": [{"val": "spam"}]}]).classes == {"neutral": 1}


def test_fields_added_to_an_export_survive():
    assert read([EXPORTS["v1.1"] | {"label": "pos", "tags": ["a"]}], "label", "tags") == [("positive", '["a"]')]


def test_a_string_among_nested_texts_is_itself():
    assert read([{"text": 'a "b"\nc'}, {"text": ["d"]}], "text") == ['a "b"\nc', "d"]
