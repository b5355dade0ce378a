"""Summaries of a stream of batches that take the same memory however long it is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class DistinctCount:
    """Keeps the `size` smallest hashes. Exact up to that many, and within about 0.2 % beyond."""

    def __init__(self, size: int = 1_000_000) -> None:
        self._size = size
        self._hashes = [np.zeros(0, np.uint64)]

    def add(self, hashes: np.ndarray) -> None:
        self._hashes.append(hashes)
        if sum(map(len, self._hashes)) > 2 * self._size:
            self._hashes = [self._smallest()]

    def _smallest(self) -> np.ndarray:
        return np.unique(np.concatenate(self._hashes))[: self._size]

    def total(self) -> int:
        smallest = self._smallest()
        return len(smallest) if len(smallest) < self._size else round((self._size - 1) * 2**64 / int(smallest[-1]))


class TopCounts:
    """Counts values. Past `size` distinct ones the rarest are forgotten, so a count may then be a little low."""

    def __init__(self, size: int = 200_000) -> None:
        self._size = size
        self._tables = [pa.table({"values": pa.array([], pa.string()), "counts": pa.array([], pa.int64())})]

    def add(self, values: pa.Array | pa.ChunkedArray) -> None:
        self._tables.append(pa.Table.from_struct_array(pc.value_counts(values.cast(pa.string()))))
        if sum(map(len, self._tables)) > 2 * self._size:
            self._tables = [self._merged()[: self._size]]

    def _merged(self) -> pa.Table:
        totals = pa.concat_tables(self._tables).group_by("values", use_threads=False).aggregate([("counts", "sum")])
        totals = totals.select(["values", "counts_sum"]).rename_columns(["values", "counts"])
        return totals.sort_by([("counts", "descending")])

    def most_common(self, limit: int) -> dict[str, int]:
        return {row["values"]: row["counts"] for row in self._merged()[:limit].to_pylist()}


class Reservoir:
    """A uniform sample of texts, in random order, and the same one whatever the size of the batches."""

    def __init__(self, size: int, seed: int = 0) -> None:
        self._size, self._random = size, np.random.default_rng(seed)
        self._keys = np.zeros(0)
        self.texts = pa.array([], pa.string())

    def add(self, texts: pa.ChunkedArray) -> None:
        keys = self._random.random(len(texts))
        enters = keys < (self._keys[-1] if len(self._keys) == self._size else 1)
        keys = np.concatenate([self._keys, keys[enters]])
        kept = np.argsort(keys, kind="stable")[: self._size]
        self._keys = keys[kept]
        self.texts = pa.concat_arrays([self.texts, *texts.filter(enters).cast(pa.string()).chunks]).take(kept)
