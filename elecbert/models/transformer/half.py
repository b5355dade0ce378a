"""An encoder's layers in half precision throughout, for a GPU.

Autocast keeps hidden states in fp32, and converts them and the weights around every product. Here the weights are
converted once, and only the embeddings and the head stay in fp32.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from elecbert.models.transformer.layers import Layer, layers_of


def half_layers(model: Any, dtype: torch.dtype) -> list[Layer]:
    return [
        layer._replace(
            query_key_value=HalfLinear([layer.query, layer.key, layer.value], dtype),
            attention_out=HalfLinear([layer.attention_out], dtype),
            attention_norm=HalfNorm([layer.attention_norm], dtype),
            up=HalfLinear([layer.up], dtype),
            down=HalfLinear([layer.down], dtype),
            norm=HalfNorm([layer.norm], dtype),
            half=dtype,
        )
        for layer in layers_of(model)
    ]


class HalfCopy(nn.Module):
    """The weights and the biases of `originals`, side by side."""

    def __init__(self, originals: Sequence[Any], dtype: torch.dtype) -> None:
        super().__init__()
        self.originals = originals
        self.weight, self.bias = (
            nn.Parameter(torch.cat(parts).detach().to(dtype), parts[0].requires_grad)
            for parts in ([getattr(one, name) for one in originals] for name in ("weight", "bias"))
        )


class HalfLinear(HalfCopy):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


class HalfNorm(HalfCopy):
    def forward(self, inputs: Tensor) -> Tensor:
        return layer_norm(inputs, self.weight.shape, self.weight, self.bias, self.originals[0].eps)
