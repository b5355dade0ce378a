"""The web app as its page uses it, in this process or as `elecbert serve`."""

import json
import subprocess
import time
from contextlib import contextmanager

import requests
import tiny
from helpers import ELECBERT

import elecbert

CANDIDATES = [["Smith", ["@AnnSmith"]], ["Jones", []]]


def polled(look):
    """What `look` returns, once that is anything. It asks ever less often, since each look is work for the server."""
    for attempt in range(1, 400):
        if found := look():
            return found
        time.sleep(min(0.02 * attempt**2, 0.4))
    raise AssertionError("it never happened")


class Client:
    def __init__(self, url):
        self.url = url

    def __call__(self, method, path, **options):
        return requests.request(method, self.url + path, timeout=120, **options)

    def upload(self, name, content):
        return self("POST", "/api/jobs", files={"file": (name, content)})

    def start(self, name, content, **order):
        job = self.upload(name, content).json()["id"]
        self("POST", f"/api/jobs/{job}/start", json=order).raise_for_status()
        return job

    def status(self, job):
        return self("GET", f"/api/jobs/{job}").json()

    def outcome(self, job):
        return polled(lambda: (status := self.status(job))["state"] not in ("queued", "running") and status)

    def download(self, job, kind="labelled"):
        assert self.outcome(job)["error"] is None
        return self("GET", f"/api/jobs/{job}/{kind}")

    def study(self, *files, **settings):
        """A new study of (name, content) pairs, about Smith and Jones."""
        made = self("POST", "/api/studies", files=[("file", file) for file in files]).json()
        study = StudyClient(self, made["id"])
        study("PATCH", "", settings={"candidates": [["Smith", ["Smith"]], ["Jones", ["Jones"]]], **settings})
        return study


class StudyClient:
    def __init__(self, app, study_id):
        self.app, self.id, self.path = app, study_id, f"/api/studies/{study_id}"

    def __call__(self, method, path, **sent):
        answer = self.app(method, self.path + path, json=sent or None)
        assert answer.ok, answer.text
        return answer.json()

    def settled(self):
        return polled(lambda: not (study := self("GET", ""))["is_busy"] and study)

    def finish(self, job, **order):
        self("POST", f"/{job}", **order)
        study = self.settled()
        assert study["job"]["state"] == "done", study["job"]["error"]
        return study

    def label(self, coder, count, answer):
        turn = self("POST", "/next", coder=coder)
        for _ in range(count):
            turn = self("POST", "/answers", coder=coder, item=turn["item"]["id"], label=answer(turn["item"]))
        return turn


def aimed_posts(count):
    """A CSV of synthetic posts, and a coder who knows the right answers."""
    rows = tiny.aimed_posts(count, seed=1)
    truth = {(row["text"], row["target"]): tiny.STANCES[row["label"]] for row in rows}
    lines = [f"voter{n},2031-05-{1 + n % 9:02},{row['text']}" for n, row in enumerate(rows[::2])]
    return "\n".join(["author,date,text", *lines]), lambda item: truth[item["text"], item["target"]]


@contextmanager
def serving(*models, folder="jobs", **options):
    with elecbert.serve(models, port=0, folder=folder, block=False, **options) as server:
        yield Client(server.address.url)


@contextmanager
def command(*flags, folder="jobs"):
    arguments = map(str, [*ELECBERT, "serve", "--port", 0, "--json", "--folder", folder, *flags])
    with subprocess.Popen(list(arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Client(json.loads(process.stdout.readline())["url"]), process
        finally:
            process.terminate()
