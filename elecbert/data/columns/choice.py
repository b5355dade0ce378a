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

    @property
    def name(self) -> str:
        return f" {self.combined} ".join(column.name for column in self.columns)

    def read(self, table: pa.Table, separator: str = " ") -> pa.ChunkedArray:
        def combine(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.ChunkedArray:
            both = pc.binary_join_element_wise(first, second, separator) if self.combined == "+" else first
            return pc.if_else(is_blank(first), second, pc.if_else(is_blank(second), first, both))

        cells = reduce(combine, (column.read(table) for column in self.columns))
        if self.is_html:
            return pa.chunked_array([[cell and html_to_text(cell) for cell in cells.to_pylist()]], pa.string())
        return cells


def choice_of(column: Column | None, reason: str) -> Choice | None:
    return Choice((column,), reason) if column else None
