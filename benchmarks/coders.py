"""Coders in the web app: python benchmarks/coders.py DATA_FOLDER [PART...]

`load`: ten coders label us2020-tweets at once while the teacher runs. It reports how long a label takes, from sending
it to having the next post, and whether any was lost. Each coder also asks for the margin and the job, as the page does.

`scripted`: a coder answers from the crowd workers' labels in us2020-stance. The app's share is then compared with
that of `voteshare --gold`, for a file that `sample` wrote and that was filled in from the same labels.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import requests

import elecbert
from elecbert.data.classes import POLARITY, SENTIMENT
from elecbert.study.folder import Study

ELECBERT = [sys.executable, "-m", "elecbert"]
CODERS = 10
POLL_SECONDS = 1


class Client:
    def __init__(self, url: str) -> None:
        self.url, self._session = url, requests.Session()

    def __call__(self, method: str, path: str = "", **sent: Any) -> Any:
        answer = self._session.request(method, self.url + path, json=sent or None, timeout=600)
        assert answer.ok, answer.text
        return answer.json()

    def wait_until(self, is_so: Callable[[Any], object]) -> Any:
        while not is_so(study := self("GET")):
            assert study["is_busy"], study["job"]["error"]
            time.sleep(POLL_SECONDS)
        return study


@contextmanager
def study_of(posts: Path, teacher: str) -> Iterator[Client]:
    with TemporaryDirectory() as folder:
        command = [*ELECBERT, "serve", "--port", "0", "--json", "--folder", folder, "--teacher", teacher]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                url = json.loads(server.stdout.readline())["url"] + "/api"
                made = requests.post(f"{url}/studies", files={"file": (posts.name, posts.read_bytes())}, timeout=600)
                study = Client(f"{url}/studies/{made.json()['id']}")
                study("PATCH", settings=Client(url)("GET", "/setup")["elections"]["us2020"]["settings"])
                yield study
            finally:
                server.terminate()


def load(options: argparse.Namespace) -> None:
    with study_of(options.data / "corpora/us2020-tweets.csv.gz", options.teacher) as study:
        study("POST", "/estimate", model="vader")  # so that there is a margin to work out after each label
        study.wait_until(lambda found: not found["is_busy"] and found["has_estimate"])
        study("POST", "/estimate", quick=False)
        first = study.wait_until(lambda found: (found["job"]["progress"] or {}).get("running"))
        end = time.monotonic() + options.seconds

        def code(number: int) -> list[tuple[str, str, str, str, float]]:
            client, coder, chance, given = Client(study.url), f"coder {number}", random.Random(number), []
            item = client("POST", "/next", coder=coder)["item"]
            while item and time.monotonic() < end:
                time.sleep(chance.uniform(0, 2 * options.pause))
                label, started = chance.choice(SENTIMENT), time.perf_counter()
                turn = client("POST", "/answers", coder=coder, item=item["id"], label=label)
                given.append((coder, item["post_id"], item["target"], label, time.perf_counter() - started))
                item = turn["item"]
            return given

        def watch(_: int) -> None:
            client = Client(study.url)
            while time.monotonic() < end:
                client("GET", "/progress"), client("GET")
                time.sleep(POLL_SECONDS)

        with ThreadPoolExecutor(2 * CODERS) as pool:
            watchers = pool.map(watch, range(CODERS))
            given = [one for own in pool.map(code, range(CODERS)) for one in own]
            list(watchers)
        last = study("GET")
        stored = Study(last["folder"]).labels.table().select(["coder", "post_id", "target", "label"]).to_pylist()
    lost = {one[:4] for one in given} - {tuple(row.values()) for row in stored}
    median, high, worst = 1000 * np.percentile([one[-1] for one in given], [50, 95, 100])
    read = [found["job"]["progress"]["running"]["read"] for found in (first, last)]
    print(f"{CODERS} coders gave {len(given):,} labels in {options.seconds:g} s, and {len(lost)} were lost.")
    print(
        f"A label took {median:.0f} ms at the median, {high:.0f} ms at the 95th percentile and {worst:.0f} ms at most."
    )
    print(f"The teacher read {read[1] - read[0]:,} posts meanwhile, and its job was then {last['job']['state']}.")


def scripted(options: argparse.Namespace) -> None:
    posts = pd.concat(map(pd.read_csv, sorted(options.data.glob("labelled/us2020-stance-*.csv.gz"))))
    truth = {(row.text, row.target): SENTIMENT[POLARITY[row.label]] for row in posts.itertuples()}
    with TemporaryDirectory() as folder:
        posts[["text", "target"]].to_csv(unlabelled := Path(folder, "posts.csv"), index=False)
        with study_of(unlabelled, options.teacher) as study:
            study("POST", "/estimate")
            made = study.wait_until(lambda found: not found["is_busy"] and found["has_estimate"])
            item = study("POST", "/next", coder="script")["item"]
            for _ in range(options.labels):
                label = truth[item["text"], item["target"]]
                item = study("POST", "/answers", coder="script", item=item["id"], label=label)["item"]
            in_app = study("GET", "/progress?shares")["progress"]

            drawn = elecbert.sample(made["folder"], Path(folder, "blank.csv"), n=options.labels).to_frame()
            drawn["label"] = [truth[row.text, row.target] for row in drawn.itertuples()]
            drawn.to_csv(gold := Path(folder, "gold.csv"), index=False)
            command = [*ELECBERT, "voteshare", made["folder"], "--json"]
            shares = {
                "the app": in_app,
                "voteshare STUDY": json.loads(subprocess.check_output(command)),
                "voteshare STUDY --gold": json.loads(subprocess.check_output([*command, "--gold", str(gold)])),
                "every post's label": vars(elecbert.voteshare(posts, "us2020")),
            }
    for name, share in shares.items():
        low, high = share["intervals"]["Biden"]
        print(f"{name:24} Biden {share['shares']['Biden']:.4f} ({low:.4f} to {high:.4f})")


if __name__ == "__main__":
    parts = {"load": load, "scripted": scripted}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--teacher", default="zero-shot")
    parser.add_argument("--seconds", type=float, default=120, help="for which the ten coders label")
    parser.add_argument("--pause", type=float, default=1, help="mean seconds that a coder takes to read a post")
    parser.add_argument("--labels", type=int, default=300, help="that the scripted coder gives")
    arguments = parser.parse_args()
    print(f"{os.process_cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} before the start")
    for part in arguments.parts or parts:
        parts[part](arguments)
