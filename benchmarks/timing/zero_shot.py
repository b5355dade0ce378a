"""The default teacher for stance beside the `zero-shot-classification` pipeline, on the same model and hypotheses.

The pipeline's answers go through the teacher's calibration, so that the two differ only in their arithmetic.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import transformers
from scipy.special import logit

from elecbert.data.classes import NEUTRAL, STANCE
from elecbert.models.zero_shot.checkpoints import LARGE
from elecbert.models.zero_shot.entailment import premise
from elecbert.models.zero_shot.hypotheses import HYPOTHESES, calibration_of
from timing.peers import Predict, fastest_dtype
from timing.posts import Table
from timing.prediction import comparison, distinct_posts, ours


def zero_shot_pipeline() -> Predict:
    classify = transformers.pipeline("zero-shot-classification", LARGE, batch_size=32, dtype=fastest_dtype())
    calibration = calibration_of([LARGE], "stance")
    assert calibration

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        premises, log_odds = list(map(premise, texts)), np.empty((len(texts), 2))
        for target in set(targets):
            rows = sorted(np.flatnonzero(np.equal(targets, target)), key=lambda row: len(premises[row]))
            asked = [sentence.replace("{target}", target) for sentence in HYPOTHESES["stance"]]
            answers = classify([premises[row] for row in rows], asked, hypothesis_template="{}", multi_label=True)
            log_odds[rows] = logit([[one["scores"][one["labels"].index(each)] for each in asked] for one in answers])
        scores = np.insert(calibration.scores(log_odds[None]), NEUTRAL, 0, axis=1)
        return [STANCE[side] for side in scores.argmax(axis=1)]

    return predict


def measure(data: Path, work: Path) -> Iterator[Table]:
    contenders = {
        f"pipeline, sorted, {fastest_dtype()}": zero_shot_pipeline(),
        "elecbert": ours("zero-shot", task="stance"),
    }
    posts, rows = distinct_posts(data / "labelled/us2020-stance-train.csv.gz", 400), [["the first 48 posts", "seconds"]]
    for name, predict in contenders.items():  # in which elecbert makes its check
        started = time.perf_counter()
        predict(list(posts["text"][:48]), list(posts["target"][:48]))
        rows.append([name, f"{time.perf_counter() - started:.0f}"])
    yield rows
    yield comparison(contenders, posts[48:], "the others")
