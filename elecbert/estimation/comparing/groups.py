"""Each group's shares as they are shown, and the differences between groups."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

from elecbert.estimation.comparing.parts import Part, by_candidate, contrast
from elecbert.estimation.comparing.stance import stances
from elecbert.estimation.counting.groups import GroupShares, nothing_to_group, shares_by
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.inputs.groupings import PERIODS, TOPIC, WITH_THIN_SHOWN, factors
from elecbert.estimation.results.corpus import group_fields
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.results.summary import Group, GroupDifference
from elecbert.estimation.stats.intervals import Shares

# Of more groups than these, only the largest are compared, or each period with the one before.
MOST_COMPARED = 8


def summarised(by: str, value: str, group: GroupShares, shown: Shares, scorer: Scorer) -> Group:
    return Group(
        **vars(scorer.estimate(shown)),
        **group_fields(group.votes),
        by=by,
        value=value,
        effective_size=shown.size,
        thin=shown.is_thin,
        gold_labels=group.gold_labels,
    )


@dataclass
class Groups:
    """`uncorrected` and `support` are the shares of the whole, without and with any gold labels."""

    classified: Votes
    gold: GoldSample | None
    uncorrected: Shares
    support: Shares
    _found: dict[str, dict[str, GroupShares]] = field(default_factory=dict)

    def by(self, by: str) -> dict[str, GroupShares]:
        if by not in self._found:
            self._found[by] = groups = shares_by(self.classified, by)
            if self.gold:
                classified = {name: one.shrunk(self.uncorrected) for name, one in groups.items()}
                self._found[by] = self.gold.parts(by, classified, self.uncorrected)
        return self._found[by]

    def shown(self, groups: dict[str, GroupShares]) -> dict[str, Shares]:
        """Gold labels have pooled the thin groups already, and the baseline methods leave them as they are."""
        if self.gold:
            return {name: one.own for name, one in groups.items()}
        shrinks = self.classified.estimator.shrinks_thin_groups
        return {
            name: one.shrunk(self.support) if shrinks or not one.own.size else one.own for name, one in groups.items()
        }

    def summarise(
        self, groupings: Sequence[str], compared: Collection[str], scorer: Scorer
    ) -> tuple[dict[str, Group], list[GroupDifference]]:
        """A group is named by its value, or `by=value` where two groupings have a value in common."""
        uses = Counter(value for by in groupings for value in self.by(by))
        groups: dict[str, Group] = {}
        differences: list[GroupDifference] = []
        for by in groupings:
            found = self.by(by)
            is_topic = by == TOPIC and self.classified.observations.topics is not None
            if not (found or is_topic):
                raise nothing_to_group(by)
            prefix = f"{by}=" * (by not in WITH_THIN_SHOWN and any(uses[value] > 1 for value in found))
            stance = stances(found, self.gold.votes if self.gold else self.classified, self.gold) if is_topic else {}
            for value, shares in self.shown(found).items():
                own_scorer = scorer.within(value if by == "region" else None)
                groups[prefix + value] = summarised(by, value, found[value], shares, own_scorer)
                groups[prefix + value].stance = stance.get(value)
            differences += self._differences(by, prefix) if by in compared else []
        return groups, differences

    def _differences(self, by: str, prefix: str) -> Iterator[GroupDifference]:
        groups, observations = self.by(by), self.classified.observations
        values = [value for value, one in groups.items() if not one.own.is_thin]
        columns = [observations.categories.get(one) for one in factors(by)]
        if by in PERIODS or (columns[0] and columns[0].are_bins and not columns[1:]):
            in_order = pairwise(values) if len(values) > MOST_COMPARED else combinations(values, 2)
            pairs = [(later, earlier) for earlier, later in in_order]
        else:
            values = sorted(values, key=lambda value: -groups[value].posts)[:MOST_COMPARED]
            pairs = [(values[at], larger) for at in range(len(values)) for larger in values[:at]]
        direct = {value: Part.of(groups[value].votes, self.gold) for value in values if pairs}
        # Topics and languages differ in their very words, and a classifier's lean goes with those.
        leans_alike = TOPIC not in factors(by) and not any(one and one.is_language for one in columns)
        for value, other in pairs:
            parts = [direct[value], direct[other]]
            if by_student := any(one.shares.is_thin for one in parts):  # only a student made them otherwise
                parts = [Part.of(one.votes, None, by_student=True) for one in parts]
            found = contrast([1, -1], parts, leans_alike=leans_alike)
            yield GroupDifference(
                by=by,
                group=prefix + value,
                other=prefix + other,
                difference=by_candidate(found, observations.names),
                by_student=by_student,
            )
