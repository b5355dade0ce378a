"""Dense layers in 8-bit integers, which an x86 CPU multiplies at least twice as fast as floats.

Plain dynamic quantisation costs a BERT classifier several points of macro-F1, because a few channels of a few tokens
are a hundred times the size of the rest and take up the whole range. So each token has its own scale, and each channel
is centred and then divided by a factor that is moved into the weights (SmoothQuant, Xiao et al., 2023).
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from elecbert.models.transformer.layers import Layer, layers_of

_LARGEST_WEIGHT = 127
_TINY = 1e-12


def quantized_layers(model: Any) -> list[Layer]:
    """They are calibrated by the first batch that goes through them."""
    *lower, last = (
        layer._replace(query_key_value=Int8Linear([layer.query, layer.key, layer.value]), kept_distances=[])
        for layer in layers_of(model)
    )
    # The rest of the last layer reads one token a post, so it would gain nothing.
    return [*map(_with_int8_outputs, lower), last]


def _with_int8_outputs(layer: Layer) -> Layer:
    floor = float(layer.activation(torch.linspace(-10, 10, 20_001)).min())
    return layer._replace(
        attention_out=Int8Linear([layer.attention_out]), up=Int8Linear([layer.up]), down=Int8Linear([layer.down], floor)
    )


class Int8Linear(nn.Module):
    def __init__(self, layers: Sequence[Any], floor: float | None = None) -> None:
        """Linear layers with one input, side by side. If the input has a `floor`, no range is spent below it."""
        super().__init__()
        self._layers, self._floor = layers, floor
        self._packed: tuple[Tensor, ...] = ()
        self._zero_point = 128 if floor is None else 0

    def forward(self, inputs: Tensor) -> Tensor:
        if not self._packed:
            self._calibrate(inputs)
        smooth = torch.addcmul(self._input_shift, inputs, self._input_scale)
        reach = smooth.amax(1, keepdim=True)
        if self._floor is None:
            reach = reach.maximum(-smooth.amin(1, keepdim=True))
        step = reach.clamp_(min=_TINY).div_(255 - self._zero_point)
        torch.addcmul(self._rounding, smooth, step.reciprocal(), out=smooth)
        integers = smooth.to(torch.int16).to(torch.uint8)  # the direct cast is not vectorised
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, self._zero_point, *self._packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, step, out=products)

    def _calibrate(self, inputs: Tensor) -> None:
        weight, bias = (torch.cat([getattr(layer, name) for layer in self._layers]) for name in ("weight", "bias"))
        mean = inputs.mean(0)
        origin = mean if self._floor is None else torch.full_like(mean, self._floor)
        factors = (_channel_sizes(inputs - origin) / _channel_sizes(weight)).sqrt()
        self._input_scale, self._input_shift = 1 / factors, -origin / factors
        self._rounding = torch.full_like(mean, self._zero_point + 0.5)

        bias = bias + weight @ mean
        weight.mul_(factors)
        # Without VNNI a CPU adds the products of two neighbours in 16 bits, so the sum of their weights is bounded too.
        largest = weight.abs().amax(1).maximum((weight[:, :-1:2] + weight[:, 1::2]).abs_().amax(1))
        steps = largest.clamp_(min=_TINY) / _LARGEST_WEIGHT
        integers = weight.div_(steps[:, None]).round_()
        # The mean input gives exactly the output that it did before the weights were rounded.
        self._bias = bias - steps * (integers @ ((mean - origin) / factors))
        packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), list(inputs.shape))
        self._packed = packed, steps, torch.zeros(len(steps), dtype=torch.int64)


def _channel_sizes(values: Tensor) -> Tensor:
    """The 4-norm of each column. The paper's maximum follows single tokens, and gives more error."""
    sizes = values.square().square_().mean(0) ** 0.25
    return sizes + 0.01 * sizes.mean() + _TINY
