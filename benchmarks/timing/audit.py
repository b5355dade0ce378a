"""The audit beside QUT's coordination-network-toolkit, whose `compute_networks` must be on the PATH.

Both read the posts from a CSV and store the co-tweet and co-retweet edges at 60 seconds, which are compared. elecbert
does the rest of its audit as well. The large inputs are synthetic:
real posts cut and joined, with made-up authors and times.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from elecbert.data.writing.writer import Writer
from elecbert.election.names.mentions import SPEAKER
from timing.posts import FILES, MOSTLY_RETWEETS, Table, read

_BATCH, _START = 100_000, 1_600_000_000
_TROLLS = "ira2017-trolls"
_NETWORKS = ("co_tweet", "co_retweet")
# In a small process of its own, because a child's peak memory starts at its parent's.
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9])
"""


def _in_toolkits_columns(
    ids: np.ndarray, authors: pd.Series, texts: pd.Series, seconds: np.ndarray, retweeted: np.ndarray
) -> pa.Table:
    empty = [""] * len(ids)
    names = ["message_id", "user_id", "username", "repost_id", "reply_id", "message", "timestamp", "urls"]
    return pa.table(
        [ids + 10**17, authors, authors, pa.array(retweeted, mask=retweeted == 0), empty, texts, seconds, empty], names
    )


def _trolls(data: Path) -> Iterator[pa.Table]:
    posts = read(data / f"corpora/{_TROLLS}.csv.gz")
    seconds = pd.to_datetime(posts["created_at"]).to_numpy("datetime64[s]").astype(int)
    retweeted = (pd.factorize(posts["text"])[0] + 1) * posts["text"].str.match(SPEAKER).to_numpy()
    yield _in_toolkits_columns(np.arange(len(posts)), posts["author"], posts["text"], seconds, retweeted)


def _campaign_season(data: Path, rows: int) -> Iterator[pa.Table]:
    """Half are retweets, with a long tail of popularity; one in 50 is by a ring of 25; the rest are distinct."""
    real = pd.concat(read(data / file)["text"] for file in (FILES["long"], MOSTLY_RETWEETS))
    real = pd.Series(real.str.replace(SPEAKER, "", regex=True).unique())
    halves = real.str.slice(0, 80), real.str.slice(-80)
    random = np.random.default_rng(0)
    for start in range(0, rows, _BATCH):
        ids = np.arange(start, start + _BATCH)
        is_ring, is_retweet = ids % 1250 < 25, (ids % 1250 >= 625)
        viral = start + (_BATCH * random.random(_BATCH) ** 6).astype(int)
        item = np.select([is_ring, is_retweet], [ids - ids % 1250, viral], ids)
        first, second = (
            half.take((item * step + item // len(real)) % len(real)).reset_index(drop=True)
            for half, step in zip(halves, (1, 7919), strict=True)
        )
        texts = pd.Series(np.where(is_retweet, "RT @source: ", "")) + first + " " + second
        delay = np.where(is_ring, random.integers(50, size=_BATCH), random.exponential(3600, _BATCH).astype(int))
        author = np.where(is_ring, -(ids // 1250 % 40 * 25 + ids % 25) - 1, rows // 5 * random.random(_BATCH) ** 2)
        authors = "user" + pd.Series(author.astype(int)).astype(str)
        seconds = _START + item * 7919 % rows * 3 + delay
        yield _in_toolkits_columns(ids, authors, texts, seconds, (item + 1) * is_retweet)


def _flood(accounts: int, rows: int = 50_000) -> Iterator[pa.Table]:
    ids = np.arange(rows)
    texts = pd.Series(["The whole country knows who won the debate tonight, and it was not even close"] * rows)
    yield _in_toolkits_columns(ids, "user" + pd.Series(ids % accounts).astype(str), texts, _START + ids % 60, 0 * ids)


def _cost(folder: Path, *commands: list[str]) -> list[float]:
    """Wall seconds, CPU seconds with those of workers, and the largest process's peak GB."""
    costs = [
        json.loads(subprocess.check_output([sys.executable, "-S", "-c", _MEASURED, *command], cwd=folder))
        for command in commands
    ]
    return [*np.sum(costs, axis=0)[:2], np.max(costs, axis=0)[2]]


def _write(batches: Iterator[pa.Table], folder: Path, *, with_toolkit: bool) -> None:
    with Writer(folder / "posts.csv", escape=False) as ours, Writer(folder / "toolkit.csv", escape=False) as theirs:
        for batch in batches:
            times = batch["timestamp"].cast(pa.timestamp("s"))
            ours.write(batch.drop_columns(["timestamp", "user_id"]).append_column("created_at", times))
            theirs.write(batch if with_toolkit else batch[:0])


def _rows(name: str, folder: Path, *, with_toolkit: bool) -> Table:
    def row(program: str, cost: list[float], edges: str = "") -> list[str]:
        return [name, program, *(f"{one:.2f}" for one in cost), edges]

    audit = [sys.executable, "-m", "elecbert", "audit", "posts.csv", "--out", "accounts.csv"]
    if not with_toolkit:
        return [row("elecbert", _cost(folder, audit))]
    ours = _cost(folder, [*audit, "--edges", "edges.csv"])
    toolkit = ["compute_networks", "posts.db"]
    compute = [[*toolkit, "compute", one, "--time_window", "60"] for one in _NETWORKS]
    theirs = _cost(folder, [*toolkit, "preprocess", "toolkit.csv"], *compute)

    edges = read(folder / "edges.csv").astype({"weight": int})
    found = set(edges[edges["edge_type"].isin(_NETWORKS)].itertuples(index=False, name=None))
    with closing(sqlite3.connect(folder / "posts.db")) as database:
        queries = (f"select *, '{one}' from {one}_network where user_1 != user_2" for one in _NETWORKS)
        expected = {edge for query in queries for edge in database.execute(query)}
    agreement = f"{len(found):,}, {len(found ^ expected)} differ"
    rows = [row("elecbert", ours, agreement), row("toolkit", theirs, f"{len(expected):,}")]
    if name == _TROLLS:
        similar = _cost(folder, [*toolkit, "compute", "co_similar_tweet", "--time_window", "60"])
        rows.append(row("toolkit, and near-duplicates", [*np.add(theirs, similar)[:2], max(theirs[2], similar[2])]))
    return rows


def measure(data: Path, work: Path) -> Iterator[Table]:
    table = [["posts", "program", "wall seconds", "CPU seconds", "peak GB", "edges"]]
    for name, batches, with_toolkit in (
        (_TROLLS, _trolls(data), True),
        ("1,000,000", _campaign_season(data, 1_000_000), True),
        ("5,000,000", _campaign_season(data, 5_000_000), False),
        ("a flood of 50,000, by 50,000 accounts", _flood(50_000), False),
        ("a flood of 50,000, by 5,000 accounts", _flood(5000), False),
    ):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            _write(batches, Path(folder), with_toolkit=with_toolkit)
            table += _rows(name, Path(folder), with_toolkit=with_toolkit)
    yield table
