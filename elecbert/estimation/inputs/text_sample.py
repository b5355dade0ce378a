"""A random sample of the texts, for what would cost too much to work out for millions."""

import numpy as np
import pyarrow as pa

SIZE = 10_000


class TextSample:
    """Each row gets a random key, and the smallest keys stay. `rows` are their places in the input."""

    def __init__(self) -> None:
        self._random, self._keys = np.random.default_rng(0), np.zeros(0)
        self.rows, self.texts = np.zeros(0, np.int64), pa.chunked_array([], pa.string())

    def add(self, texts: pa.ChunkedArray, start: int, is_wanted: np.ndarray) -> None:
        keys = self._random.random(len(texts))
        drawn = np.flatnonzero(is_wanted & (keys < (self._keys.max() if len(self._keys) == SIZE else 1)))
        keys = np.concatenate([self._keys, keys[drawn]])
        kept = np.argsort(keys)[:SIZE]
        self._keys, self.rows = keys[kept], np.concatenate([self.rows, start + drawn])[kept]
        self.texts = pa.chunked_array([*self.texts.chunks, *texts.take(drawn).chunks], pa.string()).take(kept)
