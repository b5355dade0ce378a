"""Small operations on Arrow tables and their columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from elecbert.data.options import BATCH_ROWS

# A row's place in a DataFrame, carried from the reader to the writer so that its index can be put back.
INPUT_ROW = "elecbert input row"
# For a column whose strings are JSON, so that nested values can be written back as they came.
HOLDS_JSON = {b"content": b"json"}


type Texts = Sequence[str] | pa.Array | pa.ChunkedArray


def text_hashes(texts: Texts, *others: Texts, seeds: Iterable[int] | None = None) -> np.ndarray:
    """A hash for each text, together with what the other columns have in its row."""
    encoded = _encoded(texts) if isinstance(texts, pa.Array | pa.ChunkedArray) else map(str.encode, texts)
    digests = map(xxh3_64_intdigest, encoded) if seeds is None else map(xxh3_64_intdigest, encoded, seeds, strict=True)
    hashes = np.fromiter(digests, np.uint64, len(texts))
    return hashes * np.uint64(3) + text_hashes(*others) if others else hashes


def _encoded(column: pa.Array | pa.ChunkedArray) -> Iterator[bytes]:
    """A batch at a time: as Python objects, a whole column would take twice its memory again."""
    batches = (column[start : start + BATCH_ROWS] for start in range(0, len(column), BATCH_ROWS))
    return chain.from_iterable(np.asarray(batch.fill_null("").cast(pa.large_binary())) for batch in batches)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        texts = [value and value.decode(errors="backslashreplace") for value in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    if pa.types.is_nested(column.type):
        return pa.chunked_array([[None if v is None else str(v) for v in column.to_pylist()]], pa.string())
    if pa.types.is_floating(column.type):  # pandas turns whole numbers into floats when one is missing
        texts = [None if v is None or v != v else repr(v) for v in column.to_pylist()]
        return pc.replace_substring_regex(pa.chunked_array([texts], pa.string()), r"^(-?\d{1,15})\.0$", r"\1")
    return column.cast(pa.string())


def is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.utf8_is_space(column), pc.equal(column, "")).fill_null(True)


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, values)
    return table.append_column(name, values)


def count_values(column: pa.Array | pa.ChunkedArray) -> dict[str, int]:
    return {entry["values"]: entry["counts"] for entry in pc.value_counts(column.drop_null()).to_pylist()}


def unused_name(name: str, taken: Collection[str]) -> str:
    return next(new for n in count(1) if (new := name if n == 1 else f"{name}_{n}") not in taken)


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken: dict[str, int] = {}
    for name in names:
        new = name
        while new in taken:
            taken[name] += 1
            new = f"{name}_{taken[name]}"
        taken[new] = 1
    return list(taken)


def table_of(columns: Sequence[tuple[pa.Field, pa.Array]]) -> pa.Table:
    return pa.table([array for _, array in columns], schema=pa.schema(field for field, _ in columns))
