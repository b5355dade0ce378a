"""What an entailment model is asked, and how its log-odds become probabilities.

Log-odds are far too sure, and each model leans its own way. So they are scaled and shifted to fit people's labels, for
each model and question. benchmarks/zero_shot_calibration.py writes the numbers to the file beside this one.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elecbert.data.classes import EMOTIONS

CALIBRATIONS = Path(__file__).with_name("calibration.json")

# One for each side or emotion.
HYPOTHESES = {
    "stance": ("The author of this tweet opposes {target}.", "The author of this tweet supports {target}."),
    "sentiment toward": ("This text is negative about {target}.", "This text is positive about {target}."),
    "sentiment": ("This text expresses negative sentiment.", "This text expresses positive sentiment."),
    "emotions": tuple(f"This text expresses {emotion}." for emotion in EMOTIONS),
}
# Those of the English election posts that the numbers were fitted to.
CLASS_SHARES = {"stance": (0.39, 0.33, 0.28), "sentiment": (0.44, 0.32, 0.24)}


def question_of(task: str, target: str) -> str:
    """A key of `HYPOTHESES`."""
    if task == "emotions" or (task == "stance" and target):
        return task
    return "sentiment toward" if target else "sentiment"


class Calibration(NamedTuple):
    scales: Sequence[float]  # one for each model
    shifts: Sequence[float]  # one for each hypothesis

    def scores(self, log_odds: np.ndarray) -> np.ndarray:
        """From an array of models by posts by hypotheses."""
        return np.tensordot(self.scales, log_odds, 1) + self.shifts


def calibration_key(models: Sequence[str]) -> str:
    """Without the owner, so that a downloaded folder of the same name has its calibration too."""
    return "+".join(name.rpartition("/")[2] for name in models)


def calibration_of(models: Sequence[str], question: str) -> Calibration | None:
    found = _calibrations().get(calibration_key(models), {}).get(question)
    return Calibration(**found) if found else None


@cache
def _calibrations() -> dict[str, dict[str, dict[str, list[float]]]]:
    return json.loads(CALIBRATIONS.read_bytes())
