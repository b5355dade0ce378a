"""The gradients of dense layers' weights, computed on a stream of their own.

Nothing in the backward pass waits for them, and one batch's products are too small to fill a large GPU.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from elecbert.models.transformer.layers import Layer


class WeightGradients:
    def __init__(self, slots: Mapping[Tensor, Tensor]) -> None:
        """`slots` has the fp32 tensor that each parameter's gradient is written to."""
        self._slots, self._stream = slots, torch.cuda.Stream()
        self._in_use: list[Tensor] = []  # or the main stream would reuse their memory

    def of(self, layers: Sequence[Layer], *, shares_projections: bool) -> list[Layer]:
        """Projections that serve twice in a pass are left to autograd, which adds their gradients up."""
        names = ["attention_out", "up", "down"] + ["query_key_value"] * (not shares_projections)
        return [layer._replace(**{name: self._dense(getattr(layer, name)) for name in names}) for layer in layers]

    def _dense(self, layer: Any) -> Any:
        return _Dense(layer, self) if layer.weight.requires_grad else layer

    def start(self, layer: Any, inputs: Tensor, gradient: Tensor) -> None:
        self._in_use += inputs, gradient
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            torch.mm(gradient.T, inputs, out_dtype=torch.float32, out=self._slots[layer.weight])
            torch.sum(gradient, 0, dtype=torch.float32, out=self._slots[layer.bias])

    def wait(self) -> None:
        torch.cuda.current_stream().wait_stream(self._stream)
        self._in_use.clear()


class _Dense(nn.Module):
    def __init__(self, layer: Any, gradients: WeightGradients) -> None:
        super().__init__()
        self.layer, self.gradients = layer, gradients

    def forward(self, inputs: Tensor) -> Tensor:
        return _Linear.apply(inputs, self.layer.weight, self)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, dense: _Dense) -> Tensor:
        context.save_for_backward(inputs, weight)
        context.dense = dense
        return linear(inputs, weight, dense.layer.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        context.dense.gradients.start(context.dense.layer, inputs, gradient)
        return gradient @ weight if context.needs_input_grad[0] else None, None, None
