"""A labelled sample among the posts that it stands for, and its estimates for any part of them."""

from dataclasses import replace

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.estimation.counting.groups import GroupShares, votes_by
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.balance import refuse_unbalanced, refuse_without_copies
from elecbert.estimation.gold.copies import with_copies
from elecbert.estimation.gold.labels import Gold
from elecbert.estimation.gold.matching import match_gold, refuse_smaller_frame
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Shares, normalised
from elecbert.estimation.stats.ppi import PPI, LabelledSample
from elecbert.estimation.stats.small_area import fay_herriot


class GoldSample:
    """`votes` are those that it stands for. Unclassified posts are among them if any has a label."""

    def __init__(self, gold: Gold, observations: Observations, rule: CountingRule) -> None:
        self.votes = Votes(observations, rule.method, rule.rows(observations, classified_only=False))
        self.matched = match_gold(gold, self.votes)
        is_unclassified = observations.is_unclassified[self.votes.rows]
        self.covers_unclassified = bool(is_unclassified[self.matched.labelled.at].any())
        if is_unclassified.any() and not self.covers_unclassified:
            self.votes = Votes(observations, rule.method, self.votes.rows[~is_unclassified])
            self.matched = match_gold(gold, self.votes)
        refuse_smaller_frame(self.matched, self.votes)

        drawn = self._post_stratified(self.matched.labelled)
        refuse_unbalanced(gold, drawn, self.votes)
        refuse_without_copies(gold, drawn, self.votes)
        self._rows = self.votes.rows[drawn.at]
        self._labelled = with_copies(drawn, self.votes) if gold.stands_for_copies else drawn

        teacher, rows = observations.teacher_sample, self.votes.rows
        self._is_two_phase = bool(teacher and teacher.is_taught[rows[self._labelled.at]].all())
        # Gold labels that were also copied into the file would show a classifier that never errs. And a sample
        # that is largely within the teacher's would show the teacher, where most posts have the student or nothing.
        self.uses_classifier = self._is_like_the_rest(drawn, observations.is_peoples[rows]) and (
            not teacher or self._is_two_phase or self._is_like_the_rest(self._labelled, teacher.is_taught[rows])
        )
        self.whole = self.within(self.votes)
        if not self.whole.shares.size:
            raise ElecbertError("No gold label supports a candidate, so there is no share.", "Label more posts.")

    def _post_stratified(self, labelled: LabelledSample) -> LabelledSample:
        """Unclassified posts keep their true weight, though coders may have skipped those in another language."""
        if not self.covers_unclassified:
            return labelled
        weight = normalised(self.votes.weight)
        stratum = self.votes.observations.is_unclassified[self.votes.rows].astype(np.int8)
        theirs = stratum[labelled.at]
        found = np.bincount(theirs, weight[labelled.at] / labelled.probability)[theirs]
        return replace(
            labelled, probability=(labelled.probability * found / np.bincount(stratum, weight)[theirs]).clip(max=1)
        )

    def _is_like_the_rest(self, drawn: LabelledSample, has_trait: np.ndarray) -> bool:
        """Whether the sampled posts have a trait about as often as the others."""
        weight = normalised(self.votes.weight[drawn.at] / drawn.probability)
        expected = normalised(self.votes.weight) @ has_trait
        unit_weight = weight if drawn.unit is None else np.bincount(drawn.unit, weight)[drawn.unit]
        variance = expected * (1 - expected) * ((1 - drawn.probability) @ (weight * unit_weight))
        return bool((weight @ has_trait[drawn.at] - expected) ** 2 <= 3**2 * variance + 1e-12)

    def within(self, votes: Votes) -> PPI:
        """For some of these votes, perhaps weighted in another way."""
        labelled = replace(self._labelled, at=self.votes.rows[self._labelled.at]).among(votes.rows)
        return votes.ppi(labelled, self.uses_classifier, two_phase=self._is_two_phase)

    def stands_for(self, votes: Votes) -> bool:
        """Not if they have posts that could not be drawn, or their weight is on posts that hardly could."""
        at = np.searchsorted(self.votes.rows, votes.rows).clip(max=len(self.votes.rows) - 1)
        if not np.array_equal(self.votes.rows[at], votes.rows):
            return False
        design_effect = np.sum(normalised(votes.weight) ** 2 / normalised(self.votes.weight[at]))
        labels = np.isin(self._rows, votes.rows).sum()
        return bool(labels and labels / design_effect >= min(MIN_EFFECTIVE_SIZE, labels / 2))

    def parts(self, by: str, classified: dict[str, Shares], all_classified: Shares) -> dict[str, GroupShares]:
        """Each group by its own labels. `classified` has the classifier's shares, for groups with few."""
        groups = {name: (votes, self.within(votes)) for name, votes in votes_by(self.votes, by)}
        if not groups:
            return {}
        departures = np.array([classified.get(name, all_classified).values - all_classified.values for name in groups])
        estimates = fay_herriot([ppi.shares for _, ppi in groups.values()], self.whole.shares.values, departures)
        return {
            name: GroupShares(shares, votes, ppi.labels)
            for (name, (votes, ppi)), shares in zip(groups.items(), estimates, strict=True)
        }
