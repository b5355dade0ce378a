"""Synthetic records in each platform's own shape."""

import io
import json
from dataclasses import replace

import pytest
from helpers import read, write

import elecbert
from elecbert import ElecbertError
from elecbert.data import platforms
from elecbert.data.formats.records import read_json
from elecbert.data.options import refuse_row
from elecbert.data.reader import request_for

WHEN, EPOCH, SAID = "2030-05-01T10:00:00Z", 1903860000, "Smith is wonderful"


def raw(export, **options):
    """The table that the JSON reader gives, and the reasons for what it skipped."""
    skipped = []
    request = replace(request_for(options, refuse_row), skip=skipped.append)
    (table,) = read_json(lambda newline: io.StringIO(json.dumps(export), newline), request)
    return table, skipped


def posts(export, *columns):
    return read(write("export.json", json.dumps(export)), *columns)


TOOT = {"id": "7", "created_at": WHEN, "content": "<p>Smith is <b>wonderful</b></p>", "account": {"acct": "ann"}}
SKEET = {"uri": "7", "author": {"handle": "ann"}, "record": {"text": SAID, "createdAt": WHEN}}
COMMENT = {"id": "7", "author": "ann", "created_utc": EPOCH, "body": SAID, "subreddit": "politics"}
VIDEO = {"id": "7", "desc": SAID, "createTime": EPOCH, "author": {"uniqueId": "ann", "signature": "I love cats"}}
MESSAGE = {"id": 7, "type": "message", "date": "2030-05-01T12:00:00", "date_unixtime": str(EPOCH), "from": "ann"}
STORY = {"post_id": "7", "message": {"text": SAID}, "actors": [{"id": "ann"}]}
TIMESTAMP = {"comet_sections": {"metadata": [{"story": {}}, {"story": {"creation_time": EPOCH}}]}}


def captured(data):
    return {"item_id": "1", "timestamp_collected": 1999999999000, "source_platform": "a.example", "data": data}


EXPORTS = {
    "Reddit comment": COMMENT,
    "Reddit link": {"id": "7", "author": "ann", "created_utc": f"{EPOCH}", "title": SAID, "selftext": ""},
    "Reddit link, from pandas": COMMENT | {"body": None, "title": SAID, "selftext": None},
    "Reddit comment, from pandas": COMMENT | {"title": None, "selftext": None},
    "Reddit listing": {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": COMMENT | {"replies": ""}}]}},
    "Pushshift page": {"data": [COMMENT], "metadata": {"query": "smith or jones"}},
    "Telegram message": [MESSAGE | {"text": ["Smith is ", {"type": "bold", "text": "wonderful"}]}],
    "Mastodon": [TOOT],
    "Mastodon search": {"accounts": [{"note": "I love cats and dogs and birds"}], "statuses": [TOOT], "hashtags": []},
    "Mastodon archive": {
        "orderedItems": [{"type": "Create", "actor": "ann", "published": WHEN, "object": TOOT}],
    },
    "Truth Social": captured(TOOT),
    "TikTok Research API": {
        "data": {"videos": [{"id": 7, "video_description": SAID, "create_time": EPOCH, "username": "ann"}]},
        "error": {"code": "ok", "message": ""},
    },
    "TikTok, Apify": [{"id": "7", "text": SAID, "createTimeISO": WHEN, "authorMeta": {"name": "ann"}}],
    "TikTok comments, Apify": [{"cid": "7", "text": SAID, "createTime": EPOCH, "uniqueId": "ann"}],
    "TikTok, Zeeschuimer": captured(VIDEO),
    "TikTok comments, Zeeschuimer": captured(
        {"cid": "7", "aweme_id": "3", "text": SAID, "create_time": EPOCH, "user": {"unique_id": "ann"}}
    ),
    "Instagram, Apify": [
        {"id": "7", "caption": SAID, "ownerUsername": "ann", "timestamp": WHEN, "latestComments": [{"text": "no"}]}
    ],
    "Instagram, Zeeschuimer": captured(
        {"code": "7", "taken_at": EPOCH, "caption": {"text": SAID}, "user": {"username": "ann"}}
    ),
    "Instagram grid": captured(
        {"code": "7", "pk": (EPOCH - 1314220021) * 1000 << 23, "caption": {"text": SAID}, "user": {"username": "ann"}}
    ),
    "Instaloader": {
        "node": {
            "shortcode": "7",
            "edge_media_to_caption": {"edges": [{"node": {"text": SAID}}]},
            "taken_at_timestamp": EPOCH,
            "owner": {"username": "ann"},
        },
        "instaloader": {"node_type": "Post"},
    },
    "CrowdTangle": {
        "status": 200,
        "result": {
            "posts": [
                {"platformId": "7", "platform": "Facebook", "date": "2030-05-01 10:00:00", "message": SAID}
                | {"title": "A link's title", "caption": "a.example", "account": {"handle": "ann"}}
            ]
        },
    },
    "Meta Content Library": [{"id": "7", "text": SAID, "creation_time": WHEN, "post_owner": {"id": "ann"}}],
    "Graph API": {"data": [{"id": "7", "message": SAID, "created_time": WHEN, "from": {"id": "ann"}}], "paging": {}},
    "Facebook, Apify": [{"postId": "7", "topLevelUrl": "a", "text": SAID, "time": WHEN, "user": {"id": "ann"}}],
    "Facebook comments, Apify": [
        {"id": "7", "text": SAID, "date": WHEN, "profileId": "ann", "threadingDepth": 0, "postTitle": "Jones speaks"}
    ],
    "Facebook, Zeeschuimer": captured(
        {"comet_sections": {"content": {"story": STORY}, "context_layout": {"story": TIMESTAMP}}}
    ),
    "Bluesky thread": {"thread": {"post": SKEET, "replies": []}},
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_an_export_needs_no_flag_and_its_output_is_no_export(export):
    assert posts(export, "id", "author", "created_at", "text") == [("7", "ann", WHEN, SAID)]
    elecbert.label("export.json", "out.jsonl")
    assert read("out.jsonl", "id", "author", "created_at", "text") == [("7", "ann", WHEN, SAID)]


def test_a_platform_from_outside_the_package(monkeypatch):
    monkeypatch.setattr(platforms, "SHAPES", [*platforms.SHAPES])
    fields = {"text": ("chirp.says",), "author": ("chirp.bird",)}
    platforms.register_platform(platforms.Shape("Chirper", signs=(("chirp.says",),), fields=fields))
    assert posts([{"chirp": {"says": "yes", "bird": "ann"}}], "text", "author") == [("yes", "ann")]


@pytest.mark.parametrize("shape", platforms.SHAPES, ids=lambda shape: shape.platform)
def test_every_shape_has_signs_and_survives_a_record_that_has_nothing_else(shape):
    assert all(shape.signs)
    assert "text" in shape.fields or shape.is_labeling_tool or shape.why_no_post({})
    assert set(shape.flatten({}).values()) <= {None}


def test_an_output_that_kept_a_platforms_keys_is_no_export():
    table, _ = raw([COMMENT | {"body": "[deleted]", "text": SAID, "post_id": "7"}])
    assert (table["text"].to_pylist(), table.schema.metadata) == ([SAID], None)


def test_a_field_that_the_export_lacks_may_be_added_to_it():
    assert posts([{"id": "7", "message": SAID, "created_time": WHEN, "author": "ann"}], "author") == ["ann"]


def test_a_table_says_where_its_fields_came_from():
    boost = TOOT | {"content": "", "reblog": TOOT}
    metadata = raw([TOOT, boost, TOOT])[0].schema.metadata
    assert metadata[b"platform"] == b"Mastodon or Truth Social"
    assert json.loads(metadata[b"paths"]) == {
        "id": "id",
        "text": "content",
        "author": "account.acct",
        "created_at": "created_at",
        "retweet_of": "reblog.id",
    }


@pytest.mark.parametrize(
    ("export", "path", "value"),
    [
        (COMMENT, "body", SAID),
        (captured(VIDEO), "data.author.signature", "I love cats"),
        (captured(VIDEO), "author.signature", "I love cats"),
        (captured(VIDEO), "source_platform", "a.example"),
        ({"feed": [{"post": SKEET}]}, "feed.post.record.text", SAID),
        ({"feed": [{"post": SKEET}]}, "record.text", SAID),
    ],
)
@pytest.mark.parametrize("option", ["text_column", "where"])
def test_a_path_that_the_user_names_becomes_a_column(export, path, value, option):
    assert raw(export, **{option: f"{path}=a" if option == "where" else path})[0][path].to_pylist() == [value]


def test_reddit_threads_are_read_whole_without_what_was_deleted():
    def listing(*things):
        return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}

    submission = {"id": "1", "author": "bo", "created_utc": EPOCH, "title": "On Smith", "selftext": "Why?"}
    replies = listing(("t1", COMMENT | {"author": "[deleted]"}), ("more", {"count": 9, "children": ["a"]}))
    table, skipped = raw(
        [
            listing(("t3", submission), ("t3", submission | {"selftext": "[removed]"})),
            listing(("t1", COMMENT | {"body": "[removed]", "replies": replies})),
            submission | {"title": "[deleted by user]", "selftext": "[removed]"},
        ]
    )
    assert table["text"].to_pylist() == ["On Smith\n\nWhy?", "On Smith", SAID]
    assert table["author"].to_pylist() == ["bo", "bo", None]
    assert skipped == ["deleted or removed", "links to comments that were not fetched", "deleted or removed"]


def test_telegrams_chats_keep_their_messages_and_namesakes_apart():
    said = MESSAGE | {"text": SAID, "from_id": "user1"}
    joined = {"id": 6, "type": "service", "date": WHEN, "actor": "bo", "text": ""}
    town = {"name": "Town", "type": "public_supergroup", "id": 1, "messages": [joined, said]}
    club = town | {"id": 2, "messages": [said | {"from_id": "user2", "forwarded_from": "News"}]}
    table, skipped = raw({"about": "Here is the data you requested.", "chats": {"list": [town, club]}})
    assert table.select(["id", "author", "retweet_of"]).to_pydict() == {
        "id": ["1/7", "2/7"],
        "author": ["ann (user1)", "ann (user2)"],
        "retweet_of": [None, "News"],
    }
    assert skipped == ["service messages"]
    assert posts(town, "id", "author", "text") == [("1/7", "ann", SAID)]


LATER = "2030-05-09T10:00:00Z"


@pytest.mark.parametrize(
    "export",
    [
        [TOOT, {"id": "8", "created_at": LATER, "content": "", "account": {"acct": "bo"}, "reblog": TOOT}],
        {"feed": [{"post": SKEET}, {"post": SKEET, "reason": {"by": {"handle": "bo"}, "indexedAt": LATER}}]},
    ],
    ids=["Mastodon", "Bluesky"],
)
def test_a_repost_belongs_to_whoever_reposted_it(export):
    assert posts(export, "author", "created_at", "text", "retweet_of") == [
        ("ann", WHEN, SAID, None),
        ("bo", LATER, SAID, "7"),
    ]
    assert len(set(posts(export, "id"))) == 2


def test_only_jetstreams_posts_are_posts():
    def commit(collection, operation="create", **record):
        change = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": "k", "record": record}
        return {"did": "did:x:1", "kind": "commit", "commit": change}

    table, skipped = raw(
        [
            {"did": "did:x:1", "kind": "identity", "identity": {"handle": "ann"}},
            commit("feed.like"),
            commit("feed.post", text=SAID, createdAt=WHEN, langs=["en"]),
            commit("feed.post", "delete"),
            commit("graph.follow"),
        ]
    )
    assert table.select(["id", "text", "author", "lang"]).to_pylist() == [
        {"id": "at://did:x:1/app.bsky.feed.post/k", "text": SAID, "author": "did:x:1", "lang": "en"}
    ]
    assert skipped == ["account events", "likes", "deletions", "follows and other records"]


def test_a_links_domain_is_not_its_text():
    link = {"platform": "Facebook", "date": WHEN, "type": "link", "caption": "a.example"}
    assert posts([link | {"title": "Smith falls", "description": "A disgrace"}], "text") == [
        "Smith falls\n\nA disgrace"
    ]


def test_replies_inside_a_comment_are_posts():
    reply = {"id": "8", "text": "No", "ownerUsername": "bo", "replies": []}
    assert posts([{"id": "7", "text": SAID, "ownerUsername": "ann", "replies": [reply]}], "author") == ["ann", "bo"]


def annotation(answer, question="sentiment", **rest):
    return {"result": [{"from_name": question, "type": "choices", "value": {"choices": [answer]}}], **rest}


def task(*annotations, **data):
    return {"id": 90, "created_at": LATER, "data": {"text": SAID} | data, "annotations": list(annotations)}


def test_label_studios_label_is_what_most_people_said():
    good, bad = annotation("Positive"), annotation("Negative")
    tasks = [
        task() | {"predictions": [bad]},
        task(good, bad, good),
        task(good, bad),
        task(good, bad | {"was_cancelled": True}),
        task(good, good, bad | {"ground_truth": True}),
        task({"result": [*annotation("Yes", "relevant")["result"], *bad["result"]]}),
    ]
    assert posts(tasks, "label") == [None, "positive", None, "positive", "negative", "negative"]
    assert not {"id", "created_at"} & {*raw(tasks)[0].column_names}


def test_answers_to_two_questions_must_be_chosen_between():
    both = {"result": [*annotation("Positive")["result"], *annotation("Against", "stance")["result"]]}
    with pytest.raises(ElecbertError, match="label_column"):
        posts([task(both)], "label")
    assert read("export.json", "label", label_column="stance") == ["against"]


def test_json_min_has_a_row_for_each_annotation():
    def row(number, answer):
        return {"text": f"post {number}", "id": number, "tone": answer, "annotator": 1, "annotation_id": number}

    rows = [{"text": "post 0", "id": 0}, row(1, "Positive"), row(2, "Neutral"), row(1, "Negative"), row(1, "Negative")]
    assert posts(rows, "text", "label") == [("post 0", None), ("post 1", "negative"), ("post 2", "neutral")]


LABELLED = {"text": SAID, "post_id": "7", "label": "positive", "label_source": "vader"}
HASHES = {"_input_hash": 1, "_task_hash": 2}


@pytest.mark.parametrize(
    "export",
    [
        [task(annotation("Negative"), **LABELLED)],
        [LABELLED | {"id": 90, "sentiment": "Negative", "annotator": 1, "annotation_id": 3, "created_at": LATER}],
        [LABELLED | {"id": 90, "label": ["Negative"], "Comments": []}],
        [LABELLED | HASHES | {"accept": ["Negative"], "answer": "accept"}],
    ],
    ids=["Label Studio", "JSON-MIN", "doccano", "Prodigy"],
)
def test_our_own_output_comes_back_with_peoples_labels(export):
    (post,) = posts(export)
    assert (post["post_id"], post["label"].lower(), post.get("label_source")) == ("7", "negative", None)


@pytest.mark.parametrize("asked", [{"label": "POSITIVE"}, {"label": "Tone", "accept": ["POSITIVE"]}])
def test_a_label_that_was_rejected_or_skipped_in_prodigy_is_no_label(asked):
    tasks = [{"text": SAID, "answer": answer} | HASHES | asked for answer in ("accept", "reject", "ignore")]
    assert posts(tasks, "label") == ["positive", None, None]


@pytest.mark.parametrize("key", ["text", "data"])
def test_doccanos_labels_are_a_list(key):
    examples = [{"id": 1, key: SAID, "label": []}, {"id": 2, key: SAID, "label": ["positive"]}]
    assert posts(examples, "text", "label") == [(SAID, None), (SAID, "positive")]
    with pytest.raises(ElecbertError, match="negative#positive"):
        posts([{"id": 1, key: SAID, "label": ["negative", "positive"]}], "label")
