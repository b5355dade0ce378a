"""The parts of an encoder's layers, under the same names whatever the model calls them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from elecbert.models.transformer.attention import Distances, add_dropped
from elecbert.models.transformer.dense import dense


def _add_and_norm(norm: nn.Module, residual: Tensor, update: Tensor, dropout_rate: float) -> Tensor:
    return norm(add_dropped(residual, update, dropout_rate))


class Layer(NamedTuple):
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    attention_dropout: float
    attention_out: nn.Module
    attention_out_dropout: float
    attention_norm: nn.Module
    up: nn.Module
    activation: Callable[[Tensor], Tensor]
    down: nn.Module
    down_dropout: float
    norm: nn.Module
    # The three projections side by side, where one product is faster than three.
    query_key_value: nn.Module | None = None
    # Where the weights no longer change: the widest distances so far, which serve any shorter batch too.
    kept_distances: list[Distances] | None = None
    # The type of its weights and hidden states, if that is not the model's.
    half: torch.dtype | None = None
    add_and_norm: Callable[[nn.Module, Tensor, Tensor, float], Tensor] = _add_and_norm

    def project(self, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.query_key_value is not None:
            return self.query_key_value(hidden).chunk(3, dim=1)
        return dense(self.query, hidden), dense(self.key, hidden), dense(self.value, hidden)

    def project_distances(self, embeddings: Tensor) -> Distances:
        if self.half:
            return Distances(*self.project(embeddings.to(self.half))[:2])
        kept = [] if self.kept_distances is None else self.kept_distances
        if not kept or len(kept[0].keys) < len(embeddings):
            kept[:] = [Distances(dense(self.query, embeddings), dense(self.key, embeddings))]
        return kept[0]


def layers_of(model: Any) -> list[Layer]:
    if model.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in model.base_model.transformer.layer]
    return [_bert_layer(block) for block in model.base_model.encoder.layer]


def compiled(layers: Sequence[Layer]) -> list[Layer]:
    """Products and attention are single kernels already, so what lies between them is all that there is to fuse."""
    torch.compiler.reset()  # or an earlier run's variants would count toward its limit
    fused = torch.compile(_add_and_norm)
    return [layer._replace(add_and_norm=fused) for layer in layers]


def _bert_layer(block: Any) -> Layer:
    attention, out = block.attention.self, block.attention.output
    suffix = "_proj" if hasattr(attention, "query_proj") else ""  # DeBERTa's names
    query, key, value = (getattr(attention, name + suffix) for name in ("query", "key", "value"))
    return Layer(
        *(query, key, value, attention.dropout.p),
        *(out.dense, out.dropout.p, out.LayerNorm),
        *(block.intermediate.dense, block.intermediate.intermediate_act_fn),
        *(block.output.dense, block.output.dropout.p, block.output.LayerNorm),
    )


def _distilbert_layer(block: Any) -> Layer:
    attention, ffn = block.attention, block.ffn
    return Layer(
        *(attention.q_lin, attention.k_lin, attention.v_lin, attention.dropout.p),
        *(attention.out_lin, 0.0, block.sa_layer_norm),
        *(ffn.lin1, ffn.activation),
        *(ffn.lin2, ffn.dropout.p, block.output_layer_norm),
    )
