"""Small things that many tests do."""

import csv
import resource
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa

from elecbert.election.posts import Posts

ROOT = Path(__file__).parent.parent
ELECTION = {"date": "2031-05-11", "candidates": {"Smith": ["smith", "@AnnSmith"], "Jones": ["jones"]}}
ELECBERT = [sys.executable, "-m", "elecbert"]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_csv(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return Path(name)


def read(posts, *columns, **options):
    """Rows as the one reader gives them: dicts, or tuples or values of `columns`."""
    batches = list(Posts(posts, options, class_columns=["label"] * ("label" in columns)))
    rows = pa.concat_tables(batches, promote_options="default").to_pylist()
    if len(columns) == 1:
        return [row[columns[0]] for row in rows]
    return [tuple(row[column] for column in columns) for row in rows] if columns else rows


def run_on_a_full_disk(command, room):
    """A real process whose writes fail once a file reaches `room` bytes."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return subprocess.run(list(map(str, command)), preexec_fn=limit, capture_output=True, text=True)


def kill_when(command, has_progressed):
    """`kill -9` a real process as soon as it has got somewhere."""
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        while not has_progressed():
            assert process.poll() is None, f"it ended before it could be killed: {process.stderr.read()}"
            time.sleep(0.005)
        process.kill()


def eventually(look):
    """What `look` returns, once that is anything."""
    deadline = time.monotonic() + 120
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
