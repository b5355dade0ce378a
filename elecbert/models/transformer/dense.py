"""Dense layers through oneDNN, which is most of an encoder's time on a CPU.

torch sends fp32 products to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN ships in the same wheel,
uses it on any maker's, and can apply the activation while a product is still in the cache.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from transformers.activations import GELUActivation

from elecbert.models.transformer.hardware import is_eager_cpu

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def dense(layer: nn.Module, inputs: Tensor, activation: Callable[[Tensor], Tensor] = lambda same: same) -> Tensor:
    if not (_HAS_ONEDNN and isinstance(layer, nn.Linear) and is_eager_cpu(inputs) and inputs.dtype != torch.float64):
        return activation(layer(inputs))
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else inputs.dtype
    operands = [tensor.to(dtype) for tensor in (inputs, layer.weight, layer.bias)]
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in operands):
        # torch itself takes bf16 to oneDNN, and without copying the transposes of the backward pass.
        return activation(_Linear.apply(*operands) if dtype == torch.float32 else linear(*operands))
    if isinstance(activation, GELUActivation):
        return torch.ops.mkldnn._linear_pointwise(*operands, "gelu", [], "none")
    return activation(_linear(*operands))


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return _linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        for_inputs, for_weight, for_bias = context.needs_input_grad
        return (
            _linear(gradient, weight.T) if for_inputs else None,
            _linear(gradient.T, inputs.T) if for_weight else None,
            gradient.sum(0) if for_bias else None,
        )
