"""The whole `elecbert voteshare` command on millions of rows: python benchmarks/voteshare_speed.py DATA_FOLDER

Real posts are repeated and made distinct. Their ids, authors, times, states and predictions are synthetic.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import us

from elecbert.classes import SENTIMENT
from elecbert.console import columns
from elecbert.posts.options import BATCH_ROWS
from elecbert.posts.table import Posts
from elecbert.posts.writing import Writer

COMMAND = "import sys, elecbert.cli; elecbert.cli.main(); assert not {'torch', 'sklearn'} & set(sys.modules)"


def predicted_rows(texts: pa.Array, rows: int) -> Iterator[pa.Table]:
    random = np.random.default_rng(0)
    for start in range(0, rows, BATCH_ROWS):
        numbers = np.arange(start, min(start + BATCH_ROWS, rows))
        ids = pa.array(1_300_000_000_000_000_001 + numbers).cast(pa.string())
        chances = random.dirichlet([1, 1, 1], len(numbers)).round(6)
        seconds = np.datetime64("2020-09-01T00:00:00") + random.integers(70 * 86400, size=len(numbers))
        authors = (rows // 3 * random.random(len(numbers)) ** 2).astype(int)
        yield pa.table(
            {
                "id": ids,
                "created_at": np.datetime_as_string(seconds, timezone="UTC").tolist(),
                "author": pc.binary_join_element_wise("user", pa.array(authors).cast(pa.string()), ""),
                "region": pa.array([state.name for state in us.STATES]).take(authors % 50),
                "text": pc.binary_join_element_wise(texts.take(numbers % len(texts)), ids, " "),
                "post_id": ids,
                "target": pa.array(["Biden", "Trump"]).take(random.integers(2, size=len(numbers))),
                "prediction": pa.array(SENTIMENT).take(chances.argmax(axis=1)),
                **{f"p_{name}": column for name, column in zip(SENTIMENT, chances.T, strict=True)},
            }
        )


def measured(arguments: list[str]) -> list[str]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", COMMAND, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("voteshare failed")
    seconds = (time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
    return [*(f"{one:.1f}" for one in seconds), f"{usage.ru_maxrss / 1e6:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--formats", nargs="+", default=["parquet", "csv"])
    options = parser.parse_args()

    texts = pa.concat_tables(Posts(options.data / "corpora/us2020-tweets.csv.gz", {}))["text"].combine_chunks()
    forecast = ["--by", "region", "--by", "day", "--prior", str(options.data / "results/us2016.csv")]
    rows = [["", "seconds", "CPU seconds", "peak GB"]]
    for extension in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            with Writer(path := Path(folder, f"predictions.{extension}")) as writer:
                for table in predicted_rows(texts, options.rows):
                    writer.write(table)
            plain = ["voteshare", str(path), "--election", "us2020"]
            rows.append([extension, *measured(plain)])
            if extension == options.formats[0]:
                rows.append([f"{extension}, by region and day, with a prior", *measured([*plain, *forecast])])
    print(f"{options.rows:,} rows; {platform.machine()}, {os.cpu_count()} cores\n{columns(rows)}")


if __name__ == "__main__":
    main()
