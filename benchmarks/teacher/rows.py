"""The rows with people's labels that the teacher is asked about. They are few, since it reads two a second."""

import argparse
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from elecbert.common.config import Task
from elecbert.data.classes import POLARITY


class DataSet(NamedTuple):
    language: str
    task: Task
    # The file and the number of rows to choose and fit on, and the same to score on.
    fitting: tuple[str, int]
    scoring: tuple[str, int]


def _halves(language: str, task: Task, file: str) -> DataSet:
    return DataSet(language, task, (file, 250), (file, 300))


# `run` asks for stance, so us2012 is asked for that, though people labelled its sentiment toward the target.
ENGLISH = {
    "us2020": DataSet("en", "stance", ("us2020-stance-train", 1000), ("us2020-stance-test", 750)),
    "us2012": DataSet("en", "stance", ("us2012-sentiment-train", 1000), ("us2012-sentiment-test", 750)),
    "pstance": DataSet("en", "stance", ("pstance-val", 400), ("pstance-test", 0)),
}
OTHER_LANGUAGES = {
    "de2021": _halves("de", "sentiment", "de2021-sentiment"),
    "it2016": _halves("it", "stance", "it2016-stance"),
    "ph2022": _halves("tl", "sentiment", "ph2022-sentiment"),
    "id2019": _halves("id", "sentiment", "id2019-sentiment"),
}
DATA_SETS = ENGLISH | OTHER_LANGUAGES


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("runs/teacher-cache"), help="keeps the models' answers")
    return parser


def read_file(data: Path, file: str) -> pd.DataFrame:
    """With a `target` that may be empty and, for one label a post, its `side`."""
    rows = pd.read_csv(data / "labelled" / f"{file}.csv.gz", keep_default_na=False)
    return rows.assign(target=rows.get("target", ""), side=rows["label"].map(POLARITY) if "label" in rows else None)


def rows_of(data: Path, name: str, *, scoring: bool) -> pd.DataFrame:
    one = DATA_SETS[name]
    file, size = one.scoring if scoring else one.fitting
    rows = read_file(data, file)
    if one.fitting[0] == one.scoring[0]:
        if name == "ph2022":  # it is sorted by label
            rows = rows.sample(frac=1, random_state=0)
        rows = rows[len(rows) // 2 :] if scoring else rows[: len(rows) // 2]
    return rows.sample(frac=1, random_state=0)[:size].reset_index(drop=True)
