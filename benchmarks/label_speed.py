"""The whole `elecbert label` command beside pandas and vaderSentiment: python benchmarks/label_speed.py DATA_FOLDER

Real posts are repeated to the wanted number and made distinct, so that skipping duplicates gains nothing.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from machine import describe_machine

from elecbert.console import columns

FILES = {"short": "labelled/us2012-sentiment-train.csv.gz", "long": "corpora/us2020-tweets.csv.gz"}
PANDAS = """
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
posts, scores = pd.read_csv("posts.csv"), SentimentIntensityAnalyzer().polarity_scores
posts["compound"] = posts["text"].apply(lambda text: scores(text)["compound"])
posts.to_csv("pandas.csv", index=False, quoting=1)
"""
COMMANDS = {
    "pandas apply": ["-c", PANDAS],
    "label --exact": ["-m", "elecbert", "label", "posts.csv", "--exact", "--out", "exact.csv"],
    "label": ["-m", "elecbert", "label", "posts.csv", "--out", "mended.csv"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    rows = [["", "posts", "seconds", "posts a second", "against pandas"]]
    for kind, file in FILES.items():
        texts = pd.read_csv(options.data / file, keep_default_na=False)["text"].tolist()
        with tempfile.TemporaryDirectory() as folder:
            distinct = [f"{texts[n % len(texts)]} #n{n}" for n in range(options.posts)]
            pd.DataFrame({"text": distinct}).to_csv(Path(folder, "posts.csv"), index=False, quoting=1)
            seconds = dict.fromkeys(COMMANDS, 0.0)
            for name in [*COMMANDS] * options.rounds:
                started = time.perf_counter()
                subprocess.run([sys.executable, *COMMANDS[name]], cwd=folder, check=True, capture_output=True)
                seconds[name] += (time.perf_counter() - started) / options.rounds
            theirs, ours = (pd.read_csv(Path(folder, name))["compound"] for name in ("pandas.csv", "exact.csv"))
            if not theirs.equals(ours):
                sys.exit("--exact differs from vaderSentiment")
        for name, taken in seconds.items():
            rows.append(
                [name, kind, f"{taken:.1f}", f"{options.posts / taken:,.0f}", f"{seconds['pandas apply'] / taken:.1f}x"]
            )
    print(f"{options.posts:,} distinct posts; {describe_machine()}\n{columns(rows)}")


if __name__ == "__main__":
    main()
