"""The whole `elecbert report` command on millions of rows: python benchmarks/report_speed.py DATA_FOLDER

The rows are those of voteshare_speed.py: real posts, with synthetic ids, authors, times, states and predictions.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import pyarrow as pa
from voteshare_speed import measured, predicted_rows

from elecbert.console import columns
from elecbert.posts.table import Posts
from elecbert.posts.writing import Writer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 5_300_000])
    parser.add_argument("--format", default="parquet")
    options = parser.parse_args()

    texts = pa.concat_tables(Posts(options.data / "corpora/us2020-tweets.csv.gz", {}))["text"].combine_chunks()
    lines = [["rows", "seconds", "CPU seconds", "peak GB", "page MB"]]
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            posts, page = Path(folder, f"predictions.{options.format}"), Path(folder, "report.html")
            with Writer(posts) as writer:
                for table in predicted_rows(texts, rows):
                    writer.write(table)
            figures = measured(["report", str(posts), "--election", "us2020", "--out", str(page)])
            lines.append([f"{rows:,}", *figures, f"{page.stat().st_size / 1e6:.2f}"])
    print(f"{options.format}; {platform.machine()}, {os.cpu_count()} cores\n{columns(lines)}")


if __name__ == "__main__":
    main()
