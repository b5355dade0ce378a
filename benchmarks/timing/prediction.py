"""Prediction with one BERT-base beside transformers.pipeline, ONNX Runtime and OpenVINO.

Loading is not timed, nor the peers' export and calibration. elecbert's own calibration and check are.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import f1_score

import elecbert
from elecbert.inference.predictor import Predictor
from elecbert.models.loading import load_classifier
from elecbert.models.options import ModelOptions
from timing.int8_peers import onnx_int8, openvino_int8
from timing.peers import Predict, fastest_dtype, pipeline
from timing.posts import FILES, TEST, Table, read

_ROUNDS = 2
_TARGET = "Trump"  # for posts that have none


class Lap(NamedTuple):
    posts_a_second: float
    labels: np.ndarray


def trained_bert(data: Path, work: Path) -> Path:
    if not (work / "bert" / "config.json").exists():
        settings: Any = {"max_steps": 170, "learning_rate": 6e-5, "rebalance": "none", "validation_share": 0.04}
        elecbert.train(data / FILES["short"], work / "bert", **settings)
    return work / "bert"


def ours(model: Path | str, **options: Any) -> Predict:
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


def distinct_posts(file: Path, count: int) -> pd.DataFrame:
    return read(file).drop_duplicates("text").sample(count, random_state=0)


def comparison(contenders: Mapping[str, Predict], posts: pd.DataFrame, kind: str) -> Table:
    laps = race(contenders, posts)
    first = next(iter(laps.values()))
    rows = [[kind, "posts a second", "ratio", "same label", "macro-F1 against people's labels"]]
    for name, (speed, labels) in laps.items():
        score = f"{f1_score(posts['label'], labels, average='macro'):.3f}" if "label" in posts else ""
        same = np.mean(labels == first.labels)
        rows.append([name, f"{speed:,.2f}", f"{speed / first.posts_a_second:.2f}x", f"{same:.1%}", score])
    return rows


def measure(data: Path, work: Path) -> Iterator[Table]:
    model, calibration = trained_bert(data, work), read(data / FILES["short"]).sample(128, random_state=0)
    peers = {
        f"pipeline, sorted, {fastest_dtype()}": pipeline(model, sorts=True, dtype=fastest_dtype()),
        "ONNX Runtime int8": onnx_int8(model),
        "the same, with a third in fp32": onnx_int8(model, spares_outliers=True),
        "OpenVINO int8": openvino_int8(model, list(calibration["text"]), list(calibration["target"])),
    }
    for kind, file, count in (("short", TEST, 2000), ("long", FILES["long"], 800)):
        yield comparison(peers | {"elecbert": ours(model)}, distinct_posts(data / file, count), kind)
