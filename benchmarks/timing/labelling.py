"""The whole `elecbert label` command, CSV to CSV, beside pandas and vaderSentiment."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from timing.posts import FILES, MOSTLY_RETWEETS, Table, made_distinct, read

_POSTS = 1_000_000
_PANDAS = """
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
posts, scores = pd.read_csv("posts.csv"), SentimentIntensityAnalyzer().polarity_scores
posts["compound"] = posts["text"].apply(lambda text: scores(text)["compound"])
posts.to_csv("pandas.csv", index=False, quoting=1)
"""
_COMMANDS = {
    "pandas apply": ["-c", _PANDAS],
    "label --exact": ["-m", "elecbert", "label", "posts.csv", "--exact", "--out", "exact.csv", "--overwrite"],
    "label": ["-m", "elecbert", "label", "posts.csv", "--out", "normalised.csv", "--overwrite"],
}


def _laps(posts: pd.DataFrame, kind: str, work: Path) -> Table:
    posts.to_csv(work / "posts.csv", index=False, quoting=1)
    speeds = {}
    for name, command in _COMMANDS.items():
        started = time.perf_counter()
        subprocess.run([sys.executable, *command], cwd=work, check=True, capture_output=True)
        speeds[name] = len(posts) / (time.perf_counter() - started)
    theirs, ours = (pd.read_csv(work / name)["compound"] for name in ("pandas.csv", "exact.csv"))
    if not theirs.equals(ours):
        sys.exit("--exact differs from vaderSentiment")
    return [[name, kind, f"{speed:,.0f}", f"{speed / speeds['pandas apply']:.2f}x"] for name, speed in speeds.items()]


def measure(data: Path, work: Path) -> Iterator[Table]:
    rows = [["", "posts", "posts a second", "ratio"]]
    for kind, file in FILES.items():
        rows += _laps(pd.DataFrame({"text": made_distinct(list(read(data / file)["text"]), range(_POSTS))}), kind, work)
    posts = read(data / MOSTLY_RETWEETS)
    yield rows + _laps(posts[["text"]], "election day's", work) + _laps(posts, "the same, with `lang`", work)
