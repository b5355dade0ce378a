"""A BERT-like classifier's forward pass with no work on padding.

A random batch of posts is about half padding. Here its real tokens go through the dense layers as one flat
sequence, and are set out post by post only for attention, which is a few percent of the arithmetic. The head
reads only the first token, so the last layer computes nothing else. The modules are the stock model's own:
weights, gradients and the saved folder are the same.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, relu, scaled_dot_product_attention

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_CPU_GROUPS = 4


class _Layer(NamedTuple):
    query: nn.Module
    key: nn.Module
    value: nn.Module
    attention_dropout: float
    attention_out: nn.Module
    attention_out_dropout: float
    attention_norm: nn.Module
    up: nn.Module
    activation: Callable[[Tensor], Tensor]
    down: nn.Module
    down_dropout: float
    norm: nn.Module


def is_covered(model: Any) -> bool:
    config = model.config
    return (
        config.model_type in ("bert", "distilbert", *_ROBERTAS)
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def unpadded_logits(model: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
    """What `model(input_ids, attention_mask).logits` gives, for a batch padded on the right."""
    order = attention_mask.sum(1).argsort(descending=True, stable=True)
    is_token = attention_mask[order].bool()
    attention = _Attention(is_token, model.config.num_attention_heads)
    hidden = _embed(model, input_ids[order], is_token)
    layers = _layers(model)
    for layer in layers:
        rate = layer.attention_dropout * model.training
        if layer is layers[-1]:
            tokens, hidden = hidden, hidden[attention.first_tokens]
            context = attention.from_first_tokens(layer.query(hidden), tokens, layer.key, layer.value, rate)
        else:
            context = attention(layer.query(hidden), layer.key(hidden), layer.value(hidden), rate)
        attended = layer.attention_out(context)
        hidden = layer.attention_norm(_add_dropped(hidden, attended, layer.attention_out_dropout * model.training))
        fed = layer.down(layer.activation(layer.up(hidden)))
        hidden = layer.norm(_add_dropped(hidden, fed, layer.down_dropout * model.training))
    return _head(model, hidden)[order.argsort()]


class _Attention:
    """Attention within each post, over flat tokens. Posts come longest first, and attend in groups of like length."""

    def __init__(self, is_token: Tensor, heads: int) -> None:
        self._heads = heads
        # The flat token in each place of the padded grid. Padding repeats a real one, and is masked.
        self._grid = is_token.flatten().cumsum(0).view_as(is_token) - 1
        self._is_token = is_token
        self.first_tokens = self._grid[:, 0]
        # Smaller grids save a CPU more than their calls cost; on a GPU it is the other way round.
        groups = _CPU_GROUPS if is_token.is_cpu else 1
        self._masks = [mask[:, : int(mask[0].sum())] for mask in is_token.chunk(groups)]
        grids = zip(self._grid.chunk(groups), self._masks, strict=True)
        self._fill = torch.cat([grid[:, : mask.shape[1]].flatten() for grid, mask in grids])
        self._unfill = torch.cat([mask.flatten() for mask in self._masks]).nonzero().squeeze(1)

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor, dropout_rate: float) -> Tensor:
        groups = zip(*map(self._by_post, (queries, keys, values)), self._masks, strict=True)
        contexts = [_attend(q, k, v, mask[:, None, None], dropout_rate).transpose(1, 2) for q, k, v, mask in groups]
        return torch.cat([context.flatten(2).flatten(0, 1) for context in contexts]).index_select(0, self._unfill)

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


def _attend(queries: Tensor, keys: Tensor, values: Tensor, may_attend: Tensor, dropout_rate: float) -> Tensor:
    if not (dropout_rate and queries.is_cpu):
        return scaled_dot_product_attention(queries, keys, values, may_attend, dropout_rate)
    # On a CPU there is no fused kernel with dropout.
    masking = torch.where(may_attend, 0, -torch.inf).to(queries.dtype)
    weights = masking.add(queries @ keys.transpose(2, 3), alpha=queries.shape[-1] ** -0.5).softmax(-1)
    return (weights * _dropout_mask(weights, dropout_rate)) @ values


def _add_dropped(residual: Tensor, update: Tensor, rate: float) -> Tensor:
    if not (rate and update.is_cpu):
        return residual + dropout(update, rate)
    return residual + update * _dropout_mask(update, rate)


def _dropout_mask(values: Tensor, rate: float) -> Tensor:
    """On a CPU, drawing masks is a tenth of a training step. This gets four draws from each random number."""
    bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    return draws.ge_(round(rate * 2**16) - 2**15).to(values.dtype).mul_(1 / (1 - rate))


def _embed(model: Any, input_ids: Tensor, is_token: Tensor) -> Tensor:
    embeddings = model.base_model.embeddings
    places = is_token.flatten().nonzero().squeeze(1)
    if model.config.model_type in _ROBERTAS:  # they count on from the padding id, and skip it
        counted = input_ids != embeddings.padding_idx
        positions = (counted.cumsum(1) * counted + embeddings.padding_idx).flatten()[places]
    else:
        positions = places % input_ids.shape[1]
    tokens = input_ids.flatten()[places]
    types = {} if model.config.model_type == "distilbert" else {"token_type_ids": torch.zeros_like(tokens)[None]}
    return embeddings(input_ids=tokens[None], position_ids=positions[None], **types)[0]


def _layers(model: Any) -> list[_Layer]:
    if model.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in model.base_model.transformer.layer]
    return [_bert_layer(block) for block in model.base_model.encoder.layer]


def _bert_layer(block: Any) -> _Layer:
    attention, out = block.attention.self, block.attention.output
    return _Layer(
        *(attention.query, attention.key, attention.value, attention.dropout.p),
        *(out.dense, out.dropout.p, out.LayerNorm),
        *(block.intermediate.dense, block.intermediate.intermediate_act_fn),
        *(block.output.dense, block.output.dropout.p, block.output.LayerNorm),
    )


def _distilbert_layer(block: Any) -> _Layer:
    attention, ffn = block.attention, block.ffn
    return _Layer(
        *(attention.q_lin, attention.k_lin, attention.v_lin, attention.dropout.p),
        *(attention.out_lin, 0.0, block.sa_layer_norm),
        *(ffn.lin1, ffn.activation),
        *(ffn.lin2, ffn.dropout.p, block.output_layer_norm),
    )


def _head(model: Any, first_tokens: Tensor) -> Tensor:
    if model.config.model_type in _ROBERTAS:
        return model.classifier(first_tokens[:, None])
    if model.config.model_type == "distilbert":
        return model.classifier(model.dropout(relu(model.pre_classifier(first_tokens))))
    return model.classifier(model.dropout(model.base_model.pooler(first_tokens[:, None])))
