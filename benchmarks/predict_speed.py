"""Prediction beside transformers.pipeline: python benchmarks/predict_speed.py DATA_FOLDER MODEL_FOLDER

The posts are distinct, loading the model is not timed, and the contenders take turns on each round of posts.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import transformers
from label_speed import FILES
from machine import describe_machine

from elecbert.config import Precision
from elecbert.console import columns
from elecbert.models.classifier import load_classifier
from elecbert.models.options import ModelOptions
from elecbert.models.predictor import Predictor

Contender = Callable[[list[str]], list[str]]
PEER = "pipeline, batch 32"


def contenders(model: str) -> dict[str, Contender]:
    def ours(precision: Precision) -> Contender:
        predictor = Predictor(load_classifier(model, ModelOptions(precision=precision)))
        return lambda texts: predictor.decide(predictor(pa.table({"text": texts}))).to_pylist()

    entrants = {"elecbert": ours("auto"), "elecbert --precision bf16": ours("bf16")}
    pipeline = transformers.pipeline("text-classification", model, batch_size=32, truncation=True)
    return {PEER: lambda texts: [answer["label"] for answer in pipeline(texts)]} | entrants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model")
    parser.add_argument("--posts", type=int, default=768)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    entrants = contenders(options.model)
    rows = [["", "posts", "posts a second", "against pipeline", "same label"]]
    for kind, file in FILES.items():
        texts = pd.read_csv(options.data / file, keep_default_na=False)["text"].drop_duplicates()
        chosen = texts.sample(options.posts, random_state=0).tolist()
        seconds: defaultdict[str, float] = defaultdict(float)
        labels: defaultdict[str, list[str]] = defaultdict(list)
        for turn in range(options.rounds):
            for name, predict in entrants.items():
                started = time.perf_counter()
                labels[name] += predict(chosen[turn :: options.rounds])
                seconds[name] += time.perf_counter() - started
        for name, taken in seconds.items():
            same = np.mean(np.array(labels[name]) == np.array(labels[PEER]))
            rows.append([name, kind, f"{options.posts / taken:.1f}", f"{seconds[PEER] / taken:.2f}x", f"{same:.1%}"])
    print(f"{options.posts:,} posts of each kind; {describe_machine()}\n{columns(rows)}")


if __name__ == "__main__":
    main()
