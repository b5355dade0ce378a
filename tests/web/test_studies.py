import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from helpers import ELECTION, eventually, write
from web_client import StudyClient, aimed_posts, command, polled, serving

import elecbert
from elecbert.study.folder import Study
from elecbert.web.work.costs import expected_seconds

POSTS, TRUTH = aimed_posts(150)


def test_several_files_are_inspected_together_and_the_counts_follow_the_aliases(app):
    study = app.study(("a.csv", "Post,user\nSmith is great,al\nvote Ann,bo"), ("a.csv", "Post,user\nJones spoke,cy"))
    found = study("GET", "/inspection")["posts"]
    assert (found["mentions"], found["columns"]["author"]) == ({"Smith": 1, "Jones": 1}, "user")
    settings = {"candidates": [["Smith", ["Smith", "Ann"]], ["Jones", []]], "columns": {"author": ""}}
    study("PATCH", "", settings=settings)
    found = study("GET", "/inspection")["posts"]
    assert (found["mentions"], found["authors"]) == ({"Smith": 2, "Jones": 1}, 0)

    again = app("POST", f"{study.path}/files", files={"file": ("b.csv", "Post,user\nJones spoke,cy")})
    assert "would count twice" in again.json()["error"]
    assert list(study("DELETE", "/files/uploads/a-2.csv")["files"]) == ["uploads/a.csv"]
    app("POST", f"{study.path}/tables/results", files={"file": ("r.csv", "candidate,votes\nSmith,3\nJones,1")})
    assert "Give the election day" in study("GET", "/inspection")["tables"]["results"]["error"]
    assert "Give the election day" in app("POST", f"{study.path}/estimate").json()["error"]
    study("PATCH", "", settings=settings | {"date": "2031-05-09"})
    assert study("GET", "/inspection")["tables"] == {"results": {"shares": {"Smith": 75, "Jones": 25}}}
    assert app("POST", f"{study.path}/next", json={"coder": "Al"}).status_code == 409


def test_the_time_to_expect_goes_by_the_posts_their_language_and_the_cores():
    usual = expected_seconds("zero-shot", {"en": 100}, 5000, 2)
    for kind, seconds in usual.items():
        assert expected_seconds("zero-shot", {"en": 20, "tl": 80}, 5000, 2)[kind] > seconds
        assert expected_seconds("zero-shot", {"en": 100}, 5000, 8)[kind] < seconds
        assert expected_seconds("zero-shot", {"en": 100}, 50, 2)[kind] < seconds
    assert expected_seconds("llm", {"en": 100}, 5000, 2) is None


def test_a_study_from_the_command_line_is_labelled_in_the_app_and_never_deleted_by_it(app, folder, cli):
    elecbert.run(write("posts.csv", POSTS), ELECTION, "mine", quick=True, labeler="vader")
    assert "is no study" in cli("serve", ".", "--port", 0, "--folder", "jobs").err
    with serving(study="mine", folder=folder) as opener:  # it shares its list with `app`
        study = StudyClient(app, opener("GET", "/api/studies").json()["studies"][0]["id"])
    study("POST", "/sample", overlap=0.5)
    with ThreadPoolExecutor(3) as pool:
        turns = list(pool.map(lambda coder: study.label(coder, 15, TRUTH), "ABC"))
    assert [(turn["yours"], [*turn["item"]]) for turn in turns] == [(15, ["id", "post_id", "target", "text"])] * 3
    assert study("GET", "/progress")["progress"]["shares"] is None
    shown, share = study("GET", "/progress?shares")["progress"], cli("voteshare", "mine", "--json").json()
    assert (shown["shares"], shown["intervals"]) == (share["shares"], share["intervals"])
    assert study("GET", "/agreement")["krippendorff_alpha"] == 1
    mistyped = app("POST", f"{study.path}/workbooks", files={"file": ("a.csv", "id,target,label\n1,Smith,pos?")})
    assert mistyped.json()["error"].endswith("'pos?'. Spell each label positive, neutral or negative.")

    assert study("GET", "")["report"]["is_outdated"]
    after = study.finish("report", by=["week"], compare="2031-05-05", topics={"roads": "road, river"})
    repeated = cli(*shlex.split(after["commands"][0])[1:], "--json").json()
    assert repeated["change"] == study("GET", "/downloads/voteshare")["change"]
    assert "roads" in repeated["groups"]
    for kind in ("accounts", "archive"):
        assert app("GET", f"{study.path}/downloads/{kind}").content.startswith(b"PK")
    assert (after["share"]["shares"], after["report"]["is_outdated"]) == (share["shares"], False)
    study("DELETE", "")
    assert len(Study("mine").labels.table()) == 45


@pytest.mark.usefixtures("without_processes")
def test_labels_are_given_while_the_teacher_runs_and_both_survive_a_kill(chat):
    release = Event()
    chat.reply = lambda prompt: (len(chat.prompts()) <= 16 or release.wait()) and "favor"
    flags = "--teacher", "llm", "--endpoint", chat.url, "--concurrency", 1
    try:
        with command(*flags) as (app, process):
            study = app.study(("posts.csv", aimed_posts(30)[0]))
            study("POST", "/estimate")
            running = polled(lambda: (study("GET", "")["job"]["progress"] or {}).get("running"))
            assert (running["read"], [*running["intervals"]]) == (16, ["Smith", "Jones"])
            eventually(lambda: len(chat.prompts()) == 17)
            assert study("POST", "/cancel")["job"]["state"] == "cancelled"
            study("POST", "/estimate")
            eventually(lambda: len(chat.prompts()) == 18)

            last = study.label("Ann", 5, lambda _: "positive")["item"]["id"]
            answer = {"coder": "Ann", "item": last, "label": "negative", "request": "once"}
            study("POST", "/answers", **answer)
            process.kill()
            process.communicate(timeout=120)
    finally:
        release.set()
    with serving(teacher="llm", endpoint=chat.url) as app:
        study = StudyClient(app, study.id)
        assert study("POST", "/answers", **answer | {"label": "neutral"})["previous"]["label"] == "negative"
        done = study.settled()
    assert (done["job"]["state"], done["labels"]) == ("done", 6)
    assert len(chat.prompts()) == len(set(chat.prompts())) + 2  # only the one that was cut off, twice
    assert elecbert.voteshare(Path(done["folder"])).shares == done["share"]["shares"]


def test_naming_a_shipped_election_is_enough(app):
    study = app.study(("posts.csv", "text\nBiden is great\n"))
    study("PATCH", "", settings={"election": "us2020"})
    settings = study("GET", "")["settings"]
    assert ([name for name, _ in settings["candidates"]], settings["date"]) == (["Biden", "Trump"], "2020-11-03")
    assert app("PATCH", study.path, json={"settings": {"election": "atlantis"}}).status_code == 400
