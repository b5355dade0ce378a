"""Batches in a few fixed shapes, for `compile`.

At the paper's batch size a GPU spends its time waiting for kernels to be launched. A CUDA graph launches a whole
pass at once, but only for the shapes that it was recorded with. So every batch is filled out to the same posts and
width, and its count of real tokens, which sets the work of the dense layers, is rounded up to one of a few sizes.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from elecbert.training.neural.collation import IGNORED, Collator

SIZES = 8  # torch.compile gives up on a function after so many


class FixedShapes:
    """A collator whose batches have the loss and the gradients of the plain ones."""

    def __init__(self, collator: Collator, examples: int, width: int, *, has_pairs: bool) -> None:
        self._collator, self._examples, self._width = collator, examples, width
        self._posts = examples * (2 if has_pairs else 1)  # a SMOTE example is two
        self._step = math.ceil(self._posts * width / SIZES)

    def __call__(self, rows: list[dict[str, float]]) -> dict[str, Tensor]:
        batch = self._collator(rows)
        filled = {"labels": _filled(batch.pop("labels"), self._examples, IGNORED)}
        filled |= {name: _filled(batch.pop(name), self._examples) for name in ("pairs", "mix", "soft_labels")}
        for name, grid in batch.items():
            filled[name] = _filled(pad(grid, (0, self._width - grid.shape[1])), self._posts)
        filled["attention_mask"][:, 0] = 1  # attention over no token at all is NaN, even times a weight of zero
        places = filled["attention_mask"].flatten().nonzero().squeeze(1)
        return filled | {"places": _filled(places, math.ceil(len(places) / self._step) * self._step)}


def _filled(values: Tensor, rows: int, filler: int = 0) -> Tensor:
    return torch.cat([values, values.new_full((rows - len(values), *values.shape[1:]), filler)])
