"""Removing a classifier's bias with a labelled sample: PPI++ (Angelopoulos, Duchi and Zrnic, 2023) for a ratio.

A share is one mean over another. Each is the sample's mean by people's labels, plus `power` times the amount by which
the classifier's mean over all posts differs from its mean over the sample. That is consistent whatever the classifier
says; `power` is chosen for the least variance, and 0 is the labels alone.

The variance has two parts: from labelling only some posts, and from these authors being only some of those who might
have posted. More labels shrink the first.

Where the classifier has itself read only a sample, its mean over all posts is an estimate too, and that adds a third
part. This is two-phase sampling.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from elecbert.common.errors import ElecbertError
from elecbert.estimation.stats.intervals import Shares, Z, normalised, wilson_interval
from elecbert.estimation.stats.mentions import Mentions, checked_indices, checked_numbers
from elecbert.estimation.stats.transfer import Transfer

# With fewer authors than this, a variance is itself too noisy to tune on or to rely on.
_FEWEST_TO_TUNE = 20
# The best power is near 1 for calibrated probabilities, and above it for timid ones.
_MOST_POWER = 2
# A sample of n with no mistake still allows a rate of 3/n.
_UNSEEN_MISTAKES = 3


def ppi_shares(
    candidate: ArrayLike,
    p_against: ArrayLike,
    p_for: ArrayLike,
    labelled: ArrayLike,
    y_against: ArrayLike,
    y_for: ArrayLike,
    *,
    inclusion_probability: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    transfer: Transfer | None = None,
    use_predictions: bool = True,
) -> PPI:
    """Shares whose intervals allow for the classifier's errors, by prediction-powered inference.

    The first three arrays, `weights`, `clusters` and `transfer` are those of `estimate_shares`. `labelled` has the
    indices of a random sample of their entries, and `y_against` and `y_for` people's labels for it. With no
    `inclusion_probability` for each, it is a simple random sample.

    Here 60 % of the posts praise candidate 0 and the rest attack, but the classifier misses a third of the praise:

    >>> y = np.arange(3000) % 5 < 3
    >>> predicted = np.arange(3000) % 5 < 2
    >>> at = np.random.default_rng(0).choice(3000, 300, replace=False)
    >>> fit = ppi_shares(np.zeros(3000, int), ~predicted, predicted, at, ~y[at], y[at])
    >>> low, high = fit.shares.intervals[0]
    >>> bool(predicted.mean() < low < y.mean() < high)
    True
    >>> bool(high - low < np.ptp(fit.labels_alone.intervals[0]))
    True
    """
    mentions = Mentions.of(candidate, p_against, p_for, weights, clusters, None, transfer)
    at = checked_indices("labelled", labelled, len(mentions.candidate))
    if len(np.unique(at)) < len(at):
        raise ElecbertError("`labelled` has an index twice. Give the mean of its labels once.")
    if inclusion_probability is None:
        inclusion_probability = np.full(len(at), len(at)) / len(mentions.candidate)
    probability = checked_numbers("inclusion_probability", inclusion_probability, len(at), 1)
    if not probability.all():
        raise ElecbertError("Each `inclusion_probability` must be above 0.")
    against, in_favour = (
        checked_numbers("y_against", y_against, len(at), 1),
        checked_numbers("y_for", y_for, len(at), 1),
    )
    return PPI(mentions, LabelledSample(at, against, in_favour, probability), use_predictions)


@dataclass(frozen=True)
class LabelledSample:
    """The sample. Each array has an entry for each labelled post and candidate."""

    at: np.ndarray  # its place among all the entries
    against: np.ndarray  # the part of its coders who said so
    in_favour: np.ndarray
    probability: np.ndarray  # of its being in the sample
    # The same for copies of a text, which are drawn and labelled together. None if each entry was drawn by itself.
    unit: np.ndarray | None = None

    def among(self, places: np.ndarray) -> LabelledSample:
        """Its part among some of the entries, whose `places` are in order, numbered as those are."""
        at = np.searchsorted(places, self.at)
        inside = np.append(places, -1)[at] == self.at
        unit = None if self.unit is None else self.unit[inside]
        return LabelledSample(at[inside], self.against[inside], self.in_favour[inside], self.probability[inside], unit)


@dataclass(frozen=True)
class _Ratio:
    """One candidate's share. The first three have the numerator and the denominator on their first axis."""

    truth: np.ndarray
    predicted: np.ndarray  # for the sample
    predicted_means: np.ndarray  # over all the posts
    # If those means are from a sample: terms whose products add up to their variances and covariance.
    predicted_terms: np.ndarray
    transfer_error: np.ndarray


@dataclass(frozen=True)
class _Fit:
    share: float
    power: float
    labeling_variance: float
    sampling_variance: float
    size: float
    # The numerator and the denominator, and terms whose products add up to their variances from labelling.
    means: np.ndarray = field(default_factory=lambda: np.zeros(2))
    terms: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))

    @property
    def interval(self) -> np.ndarray:
        return wilson_interval(self.share, self.size)


class PPI:
    """What `ppi_shares` returns. With no label that takes a side, the shares are unknown."""

    def __init__(
        self, mentions: Mentions, labelled: LabelledSample, use_predictions: bool, first_phase: PPI | None = None
    ) -> None:
        """`first_phase` estimates the classifier's means, where it has read the labelled posts but not all others."""
        self._mentions, self._first_phase = mentions, first_phase
        self._labelled, at = labelled, labelled.at
        unit = np.unique(at if labelled.unit is None else labelled.unit, return_inverse=True)[1]
        self._unit, self.labels = unit, int(unit.max(initial=-1)) + 1
        self._alone = self._fits = [
            _Fit(1 / mentions.n_candidates, 0.0, math.inf, math.inf, 0.0)
        ] * mentions.n_candidates
        candidate = mentions.candidate[at]
        sample = replace(mentions, candidate=candidate, against=labelled.against, in_favour=labelled.in_favour)
        truths = [sample.support(whom) for whom in range(mentions.n_candidates)]
        if not ((true_total := np.sum(truths, axis=0)) * mentions.weight[at]).any():
            return

        self._weight = normalised(mentions.weight[at] / labelled.probability)
        # A text's copies err together, and so may an author's other posts.
        cluster = np.where(np.bincount(unit)[unit] > 1, -1 - unit, mentions.cluster[at])
        # Every copy of a text that was sure to be drawn is counted, and not estimated.
        voter = np.where(labelled.probability < 1, cluster, mentions.cluster[at])
        self._voter = np.unique(voter, return_inverse=True)[1]
        self._cluster = np.unique(cluster, return_inverse=True)[1]
        use_predictions &= first_phase is None or not first_phase.shares.is_thin
        everyone = normalised(mentions.weight)
        of_authors = np.bincount(mentions.cluster, everyone)
        self._author_weight = of_authors[mentions.cluster[at]]
        # Kish's size. An account that outweighs the rest may well be missing from the sample.
        self._most_voters = float(1 / np.sum(of_authors**2))
        # Posts that were sure to be labelled say nothing of the rest, of which a small group may have had none drawn.
        is_sure = labelled.probability >= 1
        if (drawn := len(np.unique(unit[~is_sure]))) < _FEWEST_TO_TUNE:
            rest = 1 - everyone[at[is_sure]].sum()
            self._most_voters = min(self._most_voters, (drawn + 1) / max(rest**2, 1e-18))
        attacks = np.bincount(candidate, self._weight * labelled.against, mentions.n_candidates)
        transfer_error = mentions.transfer.influence(attacks, normalised(np.array(truths) @ self._weight))

        predicted_total = mentions.total_support()
        self._alone, self._fits = [], []
        for whom, truth in enumerate(truths):
            predicted = (mentions.support(whom), predicted_total)
            sampled = first_phase and first_phase._fits[whom]
            ratio = _Ratio(
                np.array([truth, true_total]),
                np.array([one[at] for one in predicted]),
                sampled.means if sampled else np.array([np.sum(everyone * one) for one in predicted]),
                sampled.terms if sampled else np.zeros((2, 0)),
                transfer_error[candidate, whom],
            )
            self._alone.append(alone := self._at_power(0.0, ratio))
            self._fits.append(self._tuned(alone, ratio) if use_predictions else alone)

    @property
    def shares(self) -> Shares:
        return _shares(self._fits)

    @property
    def labels_alone(self) -> Shares:
        return _shares(self._alone)

    @property
    def powers(self) -> list[float]:
        return [fit.power for fit in self._fits]

    @property
    def labeling_part(self) -> float:
        """The part of the shares' variance that more labels would remove."""
        variance = sum(fit.share * (1 - fit.share) / fit.size for fit in self._fits if fit.size)
        return min(sum(fit.labeling_variance for fit in self._fits) / variance, 1) if variance else 1.0

    @property
    def support(self) -> float:
        """The weight that takes a side."""
        return float(np.mean([fit.means[1] for fit in self._fits]) * self._mentions.weight.sum())

    def influence(self, whom: int) -> np.ndarray:
        """What each entry adds to the error of a share; and below that, what it adds by its text's being drawn."""
        return self._influence(whom, self._fits[whom].share) / self._fits[whom].means[1]

    def _influence(self, whom: int, share: float) -> np.ndarray:
        mentions, labelled, power = self._mentions, self._labelled, self._fits[whom].power
        at = labelled.at
        sample = replace(
            mentions, candidate=mentions.candidate[at], against=labelled.against, in_favour=labelled.in_favour
        )
        predicted, true = (one.support(whom) - share * one.total_support() for one in (mentions, sample))
        if self._first_phase and power:
            terms = power * self._first_phase._influence(whom, share)
        else:
            everyone = normalised(mentions.weight)
            terms = np.outer([power, 0], everyone * (predicted - np.sum(everyone * predicted)))
        mistakes = true - power * predicted[at]
        own = self._weight * (mistakes - self._weight @ mistakes)
        terms[:, at] += [own, own * np.sqrt(1 - labelled.probability) * (labelled.unit is not None)]
        return terms

    def labels_for(self, width: float) -> int | None:
        """About how many more labels make every interval this narrow. None if labelling every post would not."""
        # Enough labels by themselves outdo a classifier that has read few posts.
        needed = min(self._labels_needed(fits, width) for fits in (self._fits, self._alone))
        return None if math.isinf(needed) else math.ceil(needed) - self.labels

    def _labels_needed(self, fits: list[_Fit], width: float) -> float:
        weights = self._weight * np.bincount(self._unit, self._weight)[self._unit]
        weights = weights * (1 - self._labelled.probability)  # a text that was sure to be drawn adds no variance
        labelled_part = float(np.average(self._labelled.probability, weights=weights)) if weights.any() else 1.0
        needed = float(self.labels)
        for fit in fits:
            if (now := float(np.ptp(fit.interval))) <= width:
                continue
            wanted = (fit.labeling_variance + fit.sampling_variance) * (width / now) ** 2
            if (room := wanted - fit.sampling_variance) <= 0 or not fit.labeling_variance:
                return math.inf
            # The labelling variance goes as 1/n - 1/N.
            needed = max(needed, self.labels / (labelled_part + (1 - labelled_part) * room / fit.labeling_variance))
        return needed

    def _tuned(self, alone: _Fit, ratio: _Ratio) -> _Fit:
        true, predicted = (self._by_cluster(one[0] - alone.share * one[1]) for one in (ratio.truth, ratio.predicted))
        if len(true) < _FEWEST_TO_TUNE or (spread := predicted @ predicted) < 1e-18:
            return alone
        tuned = self._at_power(float(np.clip(true @ predicted / spread, 0, _MOST_POWER)), ratio)
        return tuned if np.ptp(tuned.interval) < np.ptp(alone.interval) else alone

    def _at_power(self, power: float, ratio: _Ratio) -> _Fit:
        truth, mistakes = ratio.truth, ratio.truth - power * ratio.predicted
        given, total = means = mistakes @ self._weight + power * ratio.predicted_means
        if power and not 0 < given < total:
            return _Fit(0.5, power, math.inf, math.inf, 0.0)
        share = given / total
        both_terms = np.array([self._by_cluster(one) for one in mistakes])
        terms = both_terms[0] - share * both_terms[1]
        unit_weight = np.bincount(self._unit, self._weight)[self._unit]
        unseen = (_UNSEEN_MISTAKES / Z) ** 2 * ((1 - self._labelled.probability) @ (self._weight * unit_weight**2))
        freedom = max(len(terms) - 1 - bool(power), 1)
        labeling = max(terms @ terms * len(terms) / freedom, unseen) / total**2
        # Few authors have two posts in the sample, so this takes the worst case: that an author's posts all agree.
        influence = truth[0] - share * truth[1] + ratio.transfer_error
        sampling = (self._weight * self._author_weight) @ influence**2 / total**2
        sampling += np.sum((power * (ratio.predicted_terms[0] - share * ratio.predicted_terms[1]) / total) ** 2)
        sided = np.bincount(self._voter, self._weight * truth[1])
        size = voices = sided.sum() ** 2 / (sided @ sided)
        if 0 < share < 1 and labeling + sampling:
            size = share * (1 - share) / (labeling + sampling)
        if len(terms) < _FEWEST_TO_TUNE:
            size = min(size, voices)
        size = min(size, self._most_voters)
        return _Fit(float(share), power, float(labeling), float(sampling), float(size), means, both_terms)

    def _by_cluster(self, values: np.ndarray) -> np.ndarray:
        """Terms whose squares add up to the variance of the sample's weighted mean of `values`."""
        centred = self._weight * (values - self._weight @ values)
        return np.bincount(self._cluster, np.sqrt(1 - self._labelled.probability) * centred)


def _shares(fits: list[_Fit]) -> Shares:
    """With three or more candidates each has a power of their own, and the shares miss 1 by a little."""
    values = normalised(np.array([fit.share for fit in fits]))
    low, high = np.transpose([fit.interval for fit in fits])
    intervals = np.column_stack([np.minimum(low, values), np.maximum(high, values)])
    return Shares(values, np.array([fit.size for fit in fits]), intervals)
