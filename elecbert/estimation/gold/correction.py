"""A labelled sample among the posts that it stands for, and its estimates for any part of them."""

from dataclasses import replace

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.estimation.counting.groups import GroupShares, votes_by
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.balance import refuse_unbalanced
from elecbert.estimation.gold.labels import Gold
from elecbert.estimation.gold.matching import match_gold, refuse_smaller_frame
from elecbert.estimation.inputs.observations import UNCLASSIFIED, Observations
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Shares, normalised
from elecbert.estimation.stats.ppi import PPI, LabelledSample
from elecbert.estimation.stats.small_area import fay_herriot


class GoldSample:
    """`votes` are those that it stands for. Unclassified posts are among them if any has a label."""

    def __init__(self, gold: Gold, observations: Observations, rule: CountingRule) -> None:
        self.votes = Votes(observations, rule.method, rule.rows(observations, classified_only=False))
        self.matched = match_gold(gold, self.votes)
        is_unclassified = observations.side[self.votes.rows] == UNCLASSIFIED
        self.covers_unclassified = bool(is_unclassified[self.matched.labelled.at].any())
        if is_unclassified.any() and not self.covers_unclassified:
            self.votes = Votes(observations, rule.method, self.votes.rows[~is_unclassified])
            self.matched = match_gold(gold, self.votes)
        refuse_smaller_frame(self.matched, self.votes)

        self._labelled = self._post_stratified(self.matched.labelled)
        refuse_unbalanced(gold, self._labelled, self.votes)
        self._rows = self.votes.rows[self._labelled.at]
        self.uses_classifier = self._is_like_the_rest()
        self.whole = self.votes.ppi(self._labelled, self.uses_classifier)
        if not self.whole.shares.size:
            raise ElecbertError("No gold label supports a candidate, so there is no share.", "Label more posts.")

    def _post_stratified(self, labelled: LabelledSample) -> LabelledSample:
        """Unclassified posts keep their true weight, though coders may have skipped those in another language."""
        if not self.covers_unclassified:
            return labelled
        weight = normalised(self.votes.weight)
        stratum = (self.votes.observations.side[self.votes.rows] == UNCLASSIFIED).astype(np.int8)
        theirs = stratum[labelled.at]
        found = np.bincount(theirs, weight[labelled.at] / labelled.probability)[theirs]
        return replace(
            labelled, probability=(labelled.probability * found / np.bincount(stratum, weight)[theirs]).clip(max=1)
        )

    def _is_like_the_rest(self) -> bool:
        """Whether people had a hand in the sampled posts' classes about as often as in the others'.

        If the gold labels were also copied into the file, the sample would show a classifier that never errs.
        """
        observations, at = self.votes.observations, self._labelled.at
        is_peoples = (observations.is_labelled | observations.is_corrected)[self.votes.rows]
        weight = normalised(self.votes.weight[at] / self._labelled.probability)
        expected = normalised(self.votes.weight) @ is_peoples
        variance = expected * (1 - expected) * (weight @ weight)
        return bool((weight @ is_peoples[at] - expected) ** 2 <= 3**2 * variance + 1e-12)

    def within(self, votes: Votes) -> PPI:
        """For some of these votes, perhaps weighted in another way."""
        at = np.searchsorted(votes.rows, self._rows).clip(max=len(votes.rows) - 1)
        inside, whole = votes.rows[at] == self._rows, self._labelled
        labelled = LabelledSample(at[inside], whole.against[inside], whole.in_favour[inside], whole.probability[inside])
        return votes.ppi(labelled, self.uses_classifier)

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
        groups = {name: (votes.posts, self.within(votes)) for name, votes in votes_by(self.votes, by)}
        if not groups:
            return {}
        departures = np.array([classified.get(name, all_classified).values - all_classified.values for name in groups])
        estimates = fay_herriot([ppi.shares for _, ppi in groups.values()], self.whole.shares.values, departures)
        return {
            name: GroupShares(shares, posts, ppi.labels)
            for (name, (posts, ppi)), shares in zip(groups.items(), estimates, strict=True)
        }
