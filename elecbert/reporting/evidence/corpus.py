"""What the report needs of the posts beyond their predictions, gathered batch by batch in constant memory."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.data.classes import VALENCE
from elecbert.data.indicators import columns_for, read_indicators
from elecbert.data.tables import as_text, count_values, is_blank
from elecbert.election.definition import Election
from elecbert.election.targets import are_further_rows, targets_of
from elecbert.estimation.inputs.columns import wordings
from elecbert.reporting.privacy.name_columns import possible_names
from elecbert.reporting.privacy.name_index import NameIndex

SAMPLE_ROWS = 20_000
EVERYBODY = "all posts"
_LONGEST_TEXT = 1000
_SAMPLED = pa.schema(
    [*((name, pa.string()) for name in ("text", "author", "target", "label")), ("is_retweet", pa.bool_())]
)


class Corpus:
    def __init__(self, election: Election | None) -> None:
        self._election = election
        self._random = np.random.default_rng(0)
        self._keys = np.zeros(0)
        # A simple random sample of the rows that have a text.
        self.sample = _SAMPLED.empty_table()
        self.names = NameIndex()
        self.classes: Counter[str] = Counter()
        self.unit = "posts"  # or "rows", where a post may have one for each target
        self.prediction_sources: Counter[str] = Counter()
        # By candidate, and for EVERYBODY: the posts that have emotion indicators, and how many show each emotion.
        self.with_emotions: Counter[str] = Counter()
        self.emotions: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, table: pa.Table) -> None:
        labels = _column(table, "prediction" if "prediction" in table.column_names else "label")
        if "target" in table.column_names:
            self.unit = "rows"
        self.classes.update(count_values(labels))
        self.prediction_sources.update(count_values(_column(table, "prediction_source")))
        for names in possible_names(table):
            self.names.add(names)
        self._count_emotions(table)
        self._draw(table, labels)

    def _draw(self, table: pa.Table, labels: pa.ChunkedArray) -> None:
        """Each row gets a random key, and the smallest keys stay."""
        keys = self._random.random(len(table))
        limit = self._keys.max() if len(self._keys) == SAMPLE_ROWS else 1
        drawn = (keys < limit) & ~np.asarray(is_blank(table["text"]))
        rows = table.filter(drawn)
        texts = pc.utf8_slice_codeunits(rows["text"], 0, _LONGEST_TEXT)
        columns = [texts, _column(rows, "author"), _column(rows, "target"), labels.filter(drawn), wordings(rows)[1]]
        new = pa.table(columns, schema=_SAMPLED)
        keys = np.concatenate([self._keys, keys[drawn]])
        kept = np.argsort(keys)[:SAMPLE_ROWS]
        self.sample, self._keys = pa.concat_tables([self.sample, new]).take(kept), keys[kept]

    def _count_emotions(self, table: pa.Table) -> None:
        columns = columns_for(table, VALENCE)
        if len(columns) < 2:
            return
        try:
            indicators = read_indicators(table, list(columns.values()))
        except ElecbertError:  # the user's own columns, which only share their names with emotions
            return
        groups = {EVERYBODY: ~are_further_rows(table)}
        if self._election:
            groups |= dict(zip(self._election.names, targets_of(table, self._election).T, strict=True))
        for name, is_in in groups.items():
            if len(theirs := indicators[is_in & ~np.isnan(indicators[:, 0])]):
                self.with_emotions[name] += len(theirs)
                self.emotions[name].update(dict(zip(columns, theirs.sum(axis=0).astype(int).tolist(), strict=True)))


def _column(table: pa.Table, column: str) -> pa.ChunkedArray:
    if column in table.column_names:
        return as_text(table[column])
    return pa.chunked_array([pa.nulls(len(table), pa.string())])
