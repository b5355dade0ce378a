"""The web app as its page uses it, in this process or as `elecbert serve`."""

import json
import subprocess
from contextlib import contextmanager

import requests
from helpers import ELECBERT, eventually

import elecbert

CANDIDATES = [["Smith", ["@AnnSmith"]], ["Jones", []]]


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
        eventually(lambda: self.status(job)["state"] not in ("queued", "running"))
        return self.status(job)

    def download(self, job, kind="labelled"):
        assert self.outcome(job)["error"] is None
        return self("GET", f"/api/jobs/{job}/{kind}")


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
