import gc
import json
import signal
import subprocess
import tracemalloc
from pathlib import Path

import pyarrow as pa
import pytest
import tiny
from helpers import ELECBERT, ELECTION, read, write

import elecbert
from elecbert import synthetic


def lines(*posts):
    return "".join(json.dumps(post if isinstance(post, dict) else {"text": post}) + "\n" for post in posts)


def append(text, name="live.jsonl"):
    with Path(name).open("a", encoding="utf-8") as file:
        file.write(text)


def following(opening, **options):
    return elecbert.watch(write("live.jsonl", opening), ELECTION, every=0, **options)


def last(content, election=ELECTION, **options):
    return list(elecbert.watch(write("all.jsonl", content), election, once=True, **options))[-1]


@pytest.mark.parametrize(
    "rule", [{}, {"method": "paper"}, {"method": "volume"}, {"drop_retweets": True, "drop_copies": True}]
)
@pytest.mark.parametrize("has_authors", [True, False])
def test_the_window_agrees_with_voteshare_on_the_same_posts(rule, has_authors, monkeypatch):
    monkeypatch.setattr("elecbert.monitoring.following._BATCH_BYTES", 30_000)
    posts = [row if has_authors else {"text": row["text"]} for row in read(synthetic.POSTS)[-900:]]
    update = last(lines(*posts), synthetic.ELECTION, window=500, **rule)
    predicted = elecbert.predict(posts[-500:], "vader", election=synthetic.ELECTION).table
    whole = elecbert.voteshare(predicted, synthetic.ELECTION, **rule)
    assert (update.window, update.posts_read, sum(update.volume.values())) == (500, 900, whole.posts)
    assert update.shares == pytest.approx(whole.shares)
    assert update.intervals["Okafor"] == pytest.approx(whole.intervals["Okafor"])


def test_a_stance_model_classifies_each_candidate_in_a_post(aimed):
    posts = [{"text": row["text"]} for row in tiny.aimed_posts(30)[::2]]
    whole = elecbert.voteshare(elecbert.predict(posts, aimed.model, election=ELECTION).table, ELECTION)
    update = last(lines(*posts), model=aimed.model)
    assert update.volume == {"Smith": 30, "Jones": 30}
    assert update.shares == pytest.approx(whole.shares, abs=1e-3)


def test_weights_and_election_day_count_as_in_voteshare():
    posts = [
        {"text": "Smith is great", "likes": 3, "date": "2031-05-01"},
        {"text": "Jones is great", "likes": 1, "date": "2031-05-02"},
        {"text": "Jones is good", "likes": 9, "date": "2031-06-01"},
    ]
    update = last(lines(*posts), weight_column="likes")
    assert (update.shares, update.left_out) == ({"Smith": 75, "Jones": 25}, {"posted after 2031-05-11": 1})


def test_old_posts_leave_the_window():
    updates = following(lines("Smith is great", "Smith is good"), window=2)
    assert next(updates).shares == {"Smith": 100, "Jones": 0}
    append(lines("Jones is great"))
    assert next(updates).shares == {"Smith": 50, "Jones": 50}
    append(lines("rain", "more rain"))
    update = next(updates)
    assert (update.shares, update.volume) == (None, {"Smith": 0, "Jones": 0})


@pytest.mark.parametrize("is_taken_back", [False, True])
def test_a_half_written_line_waits_for_its_end(is_taken_back):
    updates = following(lines("Smith is great") + '{"text": "Jones i')
    assert next(updates).posts_read == 1
    if is_taken_back:  # as `collect` does when it resumes after a crash
        write("live.jsonl", lines("Smith is great", "I love Jones"))
    else:
        append('s great"}')
    update = next(updates)
    assert (update.posts_read, update.broken_lines, update.volume) == (2, 0, {"Smith": 1, "Jones": 1})


@pytest.mark.parametrize("posts", [["Jones!"], ["Jones is great", "Jones is good", "Jones is fine"]])
def test_a_file_that_is_written_anew_is_read_from_its_start(posts):
    updates = following(lines("Smith is great"))
    next(updates)
    write("live.jsonl", lines(*posts))
    assert next(updates).volume == {"Smith": 1, "Jones": len(posts)}


def test_a_rotated_file_is_read_to_its_end_and_then_the_new_one():
    updates = following(lines("Smith is great"))
    next(updates)
    Path("live.jsonl").rename("live.1")
    append(lines("Smith is good") + '{"text": "cut', "live.1")
    write("live.jsonl", lines("Jones is great"))
    update = next(one for one in updates if one.volume["Jones"])
    assert (update.volume, update.broken_lines) == ({"Smith": 2, "Jones": 1}, 1)


def test_broken_lines_are_counted_and_cost_no_other(monkeypatch):
    monkeypatch.setattr("elecbert.monitoring.following.LONGEST_LINE_BYTES", 2_000_000)
    broken = [b"{oops", b'{"text": "\xff"}', b"7", b'{"limit": 3}', b"[" * 500, b"{"]
    broken += [lines("a" * size).encode() for size in (1_000_001, 4_000_000)]
    update = last(b"\xef\xbb\xbf" + b"\r\n".join(lines("Smith is great").encode() + one for one in broken))
    assert (update.posts_read, update.broken_lines, update.volume["Smith"]) == (8, 8, 8)
    assert "Broken lines: 8. The first: it is not JSON" in str(update)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_platforms_pages_are_read_on_one_line_or_many(indent):
    posts = [
        {"id": str(at), "text": f"{name} is great", "author_id": "7"} for at, name in enumerate(["Smith", "Jones"])
    ]
    page = json.dumps({"data": posts, "meta": {"result_count": 2}}, indent=indent) + "\n"
    update = last(page * 2)
    assert (update.posts_read, update.volume) == (4, {"Smith": 1, "Jones": 1})
    assert update.left_out == {"repeats of a post with the same id": 2}


def test_memory_does_not_grow_with_new_authors_and_texts():
    updates, held = following(lines("Smith is great 0"), window=100), []
    next(updates)  # the word lists load slowly when they are traced
    tracemalloc.start()
    for batch in range(9):
        numbers = range(500 * batch, 500 * (batch + 1))
        append(lines(*({"id": str(n), "author": f"voter{n}", "text": f"Smith is great {n}"} for n in numbers)))
        assert next(updates).posts_read == 1 + numbers.stop
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes())
    tracemalloc.stop()
    assert held[-1] - held[3] < 5 * 500 * 8  # not one number a post


def test_a_slow_pipe_gets_an_update_for_each_line_and_ctrl_c_ends_it_cleanly():
    command = [*ELECBERT, "watch", "-", "--election", "us2020", "--json", "--every", "0.05"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        updates = (update for update in map(json.loads, process.stdout) if update["posts_read"])
        for count in (1, 2):
            print(lines("Biden is great"), file=process.stdin, flush=True)
            assert next(updates)["volume"] == {"Biden": count, "Trump": 0}
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (0, "")


def test_the_view_ends_with_the_whole_input():
    command = [*ELECBERT, "watch", "-", "--election", "us2020", "--every", "1000"]
    posts = lines("Biden is great", "Biden is good", "Trump is awful", "Trump is great").strip()
    view = subprocess.run(command, input=posts, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()
    assert view[-3].split()[:3] == ["Biden", "75.0", "%"]
    assert view[-1] == "There is too little data to name a leader."


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text\nBiden\n", "--once", "No line of posts is a post in JSON Lines"),
        ("a,b\n" * 60, "", "No line of posts"),
        (lines({"words": "Biden"}), "--once", "--text-column"),
        (lines("Biden"), "--window 0", "--window"),
        (lines("Biden"), "--about Obama", "not one of the election's candidates"),
        (None, "", "There is no file"),
    ],
)
def test_a_mistake_gets_one_message(cli, content, flags, message):
    if content:
        write("posts", content)
    done = cli("watch", "posts", "--election", "us2020", *flags.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("weight", [{}, {"likes": None}, {"likes": -1}, {"likes": "many"}])
def test_a_post_with_no_sound_weight_is_a_broken_line_and_the_stream_goes_on(weight):
    posts = [{"text": "Smith is great", "likes": 3}, {"text": "Jones is awful"} | weight]
    update = last(lines(*posts, {"text": "Jones is great", "likes": 1}), weight_column="likes")
    assert (update.shares["Smith"], update.broken_lines) == (75, 1)
    assert "likes" in update.first_broken


def test_mentions_are_not_called_support():
    assert "Support" not in str(last(lines("Smith is awful"), method="volume"))
