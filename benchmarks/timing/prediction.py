"""Prediction with one BERT-base beside transformers.pipeline. Loading the model is not timed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import torch

from elecbert.inference.predictor import Predictor
from elecbert.models.loading import load_classifier
from elecbert.models.options import ModelOptions
from timing.peers import Predict, pipeline
from timing.posts import FILES, MOSTLY_RETWEETS, Table, read
from timing.time_to_quality import stock_bert

_ROUNDS = 3
_TARGET = "Trump"  # for posts that have none


class Lap(NamedTuple):
    posts_a_second: float
    labels: np.ndarray


def ours(model: Path, **options: Any) -> Predict:
    classifier = load_classifier(model, ModelOptions(**options))

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        predictor = Predictor(classifier)  # a new one remembers no answers
        return predictor.decide(predictor(pa.table({"text": texts, "target": targets}))).to_pylist()

    return predict


def race(contenders: Mapping[str, Predict], posts: pd.DataFrame) -> dict[str, Lap]:
    """They take turns on each part of the posts."""
    texts, targets = list(posts["text"]), list(posts.get("target", [_TARGET] * len(posts)))
    seconds: defaultdict[str, float] = defaultdict(float)
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for predict in contenders.values():
        predict(texts[:8], targets[:8])
    for rows in np.array_split(np.arange(len(posts)), _ROUNDS):
        part = slice(rows[0], rows[-1] + 1)
        for name, predict in contenders.items():
            started = time.perf_counter()
            labels[name] += predict(texts[part], targets[part])
            seconds[name] += time.perf_counter() - started
    return {name: Lap(len(posts) / seconds[name], np.array(labels[name])) for name in contenders}


def against_the_first(contenders: Mapping[str, Predict], data: Path, count: int) -> Table:
    rows = [["", "posts", "posts a second", "ratio", "same label"]]
    for kind, file in FILES.items():
        laps = race(contenders, read(data / file).drop_duplicates("text").sample(count, random_state=0))
        first = next(iter(laps.values()))
        for name, (speed, labels) in laps.items():
            same = np.mean(labels == first.labels)
            rows.append([name, kind, f"{speed:,.1f}", f"{speed / first.posts_a_second:.2f}x", f"{same:.1%}"])
    return rows


def measure(data: Path, work: Path) -> Iterator[Table]:
    model = stock_bert(data, work)
    contenders = {
        "pipeline, batch 32": pipeline(model),
        "the same, sorted by length": pipeline(model, sorts=True),
        "sorted, in bf16": pipeline(model, sorts=True, dtype=torch.bfloat16),
        "elecbert": ours(model),
        "elecbert --precision bf16": ours(model, precision="bf16"),
    }
    yield against_the_first(contenders, data, 768)

    posts, quickest = read(data / MOSTLY_RETWEETS)[:3000], contenders["elecbert --precision bf16"]
    plain, distinct = (race({"": quickest}, some)[""][0] for some in (posts, posts.drop_duplicates("text")[:768]))
    yield [["skipping duplicates, in 3,000 posts of election day", f"{plain / distinct:.2f}x"]]
