"""A sample of each column, and of each path into a nested one, by which to tell its role."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from elecbert.data.columns.names import usual_rank, words_in
from elecbert.data.columns.nested import Path, as_cell, cells_at, decoded, is_rich_text, leaves
from elecbert.data.parsing.kinds import Kind, kind_of
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import HOLDS_JSON, as_text

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 300, 10, 30_000
_ROWS_FOR_KINDS = 60
_ENCODED = re.compile(r"""\A(?:\{\s*["']|\[\s*(?:".*)?\{\s*"|b["'])""", re.DOTALL)


@dataclass(eq=False)
class Column:
    path: Path
    cells: list[str]  # of the same rows for every column, with "" where there is none
    is_encoded: bool = False

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def key(self) -> str:
        return name_key(self.name)

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.name)

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def kinds(self) -> Counter[Kind]:
        some = self.values[:: len(self.values) // _ROWS_FOR_KINDS + 1]
        return Counter(kind for kind in map(kind_of, some) if kind != "empty")

    @cached_property
    def distinct(self) -> int:
        return len(set(self.values))

    @property
    def variety(self) -> float:
        """1 where no value comes twice."""
        return self.distinct / max(len(self.values), 1)

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.values)) / max(len(self.values), 1)

    def rank(self, role: str) -> int | None:
        return usual_rank(role, self.key)

    def share(self, *kinds: str) -> float:
        return sum(count for kind, count in self.kinds.items() if kind in kinds) / max(self.kinds.total(), 1)

    def share_like(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(value[:2000])) for value in self.values) / max(len(self.values), 1)

    def read(self, table: pa.Table) -> pa.ChunkedArray:
        """The whole column of a batch, as text."""
        if self.path[0] not in table.schema.names:
            return pa.chunked_array([pa.nulls(len(table), pa.string())])
        is_encoded = self.is_encoded or _is_nested(table.field(self.path[0]))
        return cells_at(table, self.path) if is_encoded else as_text(table[self.path[0]])


def sample_rows(table: pa.Table) -> pa.Table:
    size = max(min(_MOST_ROWS, _MOST_CELLS // max(table.num_columns, 1)), _FEWEST_ROWS)
    if len(table) <= size:
        return table
    return table.take(np.sort(np.random.default_rng(0).choice(len(table), size, replace=False)))


def columns_of(rows: pa.Table) -> list[Column]:
    return [column for field in rows.schema for column in _columns_in(rows, field)]


def _is_nested(field: pa.Field) -> bool:
    return field.metadata == HOLDS_JSON or pa.types.is_nested(field.type)


def _columns_in(rows: pa.Table, field: pa.Field) -> list[Column]:
    if _is_nested(field):
        return _paths_in(rows, field)
    plain = Column((field.name,), [(cell or "").strip() for cell in as_text(rows[field.name]).to_pylist()])
    inner = _paths_in(rows, field) if plain.share_like(_ENCODED) > 0.5 else []
    # Somebody may post a bit of JSON.
    is_quoted = plain.key == "text" and not any(column.share("prose") for column in inner)
    return inner if inner and not is_quoted else [plain]


def _paths_in(rows: pa.Table, field: pa.Field) -> list[Column]:
    by_path: dict[Path, list[str]] = defaultdict(lambda: [""] * len(rows))
    for at, value in enumerate(decoded(rows, field.name)):
        for path, leaf in leaves(value, (field.name,)):
            is_text = not isinstance(leaf, list | dict) or (is_rich_text(leaf) and _may_be_in_pieces(path, leaf))
            by_path[path][at] = (as_cell(leaf) or "").strip() if is_text else "[]"
    return [Column(path, cells, is_encoded=True) for path, cells in by_path.items()]


def _may_be_in_pieces(path: Path, pieces: object) -> bool:
    """Lists of tags and of replies have a `text` too. One item is only wrapped, as in Bluesky's `langs`."""
    is_wrapped = isinstance(pieces, list) and len(pieces) == 1 and isinstance(pieces[0], str)
    return is_wrapped or name_key(path[-1]) in ("text", "runs", "content", "body", "message", "richtext", "fulltext")
