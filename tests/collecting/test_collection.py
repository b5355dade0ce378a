import logging
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import read, write
from loopback import Loopback

import elecbert
from elecbert import ElecbertError
from elecbert.common import http as services

KEY = "a-secret-key"
WHEN = "2020-10-15T08:00:00.000Z"
OPEN, CLOSED = "openvideo01", "closedvideo"
X_FIELDS = {
    "post.fields": {"created_at", "id", "lang", "note_post", "text"},
    "expansions": {"author_id", "referenced_posts"},
    "user.fields": {"id", "location", "name", "username"},
}


class Scripted(Loopback):
    """`setbacks` gives the reply to the nth request; the others are answered properly."""

    def __init__(self):
        super().__init__()
        self.setbacks = {}

    def answer(self, request):
        return self.setbacks.get(len(self.requests)) or self.reply(request)


class StandInX(Scripted):
    def reply(self, request):
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"title": "Unauthorized", "detail": request.headers["Authorization"]}
        if not all(set(request.query[name].split(",")) <= known for name, known in X_FIELDS.items()):
            return 400, {"errors": [{"message": "A value is not one of those known"}], "title": "Invalid Request"}
        if request.query["query"] == "endless":
            return self._endless(int(request.query.get("next_token", 0)), int(request.query["max_results"]))
        page = int(request.query.get("next_token", 0))
        retweet = {"referenced_posts": [{"type": "retweeted", "id": "99"}], "text": "RT @bo: the wh…"}
        # Pages overlap by a post.
        posts = [
            {"id": str(n), "author_id": "5", "created_at": WHEN, "lang": "en"} | retweet
            for n in range(2 * page, 2 * page + 3)
        ]
        original = {"id": "99", "text": "the wh…", "note_post": {"text": "the whole"}}
        includes = {"users": [{"id": "5", "username": "ann"}], "posts": [original]}
        return 200, {
            "data": posts,
            "includes": includes,
            "meta": {"result_count": 3} | ({"next_token": str(page + 1)} if page < 2 else {}),
        }

    def _endless(self, start, size):
        if not 10 <= size <= 100:
            return 400, {"errors": [{"message": "max_results is not between 10 and 100"}]}
        posts = [{"id": str(n), "text": "smith"} for n in range(start, start + size)]
        return 200, {"data": posts, "meta": {"result_count": size, "next_token": str(start + size)}}


def youtube_error(status, reason, *details):
    details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": detail} for detail in details]
    return status, {"error": {"code": status, "message": reason, "errors": [{"reason": reason}], "details": details}}


def comment(name):
    return {
        "id": name,
        "snippet": {"textOriginal": f"text {name}", "authorChannelId": {"value": "UC1"}, "publishedAt": WHEN},
    }


class StandInYouTube(Scripted):
    def reply(self, request):
        if request.headers["X-Goog-Api-Key"] != KEY:
            return youtube_error(400, "keyInvalid")
        if request.query.get("videoId") == CLOSED:
            return youtube_error(403, "commentsDisabled")
        is_first = "pageToken" not in request.query
        more = {"nextPageToken": "more"} if is_first else {}
        if request.path == "/youtube/v3/comments":
            return 200, {"items": [comment(f"b.{n}") for n in (range(6) if is_first else [6])]} | more
        name, replies = ("a", 1) if is_first else ("b", 7)
        thread = {
            "snippet": {"topLevelComment": comment(name), "totalReplyCount": replies},
            "replies": {"comments": [comment(f"{name}.{n}") for n in range(min(replies, 5))]},
        }
        return 200, {"items": [thread]} | more


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", KEY)
    monkeypatch.setenv("YOUTUBE_API_KEY", KEY)
    waited = []
    monkeypatch.setattr(services, "time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture
def x():
    with StandInX() as server:
        server.collect = lambda query="smith", **options: elecbert.collect(
            "x", query, "out.jsonl", endpoint=server.url, **options
        )
        yield server


@pytest.fixture
def youtube():
    with StandInYouTube() as server:
        server.collect = lambda *videos: elecbert.collect("youtube", videos, "out.jsonl", endpoint=server.url)
        yield server


X_POSTS = [(str(n), "ann", "the whole") for n in range(7)]
YOUTUBE_IDS = ["a", "a.0", "b", *(f"b.{n}" for n in range(7))]


def test_x_pages_to_the_end_with_the_query_and_dates_as_given(x):
    x.collect("#smith & jones", since="15 October 2020", until="2020-11-03")
    assert read("out.jsonl", "id", "author", "text") == X_POSTS
    request = x.requests[0]
    assert (request.path, request.query["query"]) == ("/2/tweets/search/all", "#smith & jones")
    assert (request.query["start_time"], request.query["end_time"]) == ("2020-10-15T00:00:00Z", "2020-11-04T00:00:00Z")


def test_x_waits_out_a_rate_limit_and_a_bad_moment(x, waits):
    limited = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": int(time.time()) + 600}
    x.setbacks = {2: (429, {"title": "Too Many Requests"}, limited), 4: (503, {})}
    assert x.collect().new == 7
    assert x.requests[0].path == "/2/tweets/search/recent"
    assert waits == pytest.approx([600, 1], rel=0.1)


@pytest.mark.parametrize("refusal", [(429, {"title": "UsageCapExceeded"}), (402, {"title": "CreditsDepleted"})])
def test_x_stops_at_a_quota_and_resumes_past_a_half_written_line(x, refusal, waits):
    x.setbacks = {2: refusal}
    assert "used up" in x.collect().stopped
    assert not waits
    with Path("out.jsonl").open("a") as file:
        file.write('{"id": "3", "te')
    assert x.collect().stopped is None
    assert x.requests[2].query["next_token"] == "1"
    assert read("out.jsonl", "id", "author", "text") == X_POSTS
    assert (x.collect().new, len(x.requests)) == (0, 4)


def test_another_query_starts_from_its_own_first_page(x):
    assert x.collect(limit=1).new == 3
    assert x.collect("jones").new == 4
    assert "next_token" not in x.requests[1].query


def test_x_reads_a_thousand_posts_unless_told_and_first_says_what_they_can_cost(x, capsys):
    result = x.collect(["endless", "jones"])
    assert (result.new, result.unfinished) == (1000, ["endless", "jones"])
    assert "at most $25.23" in capsys.readouterr().err
    assert x.collect("endless", limit=125).new == 125
    assert x.collect("endless", limit=3).new == 10  # X has no smaller page


def test_posts_that_the_file_already_has_count_toward_the_limit_since_they_are_billed(x):
    x.collect("endless", limit=200)
    assert x.collect("endless", limit=100, since=time.strftime("%Y-%m-%d")).new == 0
    assert len(x.requests) == 3


def test_a_limit_that_is_met_on_the_last_page_leaves_nothing_missing(x):
    assert x.collect(limit=9).stopped is None


def test_until_alone_reaches_back_to_the_first_post(x):
    x.collect(until="2020-11-03")
    assert x.requests[0].query["start_time"] == "2006-03-21T00:00:00Z"


@pytest.mark.parametrize(
    "reply",
    [
        {"errors": [{"title": "Internal Server Error", "type": "https://api.x.com/2/problems/internal-error"}]},
        {"errors": [{"title": "Forbidden", "status": 403}], "meta": {"result_count": 0}},
        b"<html>Just a moment</html>",
    ],
)
def test_a_200_without_posts_does_not_finish_the_collection(x, reply):
    x.setbacks = dict.fromkeys(range(2, 99), (200, reply))
    with pytest.raises(ElecbertError, match=r"X (answered|refused)"):
        x.collect()
    x.setbacks = {}
    assert x.collect().total == 7


def test_errors_beside_posts_and_an_empty_result_are_pages(x):
    gone = [{"title": "Not Found Error", "resource_id": "98"}]
    first = {"data": [{"id": "1", "text": "hi"}], "errors": gone, "meta": {"result_count": 1, "next_token": "1"}}
    x.setbacks = {1: (200, first), 2: (200, {"meta": {"result_count": 0}})}
    assert (x.collect().total, x.collect().stopped, len(x.requests)) == (1, None, 2)


@pytest.mark.parametrize(("status", "reason", "tries"), [(403, "forbidden", 1), (400, "processingFailure", 8)])
def test_a_video_that_youtube_refuses_does_not_stop_the_others(youtube, status, reason, tries):
    youtube.setbacks = dict.fromkeys(range(1, tries + 1), youtube_error(status, reason))
    result = youtube.collect("membersonly", OPEN)
    assert (list(result.skipped), result.total) == (["membersonly"], len(YOUTUBE_IDS))


@pytest.mark.parametrize("reasons", [("accessNotConfigured",), ("forbidden", "API_KEY_SERVICE_BLOCKED")])
def test_a_key_that_youtube_refuses_stops_them_all(youtube, reasons):
    youtube.setbacks = {1: youtube_error(403, *reasons)}
    with pytest.raises(ElecbertError, match="YOUTUBE_API_KEY"):
        youtube.collect(CLOSED, OPEN)


def test_a_service_that_stays_down_is_given_up_on(x):
    x.setbacks = dict.fromkeys(range(2, 99), (500, {}))
    with pytest.raises(ElecbertError, match="is kept"):
        x.collect()
    assert len(read("out.jsonl")) == 3


def test_youtube_fetches_every_reply_and_skips_a_video_whose_comments_are_off(youtube, waits):
    youtube.setbacks = {2: youtube_error(403, "rateLimitExceeded")}
    result = youtube.collect(CLOSED, f"https://www.youtube.com/watch?v={OPEN}&t=5")
    assert result.skipped == {CLOSED: "its comments are off"}
    assert read("out.jsonl", "id", "video") == [(name, OPEN) for name in YOUTUBE_IDS]
    assert [request.query.get("parentId") for request in youtube.requests[-3:]] == [None, "b", "b"]
    assert waits == [1]


def test_youtube_resumes_from_a_quota_in_the_middle_of_a_thread(youtube):
    youtube.setbacks = {4: youtube_error(403, "quotaExceeded")}
    assert "quota" in youtube.collect(OPEN).stopped
    youtube.collect(OPEN)
    assert read("out.jsonl", "id") == YOUTUBE_IDS


@pytest.mark.parametrize("key", [KEY, "a-wrong-secret", "a-secret\nof-two-lines"])
@pytest.mark.parametrize("name", ["x", "youtube"])
def test_keys_are_never_shown_or_stored(name, key, request, cli, caplog, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", key)
    monkeypatch.setenv("YOUTUBE_API_KEY", key)
    caplog.set_level(logging.DEBUG)
    done = cli("collect", name, OPEN, "--out", "out.jsonl", "--endpoint", request.getfixturevalue(name).url)
    assert done.status == (0 if key == KEY else 2)
    assert "secret" not in "".join([done.out, done.err, caplog.text, *(path.read_text() for path in Path().iterdir())])


def test_a_file_of_the_users_own_is_left_alone(x):
    write("out.jsonl", '{"text": "mine"}')
    with pytest.raises(ElecbertError, match="not written by"):
        x.collect()
    assert Path("out.jsonl").read_text() == '{"text": "mine"}'
