"""What the report needs of the posts beyond their judgements, gathered batch by batch in constant memory."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import VALENCE
from elecbert.data.columns.names import usual_names
from elecbert.data.indicators import columns_for, read_marks
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import as_text, count_values, is_blank
from elecbert.election.definition import Election
from elecbert.election.targets import are_further_rows, targets_of
from elecbert.errors import ElecbertError

SAMPLE_ROWS = 20_000
EVERYBODY = "all posts"
_LONGEST_TEXT = 1000
_SAMPLED = ("text", "author", "names", "target", "judged")
# An export often has a handle, a display name and an id, and only one of them is the `author`.
_NAME_COLUMNS = usual_names({}, "author") | {"originalauthor", "name", "fullname", "displayname", "nickname"}


class Corpus:
    def __init__(self, election: Election | None) -> None:
        self._election = election
        self._random = np.random.default_rng(0)
        self._keys = np.zeros(0)
        # A simple random sample of the rows that have a text.
        self.sample = pa.schema((name, pa.string()) for name in _SAMPLED).empty_table()
        self.classes: Counter[str] = Counter()
        self.unit = "posts"  # or "rows", where a post may have one for each target
        self.prediction_sources: Counter[str] = Counter()
        # By candidate, and for EVERYBODY: the posts that were marked, and how many of them show each emotion.
        self.marked: Counter[str] = Counter()
        self.emotions: dict[str, Counter[str]] = defaultdict(Counter)

    @property
    def author_names(self) -> set[str]:
        return {name for names in self.sample["names"].to_pylist() for name in names.splitlines()}

    def add(self, table: pa.Table) -> None:
        judged = _cells(table, "prediction" if "prediction" in table.column_names else "label")
        if "target" in table.column_names:
            self.unit = "rows"
        self.classes.update(count_values(judged))
        self.prediction_sources.update(count_values(_cells(table, "prediction_source")))
        self._count_emotions(table)
        self._draw(table, judged)

    def _draw(self, table: pa.Table, judged: pa.ChunkedArray) -> None:
        """Each row gets a random key, and the smallest keys stay."""
        keys = self._random.random(len(table))
        limit = self._keys.max() if len(self._keys) == SAMPLE_ROWS else 1
        drawn = (keys < limit) & ~np.asarray(is_blank(table["text"]))
        rows = table.filter(drawn)
        texts = pc.utf8_slice_codeunits(rows["text"], 0, _LONGEST_TEXT)
        new = pa.table(
            [texts, _cells(rows, "author"), _names(rows), _cells(rows, "target"), judged.filter(drawn)],
            self.sample.column_names,
        )
        keys = np.concatenate([self._keys, keys[drawn]])
        kept = np.argsort(keys)[:SAMPLE_ROWS]
        self.sample, self._keys = pa.concat_tables([self.sample, new]).take(kept), keys[kept]

    def _count_emotions(self, table: pa.Table) -> None:
        columns = columns_for(table, VALENCE)
        if len(columns) < 2:
            return
        try:
            marks = read_marks(table, list(columns.values()))
        except ElecbertError:  # the user's own columns, which only share their names with emotions
            return
        groups = {EVERYBODY: ~are_further_rows(table)}
        if self._election:
            groups |= dict(zip(self._election.names, targets_of(table, self._election).T, strict=True))
        for name, is_in in groups.items():
            if len(theirs := marks[is_in & ~np.isnan(marks[:, 0])]):
                self.marked[name] += len(theirs)
                self.emotions[name].update(dict(zip(columns, theirs.sum(axis=0).astype(int).tolist(), strict=True)))


def _cells(table: pa.Table, column: str) -> pa.ChunkedArray:
    if column in table.column_names:
        return as_text(table[column])
    return pa.chunked_array([pa.nulls(len(table), pa.string())])


def _names(table: pa.Table) -> pa.ChunkedArray:
    """What each row calls its author, a line for each column."""
    columns = {"author", *(name for name in table.column_names if name_key(name) in _NAME_COLUMNS)}
    return pc.binary_join_element_wise(*(_cells(table, name).fill_null("") for name in columns), "\n")
