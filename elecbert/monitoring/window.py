"""The latest posts, classified, and the share that they give under the rule that `voteshare` applies."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.config import Decision
from elecbert.common.errors import ElecbertError
from elecbert.data.tables import as_text
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.targets import are_further_rows, row_per_target, targets_of
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs import columns
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.vote_share import classified_posts
from elecbert.inference.prediction import PredictionColumns
from elecbert.inference.predictor import Predictor
from elecbert.models.classifier import Classifier
from elecbert.monitoring.update import Support

_COUNTED_BY = ("post_id", "id", "text", "author", "created_at", "target")
_WEIGHT = "weight"


class Window:
    """Holds a row for each of the last `size` posts and each candidate that it is about, and nothing else."""

    def __init__(
        self,
        size: int,
        election: Election,
        rule: CountingRule,
        weight_column: str | None,
        classifier: Classifier,
        decision: Decision | None,
    ) -> None:
        self._size, self._election, self._rule, self._weight_column = size, election, rule, weight_column
        self.classifier, self._decision = classifier, decision
        self._added = 0
        self._rows = pa.table({"place": pa.array([], pa.int64())})
        if not self._predictor().has_valence and classifier.multi_label:
            raise ElecbertError(f"The classes of {classifier.name} are not for and against, so they give no share.")

    def __len__(self) -> int:
        return min(self._added, self._size)

    def _predictor(self) -> Predictor:
        """New for each batch, because one remembers every text that it has seen."""
        return Predictor(self.classifier, self._election, self._decision)

    def add(self, reader: Posts, posts: pa.Table) -> None:
        places = self._added + np.cumsum(~are_further_rows(posts))
        self._added = int(places[-1])
        kept = {name: as_text(posts[name]) for name in _COUNTED_BY if name in posts.column_names}
        if self._weight_column:
            kept[_WEIGHT] = pa.array(columns.weights(posts, self._weight_column))
        latest = self._latest(pa.table(kept | {"is_retweet": columns.wordings(posts)[1], "place": places}))
        rows = row_per_target(latest, self._election)
        if len(rows := rows.filter(targets_of(rows, self._election).any(axis=1))):
            predicted = PredictionColumns(reader, self._predictor())(rows)
            self._rows = pa.concat_tables([self._rows, predicted], promote_options="default")
        self._rows = self._latest(self._rows).combine_chunks()

    def _latest(self, rows: pa.Table) -> pa.Table:
        return rows.filter(pc.greater(rows["place"], self._added - self._size))

    def support(self) -> Support:
        names, method = self._election.names, self._rule.method
        if not len(self._rows):
            return Support(volume=dict.fromkeys(names, 0), method=method)
        observations = read_observations(
            classified_posts(self._rows, self._election, None, {}), self._weight_column and _WEIGHT
        )
        votes = Votes(observations, method, self._rule.rows(observations, observations.row_counts))
        scorer = Scorer(names, None, [])
        volume = scorer.by_name(observations.count(votes.rows))
        support = Support(volume=volume, left_out=observations.row_counts.left_out, method=method)
        if len(votes.rows) and (shares := votes.shares()).size:
            estimate = scorer.estimate(shares)
            support.shares, support.intervals = estimate.shares, estimate.intervals
            support.leader, support.too_close_to_call = estimate.leader, estimate.too_close_to_call
            support.too_few = estimate.too_few
        return support
