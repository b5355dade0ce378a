"""Two launchers on loopback, joined as two machines would be."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
import tiny
from helpers import ROOT, write_csv

import elecbert

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


@pytest.fixture
def launch():
    started = []

    def start(script, *arguments, folders=(".", ".")):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        for rank, folder in enumerate(folders):
            launcher = ["--config_file", ROOT / "configs/accelerate/multi-machine.yaml", "--machine_rank", rank]
            address = ["--main_process_ip", "127.0.0.1", "--main_process_port", port]
            command = [sys.executable, "-m", "accelerate.commands.launch", *launcher, *address, ROOT / script]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            arguments = list(map(str, arguments))
            started.append(
                psutil.Popen([*map(str, command), *arguments], cwd=folder, env=os.environ | LOOPBACK, **pipes)
            )
        return started[-2:]

    yield start
    for launcher in started:
        if launcher.poll() is None:
            kill(launcher)


def kill(launcher):
    for process in [*launcher.children(recursive=True), launcher]:
        process.kill()


def kept(folder):
    return list(Path(folder).glob(".out.parquet*.partial/*/*.npy"))


def test_prediction_survives_a_killed_machine_and_equals_one_processs(launch, trained):
    rows = [{"id": str(n), "text": row["text"] * bool(n % 1000)} for n, row in enumerate(tiny.posts(40_000))]
    machines = [Path("first"), Path("second")]  # with no disk in common
    for machine in machines:
        machine.mkdir()
        write_csv(machine / "posts.csv", rows)
    command = ["scripts/predict.py", "posts.csv", "--model", trained.model, "--out", "out.parquet", "--json"]

    first, second = launch(*command, folders=machines)
    while not all(len(kept(machine)) > 1 for machine in machines):
        assert first.poll() is None, first.stderr.read()
        time.sleep(0.005)
    kill(second)
    assert "Another process has stopped" in first.communicate()[1]
    assert not Path("first/out.parquet").exists()

    # A kept answer is marked, to see that it is used and not worked out again.
    for machine in machines:
        entries = np.load(path := max(kept(machine), key=lambda path: path.stat().st_size))
        entries["scores"][0] = [0.125, 0.25, 0.625]
        np.save(path, entries)
    launchers = launch(*command, folders=machines)
    (out, errors), (nothing, _) = (launcher.communicate() for launcher in launchers)
    assert [launcher.returncode for launcher in launchers] == [0, 0], errors
    assert (json.loads(out)["rows"], json.loads(out)["left_out"], nothing) == (len(rows), {"empty": 40}, "")

    two, one = pq.read_table("first/out.parquet"), elecbert.predict("first/posts.csv", trained.model).table
    assert two["id"].equals(one["id"])
    is_marked = np.asarray(two["p_positive"]) == 0.625
    assert len(set(two["text"].filter(is_marked).to_pylist())) == 2
    two, one = two.filter(~is_marked), one.filter(~is_marked)
    assert two["prediction"].equals(one["prediction"])
    np.testing.assert_allclose(two["p_positive"], one["p_positive"], atol=2e-6)
    assert {path.name for machine in machines for path in machine.iterdir()} == {"posts.csv", "out.parquet"}


@pytest.mark.parametrize(("differing", "message"), [("posts", "different posts"), ("model", "different answers")])
def test_machines_that_differ_are_told_so(launch, differing, message):
    for number, machine in enumerate(["first", "second"]):
        elecbert.train(tiny.posts(60, clarity=0.6, seed=number * (differing == "model")), f"{machine}/m", config="svm")
        write_csv(f"{machine}/posts.csv", tiny.posts(20, seed=number * (differing == "posts")))
    first, _ = launch("scripts/predict.py", "posts.csv", "--model", "m", "--out", "a.csv", folders=["first", "second"])
    assert message in first.communicate()[1]
    assert not Path("first/a.csv").exists()


def test_training_survives_a_killed_machine_with_one_processs_losses_and_each_validation_row_once(launch, encoder):
    settings = {"model": encoder, "learning_rate": 1e-3, "epochs": 6, "precision": "fp32", "validation_share": 0.205}
    settings |= {"batch_size": 31}  # which two processes cannot share evenly
    posts = write_csv("posts.csv", tiny.posts(209, (3, 1, 2), clarity=0.7))
    one = elecbert.train(posts, "one", **settings)
    assert one.best["n"] % 2 == 1
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = ["scripts/finetune.py", "--data", posts, "--out", "two", "--json", *flags]

    first, second = launch(*command)
    while not list(Path("two").glob("checkpoints.partial/checkpoint-*/sizes.json")):
        assert first.poll() is None, first.stderr.read()
        time.sleep(0.005)
    kill(second)
    first.communicate()

    out, errors = launch(*command)[0].communicate()
    assert "Resuming from step" in errors
    two = json.loads(out)
    assert (two["processes"], two["best"]["n"]) == (2, one.best["n"])
    for key in ("train_loss", "validation_loss"):
        assert [epoch[key] for epoch in two["epochs"]] == pytest.approx([epoch[key] for epoch in one.epochs], abs=2e-4)
