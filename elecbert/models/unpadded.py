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
    is_token = attention_mask.bool()
    posts, width = is_token.shape
    heads = model.config.num_attention_heads
    # Where each real token sits in the padded grid, and which real token fills each place of the grid.
    places = is_token.flatten().nonzero().squeeze(1)
    fillers = is_token.flatten().cumsum(0) - 1
    firsts = fillers[::width]
    may_attend = is_token[:, None, None, :]

    def by_post(flat: Tensor) -> Tensor:
        return flat.index_select(0, fillers).view(posts, width, heads, -1).transpose(1, 2)

    hidden = _embed(model, input_ids, places)
    layers = _layers(model)
    for layer in layers:
        keys, values = by_post(layer.key(hidden)), by_post(layer.value(hidden))
        if is_last := layer is layers[-1]:
            hidden = hidden.index_select(0, firsts)
            queries = layer.query(hidden).view(posts, heads, 1, -1)
        else:
            queries = by_post(layer.query(hidden))
        context = _attend(queries, keys, values, may_attend, layer.attention_dropout * model.training)
        context = context.transpose(1, 2).flatten(2).flatten(0, 1)
        attended = layer.attention_out(context if is_last else context.index_select(0, places))
        hidden = layer.attention_norm(hidden + _dropout(attended, layer.attention_out_dropout * model.training))
        fed = layer.down(layer.activation(layer.up(hidden)))
        hidden = layer.norm(hidden + _dropout(fed, layer.down_dropout * model.training))
    return _head(model, hidden)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, may_attend: Tensor, dropout_rate: float) -> Tensor:
    if not (dropout_rate and queries.is_cpu):
        return scaled_dot_product_attention(queries, keys, values, may_attend, dropout_rate)
    # On a CPU there is no fused kernel with dropout.
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(2, 3)
    weights = (scores + torch.where(may_attend, 0, -torch.inf).to(scores.dtype)).softmax(-1)
    return _dropout(weights, dropout_rate) @ values


def _dropout(values: Tensor, rate: float) -> Tensor:
    """On a CPU, drawing masks is a tenth of a training step. This gets four draws from each random number."""
    if not (rate and values.is_cpu):
        return dropout(values, rate)
    bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = bits.view(torch.int16)[: values.numel()].view(values.shape) >= round(rate * 2**16) - 2**15
    return values * kept.to(values.dtype) * (1 / (1 - rate))


def _embed(model: Any, input_ids: Tensor, places: Tensor) -> Tensor:
    embeddings = model.base_model.embeddings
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
