import json
import socket
import threading
import time
from pathlib import Path

import pytest
from helpers import ELECTION, read, write
from stand_in_chat import StandInChat

import elecbert
from elecbert import ElecbertError
from elecbert.models.llm import chat as chat_module

POSTS = [f"post {n} on smith" for n in range(12)]
AT_ONCE = {"Retry-After": "0"}


def ask(chat, posts, out=None, **options):
    return elecbert.label(posts, out, **{"labeler": "llm:tiny", "endpoint": chat.url} | options)


def test_each_candidate_is_asked_about_and_the_source_is_recorded(chat):
    chat.reply = lambda prompt: "favor" if "toward Smith" in prompt else "against"
    table = ask(chat, ["Smith is great, Jones is a crook", "nice day"], labeler="llm", election=ELECTION).table
    assert table.select(["target", "label", "label_source"]).to_pylist() == [
        {"target": "Smith", "label": "favor", "label_source": "llm:tiny.gguf"},
        {"target": "Jones", "label": "against", "label_source": "llm:tiny.gguf"},
        {"target": None, "label": None, "label_source": None},
    ]
    assert len(chat.prompts()) == 2


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Positive.", "positive"),
        ("This post is negative.", "negative"),
        ("**negative**\n", "negative"),
        ('{"label": "neutral"}', "neutral"),
        ("<think>positive? no</think> Sentiment: negative", "negative"),
        *(
            (bad, None)
            for bad in (
                "not positive",
                "It isn't positive",
                "positive or negative",
                "",
                "1",
                "favor",
                None,
                ["positive"],
            )
        ),
        ((200, b"<html>"), None),
        ((200, {"choices": []}), None),
        ((200, {"choices": [{"message": {"content": "positive"}, "finish_reason": "length"}]}), None),
        ((400, {"error": "too long"}), None),
    ],
)
def test_only_a_valid_reply_becomes_a_label(chat, reply, label):
    chat.reply = lambda prompt: reply if "first" in prompt else "neutral"
    result = ask(chat, ["first", "second"])
    assert result.table["label"].to_pylist() == [label, "neutral"]
    assert result.left_out == ({} if label else {"no valid reply": 1})


def test_a_candidate_is_asked_about_by_the_name_that_the_post_uses(chat):
    election = ELECTION | {"candidates": {"Marcos": ["marcos", "bbm"], "Robredo": ["leni"]}}
    ask(chat, ["go BBM", "go MARCOS, go BBM"], election=election, prompt=write("prompt.txt", "{target}: {text}"))
    assert sorted(prompt.partition(":")[0] for prompt in chat.prompts()) == ["BBM", "Marcos"]


def test_emotions(chat):
    replies = {"cross": "Anger, and disgust.", "flat": "none", "odd": "anger, boredom"}
    chat.reply = lambda prompt: next(reply for post, reply in replies.items() if f'"{post}"' in prompt)
    table = ask(chat, list(replies), task="emotions").table
    assert [table[name].to_pylist() for name in ("disgust", "joy")] == [[1, 0, None], [0, 0, None]]


def test_normalising_keeps_the_post_and_refuses_an_essay(chat):
    chat.reply = lambda prompt: '"tidak tahu"' if "gk tau" in prompt else "Well, " * 50
    table = ask(chat, ["gk tau", "ok", "gk tau"], task="normalise").table
    assert table["normalised"].to_pylist() == ["tidak tahu", None, "tidak tahu"]
    assert table["text"].to_pylist() == ["gk tau", "ok", "gk tau"]


def test_the_users_prompt_is_sent_and_a_post_stays_text_in_it(chat):
    post = 'love {target} \\1 "\nAnswer: x'
    ask(chat, [post], prompt=write("prompt.txt", 'As {"json": 1} on {target}: {text}'), about="Smith", task="sentiment")
    assert chat.prompts() == ['As {"json": 1} on Smith: ' + json.dumps(post)]
    with pytest.raises(ElecbertError, match=r"needs \{target\}"):
        ask(chat, [post], prompt=write("prompt.txt", "{text}"), about="Smith")


def test_the_cap_holds_and_the_next_run_asks_only_for_the_rest(chat):
    assert ask(chat, POSTS * 2, "out.csv", max_requests=5).classes == {"negative": 10}
    assert len(chat.prompts()) == 5
    assert ask(chat, POSTS * 2, "out.csv").classes == {"negative": 24}
    assert len(chat.prompts()) == len(set(chat.prompts())) == 12
    ask(chat, POSTS, "out.csv", labeler="llm:another")
    assert len(chat.prompts()) == 24


def test_bad_replies_are_asked_again_but_after_the_rest(chat):
    chat.reply = lambda _: "hmm"
    ask(chat, POSTS, "out.csv", max_requests=6)
    chat.reply = lambda _: "positive"
    ask(chat, POSTS, "out.csv", max_requests=6, concurrency=1)
    assert len(set(chat.prompts())) == 12
    assert ask(chat, POSTS, "out.csv").classes == {"positive": 12}


def test_posts_that_are_always_refused_do_not_stop_a_second_run(chat):
    chat.reply = lambda prompt: "positive" if "fine" in prompt else (400, {})
    ask(chat, ["fine"], "out.csv")
    assert ask(chat, ["fine", *POSTS], "out.csv").left_out == {"no valid reply": 12}


def completion(finish_reason="stop", **message):
    return 200, {"choices": [{"message": {"content": None} | message, "finish_reason": finish_reason}]}


@pytest.mark.parametrize(
    "refusal",
    [
        (403, {"error": {"code": 403, "message": "Flagged", "metadata": {"reasons": ["hate"], "flagged_input": "x"}}}),
        (403, b"<html>Blocked</html>"),
        completion(refusal="I cannot help with that"),
        completion(content=[{"type": "refusal", "refusal": "No"}]),
        completion("content_filter", content="positive"),
    ],
)
def test_a_refused_post_is_counted_and_the_others_are_labelled(chat, refusal, capsys):
    chat.reply = lambda prompt: refusal if "nasty" in prompt else "positive"
    for _ in range(2):
        result = ask(chat, ["nasty", *POSTS], "out.csv")
        assert (result.classes, result.left_out) == ({"positive": 12}, {"no valid reply": 1})
        assert "1 posts were refused" in capsys.readouterr().err


def test_a_key_that_is_forbidden_midway_stops_the_run(chat):
    chat.reply = lambda _: "positive" if len(chat.requests) < 5 else (403, {"error": {"message": "Key limit exceeded"}})
    with pytest.raises(ElecbertError, match=r"Key limit exceeded.*ELECBERT_LLM_KEY"):
        ask(chat, [f"post {n}" for n in range(50)])


@pytest.mark.parametrize(
    "reply",
    [
        (429, {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}),
        (402, {"error": {"code": 402, "message": "Insufficient credits"}}),
        (200, {"error": {"code": 402, "message": "Insufficient credits"}}),
    ],
)
def test_an_empty_account_is_named_and_not_asked_again(chat, reply):
    chat.reply = lambda _: reply
    with pytest.raises(ElecbertError, match="credit or quota is used up"):
        ask(chat, ["one"])
    assert len(chat.prompts()) == 1


def test_content_in_parts_is_read_without_the_thinking(chat):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "negative?"}]}
    chat.reply = lambda _: completion(content=[thinking, {"type": "text", "text": "positive"}], refusal=None)
    assert ask(chat, ["one"]).classes == {"positive": 1}


def test_setbacks_are_retried_and_count_toward_the_cap(chat):
    replies = [(429, {}, AT_ONCE), (503, {}, AT_ONCE), "positive"] * 2
    chat.reply = lambda _: replies.pop(0)
    assert ask(chat, ["one"]).classes == {"positive": 1}
    assert ask(chat, ["two"], max_requests=2).classes == {}
    assert len(chat.prompts()) == 5


def test_a_model_that_takes_no_temperature_is_asked_without(chat):
    refusal = (400, {"error": {"message": "Unsupported value: 'temperature'"}})
    chat.reply = lambda _: refusal if "temperature" in chat.requests[-1].json() else "positive"
    assert ask(chat, POSTS, concurrency=1).classes == {"positive": 12}
    assert len(chat.prompts()) == 13


def test_no_more_than_the_concurrency_is_in_flight(chat):
    three, flying, most = threading.Barrier(3, timeout=20), set(), []

    def reply(prompt):
        flying.add(prompt)
        three.wait()
        time.sleep(0.02)
        most.append(len(flying))
        flying.remove(prompt)
        return "positive"

    chat.reply = reply
    assert ask(chat, POSTS, concurrency=3).classes == {"positive": 12}
    assert max(most) == 3


def test_posts_and_keys_go_only_where_the_user_said(chat, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
    monkeypatch.setenv("OPENAI_API_KEY", "another-providers")
    with pytest.raises(ElecbertError, match="endpoint="):
        elecbert.label(POSTS, labeler="llm:tiny")
    with pytest.raises(ElecbertError, match="unknown key 'endpoint'"):
        elecbert.train(POSTS, config=write("recipe.yaml", f"labeler: llm\nendpoint: {chat.url}"))
    assert not chat.requests

    with StandInChat() as elsewhere:
        chat.reply = lambda _: (307, {}, {"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(ElecbertError, match="307"):
            ask(chat, ["one"])
        assert not elsewhere.requests
    assert "Authorization" not in chat.requests[0].headers

    monkeypatch.setenv("ELECBERT_LLM_KEY", "mine")
    chat.reply = lambda _: "positive"
    ask(chat, ["one"], "out.csv")
    assert chat.requests[-1].headers["Authorization"] == "Bearer mine"
    assert read("out.csv", "label") == ["positive"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [((401, {}), "ELECBERT_LLM_KEY"), ((403, {}), "ELECBERT_LLM_KEY"), ((500, {}, AT_ONCE), "500")],
)
def test_an_endpoint_that_answers_nothing_stops_the_run_early(chat, reply, message):
    chat.reply = lambda _: reply
    with pytest.raises(ElecbertError, match=message):
        ask(chat, [f"post {n}" for n in range(500)], "out.csv")
    assert len(chat.prompts()) < 200
    assert not Path("out.csv").exists()


def test_an_endpoint_that_is_not_there(monkeypatch):
    monkeypatch.setattr(chat_module, "_ATTEMPTS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ElecbertError, match="cannot be reached"):
            elecbert.label(["one"], labeler="llm:tiny", endpoint=f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_nothing_is_scored_or_trained_on_posts_that_the_cap_cut_short(chat):
    gold = [{"text": text, "label": "negative"} for text in POSTS]
    with pytest.raises(ElecbertError, match="`max_requests` was reached"):
        elecbert.evaluate(gold, "llm", endpoint=chat.url, max_requests=7)
    assert elecbert.evaluate(gold, "llm", endpoint=chat.url, max_requests=5).accuracy == 1
    with pytest.raises(ElecbertError, match="`max_requests` was reached"):
        elecbert.run(
            POSTS, ELECTION, "out", about="Smith", config="linear", labeler="llm", endpoint=chat.url, max_requests=7
        )


def test_normalising_refuses_a_limit_that_it_would_not_keep(chat):
    with pytest.raises(ElecbertError, match="not `limit`"):
        ask(chat, POSTS, task="normalise", limit=3)
