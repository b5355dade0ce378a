"""A BERT-like classifier's forward pass with no work on padding.

A random batch of posts is about half padding. Here its real tokens go through the dense layers as one flat
sequence, and are set out post by post only for attention, which is a few percent of the arithmetic. The head
reads only the first token, so the last layer computes nothing else. The modules are the stock model's own:
weights, gradients and the saved folder are the same.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, relu

from elecbert.models.transformer.attention import FlatAttention
from elecbert.models.transformer.dense import dense
from elecbert.models.transformer.layers import Layer, layers_of
from elecbert.models.transformer.prefixes import SHARED_DEPTH, SharedPrefixes

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")


def is_covered(model: Any) -> bool:
    config = model.config
    if config.model_type == "deberta-v2":  # as DeBERTa-v3 is built
        attention = model.base_model.encoder.layer[0].attention.self
        is_relative = attention.relative_attention and sorted(attention.pos_att_type) == ["c2p", "p2c"]
        return is_relative and attention.share_att_key and model.base_model.encoder.conv is None
    return (
        config.model_type in ("bert", "distilbert", *_ROBERTAS)
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def unpadded_logits(
    model: Any,
    input_ids: Tensor,
    attention_mask: Tensor,
    token_type_ids: Tensor | None = None,
    places: Tensor | None = None,
    layer_outputs: list[Tensor] | None = None,
    layers: Sequence[Layer] = (),
    readings: int = 1,
) -> Tensor:
    """What the model's own `logits` would be, for a batch padded on the right.

    `places` says where the real tokens are in the flattened batch. Given that, no shape depends on a tensor's values,
    so a GPU is never waited for, and the pass can be captured as a CUDA graph.
    `layer_outputs` is given each layer's flat hidden states, the longest post's first. `layers` replace the model's.
    With several `readings` of each post in a row, the lower layers share their common tokens, and so have fewer.
    """
    order = torch.arange(len(input_ids), device=input_ids.device)
    if places is None:
        order = attention_mask.sum(1).argsort(descending=True, stable=True)
    attention = FlatAttention(attention_mask[order].bool(), model.config.num_attention_heads, places)
    types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
    hidden = _embed(model, input_ids[order], types[order], attention.places)
    distances = _distance_embeddings(model, input_ids.shape[1])
    layers = layers or layers_of(model)
    hidden = hidden.to(layers[0].half or hidden.dtype)
    attend: FlatAttention | SharedPrefixes = attention
    if shared_layers := int(SHARED_DEPTH * len(layers)) * (readings > 1):
        attend = shared = SharedPrefixes(attention, input_ids, order, readings)
        hidden = shared.merge(hidden)
    for depth, layer in enumerate(layers, 1):
        rate = layer.attention_dropout * model.training
        if layer is layers[-1] and distances is None and not layer.half:  # on a GPU, fewer kernels beat less arithmetic
            tokens, hidden = hidden, hidden[attention.first_tokens]
            context = attention.from_first_tokens(layer.query(hidden), tokens, layer.key, layer.value, rate)
        else:
            by_distance = None
            if distances is not None:
                by_distance = layer.project_distances(dropout(distances, layer.down_dropout, model.training))
            context = attend(*layer.project(hidden), rate, by_distance)
            if layer is layers[-1]:
                context, hidden = (flat.index_select(0, attention.first_tokens) for flat in (context, hidden))
        attended, rate = dense(layer.attention_out, context), layer.attention_out_dropout * model.training
        hidden = layer.add_and_norm(layer.attention_norm, hidden, attended, rate)
        fed = dense(layer.down, dense(layer.up, hidden, layer.activation))
        hidden = layer.add_and_norm(layer.norm, hidden, fed, layer.down_dropout * model.training)
        if depth == shared_layers:
            attend, hidden = attention, shared.split(hidden)
        if layer_outputs is not None:
            layer_outputs.append(hidden)
    return _head(model, hidden.to(model.dtype)).index_select(0, order.argsort())


def _embed(model: Any, input_ids: Tensor, token_types: Tensor, places: Tensor) -> Tensor:
    embeddings = model.base_model.embeddings
    if model.config.model_type in _ROBERTAS:  # they count on from the padding id, and skip it
        counted = input_ids != embeddings.padding_idx
        positions = (counted.cumsum(1) * counted + embeddings.padding_idx).flatten()[places]
    else:
        positions = places % input_ids.shape[1]
    tokens = input_ids.flatten()[places]
    types = {} if model.config.model_type == "distilbert" else {"token_type_ids": token_types.flatten()[places][None]}
    return embeddings(input_ids=tokens[None], position_ids=positions[None], **types)[0]


def _distance_embeddings(model: Any, length: int) -> Tensor | None:
    """DeBERTa's embedding of each distance from 1 - length to length - 1. Other models have none."""
    if model.config.model_type != "deberta-v2":
        return None
    encoder = model.base_model.encoder
    table = encoder.get_rel_embedding()
    buckets = _distance_buckets(length, encoder.position_buckets, encoder.max_relative_positions, table.device)
    return table.index_select(0, (buckets + len(table) // 2).clamp(0, len(table) - 1))


@cache  # they are made on the CPU, and a CUDA graph cannot copy from there
def _distance_buckets(length: int, buckets: int, farthest: int, device: torch.device) -> Tensor:
    from transformers.models.deberta_v2.modeling_deberta_v2 import build_relative_position

    tokens = torch.empty(length, 0)
    between = build_relative_position(tokens, tokens, buckets, farthest)[0]
    return torch.cat([between[0].flip(0), between[1:, 0]]).to(device)


def _head(model: Any, first_tokens: Tensor) -> Tensor:
    if model.config.model_type in _ROBERTAS:
        return model.classifier(first_tokens[:, None])
    if model.config.model_type == "distilbert":
        return model.classifier(model.dropout(relu(model.pre_classifier(first_tokens))))
    pooler = model.pooler if model.config.model_type == "deberta-v2" else model.base_model.pooler
    return model.classifier(model.dropout(pooler(first_tokens[:, None])))
