"""The classical, self-trained and multi-label recipes: python benchmarks/families.py DATA_FOLDER WORK_FOLDER STUDY

Models are kept in WORK_FOLDER, so a second run only scores them.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from machine import describe_machine

import elecbert
from elecbert.common.console import columns
from elecbert.data.classes import EMOTIONS, POLARITY, SENTIMENT
from elecbert.data.labels import polarities
from elecbert.election.definition import Election
from elecbert.evaluation.metrics import score
from elecbert.text.copies import copy_groups
from elecbert.training.data.split import held_out

MULTILINGUAL: Any = {
    "model": "FacebookAI/xlm-roberta-base",
    "frozen_layers": 4,
    "epochs": 2,
    "learning_rate": 4e-5,
    "label_columns": EMOTIONS,
}


def baselines(data: Path, work: Path, recipes: list[str]) -> None:
    """ElecBERT's comparison on VADER's labels, and the same models against people's."""
    labelled = elecbert.label(data / "corpora/us2020-tweets.csv.gz").table
    rows = [["macro-F1 against", "VADER's labels", "people's labels"]]
    for name in recipes or ["naive-bayes", "svm", "xgboost", "linear", "bert"]:
        settings: Any = {"max_steps": 450} if name == "bert" else {"config": name, "validation_share": 0.2}
        trained = elecbert.train(labelled, work / f"us2020-{name}", reuse=True, **settings)
        people = elecbert.evaluate(data / "labelled/us2012-sentiment-test.csv.gz", trained.model)
        rows.append([name, f"{trained.best['macro_f1']:.3f}", f"{people.macro_f1:.3f}"])
    print(columns(rows))


def philippine_split(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fifth of the posts is held out with its copies."""
    posts = pd.read_csv(data / "labelled/ph2022-sentiment.csv.gz", keep_default_na=False)
    is_test = held_out(posts["label"].map(POLARITY).to_numpy(), copy_groups(pa.array(posts["text"])), 0.2, 0)
    return posts[~is_test], posts[is_test]


def self_training(data: Path, work: Path, recipes: list[str]) -> None:
    """With 30 % of the training labels hidden."""
    training, test = philippine_split(data)
    models = []
    for name in recipes or ["philippines-2022", "linear", "multilingual"]:
        out = work / f"ph2022-{name}"
        print(elecbert.train(training, out, config=name, hidden_share=0.3, reuse=True))
        models.append(out)
    print(elecbert.evaluate(test, models))


def emotions(data: Path, work: Path, recipes: list[str]) -> None:
    train, validation, test = (
        data / f"labelled/semeval2018-emotion-{part}.csv.gz" for part in ("train", "val", "test")
    )
    models = [
        elecbert.train(
            [train, validation], work / f"emotion-{name}", config=name, validation_share=0.1, reuse=True
        ).model
        for name in recipes or ["emotions", "cnn", "bilstm", "cnn-bilstm"]
    ]
    print(elecbert.evaluate(test, models, cache=work / "answers"))


def indonesia(data: Path, work: Path, recipes: list[str]) -> None:
    """The emotion paper's study: a teacher labels a sample, a Bi-LSTM learns from it and reads every comment."""
    english = [data / f"labelled/semeval2018-emotion-{part}.csv.gz" for part in ("train", "val")]
    model = elecbert.train(english, work / "emotion-multilingual", config="emotions", reuse=True, **MULTILINGUAL).model
    asking: Any = {"precision": "bf16", "cache": work / "answers"}
    sentiment = elecbert.predict(data / "labelled/id2019-sentiment.csv.gz", model, **asking).table
    assert sentiment
    scores = score(polarities(sentiment["label"]), polarities(sentiment["prediction"]), SENTIMENT)
    print(f"The teacher's emotions as sentiment, against the data set's labels: macro-F1 {scores['macro_f1']:.3f}")
    print(scores["confusion"])

    comments, election = data / "corpora/id2024-youtube.csv.gz", Election.load("id2024")
    labelled = elecbert.label(comments, labeler=model, limit=12_000, **asking).table
    recipe = next(iter(recipes), "bilstm")
    trained = elecbert.train(
        labelled, work / f"id2024-{recipe}", config=recipe, election=election, patience=3, reuse=True
    )
    print(trained)
    table = elecbert.predict(comments, trained.model).table
    assert table
    rows = [["model-labelled", "comments", *EMOTIONS]]
    for name, is_named in zip(election.names, election.named_in(table["text"]).T, strict=True):
        shares = (np.nanmean(np.asarray(table[f"p_{emotion}"])[is_named]) for emotion in EMOTIONS)
        rows.append([name, f"{is_named.sum():,}", *(f"{share:.0%}" for share in shares)])
    print(f"{len(table):,} comments\n{columns(rows)}")


def speed(data: Path, work: Path, recipes: list[str]) -> None:
    """Training on 100,000 distinct tweets with VADER's labels, from the file to the saved model."""
    files = ("corpora/us2020-tweets", "corpora/us2016-tweets", "labelled/semeval2017-sentiment-train")
    texts = pd.concat(pd.read_csv(data / f"{file}.csv.gz")["text"] for file in files).dropna().drop_duplicates()
    elecbert.label(texts.sample(100_000, random_state=0).tolist(), work / "100k.parquet", exact=True)
    rows = [["", "seconds"]]
    for name in recipes or ["naive-bayes", "svm", "xgboost", "linear"]:
        started = time.perf_counter()
        elecbert.train(work / "100k.parquet", work / f"100k-{name}", config=name, overwrite=True)
        rows.append([name, f"{time.perf_counter() - started:.0f}"])
    print(f"{describe_machine()}\n{columns(rows)}")


STUDIES: dict[str, Callable[[Path, Path, list[str]], None]] = {
    study.__name__.replace("_", "-"): study for study in (baselines, self_training, emotions, indonesia, speed)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--recipes", nargs="+", default=[])
    options = parser.parse_args()
    STUDIES[options.study](options.data, options.work, options.recipes)
