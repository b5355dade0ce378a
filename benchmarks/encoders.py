"""Which encoder to start from: python benchmarks/encoders.py DATA_FOLDER WORK_FOLDER SET

Each candidate is scored on validation rows, and only the best on the test rows. Models are kept in WORK_FOLDER.
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
from families import philippine_split
from machine import describe_machine

import elecbert
from elecbert.common.console import columns
from elecbert.models.zero_shot.checkpoints import MULTILINGUAL

_GERMAN = {
    "config": "multilingual",
    "frozen_layers": 6,
    "batch_size": 16,
    "learning_rate": 1e-4,
    "rebalance": "weights",
}
_GERMAN |= {"targets": False, "validation_share": 0.2}
_SMALL = {"config": "stance", "model": "distilbert/distilbert-base-uncased", "frozen_layers": 0, "prepare": "links"}
_SMALL |= {"max_length": 64, "validation_share": 0.2}
_PHILIPPINE = {"config": "multilingual", "frozen_layers": 6, "learning_rate": 1e-4, "epochs": 1, "hidden_share": 0.3}

CANDIDATES: dict[str, dict[str, dict[str, Any]]] = {
    "de2021": {"mdeberta": _GERMAN | {"model": MULTILINGUAL}, "xlm-r": _GERMAN},
    "us2020": {"distilbert": _SMALL, "distilbert-mlm": _SMALL | {"mlm_steps": 400}},
    "ph2022": {"linear": {"config": "linear", "hidden_share": 0.3}, "mdeberta": _PHILIPPINE | {"model": MULTILINGUAL}},
}


def training_and_test(name: str, data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    def read(file: str) -> pd.DataFrame:
        return pd.read_csv(data / f"{file}.csv.gz", keep_default_na=False).filter(["text", "target", "label"])

    if name == "ph2022":
        return philippine_split(data)
    if name == "us2020":  # with the same election's unlabelled posts
        parts = map(read, ["labelled/us2020-stance-train", "corpora/us2020-tweets"])
        return pd.concat(parts, ignore_index=True), read("labelled/us2020-stance-test")
    posts = read("labelled/de2021-sentiment")
    return posts[: len(posts) // 2], posts[len(posts) // 2 :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("set", choices=CANDIDATES)
    options = parser.parse_args()

    training, test = training_and_test(options.set, options.data)
    trained = {
        name: elecbert.train(training, options.work / f"{options.set}-{name}", reuse=True, **settings)
        for name, settings in CANDIDATES[options.set].items()
    }
    scores = {name: one.best["macro_f1"] for name, one in trained.items()}
    print(describe_machine())
    print(columns([["", "validation macro-F1"], *([name, f"{score:.3f}"] for name, score in scores.items())]))
    best = trained[max(scores, key=scores.__getitem__)].model
    print(elecbert.evaluate(test, best, cache=options.work / "answers"))


if __name__ == "__main__":
    main()
