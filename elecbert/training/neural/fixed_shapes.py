"""Batches in a few fixed shapes, since a CUDA graph serves only the shapes that it was captured with.

Every batch has the same number of posts and the same width. Its count of tokens, which sets the work, is rounded up.
The posts and the tokens that fill it out are in no example.
"""

import math

import numpy as np
import torch
from torch import Tensor

from elecbert.training.neural.collation import IGNORED, Collator

_LEAST_STEP = 64  # tokens
_SIZES_AN_OCTAVE = 16


class FixedShapes:
    """A collator whose batches have the loss and the gradients of the plain ones."""

    def __init__(self, collator: Collator, examples: int, width: int, *, has_pairs: bool) -> None:
        self._collator, self._examples, self._width = collator, examples, width
        self._real_posts = examples * (2 if has_pairs else 1)  # a SMOTE example is two
        self._posts = self._real_posts + math.ceil(_step(2 * self._real_posts * width) / (width - 1))

    def __call__(self, rows: list[int]) -> dict[str, Tensor]:
        batch = self._collator(rows)
        return self._filled(batch, batch["attention_mask"].numpy().sum(1))

    def largest(self) -> dict[str, Tensor]:
        return self._filled(self._collator([0]), np.full(self._real_posts, self._width))

    def _filled(self, batch: dict[str, Tensor], real_lengths: np.ndarray) -> dict[str, Tensor]:
        lengths = _padded(real_lengths, (self._posts,), 1)  # attention over no token would be NaN
        tokens, room = int(lengths.sum()), self._width - 1
        spare = lengths[len(real_lengths) :]
        spare += (-tokens % _step(tokens) - room * np.arange(len(spare))).clip(0, room)
        mask = np.arange(self._width) < lengths[:, None]
        filled = {"attention_mask": mask, "places": np.flatnonzero(mask)}
        for name in sorted(batch.keys() - filled.keys()):
            shape = mask.shape if name.endswith("_ids") else (self._examples, *batch[name].shape[1:])
            filled[name] = _padded(batch[name].numpy(), shape, IGNORED if name == "labels" else 0)
        return {name: torch.from_numpy(values) for name, values in filled.items()}


def _step(tokens: int) -> int:
    return max(_LEAST_STEP, 2 ** (tokens.bit_length() - 1) // _SIZES_AN_OCTAVE)


def _padded(values: np.ndarray, shape: tuple[int, ...], filler: int) -> np.ndarray:
    padded = np.full(shape, filler, values.dtype)
    padded[tuple(map(slice, values.shape))] = values
    return padded
