"""The real posts that are timed."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

type Table = list[list[str]]

FILES = {"short": "labelled/us2012-sentiment-train.csv.gz", "long": "corpora/us2020-tweets.csv.gz"}
TEST = "labelled/us2012-sentiment-test.csv.gz"
MOSTLY_RETWEETS = "corpora/us2016-tweets.csv.gz"


def read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, keep_default_na=False, dtype=str)


def made_distinct(texts: Sequence[str], numbers: range) -> list[str]:
    """The texts over and over, each with its number in front, so that skipping duplicates gains nothing."""
    return [f"#n{number} {texts[number % len(texts)]}" for number in numbers]
