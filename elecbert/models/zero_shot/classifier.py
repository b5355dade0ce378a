"""An entailment model as a Classifier: how well does a post bear out "the author supports Smith"?

Each hypothesis gets its log-odds of being entailed. These are far too sure, and lean toward "against", so they are
scaled and shifted to fit people's labels. benchmarks/zero_shot_calibration.py makes the numbers from training rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from elecbert.common.console import progress
from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import CLASSES_OF_TASK, EMOTIONS, NEUTRAL
from elecbert.data.labels import ZERO_SHOT
from elecbert.models.classifier import Classifier
from elecbert.models.folder import public_name
from elecbert.models.options import ModelOptions
from elecbert.models.questions import entailment_index
from elecbert.models.transformer.runner import Runner
from elecbert.models.vader.scoring import Vader
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS

# Posts that are saved together: the most that a crash can cost.
_PIECE = 256


class Hypotheses(NamedTuple):
    sentences: tuple[str, ...]
    scale: float
    shifts: tuple[float, ...]


STANCE_TOWARD = Hypotheses(
    ("The author of this tweet opposes {target}.", "The author of this tweet supports {target}."), 0.31, (0.54, 0.88)
)
SENTIMENT_TOWARD = Hypotheses(
    ("This text is negative about {target}.", "This text is positive about {target}."), 0.21, (0.31, 0.59)
)
SENTIMENT_OF_POST = Hypotheses(
    ("This text expresses negative sentiment.", "This text expresses positive sentiment."), 0.26, (0.78, 0.34)
)
EMOTIONS_OF_POST = Hypotheses(
    tuple(f"This text expresses {emotion}." for emotion in EMOTIONS),
    0.31,
    (0.88, -0.71, 0.81, -0.09, 0.84, 0.13, -1.83, -1.15),
)
# Those of the election posts that the numbers were fitted to.
CLASS_SHARES = {"stance": (0.39, 0.33, 0.28), "sentiment": (0.44, 0.32, 0.24)}


class ZeroShotClassifier(Classifier):
    knows_aliases = False
    no_answer_reason = "not English"

    def __init__(self, model: str, options: ModelOptions) -> None:
        task = options.task or "sentiment"
        self._reads_english_only = not model
        model = model or DEFAULT_MODELS[task]
        self.name, self.weights = f"{ZERO_SHOT}:{public_name(model)}", model
        self.classes, self.class_shares = CLASSES_OF_TASK[task], CLASS_SHARES.get(task)
        self.multi_label, self.reads_target = task == "emotions", task != "emotions"
        self._toward = STANCE_TOWARD if task == "stance" else SENTIMENT_TOWARD
        self._whole = EMOTIONS_OF_POST if self.multi_label else SENTIMENT_OF_POST
        self._runner = Runner(model, options, favour_speed=True)
        entailed = entailment_index(labels := self._runner.config.id2label)
        if entailed is None:
            raise ElecbertError(f"{model} is no entailment model: its classes are {listing(labels.values())}.")
        self._entailed = entailed
        self.identity = repr((self._runner.stamp, self._toward, self._whole, self._reads_english_only))

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        with progress("Asking", "post", len(texts)) as bar:
            for start in range(0, len(texts), _PIECE):
                rows = np.arange(start, min(start + _PIECE, len(texts)))
                probabilities = np.full((len(rows), len(self.classes)), np.nan)
                if self._reads_english_only:
                    rows = rows[~np.isnan(Vader().compounds(texts[start : start + _PIECE], english_only=True))]
                if len(rows):
                    probabilities[rows - start] = self._calibrated(
                        [texts[at] for at in rows], [targets[at] for at in rows]
                    )
                bar.update(len(probabilities))
                yield probabilities

    def _calibrated(self, texts: list[str], targets: list[str]) -> np.ndarray:
        kinds = [self._toward if target else self._whole for target in targets]
        scores = [[kind.scale] for kind in kinds] * self.log_odds(texts, targets, kinds) + [
            kind.shifts for kind in kinds
        ]
        return expit(scores) if self.multi_label else softmax(np.insert(scores, NEUTRAL, 0, axis=1), axis=1)

    def log_odds(self, texts: list[str], targets: list[str], kinds: list[Hypotheses]) -> np.ndarray:
        """A row for each text and a column for each of its hypotheses."""
        sentences = [
            sentence.replace("{target}", target)
            for kind, target in zip(kinds, targets, strict=True)
            for sentence in kind.sentences
        ]
        logits = self._runner.logits([text for text in texts for _ in kinds[0].sentences], sentences)
        others = logsumexp(np.delete(logits, self._entailed, axis=1), axis=1)
        return (logits[:, self._entailed] - others).reshape(len(texts), -1)
