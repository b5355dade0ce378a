"""A synthetic sample: the fictional presidential election of Veldmark. `compose.py` wrote the posts."""

import csv
from collections.abc import Iterable
from pathlib import Path

POSTS = Path(__file__).with_name("posts.csv")
ELECTION = Path(__file__).with_name("election.yaml")
CAUTION = "The sample is synthetic and its election fictional: its figures show only that the pipe runs."


def holds(texts: Iterable[str]) -> bool:
    """Whether all of `texts` are from the sample, so that scores on them can be marked as no evidence."""
    with POSTS.open(encoding="utf-8", newline="") as file:
        ours = {row["text"] for row in csv.DictReader(file)}
    return all(text in ours for text in texts)
