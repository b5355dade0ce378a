"""Choosing rows by their values, as `where` asks."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.tables import as_text

# "COL=V" or "COL!=V", several of those, or a mapping from a column to its value or values.
type WhereLike = str | Sequence[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Condition:
    column: str
    value: str
    negated: bool = False

    def __str__(self) -> str:
        return f"{self.column}{'!=' if self.negated else '='}{self.value}"


@dataclass(frozen=True)
class Where:
    """Values for one column are alternatives, and every column must agree. It is false if it has no conditions."""

    conditions: tuple[Condition, ...] = ()
    option_name: str = "where"

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __str__(self) -> str:
        return ", ".join(map(str, self.conditions))


def parse_where(value: WhereLike | Where, option_name: str = "where") -> Where:
    if isinstance(value, Where):
        return value
    if isinstance(value, Mapping):
        pairs = [(column, one) for column, values in value.items() for one in _several(values)]
        conditions = [Condition(str(column), "" if one is None else str(one)) for column, one in pairs]
    else:
        conditions = [_condition(text, option_name) for text in _several(value or [])]
    return Where(tuple(conditions), option_name)


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _condition(text: object, option_name: str) -> Condition:
    if not (isinstance(text, str) and (parts := re.fullmatch(r"\s*([^=]*?[^=!\s])\s*(!=|==?)(.*)", text, re.DOTALL))):
        raise ElecbertError(Message("{} takes COLUMN=VALUE or COLUMN!=VALUE, not {!r}.", Option(option_name), text))
    return Condition(parts[1], parts[3].strip(), negated=parts[2] == "!=")


def rows_where(table: pa.Table, where: Where) -> pa.Table:
    """The rows that meet `where`. Case, accents and outer spaces do not matter; 2 is 2.0, and true is 1."""
    return table.filter(matches(table, where)) if where else table


def matches(table: pa.Table, where: Where) -> np.ndarray:
    """True for each row that meets `where`."""
    wanted: dict[tuple[str, bool], list[str]] = {}
    for condition in where.conditions:
        name = column_called(condition.column, table.column_names, where.option_name)
        wanted.setdefault((name, condition.negated), []).append(condition.value)
    kept = np.ones(len(table), bool)
    for (name, negated), values in wanted.items():
        kept &= _is_among(table[name], values) != negated
    return kept


def unmet(table: pa.Table, where: Where) -> set[Condition]:
    """The conditions whose value is in no row."""
    return {one for one in where.conditions if not matches(table, Where((replace(one, negated=False),))).any()}


def column_called(name: str, columns: Sequence[str], option_name: str) -> str:
    if name in columns:
        return name
    key, *keys = _keys(pa.array([name, *columns])).to_pylist()
    if key not in keys:
        raise ElecbertError(
            Message("{}: there is no column {!r}. The columns are {}.", Option(option_name), name, listing(columns))
        )
    return columns[keys.index(key)]


def _is_among(column: pa.ChunkedArray, values: list[str]) -> np.ndarray:
    texts = as_text(column).fill_null("")
    distinct = pc.unique(texts)
    chosen = distinct.filter(pc.is_in(_keys(distinct), _keys(pa.array(values))))
    return np.asarray(pc.is_in(texts, chosen), bool)


def _keys(texts: pa.Array) -> pa.Array:
    lowered = pc.utf8_lower(pc.utf8_normalize(pc.utf8_trim_whitespace(texts), "NFKD"))
    unaccented = pc.replace_substring_regex(lowered, r"[\x{300}-\x{36F}]", "")
    plain = pc.replace_substring_regex(unaccented, r"^(-?\d+)\.0$|^@", r"\1")
    return pc.if_else(pc.equal(plain, "true"), "1", pc.if_else(pc.equal(plain, "false"), "0", plain))
