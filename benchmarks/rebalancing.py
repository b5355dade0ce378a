"""The five ways of rebalancing, with a small encoder: python benchmarks/rebalancing.py DATA_FOLDER

Posts from the SemEval-2017 training file are made more imbalanced still, and scored on others from it.
"""

import argparse
import tempfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import elecbert
from elecbert.common.config import Decision, Rebalance
from elecbert.common.console import columns

SHARES = {"negative": 0.06, "neutral": 0.64, "positive": 0.30}
DECISIONS: tuple[Decision, ...] = ("accuracy", "macro-f1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=2000, help="to train on, and as many again to score")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()

    posts = pd.read_csv(options.data / "labelled/semeval2017-sentiment-train.csv.gz").drop_duplicates("text")
    drawn = pd.concat(
        posts[posts["label"] == name].sample(2 * round(share * options.posts), random_state=0)
        for name, share in SHARES.items()
    )
    training, scoring = drawn[::2], drawn[1::2]

    rows = [["", *(f"macro-F1, deciding for {name}" for name in DECISIONS), "interval", "negative share", "seconds"]]
    for method in get_args(Rebalance):
        figures = []
        for seed in range(options.seeds):
            with tempfile.TemporaryDirectory() as out:
                trained = elecbert.train(training, out, config="demo", rebalance=method, seed=seed)
                scores = [elecbert.evaluate(scoring, out, decision=d, cache=out).models[out] for d in DECISIONS]
            half_width = np.ptp(scores[-1]["intervals"]["macro_f1"]) / 2
            share = scores[0]["shares"]["negative"]["probability"]
            figures.append([*(one["macro_f1"] for one in scores), half_width, share, trained.seconds])
        formats = ("{:.3f}", "{:.3f}", "±{:.3f}", "{:.1%}", "{:.0f}")
        rows.append([method, *map(str.format, formats, np.mean(figures, axis=0), strict=False)])
    print(f"{len(scoring):,} posts, against people's labels; {SHARES['negative']:.0%} are negative\n{columns(rows)}")


if __name__ == "__main__":
    main()
