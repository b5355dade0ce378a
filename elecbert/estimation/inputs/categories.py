"""Any column of the posts as groups: its values or, if it holds many numbers, their quartiles."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns.names import ACCOUNT_WORDS, usual_names
from elecbert.data.columns.nested import cells_at
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import as_text
from elecbert.estimation.inputs.quantities import are_missing, as_numbers

NO_CATEGORY = -1
MOST_VALUES = 500
# Up to this many different numbers are groups as they are, such as ratings or waves.
_FEW_NUMBERS = 12
# A column of many numbers is still one if this part of its different values are words, such as "hidden".
_STRAY_PART = 0.1
_IDENTIFIERS = ACCOUNT_WORDS | {"id", "str", "uid", "userid", "authorid", "code", "zip", "fips"}


@dataclass(frozen=True)
class Categories:
    column: str  # as the posts name it
    names: list[str]
    code: np.ndarray  # for each (post, candidate), its place in `names`, or NO_CATEGORY
    are_bins: bool = False

    @property
    def is_language(self) -> bool:
        return words_of(self.column)[-1] in usual_names({}, "lang")


def words_of(column: str) -> list[str]:
    """`user.screenName` is user, screen and name."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()) or [column]


class CategoryReader:
    """Give it each batch, and then the arrays that it returned, joined. A file that lacks the column has no values."""

    def __init__(self, wanted: str) -> None:
        self.wanted, self._column = wanted, ""
        self._values: list[pa.Array] = []  # each batch's distinct ones
        self._are_identifiers = False
        self._columns_seen: dict[str, None] = {}

    def read(self, table: pa.Table, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`, the place of its value among those kept."""
        values = pc.utf8_trim_whitespace(self._cells(table).take(rows).fill_null(""))
        distinct, start = pc.unique(values), sum(map(len, self._values))
        if len(distinct) > MOST_VALUES and self._numbers(distinct) is None:
            raise self._too_many()
        self._values.append(distinct)
        return start + np.asarray(pc.index_in(values, distinct))

    def _numbers(self, values: pa.Array) -> np.ndarray | None:
        """None if these distinct values are text or codes."""
        if self._are_identifiers or pc.any(pc.match_substring_regex(values, r"^0\d")).as_py():
            return None
        numbers = as_numbers(values)
        known, strays = np.sum(~np.isnan(numbers)), np.sum(np.isnan(numbers) & ~are_missing(values))
        if (np.abs(numbers) > 2**53).any() or strays > _STRAY_PART * known * (known > _FEW_NUMBERS):
            return None
        return numbers

    def _too_many(self) -> ElecbertError:
        return ElecbertError(
            f"The column {self._column!r} has over {MOST_VALUES} different values, which is too many groups.",
            Message("Choose another for {}, or keep some of its values with {}.", Option("by"), Option("where")),
        )

    def _cells(self, table: pa.Table) -> pa.ChunkedArray:
        self._columns_seen |= dict.fromkeys(table.column_names)
        path = self.wanted.split(".")
        if name := _column_called(self.wanted, table.column_names):
            self._column, cells = name, as_text(table[name])
        elif path[1:] and (outer := _column_called(path[0], table.column_names)):
            self._column, cells = self.wanted, cells_at(table, (outer, *path[1:]))
        else:
            return pa.chunked_array([pa.nulls(len(table), pa.string())])
        # An id or a postcode is written in digits, but is no quantity.
        self._are_identifiers |= words_of(self._column)[-1] in _IDENTIFIERS or (
            "author" in table.column_names and cells.equals(table["author"])
        )
        return cells

    def finish(self, found: np.ndarray) -> Categories:
        if not self._column:
            raise ElecbertError(
                Message(
                    "{}: there is no column {!r}. The columns are {}.",
                    Option("by"),
                    self.wanted,
                    listing(list(self._columns_seen), 40),
                ),
                "Or group by day, week, month or region.",
            )
        kept = pa.chunked_array(self._values, pa.string())
        values = pc.unique(kept)
        places = np.asarray(pc.index_in(kept, values))[found]
        if (numbers := self._numbers(values)) is None:
            if len(values) > MOST_VALUES:
                raise self._too_many()
            return _of_texts(self._column, values.to_pylist(), places)
        if strays := values.filter(np.isnan(numbers) & ~are_missing(values)).to_pylist():
            note(f"The column {self._column!r} holds numbers, so posts with {listing(strays, 3)} are in no group.")
        return _of_numbers(self._column, numbers[places])


def _column_called(wanted: str, names: list[str]) -> str | None:
    """By its name in any case or punctuation, a usual name of the language's, or else the last words of its name."""
    key, words = name_key(wanted), words_of(wanted)
    for matches in (
        [name for name in names if name == wanted],
        [name for name in names if key and name_key(name) == key],
        [name for name in names if name == "lang" and key in usual_names({}, "lang")],
        [name for name in names if words_of(name)[-len(words) :] == words and not name.endswith("_source")],
        [name for name in names if words_of(name)[-len(words) - 1 :] == [*words, "count"]],
    ):
        if len(matches) > 1:
            raise ElecbertError(Message("{} could be any of {}. Name one.", Option("by", wanted), listing(matches)))
        if matches:
            return matches[0]
    return None


def _of_numbers(column: str, numbers: np.ndarray) -> Categories:
    known = numbers[~np.isnan(numbers)]
    edges = distinct = np.unique(known)
    names = [f"{one:.15g}" for one in distinct]
    if are_bins := len(distinct) > _FEW_NUMBERS:
        edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="inverted_cdf").clip(max=distinct[-2]))
        ends = [f"{one:,.15g}" for one in edges]
        first = ends[0] if edges[0] == distinct[0] else f"up to {ends[0]}"
        names = [first, *(f"over {low} to {high}" for low, high in pairwise(ends)), f"over {ends[-1]}"]
    code = np.where(np.isnan(numbers), NO_CATEGORY, np.searchsorted(edges, numbers))
    return Categories(column, names, code.astype(np.int16), are_bins)


def _of_texts(column: str, values: list[str], places: np.ndarray) -> Categories:
    """Values that differ only in case or spacing are one, under the commonest spelling."""
    values = [unicodedata.normalize("NFC", value) for value in values]
    values = [" ".join("".join(one if one.isprintable() else " " for one in value).split()) for value in values]
    spellings: dict[str, str] = {}
    for at, _ in Counter(dict(enumerate(np.bincount(places, minlength=len(values))))).most_common():
        spellings.setdefault(values[at].casefold(), values[at])
    numbers = {key: number for number, key in enumerate(sorted(filter(None, spellings)))}
    code = np.array([numbers.get(value.casefold(), NO_CATEGORY) for value in values], np.int16)[places]
    return Categories(column, [spellings[key] for key in numbers], code)
