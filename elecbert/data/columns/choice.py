"""The columns that fill one role, and why they do."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.columns.sample import Column
from elecbert.data.parsing.markup import html_to_text
from elecbert.data.tables import is_blank

BY_NAME, BY_VALUES, BY_BOTH, BY_USER = "its name", "its values", "its name and values", "you chose it"


@dataclass(frozen=True)
class Choice:
    """Several columns are parts (`+`), such as a title and a body, or are tried in order for each row (`or`)."""

    columns: tuple[Column, ...]
    reason: str
    combined: Literal["+", "or"] = "+"
    is_html: bool = False
    # The text of the post that a row retweets. X cuts the retweet's own at 140 characters.
    retweeted: tuple[Column, ...] = ()

    @property
    def name(self) -> str:
        return f" {self.combined} ".join(column.name for column in self.columns)

    def read(self, table: pa.Table, separator: str = " ") -> pa.ChunkedArray:
        def combine(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.ChunkedArray:
            both = pc.binary_join_element_wise(first, second, separator) if self.combined == "+" else first
            return pc.if_else(is_blank(first), second, pc.if_else(is_blank(second), first, both))

        cells = reduce(combine, (column.read(table) for column in self.columns))
        for column in self.retweeted:
            speaker = pc.struct_field(pc.extract_regex(cells, r"^(?P<speaker>RT @\w+: )"), "speaker")
            whole = pc.binary_join_element_wise(speaker, column.read(table), "")
            cells = pc.if_else(pc.greater(pc.utf8_length(whole), pc.utf8_length(cells)).fill_null(False), whole, cells)
        if self.is_html:
            return pa.chunked_array([[cell and html_to_text(cell) for cell in cells.to_pylist()]], pa.string())
        return cells


def choice_of(column: Column | None, reason: str) -> Choice | None:
    return Choice((column,), reason) if column else None
