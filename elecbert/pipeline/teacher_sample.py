"""A teacher reads a weighted random sample of the distinct posts, in an order whose every first part is a sample."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from elecbert.common.console import note, progress
from elecbert.data.classes import NEGATIVE, POLARITY, POSITIVE
from elecbert.election.posts import Posts
from elecbert.election.targets import targets_of
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.matching import match_gold
from elecbert.estimation.gold.sampling import rows_at
from elecbert.estimation.inputs import columns
from elecbert.estimation.inputs.classifiers import Sources, TeacherSample
from elecbert.estimation.inputs.groupings import columns_among
from elecbert.estimation.inputs.observations import UNCLASSIFIED, with_candidate
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.share_analysis import ShareAnalysis
from elecbert.estimation.specification import Specification
from elecbert.estimation.stats.intervals import Shares
from elecbert.estimation.stats.sampling import TEACHER_SEED, inclusion_probabilities, sequential_poisson_order
from elecbert.inference.cache import PredictionCache
from elecbert.inference.labeling.teacher import Answers, Teacher
from elecbert.models.provenance import is_by
from elecbert.models.zero_shot.features import HasFeatures
from elecbert.training.head import FEWEST_LABELS, cross_fitted_probabilities

# Posts outside the dates get at most this part of the sample, so that it can stand for them if the dates change.
_UNCOUNTED_PART = 0.1
# Posts between two estimates: few at first, and then an eighth of those read.
_FEWEST_A_STEP, _MOST_A_STEP = 16, 64
# A quick run reads this many, and then stops when twice as many would leave this much of the interval's width.
_FEWEST_FOR_QUICK, _HARDLY_NARROWER = 200, 0.9
# With fewer than this for each gold label, the teacher's own sampling error undoes its help.
_READ_FOR_A_GOLD_LABEL = 2


@dataclass(frozen=True)
class RunningEstimate:
    """The share so far, in percent. `seconds_left` is until `limit`, which a quick run seldom needs to reach."""

    read: int
    limit: int
    shares: dict[str, float]
    intervals: dict[str, list[float]]
    seconds_left: float

    @classmethod
    def of(cls, names: list[str], shares: Shares, read: int, limit: int, seconds_left: float) -> Self:
        by_name = Scorer(names, None, []).by_name
        return cls(read, limit, by_name(100 * shares.values), by_name(100 * shares.intervals), seconds_left)

    def __str__(self) -> str:
        leaders = sorted(self.shares, key=self.shares.__getitem__, reverse=True)[:3]
        shares = (
            "{} {:.0f}% ({:.0f} to {:.0f})".format(name, self.shares[name], *self.intervals[name]) for name in leaders
        )
        return f"After {self.read:,} posts: {', '.join(shares)}"


class SampledTexts:
    """Call `read`, and then give it to the teacher as its `sample`. Posts that people have labelled are not drawn."""

    def __init__(self, posts: Posts, teacher: Teacher, spec: Specification, weight_column: str | None) -> None:
        self._posts, self._teacher, self._spec = posts, teacher, spec
        foreign = [np.zeros(0, bool)]
        # With the columns to group by, so that a mistyped one is refused before the teacher starts.
        found = read_observations(
            posts,
            weight_column,
            by=columns_among(spec.by, has_topics=bool(spec.topics)),
            on_batch=lambda t: foreign.append(teacher.are_foreign(t)),
        )
        found.check_named(spec.election)
        spec.rule.check_dates(found)
        self._is_open = ~found.is_labelled & found.has_text & ~np.concatenate(foreign)[found.row]
        own = np.array([is_by(name, teacher.classifier.loaded_from or "") for name in found.sources.names])
        self.is_needed = bool((self._is_open & ~(own[found.source] & (found.side != UNCLASSIFIED))).any())
        self._observations = replace(found, based_on=None)
        self._counted = Votes(found, spec.rule.method, spec.rule.rows(self._observations))
        if len(found) and not len(self._counted.rows):  # no answer could give a share, and this says why
            ShareAnalysis(replace(found, based_on="label", side=np.zeros_like(found.side)), spec)

        rows = np.flatnonzero(self._is_open)
        self._keys, first, self._text = np.unique(found.text_keys(rows), return_index=True, return_inverse=True)
        self._row = rows[first]
        self._sizes = np.bincount(self._text, self._row_sizes()[rows], len(self._keys))
        self._weights = np.zeros(len(self._keys))
        self._probabilities = np.full((len(self._keys), len(teacher.classifier.classes)), np.nan)
        self._is_asked = np.zeros(len(self._keys), bool)
        self.learned_from: str | None = None  # gold labels, in words

    @property
    def texts_read(self) -> int | None:
        """None if it has read them all."""
        return None if self._is_asked.all() else int(self._is_asked.sum())

    def _row_sizes(self) -> np.ndarray:
        counted, others = self._counted, len(self._observations) - len(self._counted.rows)
        if not len(counted.rows):
            return np.ones(others)
        for_others = counted.weight.sum() * _UNCOUNTED_PART / (1 - _UNCOUNTED_PART)
        sizes = np.full(len(self._observations), min(counted.weight.mean(), for_others / max(others, 1)))
        sizes[counted.rows] = counted.weight
        return sizes

    def read(
        self, limit: int | None, cache: Path | None, on_estimate: Callable[[RunningEstimate], object], *, quick: bool
    ) -> None:
        order = sequential_poisson_order(self._keys, self._sizes, TEACHER_SEED)[:limit]
        gold, labels = self._gold()
        posts, ask, answers = self._posts_of(np.concatenate([order, gold])), self._asker(cache), []
        fewest = max(_FEWEST_FOR_QUICK, _READ_FOR_A_GOLD_LABEL * len(gold))
        with progress("Asking", "post", None if quick else len(order)) as bar:
            for start, end in _steps(len(order)):
                started = time.monotonic()
                answers.append(self._keep(order[start:end], ask(posts[start:end])))
                self._weights[order[:end]] = 1 / inclusion_probabilities(self._sizes, end)[order[:end]]
                votes = self._votes(posts["text"][:end].to_pylist())
                shares = votes.shares() if len(votes.rows) else Shares.unknown(votes.n_candidates)
                seconds_left = (time.monotonic() - started) / (end - start) * (len(order) - end)
                bar.update(end - start)
                if shares.size:
                    on_estimate(RunningEstimate.of(self._observations.names, shares, end, len(order), seconds_left))
                if quick and end >= fewest and shares.size and _is_enough(votes, shares):
                    break
        if len(gold):
            answers.append(self._keep(gold, ask(posts[len(order) :])))
            self._learn(np.concatenate([order[:end], gold]), np.concatenate(answers), gold, labels)

    def _posts_of(self, texts: np.ndarray) -> pa.Table:
        found, rows = self._observations, self._row[texts]
        posts = rows_at(self._posts.again(), found.row[rows], ["text"])
        return posts.append_column("target", pa.array(found.names).take(found.candidate[rows]))

    def _keep(self, texts: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Records the probabilities, and returns the features that follow them."""
        self._is_asked[texts] = True
        self._probabilities[texts], features = np.hsplit(answers, [self._probabilities.shape[1]])
        return features

    def _learn(self, asked: np.ndarray, features: np.ndarray, gold: np.ndarray, labels: np.ndarray) -> None:
        if self._spec.gold and len(gold) >= FEWEST_LABELS and features.size:
            texts, first = np.unique(asked, return_index=True)
            candidate = self._observations.candidate[self._row[texts]]
            self._probabilities[texts] = cross_fitted_probabilities(
                self._probabilities[texts], features[first], candidate, np.searchsorted(texts, gold), labels
            )
            self.learned_from = f"{len(gold):,} {self._spec.gold.called}"
            note(f"The teacher has learned from {self.learned_from}.")

    def _asker(self, cache: Path | None) -> Callable[[pa.Table], np.ndarray]:
        """It gives the probabilities and, after them, any features that gold labels could be fitted to."""
        classifier, predictor = self._teacher.classifier, self._teacher.predictor
        if not isinstance(classifier, HasFeatures):
            return predictor
        width = len(classifier.classes) + classifier.n_features
        scores = PredictionCache(
            classifier.with_features, width, [self._teacher.classifier.identity, width], cache, np.float32
        )
        return lambda posts: scores(*predictor.questions(posts)[1:])

    def _gold(self) -> tuple[np.ndarray, np.ndarray]:
        """The texts that have gold labels, and the part of each one's coders who gave each polarity."""
        if not self._spec.gold:
            return np.zeros(0, int), np.zeros((0, 3))
        labelled = match_gold(self._spec.gold, self._counted).labelled
        rows = self._counted.rows[labelled.at]
        sides = np.column_stack([labelled.against, 1 - labelled.against - labelled.in_favour, labelled.in_favour])
        is_open = self._is_open[rows]
        texts, first = np.unique(self._observations.text_keys(rows[is_open]), return_index=True)
        return np.searchsorted(self._keys, texts), sides[is_open][first].clip(0)

    def _votes(self, texts: list[str]) -> Votes:
        """What `voteshare` would count if the teacher stopped here."""
        found, is_open = self._observations, self._is_open
        by_side = np.zeros((len(self._keys), 3), np.float32)
        by_side[:, [POLARITY[name] for name in self._teacher.classifier.classes]] = np.nan_to_num(self._probabilities)
        is_read = by_side.any(axis=1)

        def by_row(of_texts: np.ndarray, of_people: np.ndarray | float, of_others: float) -> np.ndarray:
            values = np.where(found.is_labelled, of_people, of_others).astype(of_texts.dtype)
            values[is_open] = of_texts[self._text]
            return values

        weight, unknown = by_row(self._weights * is_read, 1, np.nan), np.broadcast_to(np.nan, len(found))
        so_far = replace(
            found,
            based_on="prediction",
            side=by_row(np.where(is_read, by_side.argmax(axis=1), UNCLASSIFIED), found.side, UNCLASSIFIED),
            p_against=by_row(by_side[:, NEGATIVE], found.p_against, 0),
            p_for=by_row(by_side[:, POSITIVE], found.p_for, 0),
            source=np.array(0),
            sources=Sources([self._teacher.classifier.name], {0: texts}),
            teacher_sample=TeacherSample(weight, weight > 0, unknown, unknown),
        )
        return Votes(so_far, self._spec.rule.method, self._spec.rule.rows(so_far))

    def __call__(self, table: pa.Table, are_gaps: np.ndarray) -> Answers:
        about = targets_of(table, self._spec.election)
        keys = with_candidate(columns.wordings(table)[0], about.argmax(axis=1))
        text = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        is_known = about.any(axis=1) & (self._keys[text] == keys)
        is_asked = are_gaps & is_known & self._is_asked[text]
        weights = None if self._is_asked.all() else np.where(is_known, self._weights[text], np.nan)
        return Answers(is_asked, self._probabilities[text[is_asked]], weights, are_gaps & is_known & ~is_asked)


def _steps(limit: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < limit:
        end = min(start + int(np.clip(start // 8, _FEWEST_A_STEP, _MOST_A_STEP)), limit)
        yield start, end
        start = end


def _is_enough(votes: Votes, shares: Shares) -> bool:
    """It goes by widths that do not depend on who leads, so stopping does not bias the share."""
    sampling, classifier = np.ptp(shares.sampling_intervals, axis=1).max() / 2, shares.allowance.margin
    # The rest comes from which authors posted, and stays however many posts are read.
    reducible = votes.from_sample.labeling_part if votes.from_sample else 0
    with_twice = sampling * np.sqrt(1 - reducible / 2)
    classifier *= not shares.is_thin
    return bool(np.hypot(classifier, with_twice) > _HARDLY_NARROWER * np.hypot(classifier, sampling))
