"""A classifier applied to batches of posts: each distinct question once, then a class from the probabilities."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from elecbert.common.config import Decision
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import NEGATIVE, NEUTRAL, POSITIVE, SENTIMENT, VALENCE, is_stance
from elecbert.data.tables import is_blank
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.targets import target_names
from elecbert.inference.cache import PredictionCache
from elecbert.inference.distributed import in_shards
from elecbert.models.classifier import Classifier
from elecbert.text.other_languages import are_in_other_languages

# Dividing by the class shares is best for macro-recall. Macro-F1 also pays for false alarms, so it goes halfway.
_POWER_OF_SHARES = {"accuracy": 0, "macro-f1": 0.5, "macro-recall": 1}
_ROUNDING = 0.01


def decision_weights(decision: Decision, class_shares: Sequence[float] | np.ndarray) -> np.ndarray:
    """What to multiply probabilities by before taking the largest. The probabilities themselves stay calibrated."""
    return np.asarray(class_shares, dtype=float) ** -_POWER_OF_SHARES[decision]


class Predictor:
    def __init__(
        self,
        classifier: Classifier,
        election: Election | None = None,
        decision: Decision | None = None,
        work_folder: Path | None = None,
        *,
        distributed: bool = False,
    ) -> None:
        """If `distributed`, every process of a launch must make the same calls, and each does a part of the work."""
        self.classifier, self.classes, self._election = classifier, classifier.classes, election
        self.decision = "accuracy" if classifier.multi_label else decision or classifier.decision
        if self.decision != "accuracy" and classifier.class_shares is None:
            raise ElecbertError(
                Message(
                    "{} needs class shares, which {} does not record.",
                    Option("decision", self.decision),
                    classifier.name,
                )
            )
        self._weights = decision_weights(self.decision, classifier.class_shares or np.ones(len(self.classes)))
        self.has_valence = {NEGATIVE, POSITIVE} <= {VALENCE.get(name) for name in self.classes}
        self.thresholds = np.array(classifier.thresholds or [0.5] * len(self.classes))
        self._needs_target = classifier.reads_target and not classifier.multi_label and is_stance(self.classes)
        kept_in = work_folder if classifier.identity else None
        cache = PredictionCache(
            partial(checked_probabilities, classifier), len(self.classes), classifier.identity, kept_in
        )
        self._answer = partial(in_shards, cache) if distributed else cache
        self._transferred = 0  # answers in other languages that are yet to be counted

    def questions(self, posts: pa.Table) -> tuple[np.ndarray, list[str], list[str]]:
        """Which rows can be classified, and the texts and targets of those."""
        if self._needs_target and "target" not in posts.column_names:
            raise ElecbertError(
                f"{self.classifier.name} classifies stance, which is toward somebody.",
                Message("Say whom with {}, {} or a `target` column.", Option("election"), Option("about")),
            )
        askable = ~np.asarray(is_blank(posts["text"]))
        if self._needs_target:
            askable &= ~np.asarray(is_blank(posts["target"]))
        texts = posts["text"].filter(askable).to_pylist()
        if not self.classifier.reads_target:
            return askable, texts, [""] * len(texts)
        targets = target_names(posts, self._election).filter(askable).to_pylist()
        if self._election and not self.classifier.knows_aliases:
            targets = list(map(self._election.as_called_in, texts, targets, strict=True))
        return askable, texts, targets

    def __call__(self, posts: pa.Table) -> np.ndarray:
        """The probabilities of each row: NaN where there is nothing to ask, no answer, or another language."""
        is_other = self._in_other_languages(posts)
        rows = np.flatnonzero(~is_other | self.classifier.multilingual)
        askable, texts, targets = self.questions(posts if len(rows) == len(posts) else posts.take(rows))
        probabilities = np.full((len(posts), len(self.classes)), np.nan)
        probabilities[rows[askable]] = self._answer(texts, targets)
        self._transferred += int(is_other[rows[askable]].sum())
        return probabilities

    def _in_other_languages(self, posts: pa.Table) -> np.ndarray:
        if not (self.classifier.languages and len(posts)):
            return np.zeros(len(posts), bool)
        tags = posts["lang"] if "lang" in posts.column_names else None
        return are_in_other_languages(posts["text"], self.classifier.languages, tags)

    def decide(self, probabilities: np.ndarray) -> pa.Array:
        """The class of each row, or null where no class has any probability."""
        chosen = pa.array((probabilities * self._weights).argmax(axis=1), mask=~(probabilities.sum(axis=1) > 0))
        return pa.array(self.classes).take(chosen)

    def indicators(self, probabilities: np.ndarray) -> dict[str, pa.Array]:
        """For a multi-label model: 0 or 1 under each class."""
        present, unanswered = (probabilities >= self.thresholds).astype(np.int8), np.isnan(probabilities[:, 0])
        return {name: pa.array(column, mask=unanswered) for name, column in zip(self.classes, present.T, strict=True)}

    def valence(self, probabilities: np.ndarray) -> pa.Array:
        """A sentiment from emotions, for vote shares: that of the likeliest one that is present and has a side."""
        sides = np.array([VALENCE.get(name, NEUTRAL) for name in self.classes])
        counted = np.where((probabilities >= self.thresholds) & (sides != NEUTRAL), probabilities, 0)
        chosen = np.where(counted.any(axis=1), sides[counted.argmax(axis=1)], NEUTRAL)
        return pa.array(SENTIMENT).take(pa.array(chosen, mask=np.isnan(probabilities[:, 0])))

    def count_unanswered(self, reader: Posts, unanswered: pa.Table) -> None:
        """Also counts the posts in other languages that a multilingual model has answered since the last call."""
        reader.row_counts.flag("in a language that the model was not fine-tuned on", self._transferred)
        self._transferred = 0
        rest = reader.without_blank(unanswered, "text", "empty")
        if self._needs_target:
            rest = reader.without_blank(rest, "target", "about no candidate")
        reader.leave_out(self.classifier.no_answer_reason, rest)


def checked_probabilities(classifier: Classifier, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
    """A classifier may be anybody's code, and a missing row or a logit would become a plausible number."""
    rows, width = 0, len(classifier.classes)
    for piece in map(np.atleast_2d, classifier.probabilities(texts, targets)):
        rows += len(piece)
        if piece.shape[1:] != (width,) or rows > len(texts):
            raise ElecbertError(f"{classifier.name} should give one row of {width} probabilities for each text.")
        answered = piece[~np.isnan(piece).all(axis=1)]
        adds_up = classifier.multi_label or np.allclose(answered.sum(axis=1), 1, atol=_ROUNDING)
        if not (adds_up and (np.abs(answered - 0.5) <= 0.5 + _ROUNDING).all()):
            raise ElecbertError(f"{classifier.name} gives scores that are not probabilities of its classes.")
        yield piece
    if rows < len(texts):
        raise ElecbertError(f"{classifier.name} gave {rows:,} rows of probabilities for {len(texts):,} texts.")


def probability_columns(prefix: str, classes: Sequence[str], probabilities: np.ndarray) -> dict[str, pa.Array]:
    return {
        prefix + name: pa.array(values, mask=np.isnan(values))
        for name, values in zip(classes, probabilities.round(6).T, strict=True)
    }
