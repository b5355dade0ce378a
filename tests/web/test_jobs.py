import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
from helpers import eventually, write
from web_client import CANDIDATES, StudyClient, command, serving

from elecbert import ElecbertError
from elecbert.web.worker import Worker


@pytest.fixture
def release(chat):
    """A job that uses the chat model keeps running until this is set."""
    event = Event()
    chat.reply = lambda _: event.wait() and "positive"
    yield event
    event.set()


def test_twenty_uploads_at_once_each_get_their_own_answer(app):
    texts = ["", *(f"text\n{n} is {'great' if n % 2 else 'awful'}" for n in range(1, 20))]
    with ThreadPoolExecutor(20) as pool:
        empty, *jobs = pool.map(lambda text: app.start("same.csv", text), texts)
    assert app.outcome(empty)["state"] == "failed"
    answers = [app.download(job).text.splitlines()[1].split(",")[:2] for job in jobs]
    assert answers == [
        [f'"{n} is great"', '"positive"'] if n % 2 else [f'"{n} is awful"', '"negative"'] for n in range(1, 20)
    ]


def test_a_worker_that_crashes_or_fails_takes_the_next_call():
    worker = Worker()
    with pytest.raises(ElecbertError, match="stopped short"):
        worker.call(os._exit, 9)
    with pytest.raises(ElecbertError, match="not your doing"):
        worker.call(int, "secret")
    assert (worker.call(print, "noise"), worker.call(abs, -2)) == (None, 2)
    worker.close()


@pytest.mark.usefixtures("without_processes")
def test_a_restart_keeps_finished_jobs_and_marks_the_others(chat, release):
    with command("--model", "llm", "--endpoint", chat.url) as (app, process):
        finished = app.start("a.csv", "text\ngreat", model="vader")
        labelled = app.download(finished).content
        running, queued = app.start("b.csv", "text\nhello"), app.start("c.csv", "text\nawful", model="vader")
        eventually(chat.prompts)
        with serving() as beside:
            assert [beside.status(job)["state"] for job in (running, queued)] == ["running", "queued"]
        process.kill()
        process.communicate(timeout=120)  # returns only when the workers, which share its pipe, are gone too
    with serving() as app:
        assert app.download(finished).content == labelled
        assert [app.status(job)["state"] for job in (running, queued)] == ["interrupted"] * 2
        app("POST", f"/api/jobs/{queued}/start")
        assert "negative" in app.download(queued).text


def test_a_full_queue_refuses_while_previews_and_predictions_go_on(chat, release):
    with serving("llm", endpoint=chat.url, max_queue=2, max_jobs=3) as app:
        running, queued = app.start("a.csv", "text\none"), app.start("b.csv", "text\ntwo")
        third = app.upload("c.csv", "text\nthree").json()["id"]
        eventually(chat.prompts)
        assert app.status(running)["progress"] == {"step": "Labelling", "done": 0, "total": 1}
        assert app.status(queued)["ahead"] == 1
        assert "The queue is full" in app("POST", f"/api/jobs/{third}/start").json()["error"]
        assert app.upload("d.csv", "text\nfour").status_code == 503
        assert app("POST", f"/api/jobs/{third}/preview").json()["rows"] == [["three"]]
        assert app("POST", "/api/predict", json={"texts": ["fine"], "model": "vader"}).ok

        app("DELETE", f"/api/jobs/{running}")
        assert app("POST", f"/api/jobs/{queued}/start").status_code == 409
        release.set()
        assert "positive" in app.download(queued).text
        assert not list(Path("jobs").glob(f"*-{running[:8]}"))


def test_expired_jobs_are_deleted_unasked_and_nothing_else_is(monkeypatch):
    theirs = write(f"jobs/{'a' * 32}/notes.txt", "mine")
    with serving(keep_hours=1) as app:
        study = app.study(("kept.csv", "text\nhello"))
        job = app.upload("a.csv", "text\nhello").json()["id"]
    monkeypatch.setattr("elecbert.web.workbench.time", SimpleNamespace(time=lambda: time.time() + 7200))
    with serving() as app:
        eventually(lambda: not list(Path("jobs").glob("a-*")))
        assert app("GET", f"/api/jobs/{job}").status_code == 404
        assert (theirs.exists(), StudyClient(app, study.id)("GET", "")["expires"]) == (True, None)


def test_a_second_start_that_fails_leaves_the_first_results(app):
    job = app.start("a.csv", "text\ngreat")
    first = app.download(job).content
    app("POST", f"/api/jobs/{job}/start", json={"text_column": "words"})
    assert app.outcome(job)["state"] == "failed"
    assert app("GET", f"/api/jobs/{job}/labelled").content == first
    assert app("GET", f"/api/jobs/{job}/report").ok


@pytest.mark.usefixtures("without_processes")
def test_a_job_from_the_first_release_opens_as_a_study_and_stays(monkeypatch, tmp_path):
    job, order = "c" * 32, {"text_column": "Post", "model": "vader", "candidates": CANDIDATES, "date": None}
    result = {"rows": 2, "downloads": {"labelled": "labelled.csv"}, "notes": []}
    record = {"id": job, "name": "old.csv", "expires": 1, "is_sample": False, "state": "done", "error": None}
    folder = f"cache/elecbert/jobs/elecbert-job-{job}"
    write(f"{folder}/job.json", json.dumps(record | {"order": order, "result": result}))
    write(f"{folder}/upload.csv", "Post\n@AnnSmith is great\nJones is awful")
    write(f"{folder}/results/labelled.csv", "as it was")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    with serving(folder=None) as app:
        assert (app.download(job).text, app.status(job)["order"]) == ("as it was", order)
        assert [(one["id"], one["expires"]) for one in app("GET", "/api/studies").json()["studies"]] == [(job, None)]
        assert StudyClient(app, job)("GET", "/inspection")["posts"]["mentions"] == {"Smith": 1, "Jones": 1}
