"""How the share moves when one choice is made another way."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.estimators import ESTIMATORS
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.inputs.columns import NO_DAY, day_of
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.results.summary import Variant
from elecbert.estimation.stats.intervals import Shares

_WINDOWS = (30, 7)


def sensitivity(
    votes: Votes, shares: Shares, rule: CountingRule, scorer: Scorer, gold: GoldSample | None
) -> tuple[dict[str, Variant], list[str]]:
    """The table, and the choices that `gold` cannot stand for.

    A choice that changes no post, or leaves none, is in neither.
    """
    observations = votes.observations
    table, left_out = {}, []
    titles = {estimator.title for estimator in ESTIMATORS.values()}
    for name, other in _variants(votes, rule):
        rows = other.rows(observations, classified_only=not (gold and gold.covers_unclassified))
        if not len(rows) or (name not in titles and np.array_equal(rows, votes.rows)):
            continue
        theirs = Votes(observations, other.method, rows)
        if other == rule:
            found = shares
        elif not gold or not other.estimator.uses_classes:
            found = theirs.shares()
        elif gold.stands_for(theirs):
            found = gold.within(theirs).shares
        else:
            left_out.append(name)
            continue
        if found.size:
            table[name] = Variant(**vars(scorer.estimate(found)), posts=theirs.posts)
    return table, left_out


def _variants(votes: Votes, rule: CountingRule) -> Iterator[tuple[str, CountingRule]]:
    for method, estimator in ESTIMATORS.items():
        yield estimator.title, replace(rule, method=method)
    yield f"{'with' if rule.drop_retweets else 'without'} retweets", replace(rule, drop_retweets=not rule.drop_retweets)
    yield f"{'with' if rule.drop_copies else 'without'} copies", replace(rule, drop_copies=not rule.drop_copies)
    yield "with the excluded accounts", replace(rule, excluded_authors=frozenset())
    days = votes.observations.day[votes.rows]
    if len(days := days[days != NO_DAY]):
        for window in _WINDOWS:
            if (first := days.max() - window + 1) > days.min():
                yield f"last {window} days", replace(rule, since=day_of(first))
    yield "all dates", replace(rule, since=None, until=None)
