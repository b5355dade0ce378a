"""How far each kind of classifier's share has been from the share by people's labels, on elections new to it.

benchmarks/classifier_error.py measures that and writes the file beside this one. A classifier that is not there
is taken to err as much as the worst that is.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from elecbert.estimation.stats.intervals import Allowance
from elecbert.models.provenance import is_by_lexicon, without_digest
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS, writing_of
from elecbert.models.zero_shot.hypotheses import calibration_key
from elecbert.text.language import NO_LANGUAGE, language_of

MEASUREMENTS = Path(__file__).with_name("classifier_error.json")
# Posts from each classifier whose languages are looked at.
LANGUAGE_SAMPLE = 200


@dataclass(frozen=True)
class MeasuredError:
    """In points, over pairs of candidates. `margin` and `stretch` are those of an `Allowance`."""

    classifier: str
    languages: Sequence[str]  # none for the entry that stands for every other
    pairs: int
    mean_absolute_error: float
    worst_error: float
    # The worst error in the part of one candidate's posts that is for, or against, them.
    favourability_error: float
    margin: float
    # The margin if every post is about one candidate, so that no lean toward praise or blame cancels.
    one_sided_margin: float
    stretch: float

    def allowance(self, imbalance: float) -> Allowance:
        """`imbalance` is 0 if the two candidates are mentioned equally, and 1 if only one is."""
        variance = self.margin**2 + imbalance**2 * (self.one_sided_margin**2 - self.margin**2)
        return Allowance(variance**0.5 / 100, self.stretch)


@cache
def _measurements() -> list[MeasuredError]:
    return [
        MeasuredError(**one | {"languages": tuple(one["languages"])}) for one in json.loads(MEASUREMENTS.read_bytes())
    ]


def measured_error(classifier: str, language: str = "en") -> MeasuredError | None:
    """For `vader` or `zero-shot`, or a `label_source` or `prediction_source` that names one of them."""
    kind, _, models = without_digest(classifier.strip()).partition(":")
    teachers = [calibration_key(DEFAULT_MODELS["stance"][writing]) for writing in ("English", "Latin script")]
    if models and calibration_key(models.split("+")) not in teachers:
        return None
    own = [one for one in _measurements() if one.classifier == ("vader" if is_by_lexicon(kind) else kind)]
    return next((one for one in own if language in one.languages or not one.languages), None)


def unmeasured_allowance(imbalance: float) -> Allowance:
    every = [one.allowance(imbalance) for one in _measurements()]
    return Allowance(max(one.margin for one in every), max(one.stretch for one in every))


def favourability_error(sources: Sequence[str]) -> float:
    worst = max(one.favourability_error for one in _measurements())
    return max((one.favourability_error if one else worst for one in map(measured_error, sources)), default=worst)


@dataclass(frozen=True)
class SourceError:
    """One classifier's error on each of some of its posts, by their languages. None where none is measured."""

    errors: Counter[MeasuredError | None]

    @classmethod
    def of(cls, source: str, texts: Sequence[str] = ()) -> Self:
        if not (english := measured_error(source)) or is_by_lexicon(source):  # VADER answers only in English
            return cls(Counter([english]))
        errors = [
            None if writing_of(text) == "other script" else measured_error(source, language)
            for text in texts
            if (language := language_of(text)) != NO_LANGUAGE
        ]
        return cls(Counter(errors or [english]))

    @property
    def measured_part(self) -> float:
        return 1 - self.errors[None] / self.errors.total()

    def allowance(self, imbalance: float) -> Allowance:
        allowances = [one.allowance(imbalance) if one else unmeasured_allowance(imbalance) for one in self.errors]
        return mixed(allowances, np.array(list(self.errors.values())))


def mixed(allowances: Sequence[Allowance], weights: np.ndarray) -> Allowance:
    """For posts that several classifiers have shared. Their errors may all lean one way, so they do not cancel."""
    return Allowance(*np.average([[one.margin, one.stretch] for one in allowances], axis=0, weights=weights).tolist())
