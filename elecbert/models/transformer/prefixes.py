"""An entailment model reads a post once for each hypothesis. In its lower layers, those readings hardly differ.

So there the tokens that the readings have in common, from the start, get one hidden state between them. It attends in
every reading, and takes the mean. This is an approximation, which `Runner` checks before it is used.
"""

from typing import Any

import torch
from torch import Tensor

from elecbert.models.transformer.attention import FlatAttention

# 10 layers of 24. With 14, the error in the logits is three times as large.
SHARED_DEPTH = 5 / 12


class SharedPrefixes:
    def __init__(self, attention: FlatAttention, input_ids: Tensor, order: Tensor, readings: int) -> None:
        """Each run of so many `readings` in `input_ids` is of one post. `attention` has the rows in `order`."""
        rows, length = input_ids.shape
        first = torch.arange(rows) // readings * readings
        by_post = (input_ids == input_ids[first]).view(-1, readings, length)
        is_shared = by_post.all(1).cumprod(1).bool().repeat_interleave(readings, 0)
        places = torch.arange(rows * length).view(rows, length)
        owners = torch.where(is_shared, places[first], places)[order].flatten()[attention.places]
        _, self._state_of_token, counts = owners.unique(return_inverse=True, return_counts=True)
        self._attention, self._counts = attention, counts[:, None]

    def merge(self, tokens: Tensor) -> Tensor:
        sums = tokens.new_zeros(len(self._counts), tokens.shape[1]).index_add_(0, self._state_of_token, tokens)
        return sums.div_(self._counts)

    def split(self, states: Tensor) -> Tensor:
        return states.index_select(0, self._state_of_token)

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor, *settings: Any) -> Tensor:
        return self.merge(self._attention(self.split(queries), self.split(keys), self.split(values), *settings))
