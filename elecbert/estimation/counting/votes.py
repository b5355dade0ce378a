"""How much each post weighs, and whom it supports."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from elecbert.estimation.classifier_error import mixed, unmeasured_allowance
from elecbert.estimation.estimators import get_estimator
from elecbert.estimation.inputs.classifiers import TeacherSample
from elecbert.estimation.inputs.observations import UNCLASSIFIED, Observations, numbered
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Allowance, Shares, Z, normalised
from elecbert.estimation.stats.mentions import Mentions, default_transfer
from elecbert.estimation.stats.ppi import PPI, LabelledSample
from elecbert.estimation.stats.shares import estimate_shares
from elecbert.estimation.stats.transfer import Transfer


class Votes:
    """The observations in `rows` under a method. `whole` is given for a group: the votes that it is a part of."""

    def __init__(self, observations: Observations, method: str, rows: np.ndarray, whole: Votes | None = None) -> None:
        self.observations, self.method, self.rows, self._whole = observations, method, rows, whole
        self.estimator = get_estimator(method)
        self.candidate = observations.candidate[rows]
        self.cluster = numbered(observations.author[rows]) if whole else observations.author[rows]
        self.n_candidates = len(observations.names)

    def part(self, rows: np.ndarray, weight: np.ndarray | None = None) -> Votes:
        """Some of these rows, weighted by the method among themselves unless `weight` is given."""
        part = Votes(self.observations, self.method, rows, self)
        if weight is not None:
            part.weight = weight
        return part

    def for_or_against(self, whom: int) -> Votes:
        """The posts about one candidate, whose share is then the favourable part of those that take a side."""
        theirs = Votes(self.observations, self.method, self.rows[self.candidate == whom])
        theirs.transfer = Transfer(np.roll(np.eye(self.n_candidates), 1, axis=1))
        return theirs

    @cached_property
    def posts(self) -> int:
        return int(self.observations.frequency[self.rows].sum())

    @cached_property
    def weight(self) -> np.ndarray:
        return self.estimator.weights(self.cluster, self.observations.weight[self.rows])

    @cached_property
    def transfer(self) -> Transfer:
        if self._whole:
            return self._whole.transfer.held_fixed()
        if not self.estimator.transfers_by_mentions:
            return Transfer.fixed(self.n_candidates)
        return default_transfer(self.candidate, self.weight * self.observations.frequency[self.rows], self.n_candidates)

    def rule_in_words(self) -> str:
        return self.estimator.describe(self.transfer.in_words(self.observations.names))

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        observations, rows = self.observations, self.rows
        return self.estimator.sides(observations.side[rows], observations.p_against[rows], observations.p_for[rows])

    def shares(self) -> Shares:
        """With an allowance for the classifier's error. A teacher's sample stands for the posts that it left."""
        if not self.from_sample:
            return self.as_classified().allowing(self.allowance)
        direct = self.from_sample.shares.allowing(self.allowance)
        if not (self._whole and self._whole.has_student):
            return direct
        ways = (direct, self._by_student(self._whole))
        return min(ways, key=lambda one: (one.is_thin, np.ptp(one.intervals, axis=1).max()))

    def as_classified(self) -> Shares:
        """Taking each post's class as right, whoever gave it."""
        counts = self.observations.frequency[self.rows] if self.observations.based_on == "counts" else None
        return estimate_shares(
            self.candidate,
            *self._sides,
            weights=self.weight,
            clusters=self.cluster,
            counts=counts,
            transfer=self.transfer,
        )

    def _by_student(self, whole: Votes) -> Shares:
        """A group's share by the student, corrected as the whole was. How the student errs in groups is not known."""
        own, (correction, size) = self.as_classified(), whole._correction
        if not (own.size and size):
            return Shares.unknown(self.n_candidates)
        values = normalised((own.values + correction).clip(0))
        allowance = self._with_copies(unmeasured_allowance(self.imbalance))
        return Shares.of(values, own.sizes * size / (own.sizes + size)).allowing(allowance)

    @cached_property
    def _correction(self) -> tuple[np.ndarray, float]:
        corrected = self.shares()
        return corrected.values - self.as_classified().values, corrected.size

    @cached_property
    def weight_by_source(self) -> np.ndarray:
        """The part of the share that rests on each classifier. The rest is on people's labels."""
        observations, rows, sample = self.observations, self.rows, self.observations.teacher_sample
        weight = self.weight * observations.frequency[rows] * (np.nan_to_num(sample.weight[rows]) if sample else 1)
        by_model = weight * ~observations.is_peoples[rows] * self.estimator.uses_classes
        return np.bincount(observations.source[rows], by_model, len(observations.sources.names)) / (weight.sum() or 1)

    @cached_property
    def weight_by_candidate(self) -> np.ndarray:
        return np.bincount(self.candidate, self.weight * self.observations.frequency[self.rows], self.n_candidates)

    @cached_property
    def imbalance(self) -> float:
        """Between the two most mentioned: 0 if they are mentioned equally, and 1 if only one is."""
        second, first = np.sort(self.weight_by_candidate)[-2:]
        return float((first - second) / (first + second)) if first else 0.0

    @cached_property
    def allowance(self) -> Allowance:
        parts = self.weight_by_source
        if not parts.any():
            return Allowance()
        allowances = [error.allowance(self.imbalance) for error in self.observations.sources.errors]
        return self._with_copies(mixed([*allowances, Allowance()], np.append(parts, max(1 - parts.sum(), 0))))

    def _with_copies(self, allowance: Allowance) -> Allowance:
        """The measured error is for distinct texts. A viral one's copies all rest on one answer of the classifier."""
        by_model = self.weight * ~self.observations.is_peoples[self.rows]
        variance = self.observations.variance_from_copies(self.rows, by_model / (self.weight.sum() or 1))
        return replace(allowance, margin=math.sqrt(allowance.margin**2 + Z**2 * variance))

    @cached_property
    def texts_read(self) -> int:
        """By the teacher, in its sample. People's labels stand beside it, and are no part of it."""
        observations, rows, sample = self.observations, self.rows, self.observations.teacher_sample
        is_read = (sample.weight[rows] > 0) & ~observations.is_labelled[rows] if sample else np.zeros(len(rows), bool)
        return len(np.unique(observations.text_keys(rows[is_read])))

    @cached_property
    def has_student(self) -> bool:
        sample = self.observations.teacher_sample
        return bool(sample and (self.observations.side[self.rows] != UNCLASSIFIED)[~sample.is_taught[self.rows]].any())

    @cached_property
    def from_sample(self) -> PPI | None:
        """The teacher's share, if it read only a sample. Its student narrows the interval, by PPI."""
        if not (self.estimator.uses_classes and (sample := self.observations.teacher_sample)):
            return None
        weight, (against, in_favour) = sample.weight[self.rows], self._sides
        at = np.flatnonzero(weight > 0)
        drawn = LabelledSample(
            at, against[at], in_favour[at], 1 / weight[at], self.observations.text_keys(self.rows[at])
        )
        return PPI(self._mentions(*self._students_sides(sample, drawn)), drawn, use_predictions=True)

    def _students_sides(self, sample: TeacherSample, drawn: LabelledSample) -> Iterator[np.ndarray]:
        """The candidate's mean stands in where the student gave no answer, or was taught it and would seem right."""
        rows = self.rows
        is_students = ~sample.is_taught[rows] & (self.observations.side[rows] != UNCLASSIFIED)
        weight = self.weight * is_students
        if not weight.any():
            weight[drawn.at] = self.weight[drawn.at] / drawn.probability
        totals = np.bincount(self.candidate, weight, self.n_candidates).clip(1e-300)
        against, in_favour = sample.held_out_against[rows], sample.held_out_for[rows]
        polarity = np.argmax([against, 1 - against - in_favour, in_favour], axis=0)
        is_held_out = ~np.isnan(against + in_favour)
        for given, held_out in zip(self._sides, self.estimator.sides(polarity, against, in_favour), strict=True):
            means = np.bincount(self.candidate, weight * given, self.n_candidates) / totals
            yield np.where(is_held_out, held_out, np.where(is_students, given, means[self.candidate].clip(max=1)))

    def labels_for(self, width: float) -> int | None:
        """About how many of people's labels would by themselves give an interval this narrow, if any number would."""
        frequency, shares = self.observations.frequency[self.rows], self.shares().values
        weight = self.weight * frequency
        is_classified = self.observations.side[self.rows] != UNCLASSIFIED
        takes_side = np.average(self.mentions().total_support(), weights=weight * is_classified)
        one_label = np.max(shares * (1 - shares)) / takes_side
        voters = weight.sum() ** 2 / np.sum(np.bincount(self.cluster, weight / np.sqrt(frequency.clip(1))) ** 2)
        if (room := (width / 2 / Z) ** 2 - one_label / voters) <= 0:
            return None
        return max(math.ceil(1 / (room / max(one_label, 1e-12) + 1 / self.posts)), MIN_EFFECTIVE_SIZE)

    def ppi(self, sample: LabelledSample, use_predictions: bool = True, *, two_phase: bool = False) -> PPI:
        """With `two_phase`, the teacher has read all of `sample`, and its own sample stands for the other posts."""
        return PPI(self.mentions(), sample, use_predictions, self.from_sample if two_phase else None)

    def mentions(self) -> Mentions:
        return self._mentions(*self._sides)

    def _mentions(self, against: np.ndarray, in_favour: np.ndarray) -> Mentions:
        return Mentions.of(self.candidate, against, in_favour, self.weight, self.cluster, None, self.transfer)
