"""VADER's labels."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import SENTIMENT
from elecbert.data.labels import label_sources
from elecbert.data.tables import is_blank, with_column
from elecbert.election.posts import Posts
from elecbert.inference.cache import PredictionCache
from elecbert.inference.labeling.existing_labels import kept_labels
from elecbert.models.vader.scoring import Vader, polarity
from elecbert.text.language import tag_is_foreign


class VaderLabeler:
    """Labels the posts in each batch that no person has, and counts those that it cannot."""

    reads_target = False
    columns: tuple[str, ...] = ("label", "compound", "label_source")
    counted: tuple[str, ...] = ("label",)

    def __init__(
        self, posts: Posts, *, exact: bool, drop_foreign: bool = False, work_folder: Path | None = None
    ) -> None:
        self.vader = Vader.for_election(posts.election, exact=exact)
        self.name = f"{self.vader.name} where no person had labelled them"
        self._posts = posts
        self._drop_foreign = drop_foreign
        self._checks_language = drop_foreign or not exact
        self._caches = {
            identify: PredictionCache(partial(self._score, identify), 1, [repr(self.vader), identify], work_folder)
            for identify in (False, True)
        }

    def _score(self, identify: bool, texts: list[str]) -> list[np.ndarray]:
        return [self.vader.compounds(texts, english_only=identify)]

    def _compounds(self, table: pa.Table) -> np.ndarray:
        """NaN where a post is empty, or not English."""
        empty = np.asarray(is_blank(table["text"]))
        tagged, tagged_foreign = self._language_tags(table)
        compounds = np.full(len(table), np.nan)
        for identify, rows in ((False, tagged & ~tagged_foreign & ~empty), (True, ~tagged & ~empty)):
            compounds[rows] = self._caches[identify](table["text"].filter(rows).to_pylist())[:, 0]
        return compounds

    def are_foreign(self, table: pa.Table) -> np.ndarray:
        return np.isnan(self._compounds(table)) & ~np.asarray(is_blank(table["text"]))

    def __call__(self, table: pa.Table) -> pa.Table:
        table = kept_labels(table, self._posts)
        empty, compounds = np.asarray(is_blank(table["text"])), self._compounds(table)
        unscored = np.isnan(compounds)
        foreign = unscored & ~empty

        given = table["label"] if "label" in table.column_names else pa.nulls(len(table), pa.string())
        unlabelled = np.asarray(pc.is_null(given))
        self._posts.leave_out("empty", table.filter(empty & unlabelled))
        self._posts.leave_out("not English", table.filter(foreign & (unlabelled | self._drop_foreign)))

        weak = pa.array(SENTIMENT).take(pa.array(polarity(compounds), mask=unscored))
        sources = pc.coalesce(label_sources(table), pc.if_else(unscored, None, self.vader.name))
        table = with_column(table, "label", pc.coalesce(given, weak))
        table = with_column(table, "compound", pa.array(compounds, mask=unscored))
        table = with_column(table, "label_source", sources)
        return table.filter(~foreign) if self._drop_foreign else table

    def _language_tags(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """For each row: whether its language is settled without reading it, and whether that is not English."""
        if not (self._checks_language and "lang" in table.column_names):
            return np.full(len(table), not self._checks_language), np.zeros(len(table), dtype=bool)
        tags = pc.unique(table["lang"])
        verdicts = pa.array([tag_is_foreign(tag) for tag in tags.to_pylist()], pa.bool_())
        foreign = verdicts.take(pc.index_in(table["lang"], tags))
        return np.asarray(pc.is_valid(foreign)), np.asarray(foreign.fill_null(False))
