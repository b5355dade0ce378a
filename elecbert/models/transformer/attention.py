"""Attention and dropout for the unpadded forward pass, where a batch's real tokens are one flat sequence."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import dropout, pad, scaled_dot_product_attention

from elecbert.models.transformer.hardware import has_flash_attention, is_eager_cpu

_CPU_GROUPS = 4


class Distances(NamedTuple):
    """DeBERTa's query and key for each distance between two tokens of a batch, from the most negative up.

    The stock model scores every token against all 512 distances that it knows; a post has use for few of them.
    """

    queries: Tensor
    keys: Tensor

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        return _by_distance(queries, self.keys.flip(0)) + _by_distance(keys, self.queries).transpose(2, 3)


def _by_distance(tokens: Tensor, distances: Tensor) -> Tensor:
    """At [..., i, j], token i times the vector for the distance j - i."""
    _, heads, length, width = tokens.shape
    middle = len(distances) // 2
    in_reach = distances[middle - length + 1 : middle + length].reshape(-1, heads, width)
    products = torch.einsum("phtw,dhw->phtd", tokens, in_reach).flatten(2)
    # Reading rows one place shorter than they were written moves each a place further left than the last.
    return products[..., length - 1 : -1].unflatten(2, (length, -1))[..., :length]


class FlatAttention:
    """Attention within each post, over flat tokens.

    FlashAttention reads them as they are. Other kernels need them set out in a padded grid. On a CPU without `places`,
    posts come longest first and attend in groups of like length, each in a grid just wide enough.
    """

    def __init__(self, is_token: Tensor, heads: int, places: Tensor | None = None) -> None:
        self._heads = heads
        # The flat token in each place of the padded grid. Padding repeats a real one, and is masked.
        self._grid = is_token.flatten().cumsum(0).view_as(is_token) - 1
        self._is_token = is_token
        self._bounds = pad(is_token.sum(1).cumsum(0, dtype=torch.int32), (1, 0))
        self.first_tokens = self._grid[:, 0]
        self.places = is_token.flatten().nonzero().squeeze(1) if places is None else places
        # Smaller grids save a CPU more than their calls cost; on a GPU it is the other way round.
        if places is not None or not is_token.is_cpu:
            self._masks, self._fill, self._unfill = [is_token], self._grid.flatten(), self.places
            return
        self._masks = [mask[:, : int(mask[0].sum())] for mask in is_token.chunk(_CPU_GROUPS)]
        grids = zip(self._grid.chunk(_CPU_GROUPS), self._masks, strict=True)
        self._fill = torch.cat([grid[:, : mask.shape[1]].flatten() for grid, mask in grids])
        self._unfill = torch.cat([mask.flatten() for mask in self._masks]).nonzero().squeeze(1)

    def __call__(
        self, queries: Tensor, keys: Tensor, values: Tensor, dropout_rate: float, distances: Distances | None = None
    ) -> Tensor:
        if not distances and has_flash_attention(queries, queries.shape[1] // self._heads):
            by_head = (flat.unflatten(1, (self._heads, -1)) for flat in (queries, keys, values))
            bounds, width = self._bounds, self._is_token.shape[1]
            # torch's public `varlen_attn` calls the same kernel, but has no dropout.
            flash = torch.ops.aten._flash_attention_forward
            return flash(*by_head, bounds, bounds, width, width, dropout_rate, False, False)[0].flatten(1)
        contexts = []
        for q, k, v, mask in zip(*map(self._by_post, (queries, keys, values)), self._masks, strict=True):
            bias = torch.where(mask[:, None, None], 0, -torch.inf).to(q.dtype)
            scale = (q.shape[-1] * (3 if distances else 1)) ** -0.5  # DeBERTa's score is a sum of three
            if distances:
                bias = bias.add(distances.scores(q, k), alpha=scale)
            contexts.append(_attend(q, k, v, bias, scale, dropout_rate).transpose(1, 2).flatten(2).flatten(0, 1))
        return torch.cat(contexts).index_select(0, self._unfill)

    def _by_post(self, flat: Tensor) -> list[Tensor]:
        parts = flat.index_select(0, self._fill).split([mask.numel() for mask in self._masks])
        return [
            part.view(*mask.shape, self._heads, -1).transpose(1, 2)
            for part, mask in zip(parts, self._masks, strict=True)
        ]

    def from_first_tokens(self, queries: Tensor, tokens: Tensor, key: Any, value: Any, dropout_rate: float) -> Tensor:
        """With one query a post, the projections move to the query's side: q·(Wh) = (Wᵀq)·h, and Σa(Wh) = WΣah."""
        posts, width = queries.shape
        queries = queries.view(posts, self._heads, -1) * (width // self._heads) ** -0.5
        key_weight, value_weight = (layer.weight.view(self._heads, -1, width) for layer in (key, value))
        tokens = tokens.index_select(0, self._grid.flatten()).view(posts, -1, width)
        scores = torch.einsum("phd,hdw->phw", queries, key_weight) @ tokens.transpose(1, 2)
        scores = scores + (queries * key.bias.view(self._heads, -1)).sum(-1, keepdim=True)
        weights = dropout(scores.masked_fill(~self._is_token[:, None], -torch.inf).softmax(-1), dropout_rate)
        context = torch.einsum("phw,hdw->phd", weights @ tokens, value_weight)
        return (context + weights.sum(-1, keepdim=True) * value.bias.view(self._heads, -1)).flatten(1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float, dropout_rate: float) -> Tensor:
    # On a CPU the fused kernel has neither dropout nor a gradient for the bias, and on Apple's GPUs it has no dropout.
    if not ((is_eager_cpu(queries) or queries.is_mps) and (dropout_rate or bias.requires_grad)):
        return scaled_dot_product_attention(queries, keys, values, bias, dropout_rate, scale=scale)
    weights = bias.add(queries @ keys.transpose(2, 3), alpha=scale).softmax(-1)
    if dropout_rate:
        weights = weights * _dropout_mask(weights, dropout_rate) if weights.is_cpu else dropout(weights, dropout_rate)
    return weights @ values


def add_dropped(residual: Tensor, update: Tensor, rate: float) -> Tensor:
    if not (rate and is_eager_cpu(update)):
        return residual + dropout(update, rate)
    return residual + update * _dropout_mask(update, rate)


def _dropout_mask(values: Tensor, rate: float) -> Tensor:
    """On a CPU, drawing masks is a tenth of a training step. This gets four draws from each random number."""
    bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    return draws.ge_(round(rate * 2**16) - 2**15).to(values.dtype).mul_(1 / (1 - rate))
