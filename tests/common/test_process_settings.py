import csv
import json
import logging
import subprocess
import sys

import pytest
import tiny
from helpers import write, write_csv

from elecbert.common.process_settings import logging_errors_only
from elecbert.election.posts import Posts

# The libraries come first, since what their own import does is not ours to put back.
SCRIPT = """
import csv, ctypes, gc, json, logging, os, random, sys
import accelerate, datasets, evaluate, huggingface_hub.utils, numpy, rich.console, sklearn, torch, transformers
from transformers import BertModel, Trainer

def is_mapped_apart():
    class Usage(ctypes.Structure):
        _fields_ = [(name, ctypes.c_int) for name in "a b c d mapped_bytes e f g h i".split()]
    libc = ctypes.CDLL(None)
    libc.mallinfo.restype = Usage
    before, block = libc.mallinfo().mapped_bytes, numpy.empty(1 << 29, "u1")
    return libc.mallinfo().mapped_bytes > before

def settings():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {
        "environment": dict(os.environ),
        "logs": {one.name: [one.level, len(one.handlers)] for one in loggers if getattr(one, "level", 0)},
        "bars": [
            datasets.are_progress_bars_disabled(),
            huggingface_hub.utils.are_progress_bars_disabled(),
            transformers.logging.is_progress_bar_enabled(),
            transformers.logging.set_tqdm_hook(None) is None,
        ],
        "threads": torch.get_num_threads(),
        "gc": gc.get_threshold(),
        "csv": csv.field_size_limit(),
        "random": hash((random.getstate(), numpy.random.get_state()[1].tobytes(), bytes(torch.get_rng_state()))),
        "malloc": is_mapped_apart(),
    }

before = settings()
import elecbert.cli
elecbert.train("posts.csv", "model", model=sys.argv[1], max_steps=2)
elecbert.predict("posts.csv", "model")
after = settings()
elecbert.cli.main(["predict", "posts.csv", "--model", "model", "--out", "out.csv"])
print(json.dumps([before, after, settings()]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it asks glibc")
def test_the_library_leaves_a_process_as_it_was_and_the_command_line_tunes_it(encoder, monkeypatch):
    write_csv("posts.csv", tiny.posts(60))
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")  # as under the launcher, where threads are changed too
    done = subprocess.run([sys.executable, write("use.py", SCRIPT), encoder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after, after_command = json.loads(done.stdout.splitlines()[-1])
    assert after == before
    assert (before["malloc"], after_command["malloc"]) == (True, False)
    assert after_command["gc"] > before["gc"]


def test_a_long_field_is_read_and_the_limit_is_back_while_the_caller_has_the_rows():
    limit = csv.field_size_limit()
    batches = iter(Posts(write("long.csv", f'text,id\n"{"word " * limit}",1\n'), {}))
    assert len(next(batches)["text"][0].as_py()) > limit
    assert csv.field_size_limit() == limit


def test_calls_that_overlap_put_a_setting_back_when_the_last_ends():
    logger, quiet = logging.getLogger("some.library"), logging_errors_only("some.library")
    with quiet:
        with quiet:
            pass
        assert logger.level == logging.ERROR
    assert logger.level == logging.NOTSET
