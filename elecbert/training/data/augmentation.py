"""Random swap and random deletion (Wei and Zou, 2019), which triple the training rows."""

import random

import numpy as np
import pyarrow as pa

from elecbert.training.data.rows import Rows

_SHARE_OF_WORDS = 0.1


def augmented(rows: Rows, seed: int) -> Rows:
    rng, texts = random.Random(seed), rows.texts.to_pylist()
    changed = [" ".join(change(text.split(), rng)) for change in (_swapped, _thinned) for text in texts]
    tripled = rows.take(np.tile(np.arange(len(texts)), 3))
    return tripled._replace(texts=pa.chunked_array([texts + changed], rows.texts.type))


def _swapped(words: list[str], rng: random.Random) -> list[str]:
    for _ in range(max(round(_SHARE_OF_WORDS * len(words)), 1) if len(words) > 1 else 0):
        one, other = rng.sample(range(len(words)), 2)
        words[one], words[other] = words[other], words[one]
    return words


def _thinned(words: list[str], rng: random.Random) -> list[str]:
    return [word for word in words if rng.random() >= _SHARE_OF_WORDS] or words
