"""Slang and abbreviations spelled out by a chat model, beside the post as it was written."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.tables import is_blank, with_column
from elecbert.election.posts import Posts

if TYPE_CHECKING:  # it loads an HTTP library
    from elecbert.models.llm.classifier import Normaliser


class NormalisingLabeler:
    reads_target = False
    columns: tuple[str, ...] = ("normalised",)
    counted: tuple[str, ...] = ()

    def __init__(self, posts: Posts, normaliser: Normaliser) -> None:
        self._posts, self._normaliser = posts, normaliser
        self.name = normaliser.name

    def __call__(self, table: pa.Table) -> pa.Table:
        empty = is_blank(table["text"])
        texts = pc.unique(table["text"].filter(pc.invert(empty)))
        rewritten = pa.array(self._normaliser.rewrite(texts.to_pylist()), pa.string())
        normalised = rewritten.take(pc.index_in(table["text"], texts))
        self._posts.leave_out("empty", table.filter(empty))
        self._posts.leave_out(
            self._normaliser.no_answer_reason, table.filter(pc.and_not(pc.is_null(normalised), empty))
        )
        table = with_column(table, "normalised", normalised)
        return with_column(table, "normalised_source", pc.if_else(pc.is_null(normalised), None, self.name))
