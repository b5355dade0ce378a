"""The scales and shifts in elecbert/models/zero_shot.py: python benchmarks/zero_shot_calibration.py DATA_FOLDER

They are fitted by maximum likelihood to people's labels, on a few hundred rows of each training file.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from elecbert.common.config import Task
from elecbert.data.classes import EMOTIONS, NEUTRAL, POLARITY
from elecbert.models.options import ModelOptions
from elecbert.models.zero_shot import classifier as zero_shot

FITS: dict[str, tuple[Task, dict[str, int]]] = {
    "STANCE_TOWARD": ("stance", {"us2020-stance": 400, "pstance": 300}),
    "SENTIMENT_TOWARD": ("sentiment", {"us2012-sentiment": 500}),
    "SENTIMENT_OF_POST": ("sentiment", {"semeval2017-sentiment": 500}),
    "EMOTIONS_OF_POST": ("emotions", {"semeval2018-emotion": 300}),
}


def log_likelihood(scores: np.ndarray, rows: pd.DataFrame) -> float:
    if "label" not in rows:
        return log_expit((2 * rows[list(EMOTIONS)].to_numpy() - 1) * scores).sum()
    labels = rows["label"].map(POLARITY).to_numpy()
    scores = np.insert(scores, NEUTRAL, 0 if NEUTRAL in labels else -np.inf, axis=1)
    return log_softmax(scores, axis=1)[np.arange(len(labels)), labels].sum()


def fit(samples: list[pd.DataFrame], log_odds: list[np.ndarray]) -> np.ndarray:
    """The scale, then the shifts."""

    def loss(numbers: np.ndarray) -> float:
        return -sum(map(log_likelihood, (numbers[0] * odds + numbers[1:] for odds in log_odds), samples))

    return minimize(loss, np.zeros(1 + log_odds[0].shape[1])).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fits", nargs="+", choices=FITS, default=list(FITS))
    options = parser.parse_args()

    for name in options.fits:
        task, sizes = FITS[name]
        model = zero_shot.ZeroShotClassifier("", ModelOptions(task=task))
        files = {options.data / "labelled" / f"{stem}-train.csv.gz": size for stem, size in sizes.items()}
        samples = [pd.read_csv(file).sample(size, random_state=0) for file, size in files.items()]
        log_odds = [
            model.log_odds(
                list(rows["text"]), list(rows.get("target", [""] * len(rows))), [getattr(zero_shot, name)] * len(rows)
            )
            for rows in samples
        ]
        numbers = fit(samples, log_odds)
        if name == "SENTIMENT_OF_POST":  # SemEval's posts are far sunnier than an election's
            theirs = np.bincount(samples[0]["label"].map(POLARITY)) / len(samples[0])
            change = np.log(zero_shot.CLASS_SHARES[task] / theirs)
            numbers[1:] += np.delete(change - change[NEUTRAL], NEUTRAL)
        print(name, numbers.round(2).tolist())


if __name__ == "__main__":
    main()
