"""Each command, its Python function and the web API, on a small input and a large one. The model is `linear`.

`collect` and `publish` wait on a network, and `demo` is `run`, so those are left out.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import requests

import elecbert
from timing.posts import MOSTLY_RETWEETS, Table, read

_SMALL = 100
_ELECTION = {"election": "us2016"}
# The command, its input and its options. Each may use what an earlier one wrote.
_JOBS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "label": ("label", "posts.csv", {"out": "labelled.csv"}),
    "label, Indonesian": ("label", "indonesian.csv", {"out": "foreign.csv"}),
    "train": ("train", "labelled.csv", {"config": "linear", "out": "model", "overwrite": True}),
    "predict": ("predict", "posts.csv", {"model": "model", "out": "predictions.csv"}),
    "evaluate": ("evaluate", "labelled.csv", {"model": "model"}),
    "sample": ("sample", "predictions.csv", {"out": "gold.xlsx", **_ELECTION}),
    "voteshare": ("voteshare", "predictions.csv", _ELECTION),
    "backtest": ("backtest", "plan.yaml", {}),
    "report": ("report", "predictions.csv", _ELECTION),
    "watch": ("watch", "posts.jsonl", {"once": True, **_ELECTION}),
    "run": ("run", "posts.csv", {"config": "linear", "out": "run", **_ELECTION}),
}


def _seconds(job: Callable[[], object], repeats: int) -> str:
    taken = []
    for _ in range(repeats):
        Path("gold.xlsx").unlink(missing_ok=True)
        shutil.rmtree("run", ignore_errors=True)
        started = time.perf_counter()
        job()
        taken.append(time.perf_counter() - started)
    return f"{statistics.median(taken):.3g}"


def _from_a_shell(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "elecbert", *arguments], check=True, capture_output=True)


def _from_python(command: str, source: str, options: dict[str, Any]) -> None:
    result = getattr(elecbert, command)(source, **options)
    if command == "watch":
        list(result)


def _upload(url: str) -> None:
    job = requests.post(f"{url}/api/jobs", files={"file": ("posts.csv", Path("posts.csv").read_bytes())}).json()["id"]
    requests.post(f"{url}/api/jobs/{job}/start", json=_ELECTION).raise_for_status()
    while requests.get(f"{url}/api/jobs/{job}").json()["state"] in ("queued", "running"):
        time.sleep(0.05)
    requests.get(f"{url}/api/jobs/{job}/labelled").raise_for_status()


def _table(data: Path, rows: int | None) -> Table:
    posts, repeats = read(data / MOSTLY_RETWEETS)[:rows], 5 if rows else 1
    posts.to_csv("posts.csv", index=False)
    posts.to_json("posts.jsonl", orient="records", lines=True)
    read(data / "corpora/id2024-youtube.csv.gz")[: len(posts)].to_csv("indonesian.csv", index=False)
    Path("plan.yaml").write_text("US 2016:\n  election: us2016\n  posts: predictions.csv\n")

    table = [[f"seconds, {len(posts):,} rows", "command", "function"]]
    table.append(["--help", _seconds(partial(_from_a_shell, "--help"), 5), ""])
    for name, (command, source, options) in _JOBS.items():
        flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()]
        shell = partial(_from_a_shell, command, f"--data={source}" if command == "train" else source, *flags)
        table.append(
            [name, _seconds(shell, repeats), _seconds(partial(_from_python, command, source, options), repeats)]
        )
    with elecbert.serve("model", port=0, folder="jobs", block=False) as server:
        url, texts = server.address.url, list(posts["text"][: 1 if rows else 1000])
        ask = partial(requests.post, f"{url}/api/predict", json={"texts": texts})
        table.append([f"web: predict {len(texts):,}", _seconds(lambda: ask().raise_for_status(), 1), ""])
        table.append(["web: from upload to download", _seconds(partial(_upload, url), repeats), ""])
    return table


def measure(data: Path, work: Path) -> Iterator[Table]:
    for rows in (_SMALL, None):
        with tempfile.TemporaryDirectory(dir=work) as folder, chdir(folder):
            yield _table(data, rows)
